"""Recorded lengths, for a text in which a value gets shorter or longer.

A cassette or a HAR holds a body in a string, and its length in a field nearby: that number is corrected.
Where a length frames the bytes that follow it, other lengths and checksums may too, so the text is refused.
"""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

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


def length_patches(text: bytes, patches: list[Patch], resized: list[Patch]) -> Iterator[Patch]:
    """Corrects the lengths of the bodies that hold `resized`. `patches` are all that are in `text`, sorted."""
    lower = text.lower()
    _refuse_frames(lower, [patch.start for patch in resized])
    corrected = {patch.start for patch in patches}
    recorded = sorted(
        _Recorded(*found.span(2), b"body" * lower.endswith(b"body", 0, found.start()) + found[1], int(found[2]))
        for pattern in _RECORDED
        for found in re.finditer(pattern + _NUMBER, lower)
        if found.start(2) not in corrected
    )
    if not recorded:
        return
    if any(one.length > LONGEST_BODY and one.name != b"size" for one in recorded):
        raise refusal(_CANNOT_BE_CORRECTED)
    for body in strings_around(text, resized):
        first, last = (bisect_left(recorded, (at,)) for at in (body.start - MESSAGE_REACH, body.end + MESSAGE_REACH))
        if first < last:
            inside = patches[bisect_left(patches, (body.start,)) : bisect_left(patches, (body.end,))]
            yield from _corrections(lower, text[body.start : body.end], body, inside, recorded[first:last])


def _corrections(lower: bytes, written: bytes, body: String, inside: list[Patch], near: list[_Recorded]) -> list[Patch]:
    old = body.length(written)
    if not (near := [one for one in near if one.length == old or _is_nearly(one, old)]):
        return []
    own = {found.start(2) for pattern in _RECORDED for found in in_message(lower, body[:2], pattern + _NUMBER)}
    # Not every recorder marks where a message ends, so of two equal fields the nearer one is taken.
    near = sorted(
        (one for one in near if one.start in own), key=lambda one: -max(body.start - one.end, one.start - body.end)
    )
    exact = {one.name: one for one in near if one.length == old}
    new = body.length(applied(written, body.start, inside))
    if near and not exact and new != old:
        raise refusal(_CANNOT_BE_CORRECTED)
    return [Patch(one.start, one.end, b"%d" % new) for one in exact.values()]


def _is_nearly(recorded: _Recorded, length: int) -> bool:
    return recorded.name.startswith(b"content") and abs(recorded.length - length) <= _NEARLY * length


def _refuse_frames(lower: bytes, resized: list[int]) -> None:
    for pattern, base, ending in _FRAMES:
        for found in pattern.finditer(lower):
            end = found.end() + int(found[1], base)
            if bisect_left(resized, found.end()) < bisect_left(resized, end) and lower.startswith(ending, end):
                raise refusal(_CANNOT_BE_CORRECTED)
