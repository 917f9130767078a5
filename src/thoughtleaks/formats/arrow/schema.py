"""An Arrow schema: each column's layout in memory, and the metadata (arrow.apache.org/docs/format/Columnar.html)."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ...containers.content import UnopenedError
from ..flatbuffers import Table
from ..values import Applied
from .messages import required

Metadata = list[tuple[bytes, bytes]]

# By a type's number in Schema.fbs: its layout, and the `struct` form of its offsets.
_LAYOUTS = {
    **dict.fromkeys((2, 3, 7, 8, 9, 10, 11, 18), ("number", "")),
    1: ("null", ""),
    6: ("bool", ""),
    4: ("bytes", "i"),
    5: ("bytes", "i"),
    19: ("bytes", "q"),
    20: ("bytes", "q"),
    15: ("fixed bytes", ""),
    23: ("bytes view", ""),
    24: ("bytes view", ""),
    12: ("list", "i"),
    21: ("list", "q"),
    16: ("fixed list", ""),
    25: ("list view", "i"),
    26: ("list view", "q"),
    13: ("struct", ""),
    17: ("map", "i"),
    14: ("union", ""),
    22: ("runs", ""),
}
_TEXT_TYPES = (5, 20, 24)
_INTEGER = 2
_INTEGER_FORMS = {8: "b", 16: "h", 32: "i", 64: "q"}
STRING_LAYOUTS = ("bytes", "fixed bytes", "bytes view")

_FIRST = 0  # The field that gives a type's width, size or mode, and an encoding's id.
_SECOND = 1  # The one that gives an integer's sign, a union's type ids, and an encoding's type of index.


class _SchemaFields:
    IS_BIG_ENDIAN, FIELDS, METADATA = range(3)


class _FieldFields:
    NAME, IS_NULLABLE, TYPE, DETAILS, ENCODING, CHILDREN, METADATA = range(7)


class Field(NamedTuple):
    name: str
    layout: str
    form: str  # Of its offsets, or of its own values if they are integers.
    children: tuple[Field, ...]
    size: int = 0  # Of each value, in a fixed layout.
    is_text: bool = False
    type_ids: tuple[int, ...] = ()  # Of a union's children.
    dictionary: int = 0  # The id of the dictionary that the layout "dictionary" points into.


class Schema(NamedTuple):
    fields: list[Field]
    metadata: Metadata  # Its own, and that of its fields.


def schema_of(table: Table) -> Schema:
    if table.number(_SchemaFields.IS_BIG_ENDIAN, "h"):
        raise UnopenedError("is big-endian, which cannot be read here", sound=True)
    metadata = pairs(table, _SchemaFields.METADATA)
    # Fields may point to the same children, and so unfold to far more than the header could hold.
    fields_left = len(table.data) // 4

    def field_of(described: Table) -> Field:
        nonlocal fields_left
        fields_left -= 1
        if fields_left < 0:
            raise ValueError
        metadata.extend(pairs(described, _FieldFields.METADATA))
        field = _field(described, tuple(map(field_of, described.tables(_FieldFields.CHILDREN))))
        encoding = described.table(_FieldFields.ENCODING)
        return _encoded(field, encoding) if encoding else field

    return Schema(list(map(field_of, table.tables(_SchemaFields.FIELDS))), metadata)


def _field(table: Table, children: tuple[Field, ...]) -> Field:
    number = table.number(_FieldFields.TYPE, "B")
    details = required(table.table(_FieldFields.DETAILS))
    if number not in _LAYOUTS:
        raise UnopenedError("has a column of a type that cannot be read here", sound=True)
    name = table.text(_FieldFields.NAME).decode(errors="replace")
    layout, form = _LAYOUTS[number]
    if number == _INTEGER:
        return Field(name, layout, _integer_form(details), children)
    if layout in ("fixed bytes", "fixed list"):
        return Field(name, layout, form, children, size=details.number(_FIRST, "i"))
    if layout == "union":
        layout = "dense union" if details.number(_FIRST, "h") else "sparse union"
        type_ids = tuple(type_id for (type_id,) in details.structs(_SECOND, "i"))
        return Field(name, layout, form, children, type_ids=type_ids or tuple(range(len(children))))
    return Field(name, layout, form, children, is_text=number in _TEXT_TYPES)


def _encoded(entries: Field, encoding: Table) -> Field:
    """A column of indexes into a dictionary with such entries."""
    index = encoding.table(_SECOND)
    form = _integer_form(index) if index else "i"
    return Field(entries.name, "dictionary", form, (entries,), dictionary=encoding.number(_FIRST, "q"))


def _integer_form(table: Table) -> str:
    form = _INTEGER_FORMS[table.number(_FIRST, "i")]
    is_signed = table.number(_SECOND, "B")
    return form if is_signed else form.upper()


def descendants(fields: Iterable[Field]) -> Iterator[Field]:
    for field in fields:
        yield field
        yield from descendants(field.children)


def pairs(table: Table, field: int) -> Metadata:
    return [(pair.text(0), pair.text(1)) for pair in table.tables(field)]


def with_new_metadata(header: bytes, metadata: Metadata, applied: Applied) -> bytes:
    """A text is stored after its size, and others are found by their distance. So a new one takes the old's room."""
    for old in {text for pair in metadata for text in pair}:
        new = new_metadata(old, applied)
        if len(new) > len(old):
            raise UnopenedError("has metadata that would grow")
        if new != old:
            header = header.replace(_sized(old), _sized(new) + bytes(len(old) - len(new)))
    return header


def new_metadata(old: bytes, applied: Applied) -> bytes:
    """A program may record lengths within its own metadata, as polars does for the values of an Enum.

    So a text may change its length only if it is JSON, or if nothing is left of it.
    """
    new = applied(old)
    if len(new) not in (0, len(old)):
        try:
            json.loads(old)
        except ValueError:
            raise UnopenedError("has metadata that would change its length; scrub it without `--remove`") from None
    return new


def refuse_changed_names(column_names: Iterable[str], applied: Applied) -> None:
    if any(applied(name.encode()) != name.encode() for name in column_names):
        raise UnopenedError("holds a blob in the name of a column; rename that column")


def _sized(text: bytes) -> bytes:
    return len(text).to_bytes(4, "little") + text
