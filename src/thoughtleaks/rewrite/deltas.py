"""How one git object differs from another, in the form that gitformat-pack(5) gives."""

from __future__ import annotations

from bisect import bisect
from typing import NamedTuple

MORE = 0x80
_COPY = b"\xff"  # Four bytes of offset follow, and three of length.
_LONGEST_COPY = 2**24 - 1
_LONGEST_INSERT = 127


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
        sizes = seven_bits_a_byte(base_size) + seven_bits_a_byte(self.head + len(self.middle) + self.tail)
        return sizes + _copy(0, self.head) + _insert(self.middle) + _copy(base_size - self.tail, self.tail)


def _copy(offset: int, size: int) -> bytes:
    return _COPY + offset.to_bytes(4, "little") + size.to_bytes(3, "little") if size else b""


def _insert(data: bytes) -> bytes:
    pieces = (data[start : start + _LONGEST_INSERT] for start in range(0, len(data), _LONGEST_INSERT))
    return b"".join(bytes([len(piece)]) + piece for piece in pieces)


def seven_bits_a_byte(number: int) -> bytes:
    """The lowest come first, and each byte's highest bit says whether more follow."""
    written = bytearray()
    while number >= MORE:
        written.append(number & 0x7F | MORE)
        number >>= 7
    return bytes([*written, number])
