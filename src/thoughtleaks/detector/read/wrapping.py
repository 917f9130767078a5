"""Reads a value from its first piece on, across the gaps that belong to it."""

from ..catalog.sizes import OPAQUE_RUN, SHORTEST_BLOB, SHORTEST_PIECE
from ..lookup import has_envelope
from ..randomness import looks_random
from ..records import Key, Span, Value
from ..search import pattern
from ..spelling import CHAR, PAD, QUOTE, characters
from ..view import View
from .even_lines import even_lines
from .gaps import Gap, gap_at, margin_at, next_chunk_at
from .next_piece import HEX_ID, LONGEST_MARGIN, NAMED_ID, Lines, NextPiece
from .pieces import piece_end

_ENDS_A_JSON_STRING = rb'\\*"(?:}|,\s*\\*"\w+\\*":)'
_PLAIN_ENDING = rb'==|=(?=\\*["\n])|(?=' + _ENDS_A_JSON_STRING + b")"
_PADDING = b"(" + PAD + b")(" + PAD + b")?"
_HIDES_ITS_END = "a blob is wrapped in a way that hides where it ends"


def read_value(text: bytes, first: Span, key: Key, limit: int) -> Value:
    """The value that begins with the piece `first`. Its core is still in the alphabet as written."""
    if ending := pattern(_PLAIN_ENDING).match(text, first[1], limit):
        return Value([first], ending.end(), characters(text[first[0] : first[1]]), len(ending[0]))
    lines = Lines(text, first, key, limit)
    while True:
        gap = gap_at(text, lines.end, limit)
        if padded := _with_padding(lines, gap):
            return padded
        if not (_cross(lines, gap) or _cross(lines, _gap_in_string(lines))):
            doubt = _HIDES_ITS_END if _is_end_in_doubt(lines) else None
            return Value(lines.pieces, lines.end, b"".join(lines.parts), doubt=doubt)


def _with_padding(lines: Lines, gap: Gap | None) -> Value | None:
    """Padding on a line of its own counts only if it completes a group. Otherwise it is a rule under the text."""
    start = gap.end if gap and gap.kind != "mask" else lines.end
    padding = pattern(_PADDING).match(lines.text, start, lines.limit)
    if not padding:
        return None
    count = 2 if padding[2] else 1
    if gap and (lines.size + count) % 4:
        return None
    return Value(lines.pieces, padding.end(), b"".join(lines.parts), count)


def _gap_in_string(lines: Lines) -> Gap | None:
    if lines.key.holder != "string":
        return None
    # A bare quote cannot close a string that an escaped one opened. It ends a stream's chunk.
    if lines.key.separator.endswith(b'\\"') and (gap := next_chunk_at(lines.text, lines.end, lines.limit)):
        return gap
    return margin_at(lines.text, lines.end, lines.limit)


def _cross(lines: Lines, gap: Gap | None) -> bool:
    """Takes the piece after `gap`, if it belongs to the value."""
    if gap is None or _is_too_wide_to_wrap(lines, gap):
        return False
    end = piece_end(lines.text, gap.end, lines.limit)
    part = characters(lines.text[gap.end : end])
    if not part or not NextPiece(lines, gap, part, end).belongs():
        return False
    if gap.kind != "wrap":
        lines.add((gap.end, end), part)
        return True
    between = lines.text[lines.end : gap.end]
    lines.start_a_line(gap.margin)
    lines.add((gap.end, end), part)
    is_even = len(part) == lines.widest == end - gap.end >= SHORTEST_BLOB
    if is_even and between.replace(b"\\n", b" ").replace(b"\\r", b" ").isspace():
        lines.add_even_lines(*even_lines(lines.text, between, (gap.end, end), lines.limit))
    return True


def _is_too_wide_to_wrap(lines: Lines, gap: Gap) -> bool:
    return gap.kind == "wrap" and lines.key.holder == "nothing" and lines.width >= OPAQUE_RUN


def _is_end_in_doubt(lines: Lines) -> bool:
    """For a value that has no padding."""
    if lines.key.holder == "block" or pattern(QUOTE + rb"|\.").match(lines.text, lines.end):
        return False
    if lines.key.holder == "string":  # It is left open, so the rest may follow in a way that is not known.
        return any(map(_may_be_the_rest, _pieces_of_next_line(lines)))
    if len(lines.margins) == 1:  # Two lines show no width that they are wrapped at.
        return True
    return bool(lines.margins and pattern(NAMED_ID).match(lines.parts[-1]))


def _pieces_of_next_line(lines: Lines) -> list[bytes]:
    after = View(lines.text, lines.end, lines.end).after(LONGEST_MARGIN)
    next_line = after.partition(b"\n")[2].partition(b"\n")[0]
    return pattern(CHAR + b"{%d,}" % SHORTEST_PIECE).findall(next_line.partition(b'"')[0])


def _may_be_the_rest(piece: bytes) -> bool:
    return looks_random(piece) and not has_envelope(piece) and not pattern(HEX_ID).fullmatch(piece)
