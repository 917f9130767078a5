"""Finds pieces of the replaced blobs in any text.

A piece is 14 or more of a blob's letters and digits in a row, whatever else stands between them. That makes
the alphabet, the escapes and the wrapping all the same. Wherever a piece starts, it holds a *probe*: the seven
letters at some multiple of eight in its blob. So an index of probes tells which blob a text quotes.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from collections import deque
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import accumulate, chain, pairwise, repeat

from .escapes import Unit, letters, units
from .originals import Originals
from .stretches import Span, long_random_stretches, lower_case_stretches, random_stretches, sampled, shape_of, widened

_SHORTEST_PIECE = 14
_ENVELOPE = 12  # Many blobs start alike.
_PROBE, _PROBE_SPACING = 7, 8
# With each further million letters, the later blobs give fewer probes, so that memory stays small. How many one
# gives does not depend on the blobs after it, so a file that grows has the same pieces in its earlier lines.
_INDEXED_IN_FULL = 1024 * 1024
# With few blobs, every piece is found. With more, an index of all their letters would take too much memory and time,
# and a text is searched where it looks random. Far into a file with many, where the index misses most short pieces
# anyway, only the longer stretches are worth the time.
_FEW_LETTERS = 500_000
_BLOCK, _BLOCK_SPACING = 4000, 3000  # Blocks overlap, so that one of them has a short piece whole.
_SEARCHED_FOR_SHORT_PIECES, _MANY_LETTERS = 32 * 1024 * 1024, 4 * 1024 * 1024
_LONGEST_NOISE = 600  # Bytes of colours and margins, across which a piece is followed to its end.
_SHORTEST_END = 4  # Fewer letters after a gap may match by chance, and belong to the next word.
_LETTERS = re.compile(rb"[A-Za-z0-9]+")


class Pieces:
    def __init__(self, originals: Originals, *, ignores_case: bool = False) -> None:
        self.originals, self._ignores_case = originals, ignores_case
        self._index: dict[int, int] = {}  # From a probe to the number of the first blob that has it.
        self._quoted: set[int] = set()
        self._size = 0
        for number, original in enumerate(originals):
            if original.key not in originals.sure:
                continue  # It may be ordinary data, which other data resembles. An overwritten piece never comes back.
            blob = self._letters(original.written)
            self._add(_probes(blob[_ENVELOPE:])[:: 1 + self._size // _INDEXED_IN_FULL], number)
            self._size += len(blob)

    def within(self, text: bytes, searched: int = 0) -> list[list[Unit]]:
        """Where the letters of each piece stand, in a text that comes after so many bytes. Two pieces may overlap."""
        stretches = self._stretches(text, searched)
        if not stretches or not self._blobs_quoted_in(sampled(text, stretches)):
            return []
        quoting = [stretch for stretch in stretches if self._blobs_quoted_in(sampled(text, [stretch]))]
        return [piece for span in widened(quoting, _LONGEST_NOISE) for piece in self._pieces_in(text, span)]

    def _stretches(self, text: bytes, searched: int) -> list[Span]:
        if self._ignores_case:
            return lower_case_stretches(text)
        if self._size <= _FEW_LETTERS:
            return self._blocks_that_may_quote(text)
        if self._size > _MANY_LETTERS and searched > _SEARCHED_FOR_SHORT_PIECES:
            return long_random_stretches(text)
        return random_stretches(text)

    def _blocks_that_may_quote(self, text: bytes) -> list[Span]:
        if not self._may_quote(text):
            return []
        blocks = ((at, min(at + _BLOCK, len(text))) for at in range(0, len(text), _BLOCK_SPACING))
        return [(start, end) for start, end in blocks if self._may_quote(text[start:end])]

    def _may_quote(self, text: bytes) -> bool:
        """A piece also holds one of the text's probes, and this takes an eighth of the look-ups of `_hits`."""
        return not self._at_any_offset.isdisjoint(_probes(letters(text)))

    @cached_property
    def _at_any_offset(self) -> set[int]:
        sure = (original for original in self.originals if original.key in self.originals.sure)
        return set(_probes_at_any_offset(b"".join(letters(original.written)[_ENVELOPE:] for original in sure)))

    def _letters(self, text: bytes) -> bytes:
        return letters(text).lower() if self._ignores_case else letters(text)

    def _add(self, probes: Iterable[int], number: int) -> None:
        deque(map(self._index.setdefault, probes, repeat(number)), maxlen=0)

    def _blobs_quoted_in(self, text: bytes) -> set[int]:
        """A blob that is quoted once may well be quoted again, so from now on it has all its probes."""
        probes = _probes_at_any_offset(self._letters(text))
        numbers = {self._index[probe] for probe in self._index.keys() & probes}
        for number in numbers - self._quoted:
            self._add(_probes(self._letters(self.originals[number].written)[_ENVELOPE:]), number)
        self._quoted |= numbers
        return numbers

    def _pieces_in(self, text: bytes, span: Span) -> Iterator[list[Unit]]:
        words = list(_words(text, span))
        starts = list(accumulate((len(word.characters) for word in words), initial=0))
        text_letters = b"".join(word.characters for word in words)
        text_letters = text_letters.lower() if self._ignores_case else text_letters
        for start, end in self._matches(text_letters):
            first, last = bisect_right(starts, start) - 1, bisect_right(starts, end - 1)
            piece = [_part(words[index], start - starts[index], end - starts[index]) for index in range(first, last)]
            yield _without_chance_ends(text, piece)

    def _matches(self, text_letters: bytes) -> Iterator[Span]:
        """The longest stretch that each probe has in common with its blob, if that makes a piece."""
        done, blobs = 0, dict[int, bytes]()
        for at, number in sorted(self._hits(text_letters)):
            if at + _PROBE <= done:
                continue
            if number not in blobs:
                blobs[number] = letters(self.originals[number].written)
            blob = blobs[number].lower() if self._ignores_case else blobs[number]
            there = blob.find(text_letters[at : at + _PROBE], _ENVELOPE)
            before = _common_start(text_letters[max(0, at - there) : at][::-1], blob[:there][::-1])
            after = _common_start(text_letters[at : at + len(blob) - there], blob[there:])
            if _is_telling(blobs[number][max(_ENVELOPE, there - before) : there + after]):
                done = at + after
                yield at - before, done

    def _hits(self, text_letters: bytes) -> Iterator[tuple[int, int]]:
        for skip in range(_PROBE_SPACING):
            for index, number in enumerate(map(self._index.get, _probes(text_letters[skip:]))):
                if number is not None:
                    yield skip + index * _PROBE_SPACING, number


def _probes(text_letters: bytes) -> memoryview:
    """The seven letters at each multiple of eight, as a number, which is quicker to make than a slice."""
    count = (len(text_letters) + 1) // _PROBE_SPACING
    cells = bytearray(text_letters + b" ")[: count * _PROBE_SPACING]
    cells[_PROBE::_PROBE_SPACING] = bytes(count)
    return memoryview(cells).cast("Q")


def _probes_at_any_offset(text_letters: bytes) -> Iterator[int]:
    return chain.from_iterable(_probes(text_letters[skip:]) for skip in range(_PROBE_SPACING))


def _common_start(one: bytes, other: bytes) -> int:
    pairs = enumerate(zip(one, other, strict=False))
    return next((at for at, (left, right) in pairs if left != right), min(len(one), len(other)))


def _is_telling(piece: bytes) -> bool:
    """Ciphertext changes between capitals, small letters and digits at three steps in five.

    Padding, numbers and the alphabet in order hardly ever do, and a match of those means nothing.
    """
    changes = sum(left != right for left, right in pairwise(shape_of(piece)))
    return len(piece) >= _SHORTEST_PIECE and changes * 5 >= len(piece) and piece.lower() != piece != piece.upper()


def _words(text: bytes, span: Span) -> Iterator[Unit]:
    """Letters and digits in a row, and escaped ones."""
    for unit in units(text, *span):
        if not unit.is_escape:
            yield from (Unit(*word.span(), word[0]) for word in _LETTERS.finditer(text, unit.start, unit.end))
        elif unit.characters.isalnum():
            yield unit


def _part(word: Unit, start: int, end: int) -> Unit:
    if word.is_escape:
        return word
    start, end = max(0, start), min(len(word.characters), end)
    return Unit(word.start + start, word.start + end, word.characters[start:end])


def _without_chance_ends(text: bytes, piece: list[Unit]) -> list[Unit]:
    """The word before a piece or after it may be `true`, or a key."""
    sure = [index for index, unit in enumerate(piece) if unit.is_escape or len(unit.characters) >= _SHORTEST_END]
    first, last = (sure[0], sure[-1]) if sure else (0, len(piece) - 1)
    while first > 0 and _is_one_run(text, piece[first - 1], piece[first]):
        first -= 1
    while last < len(piece) - 1 and _is_one_run(text, piece[last], piece[last + 1]):
        last += 1
    return piece[first : last + 1]


def _is_one_run(text: bytes, left: Unit, right: Unit) -> bool:
    return not text[left.end : right.start].strip(b"+/-_")
