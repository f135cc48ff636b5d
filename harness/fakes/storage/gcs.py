"""Google Cloud Storage's JSON API, as an emulator serves it: without credentials."""

import base64
import hashlib
import json
from typing import Any

from starlette.responses import JSONResponse, Response

from harness.fakes.base import Received, route
from harness.fakes.forms import parts_of
from harness.fakes.storage.bucket import BUCKET, Bucket

_OBJECTS = f"/storage/v1/b/{BUCKET}/o"
_OBJECT = _OBJECTS + "/{name:path}"


class CloudStorage(Bucket):
    name = "Google Cloud Storage"

    @property
    def env(self) -> dict[str, str]:
        """With an emulator the client looks for no credentials. With a service account it would call Google."""
        return {"STORAGE_PROVIDER": "gcs", "GCS_BUCKET_NAME": BUCKET, "STORAGE_EMULATOR_HOST": self.url}

    def answer(self, request: Received) -> Any:
        return super().answer(request) if self._exists else _not_found("The specified bucket does not exist.")

    @route("POST", f"/upload{_OBJECTS}")
    def _insert(self, request: Received) -> Any:
        if request.query["uploadType"] != "multipart":
            return self.surprise(f"takes only multipart uploads, and was sent {request.query}")
        payloads: list[Any] = [part.get_payload(decode=True) for part in parts_of(request.headers, request.body)]
        metadata, content = payloads
        self.put(name := json.loads(metadata)["name"], content)
        return self._resource(name)

    @route("GET", _OBJECTS)
    def _list(self, request: Received) -> dict[str, Any]:
        names = [name for name in sorted(self._objects) if name.startswith(request.query.get("prefix", ""))]
        return {"kind": "storage#objects", "items": [self._resource(name) for name in names]}

    @route("GET", _OBJECT)
    @route("GET", f"/download{_OBJECT}")
    @route("DELETE", _OBJECT)
    def _object(self, request: Received, name: str) -> Any:
        if name not in self._objects:
            return _not_found(f"No such object: {BUCKET}/{name}")
        if request.method == "DELETE":
            del self._objects[name]
            return Response(status_code=204)
        if request.query.get("alt") == "media":
            return Response(self._objects[name], headers={"x-goog-hash": f"md5={self._resource(name)['md5Hash']}"})
        return self._resource(name)

    def _resource(self, name: str) -> dict[str, Any]:
        content = self._objects[name]
        md5 = base64.b64encode(hashlib.md5(content).digest()).decode()
        return {"kind": "storage#object", "bucket": BUCKET, "name": name, "size": str(len(content)), "md5Hash": md5}


def _not_found(message: str) -> Response:
    return JSONResponse({"error": {"code": 404, "message": message, "errors": [{"reason": "notFound"}]}}, 404)
