"""The pieces of a git pack, as gitformat-pack(5) gives them."""

from __future__ import annotations

import struct
from bisect import bisect
from typing import NamedTuple

DELTA = "delta"  # The kind of an entry that names another object, and says how it differs from that.
_KIND_NUMBERS = {"commit": 1, "tree": 2, "blob": 3, "tag": 4, DELTA: 7}
_VERSION = 2
_MORE = 0x80
_COPY = b"\xff"  # Four bytes of offset follow, and three of length.
_LONGEST_COPY = 2**24 - 1
_LONGEST_INSERT = 127


def pack_header(entries: int) -> bytes:
    return struct.pack(">4sII", b"PACK", _VERSION, entries)


def entry_header(kind: str, size: int) -> bytes:
    """The kind and the size's lowest four bits, and then the rest of the size."""
    first = _KIND_NUMBERS[kind] << 4 | size & 0x0F
    return bytes([first | _MORE]) + _number(size >> 4) if size >> 4 else bytes([first])


def _number(number: int) -> bytes:
    """Seven bits a byte, the lowest first."""
    written = bytearray()
    while number >= _MORE:
        written.append(number & 0x7F | _MORE)
        number >>= 7
    return bytes([*written, number])


class Delta(NamedTuple):
    """So many first bytes of a base, something new, and so many last bytes of the base."""

    head: int
    middle: bytes
    tail: int

    @classmethod
    def between(cls, base: bytes, data: bytes) -> Delta:
        view, most = memoryview(data), min(len(base), len(data), _LONGEST_COPY)
        head = bisect(range(1, most + 1), False, key=lambda size: not base.startswith(view[:size]))
        tail = bisect(range(1, most - head + 1), False, key=lambda size: not base.endswith(view[-size:]))
        return cls(head, data[head : len(data) - tail], tail)

    def applied_to(self, base: bytes) -> bytes:
        return base[: self.head] + self.middle + base[len(base) - self.tail :]

    def packed(self, base_size: int) -> bytes:
        sizes = _number(base_size) + _number(self.head + len(self.middle) + self.tail)
        return sizes + _copy(0, self.head) + _insert(self.middle) + _copy(base_size - self.tail, self.tail)


def _copy(offset: int, size: int) -> bytes:
    return _COPY + offset.to_bytes(4, "little") + size.to_bytes(3, "little") if size else b""


def _insert(data: bytes) -> bytes:
    pieces = (data[start : start + _LONGEST_INSERT] for start in range(0, len(data), _LONGEST_INSERT))
    return b"".join(bytes([len(piece)]) + piece for piece in pieces)
