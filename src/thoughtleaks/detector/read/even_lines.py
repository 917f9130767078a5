"""Most wrapped base64 has thousands of lines of one width, and these can be crossed without a step for each."""

from ..randomness import BASE64
from ..records import Span

_FIRST_LINES = 64  # Looked at in the first step. Each further step looks at eight times as many.
_GROWTH = 8


def even_lines(text: bytes, gap: bytes, line: Span, limit: int) -> tuple[list[Span], bytes]:
    """The lines after `line` that are like it, with `gap` on both sides, and their characters."""
    start, end = line
    width, step = end - start, end - start + len(gap)
    parts, count, wanted = [], 0, _FIRST_LINES
    while part := _leading_lines(text[end + count * step : min(limit, end + (count + wanted) * step)], gap, width):
        parts.append(part)
        count, wanted = count + len(part) // width, wanted * _GROWTH if len(part) == (wanted - 1) * width else 0
    starts = range(start + step, start + step * (count + 1), step)
    return list(zip(starts, range(end + step, end + step * (count + 1), step), strict=True)), b"".join(parts)


def _leading_lines(text: bytes, gap: bytes, width: int) -> bytes:
    """Slices with a stride show how far the gaps recur, and `translate` checks what lies between them."""
    step = width + len(gap)
    columns = [(text[column::step], gap[column : column + 1]) for column in range(len(gap))]
    count = min(len(column) - len(column.lstrip(byte)) for column, byte in columns) - 1
    characters = text[: max(0, count) * step].replace(gap, b"")
    if others := characters.translate(None, BASE64):
        count = characters.index(others[0]) // width
        characters = text[: count * step].replace(gap, b"")
    return characters if len(characters) == count * width else b""
