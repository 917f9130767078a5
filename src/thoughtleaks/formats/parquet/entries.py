"""A column chunk as entries: one for each value, each null and each empty list, with its two levels.

The repetition level tells in which list an entry starts a new item; 0 starts a row. The definition
level tells how many of the optional and repeated fields above the value are present.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice, repeat
from typing import IO, Any, NamedTuple

from ...containers.content import UnopenedError
from . import encodings, pages
from .footer import Leaf, is_text
from .thrift import Struct

_STEP = 4096  # Entries at a time. A page of a few bytes can declare billions.
_MOST_HELD = 2**24


class Entries(NamedTuple):
    repetition: bytes
    definition: bytes
    values: list[Any]  # None where the entry is no value.


class Cursor:
    """Reads a chunk forwards, some rows at a time."""

    def __init__(self, file: IO[bytes], details: Struct, leaf: Leaf) -> None:
        self.row = 0
        self._steps = _steps(file, details, leaf)
        self._held = Entries(b"", b"", [])

    def take(self, rows: int) -> Entries:
        """A row is known to be whole only when the next one starts, or the chunk ends."""
        pieces, started = [self._held], self._held.repetition.count(0)
        while started <= rows and (more := next(self._steps, None)):
            pieces.append(more)
            started += more.repetition.count(0)
            if len(pieces) * _STEP > _MOST_HELD and sum(len(piece.values) for piece in pieces) > _MOST_HELD:
                raise UnopenedError("has a row with too many values to read", sound=True)
        if started < rows:
            raise ValueError
        repetition = b"".join(piece.repetition for piece in pieces)
        definition = b"".join(piece.definition for piece in pieces)
        values = [value for piece in pieces for value in piece.values]
        end = len(repetition) if started == rows else len(repetition) - 1 - len(repetition.split(b"\0", rows + 1)[-1])
        self._held, self.row = Entries(repetition[end:], definition[end:], values[end:]), self.row + rows
        return Entries(repetition[:end], definition[:end], values[:end])


def _steps(file: IO[bytes], details: Struct, leaf: Leaf) -> Iterator[Entries]:
    dictionary: list[Any] = []
    for page in pages.pages(file, details):
        if not page.kind:
            continue
        levels, data = pages.opened(file, page, leaf)
        if page.kind == pages.DICTIONARY:
            dictionary = stored_values(page, leaf, data)
            continue
        values = _values(page, leaf, data, dictionary)
        repetition, definition = _levels(page, leaf, levels)
        for start in range(0, page.entries, _STEP):
            size = min(_STEP, page.entries - start)
            yield _entries(bytes(islice(repetition, size)), bytes(islice(definition, size)), values, leaf, size)


def _values(page: pages.Page, leaf: Leaf, data: bytes, dictionary: list[Any]) -> Iterator[Any]:
    if pages.points_into_dictionary(page):
        return map(dictionary.__getitem__, encodings.runs(data[1:], int.from_bytes(data[:1], "little")))
    return iter(stored_values(page, leaf, data)) if leaf.holds_strings else encodings.booleans(data, page.encoding)


def _entries(repetition: bytes, definition: bytes, values: Iterator[Any], leaf: Leaf, size: int) -> Entries:
    highest = leaf.levels[1]
    present = list(islice(values, definition.count(highest)))
    if not size == len(repetition) == len(definition) or len(present) < definition.count(highest):
        raise ValueError
    if len(present) < size:
        following = iter(present)
        present = [next(following) if level == highest else None for level in definition]
    return Entries(repetition, definition, present)


def stored_values(page: pages.Page, leaf: Leaf, data: bytes) -> list[Any]:
    strings = pages.strings(page, leaf, data)
    return [string.decode(errors="replace") for string in strings] if is_text(leaf.element) else strings


def _levels(page: pages.Page, leaf: Leaf, levels: bytes) -> Iterator[Iterator[int]]:
    for highest, (place, is_in_runs) in zip(leaf.levels, pages.level_places(page, leaf, levels), strict=True):
        read = encodings.runs if is_in_runs else encodings.high_bits_first
        yield read(levels[place], highest.bit_length()) if highest else repeat(0)
