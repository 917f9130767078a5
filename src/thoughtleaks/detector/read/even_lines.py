"""Most wrapped base64 has thousands of lines of one width, and these can be crossed without a step for each."""

from ..randomness import BASE64
from ..records import Span

_FIRST_LINES = 64  # Looked at in the first step. Each further step looks at eight times as many.
_GROWTH = 8


def even_lines(text: bytes, gap: bytes, line: Span, limit: int) -> tuple[list[Span], bytes]:
    """The lines after `line` that are like it, with `gap` on both sides, and their characters."""
    width = line[1] - line[0]
    lines: list[Span] = []
    parts: list[bytearray] = []
    start, step, wanted = line[1], width + len(gap), _FIRST_LINES
    while True:
        count = _recurrences(text, gap, range(start, min(limit, start + wanted * step), step)) - 1
        stop = start + max(0, count) * step
        characters = bytearray(text[start:stop])
        for removed in range(len(gap)):  # One column of the gaps at a time.
            del characters[:: step - removed]
        found = list(zip(range(start + len(gap), stop, step), range(start + step, stop + 1, step), strict=True))
        if others := characters.translate(None, BASE64):
            count = characters.index(others[0]) // width
        lines += found[:count]
        parts.append(characters[: count * width])
        if count < wanted - 1:
            return lines, b"".join(parts)
        start, wanted = start + count * step, wanted * _GROWTH


def _recurrences(text: bytes, gap: bytes, places: range) -> int:
    """At how many of the first `places` the gap stands. A slice with a stride shows that for one of its bytes."""
    columns = [text[places.start + column : places.stop : places.step] for column in range(len(gap))]
    return min(len(column) - len(column.lstrip(bytes([byte]))) for column, byte in zip(columns, gap, strict=True))
