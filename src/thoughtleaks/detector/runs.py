"""Joins stretches into a run, across the gaps that belong to it."""

from __future__ import annotations

import re
from typing import Literal, NamedTuple

from .envelopes import provider_of
from .gaps import QUOTE, Gap, gap_at, margin_at
from .seeds import BASE64, OPAQUE_RUN, PLACEHOLDER_START, SEED, looks_random
from .spelling import CHAR, PAD, characters, either, one_alphabet, pattern, plain
from .stretches import Span, stretch_end

# What is known to hold the value together: an open string, a YAML block, or nothing. The
# last is for a value that has neither a key nor an envelope, and so is whole if it is opaque as it is.
Hold = Literal["string", "block", "nothing", "no key"]

_WIDEST_LINE = {"nothing": 400, "no key": OPAQUE_RUN - 1}
_SHORTEST_SIGNATURE = 200  # Of those that the OpenAI Agents SDK joins with newlines.
_IS_KEY = either(QUOTE + rb"? ?:", b"=" + QUOTE + rb"?\w", QUOTE + b"? = ")
_PADDING = b"(" + PAD + b")(" + PAD + b")?"
_PLAIN_ENDING = re.compile(rb'==|=(?=\\*["\n])|(?=\\*"[,}])')
_LINE_ENDS = rb"[ \t]*(?:[\r\n\x1b<|\xe2]|\\+[rn]|\Z)"


class Run(NamedTuple):
    pieces: list[Span]  # Without the padding.
    text: bytes  # The characters of all pieces, in the alphabet they were written in.
    padding: int
    end: int  # After the padding.


def follow(data: bytes, first: Span, limit: int, hold: Hold, *, masks: bool = False) -> Run:
    """The run that begins with the stretch `first`, joined over every gap that belongs to it."""
    text = characters(data[first[0] : first[1]])
    if ending := _PLAIN_ENDING.match(data, first[1], limit):
        return Run([first], text, len(ending[0]), ending.end())
    pieces, texts = [first], [text]
    lines = _Lines(data, first, len(text), hold)
    while True:
        end = pieces[-1][1]
        gap = None if data[end : end + 1] == b"=" else gap_at(data, end, limit)
        padding = pattern(_PADDING).match(data, gap.end if gap and gap.kind != "literals" else end, limit)
        if padding and (not gap or (lines.total + (padding.lastindex or 0)) % 4 == 0):
            return Run(pieces, b"".join(texts), padding.lastindex or 0, padding.end())
        piece = lines.next_piece(gap, limit, masks)
        if piece is None and hold == "string":
            piece = lines.next_piece(margin_at(data, end, limit), limit, masks)
        if piece is None:
            return Run(pieces, b"".join(texts), 0, end)
        pieces.append(piece)
        texts.append(characters(data[piece[0] : piece[1]]))
        if lines.is_even() and (more := _equal_lines(data, end, piece, limit, 64 + 4 * len(pieces))):
            pieces += more
            texts.append(data[piece[1] : more[-1][1]].replace(data[end : piece[0]], b""))
            lines.total += len(texts[-1])


def breaks_off(data: bytes, end: int) -> bool:
    """Whether an open string is left unclosed at `end`, with more opaque text on the next line."""
    if data[end : end + 1] in b"\"'." or pattern(QUOTE).match(data, end):
        return False
    after = plain(data[end : end + 600])
    line = b"" if pattern(QUOTE).match(after) else after.partition(b"\n")[2].partition(b"\n")[0].partition(b'"')[0]
    pieces = pattern(CHAR + b"{%d,}" % SEED).findall(line)
    return any(looks_random(piece) and not provider_of(one_alphabet(piece)) for piece in pieces)


def _equal_lines(data: bytes, gap_start: int, line: Span, limit: int, most: int) -> list[Span]:
    """The full lines that follow `line` in evenly wrapped text, in one step."""
    gap, width = data[gap_start : line[0]], line[1] - line[0]
    if not gap.replace(b"\\n", b" ").replace(b"\\r", b" ").isspace():
        return []
    # Slices find where the pattern of line breaks ends, and `translate` checks what lies between.
    step = width + len(gap)
    ahead = data[line[1] : min(limit, line[1] + step * most)]
    breaks = [ahead[column::step] for column in range(len(gap))]
    count = min(len(column) - len(column.lstrip(bytes([byte]))) for column, byte in zip(breaks, gap, strict=True)) - 1
    for lines in (count, count - 1):  # The last may be padded.
        if lines > 0 and ahead[: lines * step].translate(None, BASE64) == gap.translate(None, BASE64) * lines:
            starts = range(line[1] + len(gap), line[1] + lines * step, step)
            return list(zip(starts, range(starts[0] + width, starts[-1] + width + 1, step), strict=True))
    return []


class _Lines:
    """Decides whether the text after a gap goes on with the run, from the lines seen so far."""

    def __init__(self, data: bytes, first: Span, size: int, hold: Hold) -> None:
        self.data = data
        self.hold = hold
        self.first = first
        self.total = self.width = size
        self.widest = 0  # Of the lines before the present one.
        self.margin: bytes | None = None

    def next_piece(self, gap: Gap | None, limit: int, masks: bool) -> Span | None:
        if gap is None or (gap.kind == "mask" and not masks):
            return None
        if gap.kind == "wrap" and self.width > _WIDEST_LINE.get(self.hold, self.width):
            return None
        end = stretch_end(self.data, gap.end, limit)
        if end == gap.end:
            return None
        text = characters(self.data[gap.end : end])
        if gap.kind != "invisible" and not self._continues(gap, text, end):
            return None
        if gap.kind == "wrap":
            self.widest, self.width, self.margin = max(self.widest, self.width), 0, gap.margin
        self.width += len(text)
        self.total += len(text)
        return gap.end, end

    def is_even(self) -> bool:
        return self.width == self.widest and self.width in (60, 64, 76)  # Ruby, PEM and MIME.

    def _continues(self, gap: Gap, text: bytes, end: int) -> bool:
        data = self.data
        if gap.kind == "mask":
            return looks_random(text)
        if text.startswith(PLACEHOLDER_START) or (len(text) < 2 * SEED and pattern(_IS_KEY).match(data, end)):
            return False
        if self.width >= _SHORTEST_SIGNATURE and provider_of(one_alphabet(text[:16])):
            return False
        padded = bool(pattern(PAD).match(data, end))
        if gap.kind == "literals":  # On one line and with no operator, it may be the next argument.
            return bool(gap.margin) or padded or looks_random(text)
        if self.hold == "string":  # The piece fills its line, or ends the string. Otherwise it is a margin's word.
            if padded or pattern(QUOTE).match(data, end) or (len(text) >= 12 and looks_random(text)):
                return True
            after = gap_at(data, end, len(data))
            return after is not None and (after.kind != "wrap" or len(text) >= 20)
        alone = bool(pattern(_LINE_ENDS + b"|" + QUOTE).match(data, end))
        if self.hold == "block":
            return (alone or padded) and len(gap.margin) >= len(self._first_margin())
        if self.margin is not None and self.width < self.widest * 0.8:
            return False  # A short line was the last.
        if len(text) > 100 and len(text) > 1.25 * self._line_length():
            return False
        if padded or (len(text) >= 20 and looks_random(text)):
            return True
        return self._is_tail(gap, text, end, alone)

    def _is_tail(self, gap: Gap, text: bytes, end: int, alone: bool) -> bool:
        """Whether a piece with no mark of its own fits the wrapping, and is not just the next word."""
        if not text.strip(b"-") or (not gap.margin and len(text) > 3 and _is_word(text) and self.total % 4 == 0):
            return False
        if self.margin is not None:
            full = self.width >= self.widest * 0.8 and len(text) <= self.width * 1.2
            return full and len(gap.margin) == len(self.margin) and (alone or not _is_word(text) or self.total % 4 > 0)
        if self.data[end : end + 1] in (b".", b"(") or (len(text) > 3 and _is_word(text)):
            return False
        return (alone and (self.total + len(text)) % 4 == 0) or (len(text) >= 8 and looks_random(text))

    def _line_length(self) -> int:
        if self.margin is not None:
            return self.width
        end = self.first[1]
        return len(self.data[max(0, end - 600) : end].rpartition(b"\n")[2])

    def _first_margin(self) -> bytes:
        start = self.first[0]
        before = self.data[max(0, start - 200) : start]
        margin = before.rpartition(b"\n")[2]
        return margin if margin.isspace() else plain(before).rpartition(b"\n")[2]


def _is_word(text: bytes) -> bool:
    return text.isalpha() and (text.islower() or text.istitle() or text.isupper())
