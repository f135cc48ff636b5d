"""What the storage stand-ins share: one bucket of named objects."""

from harness.fakes.base import Fake

BUCKET = "documents"


class Bucket(Fake):
    def __init__(self) -> None:
        super().__init__()
        self.reset()

    def reset(self) -> None:
        super().reset()
        self._objects: dict[str, bytes] = {}
        self._exists = True

    def put(self, name: str, content: bytes) -> None:
        self._objects[name] = content

    def objects(self) -> dict[str, bytes]:
        return dict(self._objects)

    def remove_bucket(self) -> None:
        self._objects.clear()
        self._exists = False
