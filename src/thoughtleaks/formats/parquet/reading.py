"""A Parquet file's rows, in batches that read nothing until they are asked to."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import IO, Any

from ...containers.content import Limits
from ..arrow.schema import descendants
from ..rows import Batch, damaged, rows_per_batch
from ..values import damage_ignored, is_damage, record, records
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
    arrow_schema_in,
    columns_of,
    is_text,
    metadata_pairs,
    name_of,
)
from .thrift import Struct

_LIST_WRAPPERS = ("list", "element", "item", "array", "bag", "array_element")
_SIZE_OF_AN_ENTRY = 16  # In memory, beside its value.
_BOUNDS = (1, 2, 5, 6)  # The fields of statistics that hold a least or a greatest value.


def batches(file: IO[bytes], footer: Struct, limits: Limits) -> Iterator[Batch]:
    metadata, categorical = _metadata(footer)
    yield Batch(lambda: metadata, "metadata", unpacked=False)
    columns = [column for column in columns_of(footer) if any(map(_is_wanted, column.leaves))]
    leaves = [leaf for column in columns for leaf in column.leaves if leaf.holds_strings]
    has_bytes = not all(is_text(leaf.element) for leaf in leaves)
    line = 0
    for group in footer[File.GROUPS] if leaves else ():
        chunks, size = group[Group.CHUNKS], group[Group.ROWS]
        if any(chunk.get(Chunk.OTHER_FILE) for chunk in chunks):  # A summary of other files, which quotes them.
            yield Batch(partial(_bounds, group, leaves), "statistics", unpacked=False)
            continue
        step = rows_per_batch(size, sum(_unpacked_size(chunks[leaf.number]) for leaf in leaves))
        limits.count_members(max(size - 1, 0) // step)
        reader = _Group(file, group, columns, step)
        for start in range(0, size, step):
            yield Batch(partial(reader.rows, start, min(step, size - start)), None, line + start, has_bytes)
        # pandas writes every category, even one that no row has since the data frame was filtered.
        if unused := [leaf for leaf in leaves if leaf.path[0] in categorical]:
            yield Batch(
                partial(_stored, file, group, unused, only_dictionaries=True), None, line, has_bytes, is_leftover=True
            )
        line += size


def _is_wanted(leaf: Leaf) -> bool:
    """A boolean, such as `redacted`, can tell what its neighbour is."""
    return leaf.holds_strings or leaf.element[Element.TYPE] == BOOLEAN


def _unpacked_size(chunk: Struct) -> int:
    """Newer writers also record the size with each use of a dictionary's entry counted."""
    details = chunk.get(Chunk.DETAILS, {})
    stored = details.get(Details.UNPACKED_SIZE, 0) + _SIZE_OF_AN_ENTRY * details.get(Details.VALUES, 0)
    return int(max(stored, details.get(Details.SIZES, {}).get(1, 0)))


def _metadata(footer: Struct) -> tuple[list[object], set[str]]:
    """A row for each pair, and the names of the columns that hold categories."""
    pairs, categorical = [], set()
    for pair in metadata_pairs(footer):
        if schema := arrow_schema_in(pair):
            pairs += schema.metadata
            for field in schema.fields:
                if any(inner.layout == "dictionary" for inner in descendants([field])):
                    categorical.add(field.name)
        else:
            pairs.append((pair[1], pair.get(2, b"")))
    return [record([pair]) for pair in dict.fromkeys(pairs)], categorical


def _bounds(group: Struct, leaves: list[Leaf]) -> Iterator[object]:
    for leaf in leaves:
        statistics = group[Group.CHUNKS][leaf.number][Chunk.DETAILS].get(Details.STATISTICS, {})
        yield {_key(leaf): list(dict.fromkeys(map(statistics.get, _BOUNDS)))}


def _key(leaf: Leaf) -> str:
    return next((name for name in reversed(leaf.path) if name not in _LIST_WRAPPERS), leaf.path[0])


def _stored(file: IO[bytes], group: Struct, leaves: list[Leaf], *, only_dictionaries: bool) -> Iterator[object]:
    """The strings as the pages store them, each under its column's name, without the rows.

    A page that is damaged is passed over here, and is reported when the rows are read.
    """
    for leaf in leaves:
        with damage_ignored():
            for page in pages.pages(file, _details(group, leaf)):
                if page.kind == pages.DICTIONARY or not (only_dictionaries or pages.points_into_dictionary(page)):
                    with damage_ignored():
                        found = stored_values(page, leaf, pages.opened(file, page, leaf)[1])
                        yield from ({_key(leaf): value} for value in found)


def _details(group: Struct, leaf: Leaf) -> Struct:
    chunk = group[Group.CHUNKS][leaf.number]
    if Chunk.ENCRYPTION in chunk:
        raise damaged(leaf.path, "is encrypted")
    details: Struct = chunk[Chunk.DETAILS]
    return details


class _Group:
    """One row group. Its chunks are read forwards, passing over the rows that other processes have taken."""

    def __init__(self, file: IO[bytes], group: Struct, columns: list[Node], step: int) -> None:
        self._file, self._group, self._columns, self._step = file, group, columns, step
        self._cursors: dict[int, Cursor] = {}
        self._failures: dict[int, Exception] = {}  # By a column's place.

    def rows(self, start: int, size: int) -> Iterator[object]:
        """A column that fails is left out of the rows. What its pages still give comes after them, once."""
        columns, failed = [], []
        for place, column in enumerate(self._columns):
            found: list[Any] = [None] * size
            try:
                if place not in self._failures:
                    found = self._values(column, start, size)
            except Exception as error:  # noqa: BLE001 - It is raised below.
                names = (name for leaf in column.leaves for name in leaf.path)
                self._failures[place] = damaged(names) if is_damage(error) else error
                failed += [leaf for leaf in column.leaves if leaf.holds_strings and is_damage(error)]
            columns.append(found)
        yield from records([name_of(column.element) for column in self._columns], zip(*columns, strict=True))
        yield from _stored(self._file, self._group, failed, only_dictionaries=False)
        if self._failures:
            raise max(self._failures.values(), key=lambda error: getattr(error, "sound", True))

    def _values(self, column: Node, start: int, size: int) -> list[Any]:
        entries = {leaf.number: self._cursor_at(leaf, start).take(size) for leaf in filter(_is_wanted, column.leaves)}
        if len(found := nesting.values(column, entries)) != size:
            raise ValueError
        return found

    def _cursor_at(self, leaf: Leaf, row: int) -> Cursor:
        cursor = self._cursors.get(leaf.number)
        if cursor is None or cursor.row > row:
            cursor = self._cursors[leaf.number] = Cursor(self._file, _details(self._group, leaf), leaf)
        while cursor.row < row:
            cursor.take(self._step)
        return cursor
