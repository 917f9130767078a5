"""Recorded lengths, for a text in which a value gets shorter or longer.

A cassette or a HAR holds a body in a string, and its length in a field nearby: that number is corrected.
Where a length frames the bytes that follow it, other lengths and checksums may too, so the text is refused.
"""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple, TypeVar

from ..detector import HEADER_VALUE, MESSAGE_REACH, in_message
from .patches import Patch, applied
from .refusal import refusal
from .strings import String, strings_around

LONGEST_BODY = 4 * 1024 * 1024
_NEARLY = 0.02  # A length this close to a body's is likely its own, counted in some other way.

# These patterns are for text in lower case. Each starts with plain letters, which are searched for fastest.
_RECORDED = (
    rb"(content(?<![\w-]content)[-_]?length)" + HEADER_VALUE,
    rb"(size)(?:(?<![\w-]size)|(?<=bodysize))[\"']?: *",
)
_NUMBER = rb"(\d{1,12})\b"
# The pattern of a length and all before its bytes, the length's base, and what follows those bytes.
_FRAMES = (
    (re.compile(rb"content-length: *(\d{1,12})\r?\n(?:[^\r\n]+\r?\n){0,100}\r?\n"), 10, b""),  # HTTP, WARC, LSP.
    (re.compile(rb"\r\n([\da-f]{2,8})\r\n"), 16, b"\r\n"),  # HTTP's chunks.
    (re.compile(rb"\$(\d{2,9})\r\n"), 10, b"\r\n"),  # Redis.
    (re.compile(rb's:(\d{2,9}):"'), 10, b'";'),  # PHP's `serialize`.
    (re.compile(rb"\ndata (\d{2,9})\n"), 10, b""),  # `git fast-export`.
)
_CANNOT_BE_CORRECTED = "a value would change its length, and the length recorded for it cannot be corrected"


class _Recorded(NamedTuple):
    start: int
    end: int
    name: bytes
    length: int


_Placed = TypeVar("_Placed", Patch, _Recorded)


def length_patches(text: bytes, patches: list[Patch], resized: list[Patch]) -> Iterator[Patch]:
    """Corrects the lengths of the bodies that hold `resized`. `patches` are all that are in `text`, sorted."""
    lower = text.lower()
    _refuse_frames(lower, [patch.start for patch in resized])
    corrected = {patch.start for patch in patches}
    recorded = sorted(one for one in _recorded_in(lower) if one.start not in corrected)
    if not recorded:
        return
    if any(one.length > LONGEST_BODY and one.name != b"size" for one in recorded):
        raise refusal(_CANNOT_BE_CORRECTED)
    for body in strings_around(text, resized):
        if near := _between(recorded, body.start - MESSAGE_REACH, body.end + MESSAGE_REACH):
            inside = _between(patches, body.start, body.end)
            yield from _corrections(lower, text[body.start : body.end], body, inside, near)


def _recorded_in(lower: bytes) -> Iterator[_Recorded]:
    for pattern in _RECORDED:
        for found in re.finditer(pattern + _NUMBER, lower):
            name = b"bodysize" if lower.endswith(b"bodysize", 0, found.end(1)) else found[1]
            yield _Recorded(*found.span(2), name, int(found[2]))


def _between(items: list[_Placed], start: int, end: int) -> list[_Placed]:
    """Those of the sorted `items` that start there."""
    return items[bisect_left(items, (start,)) : bisect_left(items, (end,))]


def _corrections(lower: bytes, written: bytes, body: String, inside: list[Patch], near: list[_Recorded]) -> list[Patch]:
    old = body.length(written)
    likely = [one for one in near if one.length == old or _is_nearly(one, old)]
    if not likely:
        return []
    own = _in_the_same_message(lower, body, likely)
    # Not every recorder marks where a message ends, so of two equal fields the nearer one is taken.
    own.sort(key=lambda one: max(body.start - one.end, one.start - body.end), reverse=True)
    exact = {one.name: one for one in own if one.length == old}
    new = body.length(applied(written, body.start, inside))
    if own and not exact and new != old:
        raise refusal(_CANNOT_BE_CORRECTED)
    return [Patch(one.start, one.end, b"%d" % new) for one in exact.values()]


def _in_the_same_message(lower: bytes, body: String, recorded: list[_Recorded]) -> list[_Recorded]:
    span = body.start, body.end
    starts = {found.start(2) for pattern in _RECORDED for found in in_message(lower, span, pattern + _NUMBER)}
    return [one for one in recorded if one.start in starts]


def _is_nearly(recorded: _Recorded, length: int) -> bool:
    return recorded.name.startswith(b"content") and abs(recorded.length - length) <= _NEARLY * length


def _refuse_frames(lower: bytes, resized: list[int]) -> None:
    for pattern, base, ending in _FRAMES:
        for found in pattern.finditer(lower):
            end = found.end() + int(found[1], base)
            holds_a_change = bisect_left(resized, found.end()) < bisect_left(resized, end)
            if holds_a_change and lower.startswith(ending, end):
                raise refusal(_CANNOT_BE_CORRECTED)
