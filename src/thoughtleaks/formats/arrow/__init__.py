"""Arrow streams and files, which Feather and Hugging Face's `save_to_disk` write.

They are read from their buffers, as a rewrite must find those anyway. That takes a part of a large
batch without loading the rest, reaches every type, and lets no damaged size end the process.
"""

from __future__ import annotations

import struct
from collections.abc import Iterator
from contextlib import ExitStack, closing
from functools import partial
from typing import IO

from ...containers.content import CHUNK, Content, Edits, Limits, Part, UnopenedError
from ..changes import changes_by
from ..rows import LEFTOVER, Batch, damaged, metadata_batch, row_parts, rows_per_batch
from ..values import is_damage, records
from .arrays import LONGEST_INLINE, Array, Body, arrays_of, nested
from .messages import (
    DICTIONARY,
    FOOTER_METADATA,
    FOOTER_SCHEMA,
    MESSAGE_METADATA,
    RECORDS,
    SCHEMA,
    Message,
    footer_of,
    messages,
    required,
)
from .reading import Dictionaries, holds_strings, values
from .schema import STRING_LAYOUTS, Field, Metadata, Schema, descendants, pairs, refuse_changed_names, schema_of
from .writing import rewritten

_DAMAGE = (ValueError, LookupError, EOFError, RecursionError, OverflowError, struct.error)


def parts(content: Content, kind: str, limits: Limits) -> Iterator[Part]:
    table = _Table(content.seekable(), limits)
    yield from row_parts(table.batches(), limits)
    yield Part(LEFTOVER, table.unviewed(), is_leftover=True)


def rebuild(content: Content, kind: str, edits: Edits) -> Iterator[bytes]:
    table = _Table(content.seekable(), Limits())
    with changes_by(edits, table.batches()) as changes:
        refuse_changed_names(table.column_names, changes.applied)
        yield from rewritten(table.file, table.messages, table.metadata, changes.applied)


class _Table:
    """What has been read of one file's headers."""

    def __init__(self, file: IO[bytes], limits: Limits) -> None:
        self.file = file
        self._limits = limits
        self.messages: list[tuple[Message, list[Array]]] = []  # Those with columns.
        self.metadata: Metadata = []
        self.column_names: list[str] = []
        self._fields: list[Field] = []

    def batches(self) -> Iterator[Batch]:
        try:
            yield from self._row_batches()
        except _DAMAGE:
            yield metadata_batch(self.metadata, self.column_names)
            raise _damaged(self._fields) from None
        yield metadata_batch(self.metadata, self.column_names)

    def _note_schema(self, schema: Schema) -> None:
        self._fields = schema.fields
        self.metadata += schema.metadata
        self.column_names += (field.name for field in descendants(schema.fields))

    def _row_batches(self) -> Iterator[Batch]:
        dictionaries: Dictionaries = {}
        line = 0
        with ExitStack() as until_the_end:
            for message, arrays in self._columns():
                self.messages.append((message, arrays))
                if message.kind == DICTIONARY:
                    until_the_end.enter_context(closing(arrays[0].body))
                    key = message.content.number(0, "q")
                    earlier = dictionaries.get(key, ()) if message.content.number(2, "B") else ()
                    # A dictionary can have entries that no row uses, as after a data frame was filtered.
                    yield from (batch._replace(is_leftover=True) for batch in _sliced(arrays, 0, dictionaries))
                    dictionaries = {**dictionaries, key: (*earlier, arrays[0])}
                else:
                    with closing(arrays[0].body):
                        yield from _sliced(arrays, line, dictionaries)
                    line += arrays[0].length

    def _columns(self) -> Iterator[tuple[Message, list[Array]]]:
        if footer := footer_of(self.file):
            self._note_schema(schema_of(required(footer[1].table(FOOTER_SCHEMA))))
            self.metadata += pairs(footer[1], FOOTER_METADATA)
        for message in messages(self.file):
            self.metadata += pairs(message.header, MESSAGE_METADATA)
            if message.kind == SCHEMA:
                self._note_schema(schema_of(message.content))
                continue
            if message.kind not in (RECORDS, DICTIONARY):
                raise ValueError
            fields = self._fields
            if message.kind == DICTIONARY:
                encoded = {one.dictionary: one.children for one in descendants(fields) if one.layout == "dictionary"}
                fields = list(encoded[message.content.number(0, "q")])
            if fields:
                yield message, arrays_of(Body(self.file, message, self._limits), message, fields)

    def unviewed(self) -> Iterator[bytes]:
        for _, arrays in self.messages:
            for array in nested(arrays):
                if array.field.layout == "bytes view":
                    yield from _unviewed(array)


def _unviewed(array: Array) -> Iterator[bytes]:
    """The buffers of views that were filtered or sliced, which still hold the values that were left out."""
    with closing(array.body) as body:
        views, *data = array.buffers[1:]
        sizes = body.numbers(views, "i", 0, 4 * array.length)[::4]
        body.limits.release()
        if sum(size for size in sizes if size > LONGEST_INLINE) == sum(map(body.size, data)):
            return
        for buffer in data:
            size = body.size(buffer)
            for at in range(0, size, CHUNK):
                yield body.read(buffer, at, min(CHUNK, size - at))
                body.limits.release()


def _sliced(arrays: list[Array], line: int, dictionaries: Dictionaries) -> Iterator[Batch]:
    if not any(holds_strings(array.field) for array in arrays):
        return
    kept = [array for array in arrays if array.field.layout == "bool" or holds_strings(array.field)]
    fields = list(descendants(array.field for array in kept))
    has_bytes = any(field.layout in STRING_LAYOUTS and not field.is_text for field in fields)
    leaves = (array for array in nested(kept) if array.field.layout in STRING_LAYOUTS)
    length = arrays[0].length
    step = rows_per_batch(length, sum(leaf.body.size(buffer) for leaf in leaves for buffer in leaf.buffers))
    arrays[0].body.limits.count_members(max(length - 1, 0) // step)
    for start in range(0, length, step):
        rows = partial(_rows, kept, start, min(start + step, length), dictionaries)
        yield Batch(rows, None, line + start, has_bytes)


def _rows(arrays: list[Array], start: int, stop: int, dictionaries: Dictionaries) -> Iterator[object]:
    """A damaged column is left out, and is reported after the others have been given."""
    columns, failure = [], None
    for array in arrays:
        try:
            columns.append(values(array, start, stop, dictionaries))
        except Exception as error:  # noqa: BLE001 - Each codec has errors of its own.
            columns.append([None] * (stop - start))
            failure = _damaged([array.field for array in arrays]) if is_damage(error) else error
    yield from records([array.field.name for array in arrays], zip(*columns, strict=True))
    if failure:
        raise failure


def _damaged(fields: list[Field]) -> UnopenedError:
    return damaged(field.name for field in descendants(fields))
