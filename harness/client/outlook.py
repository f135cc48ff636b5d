"""An Outlook message, built in memory: the properties of [MS-OXMSG] in a compound file of [MS-CFB]."""

import struct
from collections.abc import Iterable, Mapping

_SECTOR, _MINI_SECTOR, _MINI_LIMIT = 512, 64, 4096
_FAT, _END, _NONE = 0xFFFFFFFD, 0xFFFFFFFE, 0xFFFFFFFF
_STREAM, _ROOT, _BLACK = 2, 5, 1
_MESSAGE_CLASS, _SUBJECT, _HTML, _CODE_PAGE = 0x001A001F, 0x0037001F, 0x10130102, 0x3FDE0003
_UNICODE, _READ_WRITE, _UTF_8 = 0x001F, 6, 65001


def message(subject: str, html: str) -> bytes:
    """Each of the two has to take less than 4096 bytes."""
    values = {
        _MESSAGE_CLASS: "IPM.Note".encode("utf-16-le"),
        _SUBJECT: subject.encode("utf-16-le"),
        _HTML: html.encode(),
    }
    # The size of a string counts a terminator that its stream does not hold.
    sizes = {tag: len(value) + 2 * (tag & 0xFFFF == _UNICODE) for tag, value in values.items()}
    table = b"".join(struct.pack("<3I4x", tag, _READ_WRITE, n) for tag, n in {**sizes, _CODE_PAGE: _UTF_8}.items())
    streams = {f"__substg1.0_{tag:08X}": value for tag, value in values.items()}
    return _compound_file(streams | {"__properties_version1.0": bytes(32) + table})


def _compound_file(streams: Mapping[str, bytes]) -> bytes:
    """Small streams at the top level. The sectors are: the FAT, the mini FAT, the directory, the mini stream."""
    if max(map(len, streams.values())) >= _MINI_LIMIT:
        raise ValueError(f"A part of this message takes {_MINI_LIMIT} bytes or more. Shorten it.")
    mini_stream, entries = b"", []
    mini_fat: list[int] = []
    # Siblings are a search tree in this order. Here each has only a right child.
    for number, name in enumerate(sorted(streams, key=lambda name: (len(name), name.upper())), 1):
        content = _padded(streams[name], _MINI_SECTOR)
        start = _chain(mini_fat, len(content) // _MINI_SECTOR)
        right = number + 1 if number < len(streams) else _NONE
        entries.append(_entry(name, _STREAM, start, len(streams[name]), right=right))
        mini_stream += content

    fat, mini_table = [_FAT], _table(mini_fat)
    mini_table_start = _chain(fat, len(mini_table) // _SECTOR)
    directory_start = _chain(fat, len(entries) // 4 + 1)
    body = _padded(mini_stream, _SECTOR)
    root = _entry("Root Entry", _ROOT, _chain(fat, len(body) // _SECTOR), len(mini_stream), child=1)
    header = bytes.fromhex("D0CF11E0A1B11AE1") + struct.pack("<16x5H6x", 0x3E, 3, 0xFFFE, 9, 6)
    places = [0, 1, directory_start, 0, _MINI_LIMIT, mini_table_start, len(mini_table) // _SECTOR, _END, 0, 0]
    header += struct.pack("<10I", *places)
    directory = _padded(b"".join([root, *entries]), _SECTOR)
    return _padded(header, _SECTOR, b"\xff") + _table(fat) + mini_table + directory + body


def _chain(table: list[int], length: int) -> int:
    """Take the next sectors of an allocation table, and give the first."""
    if not length:
        return _END
    start = len(table)
    table += [*range(start + 1, start + length), _END]
    return start


def _table(numbers: Iterable[int]) -> bytes:
    return _padded(b"".join(struct.pack("<I", number) for number in numbers), _SECTOR, b"\xff")


def _entry(name: str, kind: int, start: int, size: int, *, right: int = _NONE, child: int = _NONE) -> bytes:
    encoded = f"{name}\0".encode("utf-16-le")
    return struct.pack("<64sH2B3I36xIQ", encoded, len(encoded), kind, _BLACK, _NONE, right, child, start, size)


def _padded(content: bytes, unit: int, filler: bytes = b"\0") -> bytes:
    return content + filler * (-len(content) % unit)
