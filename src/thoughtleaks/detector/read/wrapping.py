"""Reads a value from its first piece on, across the gaps that belong to it."""

from ..catalog.sizes import OPAQUE_RUN, SHORTEST_BLOB, SHORTEST_PIECE
from ..lookup import has_envelope
from ..randomness import looks_random
from ..records import Key, Span, Value
from ..search import either, pattern
from ..slices import bytes_after, bytes_before
from ..spelling import BORDER, CHAR, PAD, QUOTE, characters
from ..view import View, plain
from .even_lines import even_lines
from .gaps import Gap, gap_at, margin_at, next_chunk_at
from .pieces import PLACEHOLDER_START, piece_end

_SHORTEST_SIGNATURE = 200  # The OpenAI Agents SDK joins several with newlines. Lines are shorter.
_LONG_WORD = 20  # A piece this long is no ordinary word of a margin.
_FULL_LINE = 0.8  # Of the widest line. Escapes make the characters on a full line vary.
_WIDE_LINE = 100  # A first line may be short for its key, but few are narrower than this for that reason.
_SHORT_WORD = 3  # So few letters after a line are as likely to be its tail as a word.
_SHORTEST_RANDOM = 8  # Fewer characters cannot be told from a word.
_LONGEST_MARGIN = 600

_PLAIN_ENDING = rb'==|=(?=\\*["\n])|(?=\\*"(?:}|,\s*\\*"\w+\\*":))'
_PADDING = b"(" + PAD + b")(" + PAD + b")?"
_ENDS_A_KEY = either(QUOTE + rb"? ?:", b"=" + QUOTE + rb"?\w", QUOTE + b"? = ")
_ENDS_A_LINE = rb"[ \t]*(?:[\r\n\x1b<|\xe2]|\\+[rn]|\Z)|" + QUOTE
_ENDS_A_LITERAL = QUOTE + rb"(?:[,;]? *(?:[)}\]#\r\n]|//|\\+[rn]|\Z)|, | ?[+.\\])"
_CLOSES_AN_ELEMENT = rb"</(?:code|a|b|i|u|em|strong)>"
_HEX_ID = rb"[\da-f-]{20,}"  # A digest or a UUID.
_ID = rb"[a-z]{2,10}[_-]"
_WORD = rb"[A-Z]?[a-z]+|[A-Z]+"


def read_value(text: bytes, first: Span, key: Key, limit: int) -> Value:
    """The value that begins with the piece `first`. Its core is still in the alphabet as written."""
    if ending := pattern(_PLAIN_ENDING).match(text, first[1], limit):
        return Value([first], ending.end(), characters(text[first[0] : first[1]]), len(ending[0]))
    lines = _Lines(text, first, key, limit)
    while True:
        end = lines.pieces[-1][1]
        gap = gap_at(text, end, limit)
        # The padding may stand on a line of its own.
        padding = pattern(_PADDING).match(text, gap.end if gap and gap.kind != "mask" else end, limit)
        if padding and (not gap or (lines.size + (padding.lastindex or 0)) % 4 == 0):
            return Value(lines.pieces, padding.end(), b"".join(lines.parts), padding.lastindex or 0)
        if not (lines.cross(gap) or lines.cross(lines.gap_in_string(end))):
            return Value(lines.pieces, end, b"".join(lines.parts), doubt=lines.doubt())


class _Lines:
    """The pieces read so far, which tell whether the text after a gap goes on with them."""

    def __init__(self, text: bytes, first: Span, key: Key, limit: int) -> None:
        self.text, self.key, self.limit = text, key, limit
        self.pieces = [first]
        self.parts = [characters(text[first[0] : first[1]])]
        self.size = self.width = len(self.parts[0])  # Of the whole value, and of its last line.
        self.widest = 0  # Of the lines before the last.
        self.margins: list[bytes] = []

    def gap_in_string(self, end: int) -> Gap | None:
        if self.key.holder != "string":
            return None
        # A bare quote cannot close a string that an escaped one opened. It ends a stream's chunk.
        chunk = next_chunk_at(self.text, end, self.limit) if self.key.separator.endswith(b'\\"') else None
        return chunk or margin_at(self.text, end, self.limit)

    def cross(self, gap: Gap | None) -> bool:
        """Takes the piece after `gap`, if it belongs to the value."""
        if gap is None or (gap.kind == "wrap" and self.key.holder == "nothing" and self.width >= OPAQUE_RUN):
            return False
        end = piece_end(self.text, gap.end, self.limit)
        part = characters(self.text[gap.end : end])
        if not part or not self._continues(gap, part, end):
            return False
        if gap.kind == "wrap":
            self.widest, self.width = max(self.widest, self.width), 0
            self.margins.append(gap.margin)
        self._add([(gap.end, end)], part)
        self.width += len(part)
        if gap.kind == "wrap" and self.width == self.widest == end - gap.end >= SHORTEST_BLOB:
            between = self.text[self.pieces[-2][1] : gap.end]
            if between.replace(b"\\n", b" ").replace(b"\\r", b" ").isspace():
                self._add(*even_lines(self.text, between, (gap.end, end), self.limit))
        return True

    def doubt(self) -> str | None:
        """Why the end of a value that has no padding may be in the wrong place."""
        end = self.pieces[-1][1]
        if self._follows(QUOTE + rb"|\.", end):
            return None
        if self.key.holder == "string":  # It is left open, so the rest may follow in a way that is not known.
            next_line = plain(bytes_after(self.text, end, _LONGEST_MARGIN)).split(b"\n")[1:2]
            pieces = pattern(CHAR + b"{%d,}" % SHORTEST_PIECE).findall(b"".join(next_line).partition(b'"')[0])
            is_unsure = any(looks_random(piece) and not has_envelope(piece) for piece in pieces)
        else:  # Two lines show no width that they are wrapped at.
            is_unsure = bool(self.margins) and (len(self.margins) == 1 or bool(pattern(_ID).match(self.parts[-1])))
        return (
            "a blob is wrapped in a way that hides where it ends" if is_unsure and self.key.holder != "block" else None
        )

    def _add(self, pieces: list[Span], part: bytes) -> None:
        self.pieces += pieces
        self.parts += [part] if part else []
        self.size += len(part)

    def _continues(self, gap: Gap, part: bytes, end: int) -> bool:
        if gap.kind == "invisible":  # A colour may change anywhere, but other elements mostly hold a whole value.
            if not pattern(_CLOSES_AN_ELEMENT).search(self.text, self.pieces[-1][1], gap.end):
                return True
            return not self._is_another_value(gap, part) and (self._follows(PAD, end) or looks_random(part))
        if gap.kind == "mask":
            return bool(self.key.fields) and looks_random(part)
        if part.startswith(PLACEHOLDER_START) or (len(part) < SHORTEST_BLOB and self._follows(_ENDS_A_KEY, end)):
            return False
        if self.key.holder != "block" and (self._is_another_value(gap, part) or self._is_in_another_cell(gap, end)):
            return False
        if gap.kind == "literals":
            return self._fits_literal(gap, part, end)
        if self.key.holder == "string":
            return self._fits_string(part, end)
        if self.key.holder == "block":
            indentation = View(self.text, *self.pieces[0]).lead().rpartition(b"\n")[2]
            return self._follows(PAD + b"|" + _ENDS_A_LINE, end) and len(gap.margin) >= len(indentation)
        return self._fits_wrapping(gap, part, end)

    def _is_another_value(self, gap: Gap, part: bytes) -> bool:
        """Whether the piece is a second blob, or an id in another alphabet than the value's."""
        if min(self.width, len(part)) >= _SHORTEST_SIGNATURE and has_envelope(part):
            return True
        if pattern(_HEX_ID).fullmatch(part):
            return not pattern(_HEX_ID).fullmatch(self.parts[0])
        is_open_string = gap.kind == "wrap" and self.key.holder == "string"
        return (
            not is_open_string and bool(pattern(_ID).match(part)) and not pattern(b"[_-]").search(b"".join(self.parts))
        )

    def _is_in_another_cell(self, gap: Gap, end: int) -> bool:
        """Only a table that is drawn with lines wraps its cells, and each within its column."""
        if self.key.labels and not self.key.collection and gap.margin.isascii():
            return True
        if not self._follows(b" *" + either(BORDER) + rb" *[\w+/-]", end):
            return False
        first_line = plain(self._first_line(self.pieces[0][0]))
        return len(pattern(BORDER).findall(gap.margin)) != len(pattern(BORDER).findall(first_line))

    def _fits_literal(self, gap: Gap, part: bytes, end: int) -> bool:
        """With no operator between two strings, the second may be the next argument, item or cell."""
        if gap.margin.strip() or self._follows(PAD, end) or looks_random(part):
            return True
        return bool(gap.margin) and self._follows(_ENDS_A_LITERAL, end)

    def _fits_string(self, part: bytes, end: int) -> bool:
        """The piece ends the string or fills its line. Otherwise it is a word in the margin."""
        if self._follows(PAD + b"|" + QUOTE, end) or (len(part) * 2 >= _LONG_WORD and looks_random(part)):
            return True
        after = gap_at(self.text, end, self.limit)
        return after is not None and (after.kind != "wrap" or len(part) >= _LONG_WORD)

    def _fits_wrapping(self, gap: Gap, part: bytes, end: int) -> bool:
        """With nothing to hold the value, only the widths of its lines show how far it goes."""
        line = self.width if self.margins else len(self._first_line(self.pieces[0][1]))
        if self.width < self.widest * _FULL_LINE or (len(part) > _WIDE_LINE and len(part) * _FULL_LINE > line):
            return False  # The last line was short, or this one is too long to be its like.
        if self._follows(PAD, end) or (len(part) >= _LONG_WORD and (len(part) == self.width or looks_random(part))):
            return True
        # What is left is a short tail, or the first word of the next line.
        is_word, is_complete = bool(pattern(_WORD).fullmatch(part)), self.size % 4 == 0
        stands_alone = self._follows(_ENDS_A_LINE, end)
        is_next_word = is_word and len(part) > _SHORT_WORD and (not self.margins or (is_complete and not gap.margin))
        if is_next_word or not part.strip(b"-"):
            return False
        if self.margins:
            is_aligned = len(gap.margin) == len(self.margins[-1]) and len(part) * _FULL_LINE <= self.width
            return is_aligned and (stands_alone or not is_word or not is_complete)
        completes = stands_alone and (self.size + len(part)) % 4 == 0
        is_random = len(part) >= _SHORTEST_RANDOM and looks_random(part)
        return (completes or is_random) and not self._follows(rb"[.(]", end)

    def _first_line(self, end: int) -> bytes:
        return bytes_before(self.text, end, _LONGEST_MARGIN).rpartition(b"\n")[2]

    def _follows(self, source: bytes, end: int) -> bool:
        return bool(pattern(source).match(self.text, end))
