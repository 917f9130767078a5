"""Pieces of the replaced blobs, and the search for them in any text.

A piece is a number of letters and digits in a row, whatever else stands between them. That makes the
alphabet, the escapes and the wrapping all the same. Only the pieces that start with one of a few
*anchor* letters are kept and looked up, and the more there is to keep, the fewer letters are anchors.
"""

from __future__ import annotations

import re
import string
from collections.abc import Iterable
from math import ceil

from .escapes import unescaped

_PIECE = 14
_ENVELOPE = 12  # Many blobs start alike.
_MOST_KEPT = 500_000
_FEWEST_DISTINCT = 8
# The rarest in ordinary text come first. `A` is none, since placeholders are full of it.
_ANCHORS = b"QZXJKVYWHGUBFMLDPORNECSITqzjx7869543210kvwybfgpmhucdlrsnioate"
_CAPITALS = 25
_SEARCHED_IN_FULL = 1024 * 1024  # Past this much text, only capitals are anchors: it takes a tenth of the time.
# Wherever a piece stands in a text, its letters include the seven that start at some multiple of eight.
_PROBE_SPACING = 8
_OTHERS = bytes(set(range(256)) - set((string.ascii_letters + string.digits).encode()))


def letters(text: bytes) -> bytes:
    return unescaped(text).translate(None, _OTHERS)


def _probes(text_letters: bytes) -> Iterable[int]:
    """The seven letters at each multiple of eight, as a number, which is quicker to make than a slice."""
    count = (len(text_letters) + 1) // _PROBE_SPACING
    cells = bytearray(text_letters + b" ")[: count * _PROBE_SPACING]
    cells[_PROBE_SPACING - 1 :: _PROBE_SPACING] = bytes(count)
    return memoryview(cells).cast("Q")


class Pieces:
    def __init__(self, total_length: int) -> None:
        """`total_length` is that of all the different blobs that will be added."""
        anchors = len(_ANCHORS) * _MOST_KEPT / max(total_length, _MOST_KEPT)
        first = _ANCHORS[: max(1, int(anchors))]
        # Where even one anchor gives too many pieces, the letter after it must be one of a few too.
        second = b"." if anchors >= 1 else b"[%s]" % _ANCHORS[: ceil(anchors * len(_ANCHORS))]
        rest = b"(?=(%s.{%d}))" % (second, _PIECE - 2)
        self._every, self._capitals = (re.compile(b"[%s]%s" % (some, rest)) for some in (first, first[:_CAPITALS]))
        self._kept: set[bytes] = set()
        # With few enough blobs, these rule out most texts, and the blobs need not be cut into pieces at all.
        self._probes: set[int] | None = set() if anchors >= len(_ANCHORS) else None
        self._uncut: list[bytes] = []
        self._added: set[str] = set()
        self._searched = 0

    def add(self, fingerprint: str, written: bytes) -> None:
        """`written` is the blob without the margins between its lines."""
        if fingerprint in self._added:
            return
        self._added.add(fingerprint)
        blob = letters(written)[_ENVELOPE:]
        self._uncut.append(blob)
        if self._probes is None:
            self._cut()
        else:
            self._probes.update(*(_probes(blob[skip:]) for skip in range(_PROBE_SPACING)))

    def _cut(self) -> None:
        while self._uncut:
            self._kept.update(self._every.findall(self._uncut.pop()))

    def drop(self, text_letters: bytes) -> set[bytes]:
        """Gives up the pieces that these letters hold, and returns them."""
        self._cut()
        dropped = self._kept.intersection(self._every.findall(text_letters))
        self._kept -= dropped
        return dropped

    def within(self, text_letters: bytes) -> list[bytes]:
        """In the order of the text."""
        if self._probes is not None and self._probes.isdisjoint(_probes(text_letters)):
            return []
        self._cut()
        pattern = self._every if self._searched < _SEARCHED_IN_FULL else self._capitals
        self._searched += len(text_letters)
        return list(filter(_is_telling, filter(self._kept.__contains__, pattern.findall(text_letters))))


def _is_telling(piece: bytes) -> bool:
    """Padding, digits and hex are so alike everywhere that a match of them means nothing."""
    return len(set(piece)) >= _FEWEST_DISTINCT and piece.lower() != piece != piece.upper()
