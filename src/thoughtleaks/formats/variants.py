"""The variant type of Parquet and Arrow: a value in a binary form, whose keys stand in a list beside it.

The form is described in VariantEncoding.md of apache/parquet-format.
"""

from __future__ import annotations

from collections.abc import Iterable
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

from ..containers.content import Limits
from .values import SIZE_OF_A_COLLECTION, Applied, record, records, text_or_bytes

_PRIMITIVE, _SHORT_TEXT, _OBJECT, _ARRAY = range(4)  # The two low bits of a value's first byte.
_TRUE, _BINARY, _TEXT = 1 << 2, 15 << 2, 16 << 2  # The first bytes of those primitives.
_IS_LARGE = {_OBJECT: 64, _ARRAY: 16}  # In the first byte. The number of items then takes four bytes.
_VERSION = 1
_FIELDS = {"metadata", "value", "typed_value"}
_MALFORMED = (ValueError, LookupError, OverflowError, RecursionError)
_VALUES_PER_ITEM = 4  # Decoding one takes as long as that many values do.


class _Collection(NamedTuple):
    head: bytes  # All that stands before the offsets.
    keys: list[int]
    width: int  # Of an offset.
    items: list[bytes]


def structs(names: list[str], columns: Iterable[list[Any]], limits: Limits) -> list[Any]:
    """A struct column's values, from those of its fields. A variant is stored as a struct."""
    rows = records(names, zip(*columns, strict=True))
    is_variant = {"metadata"} < set(names) <= _FIELDS
    return list(map(_Decoder(limits).variant, rows)) if is_variant else rows


class _Decoder:
    """Decodes what several rows repeat only once."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._keys: dict[bytes, list[bytes]] = {}
        self._values: dict[tuple[bytes, bytes], object] = {}

    def variant(self, row: dict[str, Any]) -> object:
        """The row itself, if it is no variant after all."""
        metadata = row["metadata"]
        if not isinstance(metadata, bytes):
            return row
        try:
            if metadata not in self._keys:
                self._keys[metadata] = _keys_in(metadata, self._limits)
            return self._joined(row, metadata)
        except _MALFORMED:
            return row

    def _joined(self, node: Any, metadata: bytes) -> object:
        """A shredded variant keeps some of a value in typed columns, and the rest in the binary form."""
        if not isinstance(node, dict):
            return node
        rest = self._value(node.get("value"), metadata)
        typed = node.get("typed_value")
        if isinstance(typed, dict):
            typed = {key: self._joined(field, metadata) for key, field in typed.items()}
        elif isinstance(typed, list):
            typed = [self._joined(item, metadata) for item in typed]
        if isinstance(typed, dict) and isinstance(rest, dict):
            self._limits.hold(SIZE_OF_A_COLLECTION * len(rest))
            return record([*typed.items(), *rest.items()])
        if rest is None:
            return typed
        return rest if typed is None else [typed, rest]

    def _value(self, data: object, metadata: bytes) -> object:
        if not data or not isinstance(data, bytes):
            return None
        if (data, metadata) not in self._values:
            self._values[data, metadata] = self._decoded(data, self._keys[metadata])
        return self._values[data, metadata]

    def _decoded(self, data: bytes, keys: list[bytes]) -> object:
        if _is_collection(data):
            collection = _collection(data, self._limits)
            items = [self._decoded(item, keys) for item in collection.items]
            names = [keys[number] for number in collection.keys]
            self._limits.hold(sum(map(len, names)))
            return record(zip(names, items, strict=True)) if names else items
        payload = _payload(data)
        if payload is None:
            return True if data[0] == _TRUE else None
        return payload if data[0] == _BINARY else text_or_bytes(payload)


def _keys_in(metadata: bytes, limits: Limits) -> list[bytes]:
    """After the first byte come their number, their offsets and their text."""
    if metadata[0] & 15 != _VERSION:
        raise ValueError
    width = (metadata[0] >> 6) + 1
    count = _count(metadata, width, limits)
    offsets = _numbers(metadata, 1 + width, count + 1, width)
    if offsets != sorted(offsets):
        raise ValueError
    text = metadata[1 + width * (count + 2) :]
    return [text[start:end] for start, end in pairwise(offsets)]


def _is_collection(data: bytes) -> bool:
    return data[0] & 3 in (_OBJECT, _ARRAY)


def _payload(data: bytes) -> bytes | None:
    """The bytes of a text or of a binary value."""
    if data[0] & 3 == _SHORT_TEXT:
        start, size = 1, data[0] >> 2
    elif data[0] in (_BINARY, _TEXT):
        start, size = 5, int.from_bytes(data[1:5], "little")
    else:
        return None
    if start + size != len(data):
        raise ValueError
    return data[start:]


def _collection(data: bytes, limits: Limits) -> _Collection:
    """After the first byte come the number of items, the numbers of an object's keys, the offsets and the items."""
    kind = data[0] & 3
    count_width = 4 if data[0] & _IS_LARGE[kind] else 1
    count = _count(data, count_width, limits)
    at = 1 + count_width
    keys = []
    if kind == _OBJECT:
        key_width = (data[0] >> 4 & 3) + 1
        keys = _numbers(data, at, count, key_width)
        at += count * key_width
    width = (data[0] >> 2 & 3) + 1
    offsets = _numbers(data, at, count + 1, width)
    values = data[at + (count + 1) * width :]
    ends = dict(pairwise(sorted(offsets)))  # An object's values may be stored in any order.
    if len(ends) != count or offsets[-1] != len(values):
        raise ValueError
    return _Collection(data[:at], keys, width, [values[start : ends[start]] for start in offsets[:-1]])


def _count(data: bytes, width: int, limits: Limits) -> int:
    """How many items or keys there are. `limits` is told of them."""
    (count,) = _numbers(data, 1, 1, width)
    if count > len(data):
        raise ValueError
    limits.count_values(_VALUES_PER_ITEM * count)
    limits.hold(SIZE_OF_A_COLLECTION * count + len(data))
    return count


def _numbers(data: bytes, start: int, count: int, width: int) -> list[int]:
    end = start + count * width
    if end > len(data):
        raise ValueError
    return [int.from_bytes(data[at : at + width], "little") for at in range(start, end, width)]


def for_column(name: str, applied: Applied) -> Applied:
    """`applied`, which in a column that may be a variant's binary form also reaches the texts inside."""

    def reaching_inside(data: bytes) -> bytes:
        new = applied(data)
        try:
            return _rewritten(data, applied) if new == data else new
        except _MALFORMED:
            return data

    return reaching_inside if name == "value" else applied


def _rewritten(data: bytes, applied: Applied) -> bytes:
    if _is_collection(data):
        old = _collection(data, Limits())
        items = [_rewritten(item, applied) for item in old.items]
        if items == old.items:
            return data
        offsets = [offset.to_bytes(old.width, "little") for offset in accumulate(map(len, items), initial=0)]
        return b"".join([old.head, *offsets, *items])
    payload = _payload(data)
    if payload is None or (new := applied(payload)) == payload:
        return data
    first_byte = _BINARY if data[0] == _BINARY else _TEXT
    return bytes([first_byte]) + len(new).to_bytes(4, "little") + new
