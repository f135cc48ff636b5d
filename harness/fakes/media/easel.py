"""What the image engines share: a record of what was asked for, and pictures that can be told apart."""

from dataclasses import dataclass

from harness.fakes.base import Fake
from harness.fakes.media import samples

MODEL, OTHER_MODEL = MODELS = ("test-painter", "other-painter")
WIDTH, HEIGHT = 64, 48


@dataclass(frozen=True)
class Drawn:
    prompt: str
    model: str
    size: str | None = None
    # The pictures to edit.
    sources: tuple[bytes, ...] = ()


class Easel(Fake):
    def __init__(self) -> None:
        super().__init__()
        self.reset()

    def reset(self) -> None:
        super().reset()
        self.drawn: list[Drawn] = []
        self.made: list[bytes] = []
        # Given in place of a new PNG.
        self.picture: bytes | None = None

    def draw(self, asked: Drawn, count: int = 1) -> list[bytes]:
        self.drawn.append(asked)
        pictures = [
            self.picture or samples.png(WIDTH, HEIGHT, (100 + len(self.made) + at) % 256) for at in range(count)
        ]
        self.made += pictures
        return pictures
