"""What could be a value, or a line of one, by its characters alone. A clean commit loads nothing else."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING

from ..catalog.bodies import NOTICED_STARTS
from ..catalog.sizes import NARROWEST_LINE, OPAQUE_RUN, SHORTEST_BLOB, SHORTEST_BYTES, SHORTEST_CUT, SHORTEST_PIECE
from ..randomness import BASE64, changes_case, is_name
from ..search import pattern
from ..slices import bytes_after, bytes_before, find_or_end

if TYPE_CHECKING:
    from ..records import Candidate, Span

ESCAPE_BYTES = b"=\\%&#;"  # Padding and escapes are written with these.
RUN_BYTES = BASE64 + ESCAPE_BYTES
IN_RUN, OUTSIDE = b"a", b" "
MASK = b"".join(IN_RUN if byte in RUN_BYTES else OUTSIDE for byte in range(256))
_BACKSLASH = ord("\\")  # `in` finds a number several times as fast as it finds a string of one byte.

_PIECE = rb"[\w+/-]{%d,}" % NARROWEST_LINE
_LONG_HEX = rb"[\da-f]{%d}" % (SHORTEST_BLOB - 2)
_ENDS_A_LINE = rb"""(?x)
    [\r\n\x1b<] | \\+[rn]                 # A line break, a colour or a tag.
  | \ *[|\xe2] | \ \                      # A border, or the padding before one.
  | \\*["'] (?:\ ?[+.\\,])? \s* (?:\n|\\+n)  # The end of one of several literals.
"""
# A few characters before an ellipsis may be all that is left of a blob. Each has a pattern that finds it there.
_ELLIPSES = {
    b"...": rb"\.\.\.(?<=[\w+/-]{%d}...)" % SHORTEST_CUT,
    "\u2026".encode(): rb"\xe2\x80\xa6(?<=[\w+/-]{%d}...)" % SHORTEST_CUT,
    b"\\u2026": rb"\\u2026(?<=[\w+/\\-]{%d}.{6})" % SHORTEST_CUT,
}
_LONGEST_ELLIPSIS = 3  # Outside a run.

_FEWEST_DIGITS = 12  # The shortest raw blob has about thirty, however it is written.
_HIGH_BYTE = rb"\\(?:x[89a-f]|[23][0-7][0-7])"
_INDEX = rb'\\*"\d+\\*": ?'  # The JSON of a Uint8Array has one before each item.
BYTE_ITEM = rb"(?:" + _INDEX + rb")?(0x[\da-fA-F]{1,2}|-?\d{1,3})(?![\w.])"
ITEM_GAP = rb"(?:[,\s]|- |\\+[nrt])+"
_OPENS_A_LIST = rb"[\[{(<:](?:(?<!:)|(?=\r?\n *- ))"  # A bracket, or the colon before a YAML list.
_THREE_NUMBERS = _OPENS_A_LIST + rb"(?=(?:[\s\\\"nrt:,-]*\d[\da-fA-Fx]*\b){3})"
_ENOUGH_ITEMS = rb"(?=(?:" + BYTE_ITEM + ITEM_GAP + rb"){%d})" % (SHORTEST_BYTES - 1)
_LIST_OF_BYTES = _OPENS_A_LIST + rb"(?:\s|- |\\+[nrt])*" + _ENOUGH_ITEMS


def has_any_value(text: bytes) -> bool:
    """Every candidate is a long run, or one of the values of some place. So a text with neither has none."""
    return IN_RUN * OPAQUE_RUN in text.translate(MASK) or bool(values_in(text, 0, len(text)))


def values_in(text: bytes, start: int, stop: int) -> list[Candidate]:
    """Those that reach into the span from `start` to `stop`. Whether one is a value never depends on the span."""
    start = run_start(text, start)
    place = text[start : _run_end(text, stop) + _LONGEST_ELLIPSIS]
    if _BACKSLASH in place:  # The lines of a text in a string are no one run.
        place = place.replace(b"\\n", b"  ").replace(b'\\"', b"  ")
    runs = runs_in(place, start, NARROWEST_LINE)
    found: list[Candidate] = [(first, last, "base64") for first, last in runs if _is_value(text, first, last)]
    for ellipsis, after_characters in _ELLIPSES.items():
        if place.find(ellipsis) >= 0:  # For bytes, this takes half as long as `in`.
            cuts = (cut.start() for cut in pattern(after_characters).finditer(text, start, start + len(place)))
            found += [(run_start(text, cut), cut, "base64") for cut in cuts]
    if len(place) - len(place.translate(None, b"0123456789")) >= _FEWEST_DIGITS:
        found += _raw_bytes(text, start, stop)
    return found


def _is_value(text: bytes, start: int, end: int) -> bool:
    run = text[start:end]
    if len(run) >= OPAQUE_RUN:
        return True
    if not may_be_a_value(run):
        return False
    if len(run) >= SHORTEST_PIECE or run.startswith(NOTICED_STARTS):
        return True
    return bool(pattern(_ENDS_A_LINE).match(text, end))  # So short a run is only worth reading as a line of a value.


@lru_cache(maxsize=8192)
def may_be_a_value(run: bytes) -> bool:
    """Most short runs are names, paths or rules."""
    if run.startswith(NOTICED_STARTS):  # A stream's first chunk may hold no more than its header.
        return True
    others = run.translate(None, BASE64)
    if others.strip(b"=#;") and len(run) >= SHORTEST_PIECE:
        return True  # It has escapes, and is left for the reader to take apart.
    if others:
        return any(map(may_be_a_value, pattern(_PIECE).findall(run)))
    if len(run) < SHORTEST_BLOB - 2:
        return changes_case(run) and not is_name(run)
    # A body that is mostly zeros has only capitals.
    return run.isupper() or not is_name(run) or bool(pattern(_LONG_HEX).search(run))


def _raw_bytes(text: bytes, start: int, stop: int) -> Iterator[Candidate]:
    if text.find(_BACKSLASH, start, stop) >= 0:
        for escape in pattern(_HIGH_BYTE).finditer(text, start, stop):
            yield *escape.span(), "literal"
    for opening in pattern(_THREE_NUMBERS).finditer(text, start, stop):
        if numbers := pattern(_LIST_OF_BYTES).match(text, opening.start()):
            yield numbers.end(), numbers.end() + 1, "numbers"


def run_start(text: bytes, at: int) -> int:
    """Where the run at `at` starts, as far as that matters: a longer one is a long run anyway."""
    before = bytes_before(text, at, OPAQUE_RUN).translate(MASK)
    return at - len(before) + before.rfind(OUTSIDE) + 1


def _run_end(text: bytes, at: int) -> int:
    return at + find_or_end(bytes_after(text, at, OPAQUE_RUN).translate(MASK), OUTSIDE, 0)


def runs_in(place: bytes, offset: int, shortest: int) -> list[Span]:
    """The runs in a part of a text that begins at `offset`."""
    mask, needle, last = place.translate(MASK) + OUTSIDE, IN_RUN * shortest, 0
    found = []
    while (first := mask.find(needle, last)) >= 0:
        last = mask.find(OUTSIDE, first)
        found.append((offset + first, offset + last))
    return found
