"""A real Milvus Lite, which serves Milvus's gRPC API."""

from collections.abc import Iterator
from contextlib import contextmanager

import grpc
from google.protobuf.empty_pb2 import Empty
from google.protobuf.unknown_fields import UnknownFieldSet

from harness.errors import HarnessError
from harness.sandbox.ports import HOST, claim_port
from harness.sandbox.scratch import Scratch
from harness.services import outside
from harness.services.startup import serving
from harness.services.store import RealStore
from harness.settings import Settings

_SERVICE = "/milvus.proto.milvus.MilvusService"
# The numbers of the only two fields that we need. The vendor's client would take a second to import.
_LISTED_NAME, _COLLECTION_NAME = 2, 3


@contextmanager
def start_milvus(scratch: Scratch, settings: Settings) -> Iterator[RealStore]:
    program = outside.programs("milvus", settings) / "milvus-lite"
    with scratch.folder("milvus") as folder, claim_port() as port:

        @contextmanager
        def serve() -> Iterator[None]:
            command = [str(program), "server", "--data-dir", "data", "--host", HOST, "--port", str(port)]
            with serving(scratch, "Milvus", command, port=port, folder=folder):
                # Milvus itself loads again what was loaded before a restart. Milvus Lite does not.
                _for_each_collection(port, "LoadCollection")
                yield

        def empty() -> None:
            if left := _for_each_collection(port, "DropCollection"):
                raise HarnessError(f"Milvus did not drop the collections {left}.")

        url = f"http://{HOST}:{port}"
        with RealStore(url, {"VECTOR_DB": "milvus", "MILVUS_URI": url}, serve, empty).running() as store:
            yield store


def _for_each_collection(port: int, method: str) -> list[bytes]:
    """Gives the names of the collections afterwards."""
    with grpc.insecure_channel(f"{HOST}:{port}", [("grpc.enable_http_proxy", 0)]) as channel:

        def names() -> list[bytes]:
            listed = channel.unary_unary(f"{_SERVICE}/ShowCollections")(b"", timeout=60, wait_for_ready=True)
            fields = UnknownFieldSet(Empty.FromString(listed))
            return [each.data for each in fields if each.field_number == _LISTED_NAME]

        for name in names():
            channel.unary_unary(f"{_SERVICE}/{method}")(
                bytes([_COLLECTION_NAME << 3 | 2, len(name)]) + name, timeout=60
            )
        return names()
