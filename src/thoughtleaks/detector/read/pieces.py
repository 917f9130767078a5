"""A piece is an unbroken part of a run: base64 characters, plain or escaped, with no noise among them."""

from collections.abc import Iterator

from ..catalog.bodies import NOTICED_STARTS
from ..catalog.lookalikes import PLACEHOLDER, PLACEHOLDER_START
from ..catalog.sizes import NARROWEST_LINE, SHORTEST_CUT
from ..prefilter.values import ESCAPE_BYTES
from ..prefilter.vocabulary import envelope_starts
from ..records import Span, Value
from ..search import Pattern, either, pattern
from ..spelling import CHAR, ESCAPED_CHAR, MARKUP

_PIECE = CHAR + b"*(?:" + ESCAPED_CHAR + CHAR + b"*)*"
# These stand for no base64 character, so their letters belong to no piece.
_OTHER_ESCAPE = rb"\\+(?:u[\da-fA-F]{4}|x[\da-fA-F]{2}|[nrt])?|%(?:25)*[\da-fA-F]{2}|&(?:amp;)*#?\w{2,8};|[=#;]+"
_SKIPPED = either(MARKUP, _OTHER_ESCAPE)
_BETWEEN = either(_SKIPPED, rb"[^\w+/\\%&<\x1b^-]+")
# Escaped text and bytes are millions of pieces that are too short for a value's line, and start no blob and no body.
_STARTS = either(*(one.expression() for one in (*envelope_starts(), Pattern(NOTICED_STARTS))))
_TOO_SHORT = either(CHAR + b"{0,%d}" % (SHORTEST_CUT - 1), b"(?!%s)%s{0,%d}" % (_STARTS, CHAR, NARROWEST_LINE - 1))
_CRUMB = _TOO_SHORT + b"(?!" + ESCAPED_CHAR + b")" + _SKIPPED
_CRUMBS = either(rb"(?:\\x\w\w){1,1000}(?=\\)", _CRUMB) + b"{1,1000}"
_SHORT = 400  # Up to here, `re` is quicker than a search for each byte that starts an escape.
_LONGEST_ESCAPE = 32  # One that starts before a span ends is seen whole.
_FIRST_STEP = 8192
_LONG_START = CHAR + b"{8}"
_COLOUR_STARTS = (b"\x1b[", b"1b[", b"1B[", b"33[", b"\\e[", b"^[[")


def pieces(text: bytes, start: int, stop: int, limit: int, *, is_run: bool = False) -> Iterator[Span]:
    """The pieces that begin between `start` and `stop`. None passes `limit`.

    If that span `is_run`, a candidate, then pieces that are too short to start a value may be left out.
    """
    if text.endswith(_COLOUR_STARTS, 0, start):
        colour = pattern(rb"[\d;]*[mK]").match(text, start)
        start = colour.end() if colour else start
    run_end, between = (stop, _CRUMBS) if is_run else (0, _BETWEEN)
    while start < stop:
        end = piece_end(text, start, limit, run_end)
        if end == start:
            skipped = pattern(between).match(text, start, stop + _LONGEST_ESCAPE)
            end = skipped.end() if skipped else start + 1
        elif text.find(PLACEHOLDER_START, start, end) < 0:
            yield start, end
        else:
            yield from _around_placeholders(text, start, end)
        start = end


def piece_end(text: bytes, start: int, limit: int, run_end: int = 0) -> int:
    """Where the piece at `start` ends. If a run is known to go on to `run_end`, only an escape can end it sooner."""
    stop = min(run_end, limit)
    if stop - start > _SHORT and pattern(_LONG_START).match(text, start):
        start = _first_escape(text, start, stop)
    if text[start : start + 1] in b'"=':
        return start
    found = pattern(_PIECE).match(text, start, limit)
    return found.end() if found else start


def _first_escape(text: bytes, start: int, stop: int) -> int:
    """It looks further and further ahead, since a long run may have one on every line."""
    step = _FIRST_STEP
    while True:
        end = min(start + step, stop)
        start = min([at for byte in ESCAPE_BYTES if (at := text.find(byte, start, end)) >= 0], default=end)
        if start < end or end == stop:
            return start
        step += step


def units(text: bytes, spans: list[Span]) -> Iterator[tuple[int, int, bool]]:
    """The pieces cut into spans of plain characters and single escapes, with whether each is an escape."""
    for start, end in spans:
        for unit in pattern(CHAR + b"+|(" + ESCAPED_CHAR + b")").finditer(text, start, end):
            yield *unit.span(), bool(unit[1])


def without_first(text: bytes, value: Value, count: int) -> Value:
    """The value without its first `count` characters, which are not all of them."""
    left = count
    for start, end, is_escape in units(text, value.pieces):
        width = 1 if is_escape else end - start
        if left < width:
            break
        left -= width
    spans = [(max(first, start + left), last) for first, last in value.pieces if last > start]
    return value._replace(pieces=spans, core=value.core[count:])


def _around_placeholders(text: bytes, start: int, end: int) -> Iterator[Span]:
    """A placeholder is a piece of its own, and never part of a run."""
    for placeholder in pattern(PLACEHOLDER).finditer(text, start, end):
        if placeholder.start() > start:
            yield start, placeholder.start()
        yield placeholder.span()
        start = placeholder.end()
    if start < end:
        yield start, end
