"""A column chunk as entries: one for each value, each null and each empty list, with its two levels.

The repetition level tells in which list an entry starts a new item; 0 starts a row. The definition
level tells how many of the optional and repeated fields above the value are present.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain, islice, repeat
from typing import IO, Any, NamedTuple

from ...containers.content import Limits
from ..values import SIZE_OF_A_VALUE
from . import encodings, pages
from .footer import Leaf, is_text
from .thrift import Struct

_STEP = 4096  # Entries at a time. A page of a few bytes can declare billions.


class Entries(NamedTuple):
    repetition: bytes
    definition: bytes
    values: list[Any]  # None where the entry is no value.


class Cursor:
    """Reads a chunk forwards, some rows at a time."""

    def __init__(self, file: IO[bytes], details: Struct, leaf: Leaf, limits: Limits) -> None:
        self.row = 0
        self._leaf, self._limits = leaf, limits
        self._dictionary: list[Any] = []
        self._unused: set[Any] = set()
        self._steps = self._read(file, details)
        self._held = Entries(b"", b"", [])

    def take(self, rows: int) -> Entries:
        """A row is known to be whole only when the next one starts, or the chunk ends."""
        pieces, started = [self._held], self._held.repetition.count(0)
        while started <= rows and (more := next(self._steps, None)):
            self._limits.hold(SIZE_OF_A_VALUE * len(self._leaf.path) * len(more.values))
            pieces.append(more)
            started += more.repetition.count(0)
        if started < rows:
            raise ValueError
        repetition = b"".join(piece.repetition for piece in pieces)
        definition = b"".join(piece.definition for piece in pieces)
        values = list(chain.from_iterable(piece.values for piece in pieces))
        end = len(repetition)
        if started > rows:
            end -= 1 + len(repetition.split(b"\0", rows + 1)[-1])
        self._held = Entries(repetition[end:], definition[end:], values[end:])
        self.row += rows
        taken = Entries(repetition[:end], definition[:end], values[:end])
        if self._unused:
            self._unused.difference_update(taken.values)
        return taken

    def unused(self) -> list[Any]:
        """The values in the dictionary that no row has had so far."""
        return [value for value in self._dictionary if value in self._unused]

    def _read(self, file: IO[bytes], details: Struct) -> Iterator[Entries]:
        for page in pages.pages(file, details):
            if page.kind == pages.DICTIONARY:
                self._dictionary = stored_values(file, page, self._leaf, self._limits)
                self._unused = set(self._dictionary)
            elif page.kind:
                yield from self._steps_of(file, page)

    def _steps_of(self, file: IO[bytes], page: pages.Page) -> Iterator[Entries]:
        levels, data, _ = pages.opened(file, page, self._leaf, self._limits)
        values = self._values(page, data)
        repetition, definition = _levels(page, self._leaf, levels)
        for start in range(0, page.entries, _STEP):
            size = min(_STEP, page.entries - start)
            yield _entries(bytes(islice(repetition, size)), bytes(islice(definition, size)), values, self._leaf, size)

    def _values(self, page: pages.Page, data: bytes) -> Iterator[Any]:
        if pages.points_into_dictionary(page):
            width = int.from_bytes(data[:1], "little")
            return map(self._dictionary.__getitem__, encodings.runs(data[1:], width))
        if self._leaf.holds_strings:
            return iter(_decoded(pages.strings(page, self._leaf, data, self._limits), self._leaf))
        return encodings.booleans(data, page.encoding)


def _entries(repetition: bytes, definition: bytes, values: Iterator[Any], leaf: Leaf, size: int) -> Entries:
    highest = leaf.levels[1]
    present = list(islice(values, definition.count(highest)))
    if not size == len(repetition) == len(definition) or len(present) < definition.count(highest):
        raise ValueError
    if len(present) < size:
        following = iter(present)
        present = [next(following) if level == highest else None for level in definition]
    return Entries(repetition, definition, present)


def stored_values(file: IO[bytes], page: pages.Page, leaf: Leaf, limits: Limits) -> list[Any]:
    """The strings of a page that does not point into the dictionary."""
    data = pages.opened(file, page, leaf, limits).data
    return _decoded(pages.strings(page, leaf, data, limits), leaf)


def _decoded(strings: list[bytes], leaf: Leaf) -> list[Any]:
    return [string.decode(errors="replace") for string in strings] if is_text(leaf.element) else strings


def _levels(page: pages.Page, leaf: Leaf, levels: bytes) -> Iterator[Iterator[int]]:
    for highest, (place, is_in_runs) in zip(leaf.levels, pages.level_places(page, leaf, levels), strict=True):
        read = encodings.runs if is_in_runs else encodings.high_bits_first
        yield read(levels[place], highest.bit_length()) if highest else repeat(0)
