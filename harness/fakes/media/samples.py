"""Small sounds and pictures that any player or viewer accepts."""

import io
import math
import struct
import wave
import zlib
from base64 import b64encode

RATE = 24000


def pcm(seconds: float = 0.2, rate: int = RATE) -> bytes:
    """A tone, as raw 16-bit samples of one channel."""
    samples = [round(8000 * math.sin(2 * math.pi * 440 * at / rate)) for at in range(round(seconds * rate))]
    return struct.pack(f"<{len(samples)}h", *samples)


def wav(seconds: float = 0.2, rate: int = RATE) -> bytes:
    file = io.BytesIO()
    with wave.open(file, "wb") as sound:
        sound.setparams((1, 2, rate, 0, "NONE", ""))
        sound.writeframes(pcm(seconds, rate))
    return file.getvalue()


def mp3(seconds: float = 0.2) -> bytes:
    """Silence: frames of 1152 samples at 48 kHz and 32 kbit/s, which are a header and zeros."""
    return b"\xff\xfb\x14\xc0".ljust(96, b"\0") * math.ceil(seconds * 48000 / 1152)


def png(width: int = 8, height: int = 8, shade: int = 0) -> bytes:
    """One shade of grey."""

    def chunk(body: bytes) -> bytes:
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    header = struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, 0)
    rows = zlib.compress((b"\0" + bytes([shade]) * width) * height)
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR" + header) + chunk(b"IDAT" + rows) + chunk(b"IEND")


def encoded(content: bytes) -> str:
    return b64encode(content).decode()


def data_url(content: bytes, kind: str = "image/png") -> str:
    return f"data:{kind};base64,{encoded(content)}"
