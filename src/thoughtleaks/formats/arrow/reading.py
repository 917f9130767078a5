"""An Arrow table's rows, its metadata, and the values that no row has."""

from __future__ import annotations

import struct
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from itertools import groupby, product
from typing import IO, NamedTuple

from ...containers.content import CHUNK, Limits, UnopenedError
from ..columns import SIZE_OF_A_CELL, rows_of
from ..rows import Rows, damaged, metadata_rows, rows_at_once
from ..values import damage_ignored, is_damage
from .arrays import LONGEST_INLINE, VIEW, Array, Body, arrays_of, nested
from .messages import DICTIONARY, RECORDS, SCHEMA, FileFields, Message, MessageFields, footer_of, messages, required
from .schema import STRING_LAYOUTS, Field, Metadata, Schema, descendants, pairs, schema_of
from .values import Dictionaries, Dictionary, holds_strings, values

_DAMAGE = (ValueError, LookupError, EOFError, RecursionError, OverflowError, struct.error)


class _Slice(NamedTuple):
    """Some rows of a record batch."""

    arrays: list[Array]
    places: range
    dictionaries: Dictionaries  # As they were then. A stream can replace one.


class Table:
    """Its attributes are complete once `all_rows` has ended."""

    def __init__(self, file: IO[bytes], limits: Limits) -> None:
        self._file = file
        self._limits = limits
        self.messages: list[tuple[Message, list[Array]]] = []  # Those with columns.
        self.metadata: Metadata = []
        self.column_names: list[str] = []
        self._fields: list[Field] = []
        self._current: Dictionaries = {}
        self._dictionaries: list[Dictionary] = []  # Those that were replaced too.
        self._unread: dict[int, _Slice] = {}  # By their first line.

    def close(self) -> None:
        for _, arrays in self.messages:
            arrays[0].body.close()

    def all_rows(self) -> Iterator[Rows]:
        failure = None
        try:
            yield from self._table_rows()
        except _DAMAGE:
            failure = _damaged(self._fields)
        for dictionary in self._dictionaries:
            yield from self._unused_rows(dictionary)
        yield metadata_rows(self.metadata, self.column_names)
        if failure:
            raise failure

    def _table_rows(self) -> Iterator[Rows]:
        line = 0
        for message, arrays in self._columns():
            self.messages.append((message, arrays))
            if message.kind == DICTIONARY:
                self._add_entries(message, arrays[0])
                continue
            wanted = [array for array in arrays if array.field.layout == "bool" or holds_strings(array.field)]
            has_bytes = _has_bytes(wanted)
            with closing(arrays[0].body):
                for places in _steps(wanted):
                    first = line + places.start
                    self._unread[first] = rows = _Slice(wanted, places, self._current)
                    yield Rows(partial(self._rows, first, rows), None, first, has_bytes)
            line += arrays[0].length

    def _columns(self) -> Iterator[tuple[Message, list[Array]]]:
        if footer := footer_of(self._file):
            self._note_schema(schema_of(required(footer.table.table(FileFields.SCHEMA))))
            self.metadata += pairs(footer.table, FileFields.METADATA)
        for message in messages(self._file, self._limits):
            self.metadata += pairs(message.header, MessageFields.METADATA)
            if message.kind == SCHEMA:
                self._note_schema(schema_of(message.content))
            elif fields := self._fields_of(message):
                yield message, arrays_of(Body(self._file, message, self._limits), message, fields)

    def _note_schema(self, schema: Schema) -> None:
        self._fields = schema.fields
        self.metadata += schema.metadata
        self.column_names += (field.name for field in descendants(schema.fields))

    def _fields_of(self, message: Message) -> list[Field]:
        if message.kind == RECORDS:
            return self._fields
        if message.kind == DICTIONARY:
            for field in descendants(self._fields):
                if field.layout == "dictionary" and field.dictionary == message.dictionary:
                    return list(field.children)
        raise ValueError

    def _add_entries(self, message: Message, entries: Array) -> None:
        if not (message.is_delta and message.dictionary in self._current):
            # Only other dictionaries can stand inside one, so that none can hold itself.
            others = {key: other for key, other in self._current.items() if key != message.dictionary}
            self._dictionaries.append(Dictionary([], set(), {}, others))
            self._current = {**others, message.dictionary: self._dictionaries[-1]}
        self._current[message.dictionary].arrays.append(entries)

    def _rows(self, line: int, rows: _Slice) -> Iterator[object]:
        """A damaged column is left out, and is reported after the others have been given."""
        self._unread.pop(line, None)
        columns, failure = [], None
        for array in rows.arrays:
            try:
                columns.append(values(array, rows.places, rows.dictionaries))
            except Exception as error:  # noqa: BLE001 - Each codec has errors of its own.
                columns.append([None] * len(rows.places))
                failure = _damaged(self._fields) if is_damage(error) else error
        yield from rows_of([array.field.name for array in rows.arrays], columns, self._limits)
        if failure:
            raise failure

    def _unused_rows(self, dictionary: Dictionary) -> Iterator[Rows]:
        """The entries that no row has. A table that was filtered keeps all of its categories."""
        before = 0
        for array in dictionary.arrays:
            for places in _steps([array]):
                read = partial(self._unused, dictionary, array, places, before)
                yield Rows(read, "dictionary", before + places.start, _has_bytes([array]))
            before += array.length

    def _unused(self, dictionary: Dictionary, array: Array, places: range, before: int) -> Iterator[object]:
        self._read_the_rest()
        entries = enumerate(values(array, places, dictionary.others), before + places.start)
        column = [None if index in dictionary.used else entry for index, entry in entries]
        yield from rows_of([array.field.name], [column], self._limits)

    def _read_the_rest(self) -> None:
        """Learns which entries are used by the rows that were passed over, as those of other processes are."""
        for _, group in groupby(self._unread.values(), lambda rows: id(rows.arrays)):
            slices = list(group)
            encoded = [array for array in slices[0].arrays if _has_a_dictionary(array.field)]
            with closing(slices[0].arrays[0].body):
                for rows, array in product(slices, encoded):
                    with damage_ignored():
                        values(array, rows.places, rows.dictionaries)
                    self._limits.release()
        self._unread.clear()

    def unviewed(self) -> Iterator[bytes]:
        for _, arrays in self.messages:
            for array in nested(arrays):
                if array.field.layout == "bytes view":
                    yield from _unviewed(array)


def _steps(arrays: list[Array]) -> Iterator[range]:
    """The places of the rows, as many at a time as are read at once. None if no column has strings."""
    if not any(holds_strings(array.field) for array in arrays):
        return
    length, body = arrays[0].length, arrays[0].body
    leaves = [array for array in nested(arrays) if array.field.layout in STRING_LAYOUTS]
    size = sum(body.size(buffer) for leaf in leaves for buffer in leaf.buffers)
    step = rows_at_once(length, size + SIZE_OF_A_CELL * length * len(arrays))
    body.limits.count_members(max(length - 1, 0) // step)
    for start in range(0, length, step):
        yield range(start, min(start + step, length))


def _has_bytes(arrays: list[Array]) -> bool:
    fields = descendants(array.field for array in arrays)
    return any(field.layout in STRING_LAYOUTS and not field.is_text for field in fields)


def _has_a_dictionary(field: Field) -> bool:
    return any(inner.layout == "dictionary" for inner in descendants([field]))


def _unviewed(array: Array) -> Iterator[bytes]:
    """The buffers of views that were filtered or sliced, which still hold the values that were left out."""
    with closing(array.body) as body:
        _, views, *data = array.buffers
        sizes = (size for size, *_ in VIEW.iter_unpack(body.read(views, 0, VIEW.size * array.length)))
        viewed_size = sum(size for size in sizes if size > LONGEST_INLINE)
        body.limits.release()
        if viewed_size == sum(map(body.size, data)):
            return
        for buffer in data:
            size = body.size(buffer)
            for at in range(0, size, CHUNK):
                yield body.read(buffer, at, min(CHUNK, size - at))
                body.limits.release()


def _damaged(fields: list[Field]) -> UnopenedError:
    return damaged(field.name for field in descendants(fields))
