"""A Parquet file's rows, its metadata, and the values that no row has."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import IO, Any

from ...containers.content import Limits, UnopenedError
from ..columns import SIZE_OF_A_CELL, rows_of
from ..rows import Rows, damaged, metadata_rows, rows_at_once
from ..values import damage_ignored, is_damage
from . import nesting, pages
from .entries import Cursor, stored_values
from .footer import (
    BOOLEAN,
    Chunk,
    Details,
    Element,
    File,
    Group,
    Leaf,
    Node,
    Pair,
    arrow_schema_in,
    columns_of,
    is_summary,
    is_text,
    metadata_pairs,
    name_of,
)
from .thrift import Struct

_LIST_WRAPPERS = ("list", "element", "item", "array", "bag", "array_element")
_SIZE_OF_STRINGS = 1  # A field of a chunk's sizes.
_BOUNDS = (1, 2, 5, 6)  # The fields of statistics that hold a least or a greatest value.


def all_rows(file: IO[bytes], footer: Struct, limits: Limits) -> Iterator[Rows]:
    yield metadata_rows(_metadata(footer), map(name_of, footer[File.SCHEMA][1:]))
    columns = [column for column in columns_of(footer) if any(map(_is_wanted, column.leaves))]
    leaves = _string_leaves(columns)
    if not leaves:
        return
    if is_summary(file, footer):
        for group in footer[File.GROUPS]:
            yield Rows(partial(_bounds, group, leaves), "statistics", unpacked=False)
        return
    has_bytes = not all(is_text(leaf.element) for leaf in leaves)
    wanted = [leaf for column in columns for leaf in column.leaves if _is_wanted(leaf)]
    line = 0
    for group in footer[File.GROUPS]:
        chunks, size = group[Group.CHUNKS], group[Group.ROWS]
        step = rows_at_once(size, sum(_unpacked_size(chunks[leaf.number]) for leaf in wanted))
        limits.count_members(max(size - 1, 0) // step)
        reader = _Group(file, group, columns, step, limits)
        for start in range(0, size, step):
            yield Rows(partial(reader.rows, start, min(step, size - start)), None, line + start, has_bytes)
        yield Rows(reader.unused, "dictionary", has_bytes=has_bytes)
        line += size


def _string_leaves(columns: list[Node]) -> list[Leaf]:
    return [leaf for column in columns for leaf in column.leaves if leaf.holds_strings]


def _is_wanted(leaf: Leaf) -> bool:
    """A boolean, such as `redacted`, can tell what its neighbour is."""
    return leaf.holds_strings or leaf.element[Element.TYPE] == BOOLEAN


def _unpacked_size(chunk: Struct) -> int:
    """Newer writers also record the size with each use of a dictionary's entry counted."""
    details = chunk.get(Chunk.DETAILS, {})
    stored = details.get(Details.UNPACKED_SIZE, 0) + SIZE_OF_A_CELL * details.get(Details.VALUES, 0)
    return int(max(stored, details.get(Details.SIZES, {}).get(_SIZE_OF_STRINGS, 0)))


def _metadata(footer: Struct) -> Iterator[tuple[bytes, bytes]]:
    for pair in metadata_pairs(footer):
        if schema := arrow_schema_in(pair):
            yield from schema.metadata
        else:
            yield pair[Pair.KEY], pair.get(Pair.VALUE, b"")


def _bounds(group: Struct, leaves: list[Leaf]) -> Iterator[object]:
    for leaf in leaves:
        statistics = group[Group.CHUNKS][leaf.number][Chunk.DETAILS].get(Details.STATISTICS, {})
        yield {_key(leaf): list(dict.fromkeys(map(statistics.get, _BOUNDS)))}


def _key(leaf: Leaf) -> str:
    return next((name for name in reversed(leaf.path) if name not in _LIST_WRAPPERS), leaf.path[0])


def _details(group: Struct, leaf: Leaf) -> Struct:
    chunk = group[Group.CHUNKS][leaf.number]
    if Chunk.ENCRYPTION in chunk:
        raise damaged(leaf.path, "is encrypted")
    details: Struct = chunk[Chunk.DETAILS]
    return details


class _Group:
    """One row group. Its chunks are read forwards, passing over the rows that other processes have taken."""

    def __init__(self, file: IO[bytes], group: Struct, columns: list[Node], step: int, limits: Limits) -> None:
        self._file, self._group, self._columns, self._step = file, group, columns, step
        self._limits = limits
        self._cursors: dict[int, Cursor] = {}
        self._failures: dict[int, UnopenedError] = {}  # By a column's number.

    def rows(self, start: int, size: int) -> Iterator[object]:
        """A column that fails is left out of the rows. What its pages still give comes after them, once."""
        had_failed = set(self._failures)
        columns = [self._values_or_nulls(number, start, size) for number in range(len(self._columns))]
        yield from rows_of([name_of(column.element) for column in self._columns], columns, self._limits)
        newly_damaged = [self._columns[number] for number in self._failures if number not in had_failed]
        for leaf in _string_leaves(newly_damaged):
            yield from self._salvaged(leaf)
        if self._failures:
            raise max(self._failures.values(), key=lambda error: error.sound)

    def unused(self) -> Iterator[object]:
        """The values in the dictionaries that no row has. A table that was filtered keeps all of its categories."""
        sound = [column for number, column in enumerate(self._columns) if number not in self._failures]
        for leaf in _string_leaves(sound):
            with damage_ignored():
                cursor = self._cursor_at(leaf, self._group[Group.ROWS])
                cursor.take(0)  # A group without rows has not read its dictionary yet.
                yield from ({_key(leaf): value} for value in cursor.unused())

    def _values_or_nulls(self, number: int, start: int, size: int) -> list[Any]:
        column = self._columns[number]
        try:
            if number not in self._failures:
                return self._values(column, start, size)
        except UnopenedError as error:
            self._failures[number] = error
        except Exception as error:
            if not is_damage(error):
                raise
            self._failures[number] = damaged(name for leaf in column.leaves for name in leaf.path)
        return [None] * size

    def _values(self, column: Node, start: int, size: int) -> list[Any]:
        entries = {leaf.number: self._cursor_at(leaf, start).take(size) for leaf in filter(_is_wanted, column.leaves)}
        found = nesting.Column(entries, self._limits).values(column)
        if len(found) != size:
            raise ValueError
        return found

    def _cursor_at(self, leaf: Leaf, row: int) -> Cursor:
        cursor = self._cursors.get(leaf.number)
        if cursor is None or cursor.row > row:
            cursor = Cursor(self._file, _details(self._group, leaf), leaf, self._step, self._limits)
            self._cursors[leaf.number] = cursor
        while cursor.row < row:
            cursor.take(min(self._step, row - cursor.row))
            self._limits.release()
        return cursor

    def _salvaged(self, leaf: Leaf) -> Iterator[object]:
        """The strings of each page that is intact, under their column's name and without their rows."""
        with damage_ignored():
            for page in pages.pages(self._file, _details(self._group, leaf), self._limits):
                if page.kind and not pages.points_into_dictionary(page):
                    with damage_ignored():
                        values = stored_values(self._file, page, leaf, self._limits)
                        yield from ({_key(leaf): value} for value in values)
