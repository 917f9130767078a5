"""What may stand between two pieces of one blob."""

from functools import lru_cache
from typing import Literal, NamedTuple

from ..search import either, pattern
from ..spelling import BORDER, CHAR, LINE_MARGIN, MARKUP, NOISE, QUOTE, SOURCE_MARGIN
from ..view import plain


class Gap(NamedTuple):
    # Colours are invisible. A string may close and the next one open. A redactor leaves a mask.
    kind: Literal["invisible", "wrap", "literals", "mask"]
    end: int
    margin: bytes = b""  # What a wrap leaves in front of the next piece, or what joins two literals.


_CUT_ESCAPE = rb"(?:\\+u0{0,2}[2-7]?|%[2-7]?)(?=[\s\x1b])"
_COLOURED_SOURCE_MARGIN = rb"[\w.-]{1,60}\.[a-z]{1,4}(?:" + MARKUP + rb"|:){1,9}\d+"
_NOISES = either(NOISE, _CUT_ESCAPE, _COLOURED_SOURCE_MARGIN) + b"{0,1000}"

_BLANK = either(rb"[ \t\r]", BORDER)
_LINE_END = rb"(?:[\\%]+u?\d*)?" + either(_BLANK, rb"(?<= )" + SOURCE_MARGIN) + b"*"
_WRAP = _LINE_END + rb"(?:\n\r?\n?|<br ?/?>\n?|\r)(" + either(_BLANK, LINE_MARGIN) + b"*)"
_JOINER = rb"[+.\\](?![\w+/-])|[bru](?=\\*[\"'])"

ELLIPSIS = rb"\.{3,}|\xe2\x80\xa6|\\+u2026"
_ONE_MASK = either(ELLIPSIS, rb"\*{3,}", rb"[\[(][\w .,:*+-]{3,60}[\])]", rb"(?:<|&lt;)[A-Z][A-Z_ \d]{2,40}(?:>|&gt;)")
_MASK = _ONE_MASK + b"(?: ?" + _ONE_MASK + b"){0,2}"

# Other columns of a table, or a log's prefix: anything up to a piece that is plainly the next.
_OTHER_COLUMNS = rb"(?:(?:  | ?\xe2[\x94\x95]| ?\|)[^\n\"']{0,200})?"
_ANY_PREFIX = rb"(?:[^\n\"']{0,200}?[ \t\x82\x83|>])?"
_NEXT_PIECE = b"(?=" + CHAR + b"{26}|" + CHAR + b"+=*" + QUOTE + rb"[,})\]\s])"

# These two settle the common cases without compiling the large patterns above.
_MAY_BE_A_GAP = rb"[\s\"'`\x1b\\<|\xe2&%.*\[^]"
_PLAIN_WRAP = rb"(?:\r?\n|\\n)( *)(?=[A-Za-z+_-]|/[^/]|\d(?!\d{3}-\d\d-))"


def gap_at(text: bytes, start: int, limit: int) -> Gap | None:
    """The gap that begins at `start`, if what stands there could be one."""
    if not pattern(_MAY_BE_A_GAP).match(text, start, limit):
        return None
    if wrap := pattern(_PLAIN_WRAP).match(text, start, limit):
        return Gap("wrap", wrap.end(), wrap[1])
    end = _past_noise(text, start, limit)
    closing = pattern(QUOTE).match(text, end, limit)
    gap = _gap_of(text[start:end]) if end > start else None
    if gap and not (closing and gap.kind == "invisible"):
        return Gap(gap.kind, end, gap.margin)
    if closing:
        return _between_literals(text, closing.end(), limit)
    mask = pattern(_MASK).match(text, start, limit)
    return Gap("mask", mask.end()) if mask else None


def margin_at(text: bytes, start: int, limit: int) -> Gap | None:
    """A line break with unknown text on either side. It is safe only in a string that is still open."""
    found = pattern(_OTHER_COLUMNS + rb"\r?\n" + _ANY_PREFIX + _NEXT_PIECE).match(text, start, limit)
    return Gap("wrap", found.end()) if found else None


def next_chunk_at(text: bytes, start: int, limit: int) -> Gap | None:
    """The step to a list's next string. It is safe only where the value's own string is still open."""
    found = pattern(rb'",\s*"').match(text, start, limit)
    return Gap("literals", found.end(), b",") if found else None


def may_go_on(text: bytes, end: int, limit: int) -> bool:
    """Whether any kind of gap follows a piece."""
    return any(gap(text, end, limit) for gap in (gap_at, margin_at, next_chunk_at))


def _past_noise(text: bytes, start: int, limit: int) -> int:
    found = pattern(_NOISES).match(text, start, limit)
    return found.end() if found else start


@lru_cache(maxsize=256)
def _gap_of(noise: bytes) -> Gap | None:
    seen = plain(noise)
    if not seen:
        return Gap("invisible", 0)
    wrap = pattern(_WRAP).fullmatch(seen)
    return Gap("wrap", 0, wrap[1]) if wrap else None


def _between_literals(text: bytes, start: int, limit: int) -> Gap | None:
    """From a closing quote to the opening one of an adjacent or concatenated literal."""
    at = start
    for _ in ("an operator", "a prefix", "the quote"):
        at = _past_noise(text, at, limit)
        if opening := pattern(QUOTE).match(text, at, limit):
            return Gap("literals", opening.end(), plain(text[start:at]).strip(b" "))
        joiner = pattern(_JOINER).match(text, at, limit)
        if not joiner:
            break
        at = joiner.end()
    return None
