"""Values that are bytes and not base64: a literal, or a list of numbers. They are hashed as written."""

import re
from collections.abc import Iterator

from ..catalog.sizes import LONGEST_RUN, SHORTEST_BLOB
from ..prefilter.values import BYTE_ITEM, ITEM_GAP
from ..records import Span, Value
from ..search import either, pattern
from ..slices import bytes_after
from ..spelling import MARKUP
from ..view import plain
from .gaps import gap_at

# Python and Rust open a literal with `b`. Protobuf's text format, Ruby and Go have only the quote.
_OPENING = rb"(?<![a-zA-Z_]\w)b" + MARKUP + rb"{0,2}(\\*[\"']|&#x27;|&#39;)|(?<=[:=>( ])(\\*\")(?!b\\*[\"'])"
_ESCAPE = rb"(\\+)(?:x[\da-fA-F]{2}|[0-3][0-7]{2})"
# google-genai cuts a long literal short, and closes it with a single quote whichever one opened it.
_CUT_SHORT = rb"'(?<=\.\.\.')(?=,?(?:\r?\n|\\+n))"
_FEWEST_ESCAPES = 8  # Over half of all bytes need one, so even the shortest blob has twenty.
_FEWEST_NUMBERS = 16  # Different ones. The shortest blob has about thirty, and a placeholder twelve.
_SAMPLE = 4096
_LONGEST_MARKUP = 40  # Between a literal and the comma or bracket after it.
_NOISE = rb"[\n\x1b]|\\u001b|</span>|&#?\w+;"


def literal_openings(text: bytes, start: int, stop: int) -> Iterator[tuple[int, bytes]]:
    """Where the inside of a literal may start, and the quote that would end it."""
    for opening in pattern(_OPENING).finditer(text, start, stop):
        yield opening.end(), opening[1] or opening[2]


def read_literal(text: bytes, start: int, quote: bytes) -> Value | None:
    # How a single backslash is written here. An escaped backslash may lengthen any one sample.
    backslash = min(pattern(_ESCAPE).findall(text, start, start + 4 * SHORTEST_BLOB), key=len, default=b"\\")
    pieces = list(_insides(text, start, quote, backslash))
    written, end = b"".join(text[first:last] for first, last in pieces), pieces[-1][1]
    if len(written) < SHORTEST_BLOB or len(pattern(_ESCAPE).findall(written, 0, _SAMPLE)) < _FEWEST_ESCAPES:
        return None
    is_whole = _is_closed(text, end, quote) and not pattern(_NOISE).search(written)
    return Value(pieces, end, written, 0, "literal", None if is_whole else "a bytes literal is wrapped or coloured")


def _is_closed(text: bytes, end: int, quote: bytes) -> bool:
    if pattern(_CUT_SHORT).match(text, end):
        return True
    after = plain(bytes_after(text, end + len(quote), _LONGEST_MARKUP))
    return text.startswith(quote, end) and after[:1] in b',)}]>;" \\\r\n'


def _insides(text: bytes, start: int, quote: bytes, backslash: bytes) -> Iterator[Span]:
    """The inside of a literal, and of those adjacent to it. An empty line ends one that was cut."""
    limit = min(len(text), start + LONGEST_RUN)
    while True:
        # A pair of backslashes or an escaped quote does not close it. Nor does a colour's own quote.
        escape, closing = re.escape(backslash), re.escape(quote)
        skipped = either(escape + either(escape, closing), b"<span [^<>]*>")
        ending = either(closing, _CUT_SHORT, rb"\n\r?\n")
        tokens = pattern(skipped + b"|(" + ending + b")").finditer(text, start, limit)
        end = next((token.start() for token in tokens if token[1]), limit)
        yield start, end
        gap = gap_at(text, end, limit)
        if not gap or gap.kind != "literals" or not gap.margin.endswith(b"b"):
            return
        start = gap.end
        quote = pattern(rb"\\*[\"']\Z|&#?\w+;\Z|\Z").findall(text[end + len(quote) : start])[0] or quote


def read_numbers(text: bytes, start: int) -> Value | None:
    """The list whose first item is at `start`. Each number is a piece."""
    items = pattern(BYTE_ITEM + b"(?:" + ITEM_GAP + b")?")
    pieces, at = [], start
    while item := items.match(text, at):
        pieces.append(item.span(1))
        at = item.end()
    numbers = [text[first:last] for first, last in pieces]
    different = {int(number, 16 if b"x" in number else 10) for number in set(numbers)}
    if len(different) < _FEWEST_NUMBERS or min(different) < -128 or max(different) > 255:
        return None
    doubt = None if bytes_after(text, at, 1) in (b"]", b"}", b")", b">") else "a list of bytes is not closed"
    return Value([(start, start), *pieces], pieces[-1][1], b",".join(numbers), 0, "numbers", doubt)
