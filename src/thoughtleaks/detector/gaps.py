"""What may stand between two pieces of one blob."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import Literal, NamedTuple

from .spelling import (
    BORDER,
    CHAR,
    ESCAPED_NEWLINE,
    FOLD,
    LINE_MARGIN,
    MARKUP,
    SOURCE_MARGIN,
    either,
    pattern,
    plain,
)

Kind = Literal["invisible", "wrap", "literals", "mask"]


class Gap(NamedTuple):
    kind: Kind
    end: int
    margin: bytes = b""  # What a wrap leaves in front of the next piece.


QUOTE = rb"(?:\\*[\"'`]|&quot;|&#x27;|&#3[49];|%2[27])"
_CUT_ESCAPE = rb"(?:\\+u0{0,2}[2-7]?|%[2-7]?)(?=[\s\x1b])"
_NOISE = either(
    rb"[ \t\r\n]",
    MARKUP,
    FOLD,
    ESCAPED_NEWLINE,
    BORDER,
    LINE_MARGIN,
    rb"\\+u25[0-7][\da-f]|&nbsp;|&#1[03];|%0[AD]|<br ?/?>",
    _CUT_ESCAPE,
    rb"[\w.-]{1,60}\.[a-z]{1,4}(?:" + MARKUP + rb"|:){1,9}\d+",  # SOURCE_MARGIN, coloured part by part.
)
_NOISES = _NOISE + b"{0,1000}"
_BLANK = either(rb"[ \t\r]", BORDER)
_WRAP = (
    rb"(?:[\\%]+u?\d*)?" + either(_BLANK, rb"(?<= )" + SOURCE_MARGIN) + rb"*(?:\n\r?\n?|<br ?/?>\n?|\r)"
    b"(" + either(_BLANK, LINE_MARGIN) + b"*)"
)  # fmt: skip
_JOINER = rb"[+.\\](?![\w+/-])|[bru](?=\\*[\"'])"
MASK = rb"\.{3,}|\xe2\x80\xa6|\\+u2026|\*{3,}|\[[\w .:*-]{3,40}\]|(?:<|&lt;)[A-Z][A-Z_ \d]{2,40}(?:>|&gt;)"
# Other columns of a table, or a log's prefix: anything up to a piece that is plainly the next.
_ANY_MARGIN = (
    rb"(?:(?:  | ?\xe2[\x94\x95]| ?\|)[^\n\"']{0,200})?\r?\n(?:[^\n\"']{0,200}?[ \t\x82\x83|>])?"
    b"(?=" + CHAR + b"{26}|" + CHAR + b"+=*" + QUOTE + rb"[,})\]\s])"
)
# These two settle the common endings without compiling anything large.
_PLAIN_WRAP = re.compile(rb"(?:\r?\n|\\n)( *)(?=[A-Za-z+_-]|/[^/]|\d(?!\d{3}-\d\d-))")
_MAY_CONTINUE = re.compile(rb"(?!\\*[\"'`]{1,2}(?:[,}\]):;]|\Z))[\s\"'`\x1b\\<|\xe2&%.*\[^]")


def gap_at(data: bytes, start: int, limit: int) -> Gap | None:
    """The gap that begins at `start`, if what stands there could be one."""
    if not _MAY_CONTINUE.match(data, start, limit):
        return None
    if simple := _PLAIN_WRAP.match(data, start, limit):
        return Gap("wrap", simple.end(), simple[1])
    end = _past_noise(data, start, limit)
    if end > start and (found := _kind_of(data[start:end])):
        closes = found[0] == "invisible" and pattern(QUOTE).match(data, end, limit)
        if not closes:
            return Gap(found[0], end, found[1])
    if closing := pattern(QUOTE).match(data, end, limit):
        return _between_literals(data, closing.end(), limit)
    mask = pattern(MASK).match(data, start, limit)
    return Gap("mask", mask.end()) if mask else None


def margin_at(data: bytes, start: int, limit: int) -> Gap | None:
    """A line break with unknown text on either side. Only safe inside a string that is still open."""
    found = pattern(_ANY_MARGIN).match(data, start, limit)
    return Gap("wrap", found.end()) if found else None


def _past_noise(data: bytes, start: int, limit: int) -> int:
    found = pattern(_NOISES).match(data, start, limit)
    return found.end() if found else start


@lru_cache(maxsize=256)
def _kind_of(noise: bytes) -> tuple[Kind, bytes] | None:
    seen = plain(noise)
    if not seen:
        return "invisible", b""
    wrap = pattern(_WRAP).fullmatch(seen)
    return ("wrap", wrap[1]) if wrap else None


def _between_literals(data: bytes, start: int, limit: int) -> Gap | None:
    """After a closing quote: the opening quote of an adjacent or concatenated literal."""
    at = start
    for _ in range(3):
        at = _past_noise(data, at, limit)
        if opening := pattern(QUOTE).match(data, at, limit):
            return Gap("literals", opening.end(), plain(data[start:at]).strip(b" "))
        joiner = pattern(_JOINER).match(data, at, limit)
        if not joiner:
            break
        at = joiner.end()
    return None
