"""What takes a blob's place."""

from __future__ import annotations

import re
from collections.abc import Iterator

from .fingerprint import placeholder_for
from .marks import Mark
from .spelling import CHAR, ESCAPED_CHAR, pattern


def replacement(written: bytes, match: Mark, *, remove: bool = False) -> bytes:
    """What takes the place of `written`, which is the text from `match.start` to `match.end`."""
    if remove:
        return written[: match.skip]
    moved = Mark([(start - match.start, end - match.start) for start, end in match.pieces], len(written), b"")
    moved.fingerprint, moved.size, moved.skip = match.fingerprint, match.size, match.skip
    moved.verbatim = match.verbatim
    pieces: list[bytes] = []
    done = 0
    for start, end, text in _placeholder_patches(written, moved):
        pieces += (written[done:start], text)
        done = end
    return b"".join((*pieces, written[done:]))


def _placeholder_patches(data: bytes, mark: Mark) -> Iterator[tuple[int, int, bytes]]:
    """Overwrites the blob's characters one for one, and leaves whatever stands between them."""
    placeholder = placeholder_for(mark.fingerprint, mark.size)
    at = -mark.skip
    for start, end, escaped in _units(data, mark):
        width = 1 if escaped else end - start
        first, last = max(at, 0), min(at + width, mark.size)
        if first < last and escaped:
            yield start, end, _spelled_like(data[start:end], placeholder[at])
        elif first < last:
            yield start + first - at, start + last - at, placeholder[first:last]
        at += width


def _units(data: bytes, mark: Mark) -> Iterator[tuple[int, int, bool]]:
    """The blob's plain spans, and its escapes one by one."""
    for start, end in mark.pieces:
        if mark.verbatim or (len(mark.pieces) == 1 and end - start == mark.size and not mark.skip):
            yield start, end, False
        else:
            units = pattern(CHAR + b"+|(" + ESCAPED_CHAR + b")").finditer(data, start, end)
            yield from ((*unit.span(), bool(unit[1])) for unit in units)


def _spelled_like(escape: bytes, letter: int) -> bytes:
    """The letter in the same escape, which keeps recorded lengths right. `\\/` has no such form."""
    if numeric := re.fullmatch(rb"(.*(?:u00|%(?:25)*|#[xX]0*))[\da-fA-F]{2}(;?)", escape, re.DOTALL):
        return b"%s%02X%s" % (numeric[1], letter, numeric[2])
    if entity := re.fullmatch(rb"(&(?:amp;)*)(#?\w+);", escape):
        return b"%s#%0*d;" % (entity[1], len(entity[2]) - 1, letter)
    fold = re.search(rb"\\\r?\n[ \t]*", escape)
    return (fold[0] if fold else b"") + bytes([letter])
