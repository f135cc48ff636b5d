"""An S3 bucket in a real moto server."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote
from xml.etree import ElementTree

import httpx

from harness.sandbox.ports import HOST, claim_port
from harness.sandbox.scratch import Scratch
from harness.services import outside
from harness.services.startup import serving
from harness.settings import Settings

BUCKET = "documents"
PREFIX = "webui/"
# S3 lists 1000 keys at most, and may list fewer. With so few, a test reaches the second page.
PAGE = 5
_REGION = "us-east-1"
# moto checks no signature, but keeps private objects from a request that has none.
_SIGNED = {"Authorization": f"AWS4-HMAC-SHA256 Credential=scripted/20000101/{_REGION}/s3/aws4_request, Signature=0"}


class S3:
    def __init__(self, url: str, client: httpx.Client) -> None:
        self.url, self._client = url, client

    @property
    def env(self) -> dict[str, str]:
        return {
            "STORAGE_PROVIDER": "s3",
            "S3_ENDPOINT_URL": self.url,
            "S3_REGION_NAME": _REGION,
            "S3_BUCKET_NAME": BUCKET,
            "S3_KEY_PREFIX": PREFIX,
            "S3_ACCESS_KEY_ID": "scripted",
            "S3_SECRET_ACCESS_KEY": "scripted",
            "S3_ENABLE_TAGGING": "true",
        }

    def reset(self) -> None:
        """Have the bucket there, and empty."""
        self.remove_bucket()
        self._client.put(f"/{BUCKET}").raise_for_status()

    def remove_bucket(self) -> None:
        self._client.post("/moto-api/reset").raise_for_status()

    def put(self, name: str, content: bytes) -> None:
        self._client.put(_path(name), content=content).raise_for_status()

    def objects(self) -> dict[str, bytes]:
        names = [key.text or "" for key in self._xml(f"/{BUCKET}?list-type=2&max-keys=1000").iterfind(".//{*}Key")]
        return {name: self._client.get(_path(name)).raise_for_status().content for name in names}

    def tags(self, name: str) -> dict[str, str]:
        tags = self._xml(f"{_path(name)}?tagging").iterfind(".//{*}Tag")
        return {tag.findtext("{*}Key", ""): tag.findtext("{*}Value", "") for tag in tags}

    def _xml(self, url: str) -> ElementTree.Element:
        return ElementTree.fromstring(self._client.get(url).raise_for_status().content)


def _path(name: str) -> str:
    return f"/{BUCKET}/{quote(name)}"


@contextmanager
def start_moto(scratch: Scratch, settings: Settings) -> Iterator[S3]:
    with scratch.folder("moto") as folder, claim_port() as port:
        url = f"http://{HOST}:{port}"
        command: list[str | Path] = [outside.programs("moto", settings) / "python", "-m", "moto.server"]
        env = {"MOTO_S3_DEFAULT_MAX_KEYS": str(PAGE), "AWS_EC2_METADATA_DISABLED": "true"}
        with (
            serving(scratch, "moto", [*command, "-H", HOST, "-p", str(port)], port=port, folder=folder, env=env),
            httpx.Client(base_url=url, headers=_SIGNED, timeout=60, trust_env=False) as client,
        ):
            yield S3(url, client)
