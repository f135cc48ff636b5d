"""Azure Blob Storage: block blobs that are put whole, behind Shared Key signatures."""

import base64
import hashlib
import hmac
from email.utils import formatdate
from typing import Any
from urllib.parse import quote
from xml.sax.saxutils import escape

from starlette.responses import Response

from harness.fakes.base import Received, route
from harness.fakes.storage.bucket import BUCKET, Bucket

ACCOUNT = "scripted"
KEY = base64.b64encode(b"the key of the storage account").decode()
_CONTAINER = f"/{ACCOUNT}/{BUCKET}"
_BLOB = _CONTAINER + "/{name:path}"
_SIGNED_HEADERS = (
    *("content-encoding", "content-language", "content-length", "content-md5", "content-type", "date"),
    *("if-modified-since", "if-match", "if-none-match", "if-unmodified-since", "range"),
)


class AzureBlobs(Bucket):
    name = "Azure blob service"

    @property
    def env(self) -> dict[str, str]:
        return {
            "STORAGE_PROVIDER": "azure",
            "AZURE_STORAGE_ENDPOINT": f"{self.url}/{ACCOUNT}",
            "AZURE_STORAGE_CONTAINER_NAME": BUCKET,
            "AZURE_STORAGE_KEY": KEY,
        }

    def answer(self, request: Received) -> Any:
        if request.headers.get("authorization") != f"SharedKey {ACCOUNT}:{_signature(request)}":
            return _error(403, "AuthenticationFailed")
        return super().answer(request) if self._exists else _error(404, "ContainerNotFound")

    @route("PUT", _BLOB)
    def _put(self, request: Received, name: str) -> Response:
        if request.query or request.headers.get("x-ms-blob-type") != "BlockBlob":
            return self.surprise(f"takes only whole block blobs, and was sent {request.query} for {name}")
        if request.headers.get("if-none-match") == "*" and name in self._objects:
            return _error(409, "BlobAlreadyExists")
        self.put(name, request.body)
        return Response(status_code=201, headers=_properties(request.body))

    @route("GET", _BLOB)
    def _get(self, request: Received, name: str) -> Response:
        if (content := self._objects.get(name)) is None:
            return _error(404, "BlobNotFound")
        first, last = map(int, request.headers["x-ms-range"].removeprefix("bytes=").split("-"))
        part = content[first : last + 1]
        sent = {"Content-Range": f"bytes {first}-{first + len(part) - 1}/{len(content)}"}
        return Response(part, 206, _properties(content) | sent, "application/octet-stream")

    @route("DELETE", _BLOB)
    def _delete(self, request: Received, name: str) -> Response:
        return _error(404, "BlobNotFound") if self._objects.pop(name, None) is None else Response(status_code=202)

    @route("GET", _CONTAINER)
    def _list(self, request: Received) -> Response:
        if dict(request.query) != {"restype": "container", "comp": "list"}:
            return self.surprise(f"only lists a container whole, and was asked for {request.query}")
        properties = "<Properties><BlobType>BlockBlob</BlobType></Properties>"
        blobs = "".join(f"<Blob><Name>{escape(name)}</Name>{properties}</Blob>" for name in sorted(self._objects))
        head = f'<EnumerationResults ServiceEndpoint="{self.url}/{ACCOUNT}" ContainerName="{BUCKET}">'
        return Response(f"{head}<Blobs>{blobs}</Blobs><NextMarker/></EnumerationResults>", media_type="application/xml")


def _signature(request: Received) -> str:
    headers = {name: value for name, value in request.headers.items() if (name, value) != ("content-length", "0")}
    lines = [
        request.method,
        *(headers.get(name, "") for name in _SIGNED_HEADERS),
        *(f"{name}:{headers[name]}" for name in sorted(headers) if name.startswith("x-ms-")),
        f"/{ACCOUNT}{quote(request.path)}",
        *(f"{name}:{value}" for name, value in sorted(request.query.items())),
    ]
    return base64.b64encode(hmac.digest(base64.b64decode(KEY), "\n".join(lines).encode(), "sha256")).decode()


def _properties(content: bytes) -> dict[str, str]:
    etag = f'"{hashlib.sha256(content).hexdigest()}"'
    return {"ETag": etag, "Last-Modified": formatdate(usegmt=True), "x-ms-blob-type": "BlockBlob"}


def _error(status: int, code: str) -> Response:
    body = f"<Error><Code>{code}</Code><Message>{code}</Message></Error>"
    return Response(body, status, {"x-ms-error-code": code}, "application/xml")
