"""A column chunk as entries: one for each value, each null and each empty list, with its two levels.

The repetition level tells in which list an entry starts a new item; 0 starts a row. The definition
level tells how many of the optional and repeated fields above the value are present.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain, islice
from typing import IO, Any, NamedTuple

from ...containers.content import Limits
from ..rows import rows_at_once
from ..values import SIZE_OF_A_VALUE, text_of
from . import encodings, pages
from .footer import Leaf, is_text
from .thrift import Struct

_NEW_ROW = b"\0"
_SMALLEST_STEP = 64  # Of entries. A single row may have a long list.


class Entries(NamedTuple):
    repetition: bytes
    definition: bytes
    values: list[Any]  # None where the entry is no value.


class Cursor:
    """Reads a chunk forwards, some rows at a time."""

    def __init__(self, file: IO[bytes], details: Struct, leaf: Leaf, step: int, limits: Limits) -> None:
        """`step` is how many rows will be taken at a time."""
        self.row = 0
        self._step = max(step, _SMALLEST_STEP)
        self._file, self._leaf, self._limits = file, leaf, limits
        self._dictionary: list[Any] = []
        self._unused: set[Any] = set()
        self._steps = self._read(details)
        self._held = Entries(b"", b"", [])

    def take(self, rows: int) -> Entries:
        repetition, definition, values = self._more_than(rows)
        end = self._end_of(rows, repetition)
        self._held = Entries(repetition[end:], definition[end:], values[end:])
        self.row += rows
        taken = Entries(repetition[:end], definition[:end], values[:end])
        if self._unused:
            self._unused.difference_update(taken.values)
        return taken

    def unused(self) -> list[Any]:
        """The values in the dictionary that no row has had so far."""
        return [value for value in self._dictionary if value in self._unused]

    def _more_than(self, rows: int) -> Entries:
        """A row is known to be whole only when the next one starts, or the chunk ends."""
        pieces = [self._held]
        started = self._held.repetition.count(_NEW_ROW)
        while started <= rows and (more := next(self._steps, None)):
            self._limits.hold(SIZE_OF_A_VALUE * len(self._leaf.path) * len(more.values))
            pieces.append(more)
            started += more.repetition.count(_NEW_ROW)
        if started < rows:
            raise ValueError
        repetitions, definitions, values = zip(*pieces, strict=True)
        return Entries(b"".join(repetitions), b"".join(definitions), list(chain.from_iterable(values)))

    def _end_of(self, rows: int, repetition: bytes) -> int:
        """How many entries that many rows have."""
        if not self._leaf.highest_repetition:
            return rows
        if repetition.count(_NEW_ROW) == rows:
            return len(repetition)
        after_the_next_start = repetition.split(_NEW_ROW, rows + 1)[-1]
        return len(repetition) - len(after_the_next_start) - 1

    def _read(self, details: Struct) -> Iterator[Entries]:
        for page in pages.pages(self._file, details, self._limits):
            if page.kind == pages.DICTIONARY:
                self._dictionary = stored_values(self._file, page, self._leaf, self._limits)
                self._unused = set(self._dictionary)
            elif page.kind:
                yield from self._steps_of(page)

    def _steps_of(self, page: pages.Page) -> Iterator[Entries]:
        """Some entries at a time, since a page of a few bytes can declare billions."""
        content = pages.opened(self._file, page, self._leaf, self._limits)
        values = self._values(page, content.data)
        repetition, definition = pages.levels(page, self._leaf, content.levels)
        step = min(self._step, rows_at_once(page.entries, len(content.data)))
        for start in range(0, page.entries, step):
            size = min(step, page.entries - start)
            definitions = _next_levels(definition, size)
            present = _with_nulls(values, definitions, self._leaf.highest_definition)
            yield Entries(_next_levels(repetition, size), definitions, present)

    def _values(self, page: pages.Page, data: memoryview) -> Iterator[Any]:
        if pages.points_into_dictionary(page):
            return map(self._dictionary.__getitem__, encodings.dictionary_indexes(bytes(data)))
        if self._leaf.holds_strings:
            return _strings(page, self._leaf, data, self._limits)
        return encodings.booleans(bytes(data), page.encoding)


def _next_levels(levels: Iterator[int] | None, count: int) -> bytes:
    found = bytes(islice(levels, count)) if levels else bytes(count)
    if len(found) < count:
        raise ValueError
    return found


def _with_nulls(values: Iterator[Any], definitions: bytes, highest: int) -> list[Any]:
    """The next value for each entry that has the highest level, and None for each other."""
    count = definitions.count(highest)
    present = list(islice(values, count))
    if len(present) < count:
        raise ValueError
    if count == len(definitions):
        return present
    if not count:
        return [None] * len(definitions)
    following = iter(present)
    return [next(following) if level == highest else None for level in definitions]


def stored_values(file: IO[bytes], page: pages.Page, leaf: Leaf, limits: Limits) -> list[Any]:
    """The strings of a page that does not point into the dictionary."""
    return list(_strings(page, leaf, pages.opened(file, page, leaf, limits).data, limits))


def _strings(page: pages.Page, leaf: Leaf, data: memoryview, limits: Limits) -> Iterator[Any]:
    strings = pages.strings(page, leaf, data, limits)
    if is_text(leaf.element):
        return (text_of(string, limits) for string in strings)
    return iter(strings)
