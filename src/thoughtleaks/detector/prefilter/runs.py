"""What could be a value by its characters alone: runs, and raw bytes."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING

from ..catalog.bodies import HEX_CONTAINER, HEX_TEXT
from ..catalog.lookalikes import CLOSED_FORMATS
from ..catalog.sizes import OPAQUE_RUN, SEPARATOR, SHORTEST_BLOB, SHORTEST_BYTES, SHORTEST_PIECE
from ..randomness import BASE64, is_name, looks_random
from ..search import Pattern, Searcher, either, pattern
from ..slices import bytes_after, bytes_before, find_or_end

if TYPE_CHECKING:
    from ..records import Candidate, Span

ESCAPE_BYTES = b"=\\%&#;"  # Padding and escapes are written with these.
_RUN_BYTES = BASE64 + ESCAPE_BYTES
_IN_RUN, _OUTSIDE, _BACKSLASH = b"a \\"
_MASK = bytes(_IN_RUN if byte in _RUN_BYTES else _OUTSIDE for byte in range(256))
_PLAIN_MASK = bytes(_IN_RUN if byte in BASE64 else _OUTSIDE for byte in range(256))
_NOT_BASE64 = Searcher([Pattern(tuple(bytes([byte]) for byte in range(256) if byte not in BASE64), once=True)])
_STRIDE = 8  # A long run shows in every eighth byte, and so few are quick to search.
_SAMPLED_RUN = b"a" * (OPAQUE_RUN // _STRIDE)
_MARGIN = 128  # Around a run, letters may by chance be all that is sampled. This is too little for another run.
_WORTH_A_SEARCH = 4096  # Starting one costs about as much as looking at this many bytes.
_HEX_BODY, _HEX_BODY_REACH = rb"(?<!\w)(?:0x)?" + either(HEX_TEXT, HEX_CONTAINER), 64
_PIECE = rb"[\w+/-]{%d,}" % SHORTEST_PIECE
_LONG_HEX = rb"[\da-f]{%d}" % (SHORTEST_BLOB - 2)
# In a string, the last word of a PEM block's heading and all its lines are one run.
_ENDS_A_HEADING, _PEM_HEADING = rb"[A-Z]+-----\\", 32

_CUT, _OTHER_ELLIPSES = rb"\.\.\.(?<=[\w+/-]{6}\.\.\.)", ("\u2026".encode(), b"\\u2026")
_FEWEST_DIGITS = 12  # The shortest raw blob has about thirty, however it is written.
_HIGH_BYTE = rb"\\(?:x[89a-f]|[23][0-7][0-7])"
# An item may have its index before it, as in the JSON of a Uint8Array.
BYTE_ITEM = rb'(?:\\*"\d+\\*": ?)?(0x[\da-fA-F]{1,2}|-?\d{1,3})(?![\w.])'
ITEM_GAP = rb"(?:[,\s]|- |\\+[nrt])+"
_OPENS_A_LIST = rb"[\[{(<:](?:(?<!:)|(?=\r?\n *- ))"  # A bracket, or the colon before a YAML list.
_THREE_NUMBERS = _OPENS_A_LIST + rb"(?=(?:[\s\\\"nrt:,-]*\d[\da-fA-Fx]*\b){3})"
_NUMBERS = _OPENS_A_LIST + rb"(?:\s|- |\\+[nrt])*(?=(?:" + BYTE_ITEM + ITEM_GAP + rb"){%d})" % (SHORTEST_BYTES - 1)


def has_any_value(text: bytes) -> bool:
    """Without the search library it is quicker to ask first whether anything could be a word's value."""
    has_cut = (b"..." in text and bool(pattern(_CUT).search(text))) or any(one in text for one in _OTHER_ELLIPSES)
    return has_cut or any(short_runs(text, 0, len(text))) or any(raw_bytes(text, 0, len(text)))


def long_runs(text: bytes) -> list[Span]:
    mask = text[::_STRIDE].translate(_MASK)
    found: list[Span] = []
    last = 0
    while (first := mask.find(_SAMPLED_RUN, last)) >= 0:
        last = find_or_end(mask, _OUTSIDE, first)
        found += _long_runs_in(text, first and (first - 1) * _STRIDE, last * _STRIDE)
    return found


def _long_runs_in(text: bytes, start: int, stop: int) -> list[Span]:
    # Most places are chance. Then there is a gap in the middle, which any long run in the place would cross.
    if text[max(start, stop - OPAQUE_RUN) : start + OPAQUE_RUN].translate(None, _RUN_BYTES):
        return []
    low, high = start + _MARGIN, stop - _MARGIN
    # Pictures can be most of a text, and a search crosses them five times as fast as `translate`.
    if high - low > _WORTH_A_SEARCH and not _NOT_BASE64.ends(text, [(low, high)]):
        return [(run_start(text, low), high + find_or_end(text[high:stop].translate(_MASK), _OUTSIDE, 0))]
    return _runs(text[start:stop], start, OPAQUE_RUN)


def is_suspect(text: bytes, start: int, end: int) -> bool:
    """Whether a long run could be a blob or a body even though no word of the catalog stands before it."""
    if (first_line := _first_line_of_a_file(text, start, end)) is not None:
        return OPAQUE_RUN <= first_line < end - start  # Something else follows on a line of its own.
    letters = text[start:end:_STRIDE]
    if letters.islower() or letters.isupper() or letters.isdigit():
        first = bytes_after(text, start, _HEX_BODY_REACH)
        return bool((pattern(_HEX_BODY).match if first.isalnum() else pattern(_HEX_BODY).search)(first))
    if not bytes_after(text, start, SHORTEST_PIECE).strip(BASE64):
        return True
    # It may be a row of escapes, or of short lines in a string.
    has_piece = b"a" * SHORTEST_PIECE in text[start:end].translate(_PLAIN_MASK)
    is_pem = b"-----BEGIN " in bytes_before(text, start, _PEM_HEADING) and pattern(_ENDS_A_HEADING).match(text, start)
    return has_piece and not is_pem


def outside_of(text: bytes, runs: list[Span]) -> list[Span]:
    """The text without the insides of those runs that are one value, where a word can only be chance."""
    spans, done = [], 0
    for start, end in runs:
        is_plain = end - start > _WORTH_A_SEARCH and not _holds_any(ESCAPE_BYTES, text, start + SEPARATOR, end)
        if is_plain or _first_line_of_a_file(text, start, end) == end - start:
            spans.append((done, start + SEPARATOR))
            done = end - SEPARATOR
    return [*spans, (done, len(text))]


def _first_line_of_a_file(text: bytes, start: int, end: int) -> int | None:
    """If the run is a picture or the like, with no more than a string's escapes, the length of its first line."""
    if not text.startswith(CLOSED_FORMATS, start) or _holds_any(b"=%&", text, start, end):
        return None
    line_break = text.find(b"\\n", start, end - SEPARATOR) if _holds_any(b"\\", text, start, end) else -1
    return (end if line_break < 0 else line_break) - start


def short_runs(text: bytes, start: int, stop: int) -> Iterator[Candidate]:
    place = text[start:stop]
    if _BACKSLASH in place:  # The lines of a text in a string are no one run.
        place = place.replace(b"\\n", b"  ").replace(b'\\"', b"  ")
    for first, last in _runs(place, start, SHORTEST_PIECE):
        if last == stop or last - first >= OPAQUE_RUN or _may_be_a_value(text[first:last]):
            yield first, last, "base64"


@lru_cache(maxsize=2048)
def _may_be_a_value(run: bytes) -> bool:
    """Most short runs are names, paths or rules. One that has escapes is left for the reader to take apart."""
    if run.translate(None, BASE64):
        return bool(run.translate(None, BASE64 + b"=#;")) or any(map(_may_be_a_value, pattern(_PIECE).findall(run)))
    if len(run) < SHORTEST_BLOB - 2:
        return looks_random(run) and not is_name(run)
    # A body that is mostly zeros has only capitals.
    return run.isupper() or not is_name(run) or bool(pattern(_LONG_HEX).search(run))


def raw_bytes(text: bytes, start: int, stop: int) -> Iterator[Candidate]:
    place = text[start:stop]
    if len(place) - len(place.translate(None, b"0123456789")) < _FEWEST_DIGITS:
        return
    for escape in pattern(_HIGH_BYTE).finditer(text, start, stop) if _BACKSLASH in place else ():
        yield *escape.span(), "literal"
    for opening in pattern(_THREE_NUMBERS).finditer(text, start, stop):
        if numbers := pattern(_NUMBERS).match(text, opening.start()):
            yield numbers.end(), numbers.end() + 1, "numbers"


def run_start(text: bytes, at: int) -> int:
    before = bytes_before(text, at, OPAQUE_RUN)
    return at - len(before) + len(before.rstrip(_RUN_BYTES))


def _runs(place: bytes, offset: int, shortest: int) -> list[Span]:
    mask, needle, last = place.translate(_MASK), b"a" * shortest, 0
    found = []
    while (first := mask.find(needle, last)) >= 0:
        last = find_or_end(mask, _OUTSIDE, first)
        found.append((offset + first, offset + last))
    return found


def _holds_any(needles: bytes, text: bytes, start: int, end: int) -> bool:
    """The run's last bytes do not count, since its padding stands there."""
    return any(text.find(needle, start, end - SEPARATOR) >= 0 for needle in needles)
