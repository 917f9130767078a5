"""Whether the piece after a gap goes on with a value, or is the next word, key, cell or value."""

from typing import NamedTuple

from ..catalog.lookalikes import PLACEHOLDER_START
from ..catalog.sizes import SHORTEST_BLOB
from ..lookup import has_envelope
from ..randomness import looks_random
from ..records import Key, Span
from ..search import either, pattern
from ..slices import bytes_before
from ..spelling import BORDER, PAD, QUOTE, characters
from ..view import View, plain
from .gaps import Gap, gap_at, margin_at

_SHORTEST_SIGNATURE = 200  # The OpenAI Agents SDK joins several with newlines. Lines are shorter.
_LONG_WORD = 20  # A piece this long is no ordinary word of a margin.
_FULL_LINE = 0.8  # Of the widest line. Escapes make the characters on a full line vary.
_WIDE_LINE = 100  # A first line may be short for its key, but few are narrower than this for that reason.
_SHORT_WORD = 3  # So few letters after a line are as likely to be its tail as a word.
_SHORTEST_RANDOM = 8  # Fewer characters cannot be told from a word.
LONGEST_MARGIN = 600

_ENDS_A_KEY = either(QUOTE + rb"? ?:", b"=" + QUOTE + rb"?\w", QUOTE + b"? = ")
_ENDS_A_LINE = rb"[ \t]*(?:[\r\n\x1b<|\xe2]|\\+[rn]|\Z)|" + QUOTE
_ENDS_A_LITERAL = QUOTE + rb"(?:[,;]? *(?:[)}\]#\r\n]|//|\\+[rn]|\Z)|, | ?[+.\\])"
_BEFORE_ANOTHER_CELL = b" *" + either(BORDER) + rb" *[\w+/-]"
_CLOSES_AN_ELEMENT = rb"</(?:code|a|b|i|u|em|strong)>"
_WORD = rb"[A-Z]?[a-z]+|[A-Z]+"
HEX_ID = rb"[\da-f-]{20,}"  # A digest or a UUID.
NAMED_ID = rb"[a-z]{2,10}[_-]"  # As `call_` starts one.


class Lines:
    """The pieces of a value that have been read so far."""

    def __init__(self, text: bytes, first: Span, key: Key, limit: int) -> None:
        self.text, self.key, self.limit = text, key, limit
        self.pieces: list[Span] = []
        self.parts: list[bytes] = []
        self.margins: list[bytes] = []  # Of the lines after the first.
        self.size = 0  # In characters, as are the widths.
        self.width = 0  # Of the last line.
        self.widest = 0  # Of the lines before that.
        self.add(first, characters(text[first[0] : first[1]]))

    @property
    def end(self) -> int:
        return self.pieces[-1][1]

    def start_a_line(self, margin: bytes) -> None:
        self.widest, self.width = max(self.widest, self.width), 0
        self.margins.append(margin)

    def add(self, piece: Span, part: bytes) -> None:
        self.pieces.append(piece)
        self.parts.append(part)
        self.size += len(part)
        self.width += len(part)

    def add_even_lines(self, pieces: list[Span], part: bytes) -> None:
        if pieces:
            self.pieces += pieces
            self.parts.append(part)
            self.size += len(part)

    def line_before(self, offset: int) -> bytes:
        return bytes_before(self.text, offset, LONGEST_MARGIN).rpartition(b"\n")[2]


class NextPiece(NamedTuple):
    lines: Lines
    gap: Gap
    part: bytes  # Its characters.
    end: int

    def belongs(self) -> bool:
        if self.gap.kind == "invisible":
            return self._fits_after_markup()
        if self.gap.kind == "mask":
            return bool(self.lines.key.fields) and looks_random(self.part)
        if self._is_something_else():
            return False
        if self.gap.kind == "literals":
            return self._fits_literal()
        if self.lines.key.holder == "string":
            return self._fits_string()
        if self.lines.key.holder == "block":
            return self._fits_block()
        return self._fits_wrapping()

    def _is_before(self, source: bytes) -> bool:
        return bool(pattern(source).match(self.lines.text, self.end))

    def _fits_after_markup(self) -> bool:
        """A colour may change anywhere, but other elements mostly hold a whole value."""
        if not pattern(_CLOSES_AN_ELEMENT).search(self.lines.text, self.lines.end, self.gap.end):
            return True
        return not self._is_another_value() and (self._is_before(PAD) or looks_random(self.part))

    def _is_something_else(self) -> bool:
        if self.part.startswith(PLACEHOLDER_START):
            return True
        if len(self.part) < SHORTEST_BLOB and self._is_before(_ENDS_A_KEY):
            return True
        return self.lines.key.holder != "block" and (self._is_another_value() or self._is_in_another_cell())

    def _is_another_value(self) -> bool:
        """Whether the piece is a second blob, or an id in another alphabet than the value's."""
        lines, part = self.lines, self.part
        if min(lines.width, len(part)) >= _SHORTEST_SIGNATURE and has_envelope(part):
            return True
        if pattern(HEX_ID).fullmatch(part):
            return not pattern(rb"[\da-f-]+").fullmatch(lines.parts[0])
        if not pattern(NAMED_ID).match(part):
            return False
        is_open_string = self.gap.kind == "wrap" and lines.key.holder == "string"
        return not is_open_string and not self._is_joined() and not pattern(b"[_-]").search(b"".join(lines.parts))

    def _is_joined(self) -> bool:
        """Whether an operator joins two literals, or a line is as wide as the one before."""
        if self.gap.kind == "literals":
            return bool(self.gap.margin.strip())
        return len(self.part) == self.lines.width

    def _is_in_another_cell(self) -> bool:
        """Only a table that is drawn with lines wraps its cells, and each within its column."""
        lines, margin = self.lines, self.gap.margin
        if lines.key.labels and not lines.key.collection and margin.isascii():
            return True
        if not self._is_before(_BEFORE_ANOTHER_CELL):
            return False
        first_line = plain(lines.line_before(lines.pieces[0][0]))
        return len(pattern(BORDER).findall(margin)) != len(pattern(BORDER).findall(first_line))

    def _fits_literal(self) -> bool:
        """With no operator between two strings, the second may be the next argument, item or cell."""
        if self._is_joined() or self._is_before(PAD) or looks_random(self.part):
            return True
        return bool(self.gap.margin) and self._is_before(_ENDS_A_LITERAL)

    def _fits_string(self) -> bool:
        """The piece ends the string or fills its line. Otherwise it is a word in the margin."""
        lines, size = self.lines, len(self.part)
        if self._is_before(PAD + b"|" + QUOTE) or (size >= _LONG_WORD // 2 and looks_random(self.part)):
            return True
        after = gap_at(lines.text, self.end, lines.limit)
        if after is None:
            return size >= _LONG_WORD and bool(margin_at(lines.text, self.end, lines.limit))
        return after.kind != "wrap" or size >= min(_LONG_WORD, lines.width)

    def _fits_block(self) -> bool:
        indentation = View(self.lines.text, *self.lines.pieces[0]).lead().rpartition(b"\n")[2]
        return len(self.gap.margin) >= len(indentation) and self._is_before(PAD + b"|" + _ENDS_A_LINE)

    def _fits_wrapping(self) -> bool:
        """With nothing to hold the value, only the widths of its lines show how far it goes."""
        lines, size = self.lines, len(self.part)
        if lines.width < lines.widest * _FULL_LINE:
            return False  # The last line was short.
        last_line = lines.width if lines.margins else len(lines.line_before(lines.pieces[0][1]))
        if size > _WIDE_LINE and size * _FULL_LINE > last_line:
            return False  # This one is too long to be its like.
        if self._is_before(PAD):
            return True
        if size >= _LONG_WORD and (size in (lines.width, last_line) or looks_random(self.part)):
            return True
        # What is left is a short tail, or the first word of the next line.
        if not self.part.strip(b"-"):
            return False
        return self._is_tail_of_many_lines() if lines.margins else self._is_tail_of_one_line()

    def _is_tail_of_many_lines(self) -> bool:
        lines, part = self.lines, self.part
        if len(self.gap.margin) != len(lines.margins[-1]) or len(part) * _FULL_LINE > lines.width:
            return False
        is_complete = lines.size % 4 == 0
        if not is_complete or not pattern(_WORD).fullmatch(part):
            return True
        may_be_a_word = len(part) > _SHORT_WORD and not self.gap.margin
        return not may_be_a_word and self._is_before(_ENDS_A_LINE)

    def _is_tail_of_one_line(self) -> bool:
        part = self.part
        if self._is_before(rb"[.(]") or (len(part) > _SHORT_WORD and pattern(_WORD).fullmatch(part)):
            return False
        completes_a_group = (self.lines.size + len(part)) % 4 == 0
        if completes_a_group and self._is_before(_ENDS_A_LINE):
            return True
        return len(part) >= _SHORTEST_RANDOM and looks_random(part)
