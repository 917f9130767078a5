"""A stretch is a run's unbroken part: base64 characters, plain or escaped, with no gap among them."""

from __future__ import annotations

from collections.abc import Iterator

from .fingerprint import PLACEHOLDER
from .seeds import BASE64, PLACEHOLDER_START
from .spelling import ANY_ESCAPE, MARKUP, STRETCH, pattern

Span = tuple[int, int]

_OTHER_CHARACTER = rb"\\{1,4}(?:[nt]|x[\da-f]{2}|u(?!00)[\da-f]{4}|U0[\da-f]{7})|%2[02C]|%3A|[=#;]"
_SHORT_WORDS = rb"(?:[\w+/-]{0,20}(?:" + _OTHER_CHARACTER + b")){1,1000}"
_COLOUR_STARTS = (b"\x1b[", b"1b[", b"33[", b"\\e[", b"^[[")


def stretches(data: bytes, start: int, end: int, limit: int, *, short: bool = True) -> Iterator[Span]:
    """The stretches that begin in `start:end`, or without `short` at least the long ones."""
    in_colour = data[start - 1 : start] == b"[" and data[max(0, start - 3) : start].lower().endswith(_COLOUR_STARTS)
    if in_colour and (colour := pattern(rb"[\d;]*[mK]").match(data, start)):
        start = colour.end()
    while start < end:
        stop = stretch_end(data, start, limit, end)
        if stop > start:
            if data.find(PLACEHOLDER_START, start, stop) < 0:
                yield start, stop
            else:
                yield from _around_placeholders(data, start, stop)
            start = stop
            continue
        skipped = None if short else pattern(_SHORT_WORDS).match(data, start, end)
        if not skipped and data[start] in b"\x1b<^\\" and end - start > 2:
            skipped = pattern(MARKUP).match(data, start)
        skipped = skipped or pattern(ANY_ESCAPE).match(data, start)
        start = skipped.end() if skipped else start + 1


def stretch_end(data: bytes, start: int, limit: int, likely_end: int = 0) -> int:
    """`likely_end` is where the seed ends, if the stretch is in one."""
    # `translate` crosses plain characters five times as fast as `re`.
    step = 1024
    while likely_end - start > 128 and data[start] in BASE64:
        sample = data[start : min(start + step, likely_end, limit)]
        odd = sample.translate(None, BASE64)
        start += sample.index(odd[0]) if odd else len(sample)
        if (
            odd[:1] == b"="
            or data[start : start + 2] == b"\\n"
            or (not odd and start == likely_end and data[start : start + 1] == b'"')
        ):
            return start
        if odd or not sample:
            break
        step *= 4
    found = pattern(STRETCH).match(data, start, limit)
    return found.end() if found else start


def _around_placeholders(data: bytes, start: int, end: int) -> Iterator[Span]:
    for placeholder in pattern(PLACEHOLDER).finditer(data, start, end):
        if placeholder.start() > start:
            yield start, placeholder.start()
        yield placeholder.span()
        start = placeholder.end()
    if start < end:
        yield start, end
