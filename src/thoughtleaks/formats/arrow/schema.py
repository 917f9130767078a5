"""An Arrow schema: each column's layout in memory, and the metadata (arrow.apache.org/docs/format/Columnar.html)."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from ...containers.content import UnopenedError
from ..flatbuffers import Table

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
    14: ("sparse union", ""),
    22: ("runs", ""),
}
_TEXT_TYPES = (5, 20, 24)
_INTEGER = 2
_INTEGER_FORMS = {8: "b", 16: "h", 32: "i", 64: "q"}
STRING_LAYOUTS = ("bytes", "fixed bytes", "bytes view")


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
    if table.number(0, "h"):
        raise UnopenedError("is big-endian, which cannot be read here", sound=True)
    metadata = pairs(table, 2)
    # Fields may point to the same children, and so unfold to far more than the header could hold.
    allowance = iter(range(len(table.data) // 4))
    return Schema([_field(field, metadata, allowance) for field in table.tables(1)], metadata)


def _field(table: Table, metadata: Metadata, allowance: Iterator[int]) -> Field:
    number, details = table.number(2, "B"), table.table(3)
    if not list(islice(allowance, 1)) or details is None:
        raise ValueError
    if number not in _LAYOUTS:
        raise UnopenedError("has a column of a type that cannot be read here", sound=True)
    metadata += pairs(table, 6)
    children = tuple(_field(child, metadata, allowance) for child in table.tables(5))
    field = Field(table.text(0).decode(errors="replace"), *_LAYOUTS[number], children, is_text=number in _TEXT_TYPES)
    if number == _INTEGER:
        field = field._replace(form=_integer_form(details))
    elif field.layout in ("fixed bytes", "fixed list"):
        field = field._replace(size=details.number(0, "i"))
    elif field.layout == "sparse union":
        type_ids = tuple(type_id for (type_id,) in details.structs(1, "i")) or tuple(range(len(children)))
        field = field._replace(layout="dense union" if details.number(0, "h") else field.layout, type_ids=type_ids)
    if encoding := table.table(4):
        index = encoding.table(1)
        form = _integer_form(index) if index else "i"
        return Field(field.name, "dictionary", form, (field,), dictionary=encoding.number(0, "q"))
    return field


def _integer_form(table: Table) -> str:
    form = _INTEGER_FORMS[table.number(0, "i")]
    return form if table.number(1, "B") else form.upper()


def descendants(fields: Iterable[Field]) -> Iterator[Field]:
    for field in fields:
        yield field
        yield from descendants(field.children)


def pairs(table: Table, field: int) -> Metadata:
    return [(pair.text(0), pair.text(1)) for pair in table.tables(field)]


def with_new_metadata(header: bytes, metadata: Metadata, applied: Callable[[bytes], bytes]) -> bytes:
    """A text is stored after its size, and others are found by their distance. So a new one takes the old's room."""
    for old in {text for pair in metadata for text in pair}:
        if (new := new_metadata(old, applied)) != old:
            if len(new) > len(old):
                raise UnopenedError("has metadata that would grow")
            header = header.replace(_sized(old), _sized(new) + bytes(len(old) - len(new)))
    return header


def new_metadata(old: bytes, applied: Callable[[bytes], bytes]) -> bytes:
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


def refuse_changed_names(column_names: Iterable[str], applied: Callable[[bytes], bytes]) -> None:
    if any(applied(name.encode()) != name.encode() for name in column_names):
        raise UnopenedError("holds a blob in the name of a column; rename that column")


def _sized(text: bytes) -> bytes:
    return len(text).to_bytes(4, "little") + text
