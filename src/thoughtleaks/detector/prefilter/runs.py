"""The long runs of a text, and which of them are worth reading even with no word before them."""

from ..catalog.bodies import HEX_CONTAINER, HEX_TEXT
from ..catalog.lookalikes import CLOSED_FORMATS
from ..catalog.sizes import OPAQUE_RUN, SEPARATOR, SHORTEST_PIECE
from ..randomness import BASE64
from ..records import Span
from ..search import Pattern, Searcher, either, pattern
from ..slices import bytes_after, bytes_before, find_or_end
from .values import ESCAPE_BYTES, IN_RUN, MASK, OUTSIDE, RUN_BYTES, run_start, runs_in

_PLAIN_MASK = b"".join(IN_RUN if byte in BASE64 else OUTSIDE for byte in range(256))
_NOT_BASE64 = Searcher([Pattern(tuple(bytes([byte]) for byte in range(256) if byte not in BASE64), once=True)])
_STRIDE = 8  # A long run shows in every eighth byte, and so few are quick to search.
_SAMPLED_RUN = IN_RUN * (OPAQUE_RUN // _STRIDE)
_MARGIN = 128  # Around a run, letters may by chance be all that is sampled. This is too little for another run.
_WORTH_A_SEARCH = 4096  # Starting one costs about as much as looking at this many bytes.
_HEX_BODY = rb"(?<!\w)(?:0x)?" + either(HEX_TEXT, HEX_CONTAINER)
_HEX_BODY_REACH = 64
_PEM_HEADING = 32  # Bytes from the start of a PEM block to the last word of its heading.


def long_runs(text: bytes) -> list[Span]:
    samples = text[::_STRIDE].translate(MASK)
    found: list[Span] = []
    last = 0
    while (first := samples.find(_SAMPLED_RUN, last)) >= 0:
        last = find_or_end(samples, OUTSIDE, first)
        start, stop = (first - 1) * _STRIDE if first else 0, last * _STRIDE
        # Most such places are chance. Then there is a gap in the middle, which any long run in the place would cross.
        middle = text[max(start, stop - OPAQUE_RUN) : start + OPAQUE_RUN]
        if not middle.translate(None, RUN_BYTES):
            found += _long_runs_in(text, start, stop)
    return found


def _long_runs_in(text: bytes, start: int, stop: int) -> list[Span]:
    low, high = start + _MARGIN, stop - _MARGIN
    # Pictures can be most of a text, and a search crosses them five times as fast as `translate`.
    if high - low > _WORTH_A_SEARCH and not _NOT_BASE64.ends(text, [(low, high)]):
        return [(run_start(text, low), high + find_or_end(text[high:stop].translate(MASK), OUTSIDE, 0))]
    return runs_in(text[start:stop], start, OPAQUE_RUN)


def is_suspect(text: bytes, start: int, end: int) -> bool:
    """Whether a long run could be a blob or a body even though no word of the catalog stands before it."""
    first_line = _first_line_of_a_file(text, start, end)
    if first_line is not None:
        return OPAQUE_RUN <= first_line < end - start  # Something else follows on a line of its own.
    letters = text[start:end:_STRIDE]
    if letters.islower() or letters.isupper() or letters.isdigit():
        return _starts_a_hex_body(bytes_after(text, start, _HEX_BODY_REACH))
    if not bytes_after(text, start, SHORTEST_PIECE).strip(BASE64):
        return True
    if _is_pem_block(text, start):
        return False
    # It may be a row of escapes, or of short lines in a string.
    return IN_RUN * SHORTEST_PIECE in text[start:end].translate(_PLAIN_MASK)


def _starts_a_hex_body(start: bytes) -> bool:
    if start.isalnum():
        return bool(pattern(_HEX_BODY).match(start))
    return bool(pattern(_HEX_BODY).search(start))  # It follows a name and `=`.


def _is_pem_block(text: bytes, start: int) -> bool:
    """In a string, the last word of the block's heading and all its lines are one run."""
    has_heading = b"-----BEGIN " in bytes_before(text, start, _PEM_HEADING)
    return has_heading and bool(pattern(rb"[A-Z]+-----\\").match(text, start))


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
    if not _holds_any(b"\\", text, start, end):
        return end - start
    line_break = text.find(b"\\n", start, end - SEPARATOR)
    return end - start if line_break < 0 else line_break - start


def _holds_any(needles: bytes, text: bytes, start: int, end: int) -> bool:
    """The run's last bytes do not count, since its padding stands there."""
    return any(text.find(needle, start, end - SEPARATOR) >= 0 for needle in needles)
