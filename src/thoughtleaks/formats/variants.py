"""The variant type of Parquet and Arrow: a value in a binary form, whose keys stand in a list beside it."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

from .values import record, records, text_or_bytes

_PRIMITIVE, _SHORT_TEXT, _OBJECT, _ARRAY = range(4)  # The two low bits of a value's first byte.
_TRUE, _BINARY, _TEXT = 1 << 2, 15 << 2, 16 << 2  # The first bytes of those primitives.
_FIELDS = {"metadata", "value", "typed_value"}
_MALFORMED = (ValueError, LookupError, OverflowError, RecursionError)


class _Collection(NamedTuple):
    head: bytes  # All that stands before the offsets.
    keys: list[int]
    width: int  # Of an offset.
    items: list[bytes]


def structs(names: list[str], columns: Iterable[list[Any]]) -> list[Any]:
    """A struct column's values, from those of its fields. A variant is stored as a struct."""
    rows = records(names, zip(*columns, strict=True))
    return list(map(_variant, rows)) if {"metadata"} < set(names) <= _FIELDS else rows


def _variant(row: dict[str, Any]) -> object:
    if not isinstance(metadata := row["metadata"], bytes):
        return row
    try:
        width = (metadata[0] >> 6) + 1
        (size,) = _numbers(metadata, 1, 1, width)
        text = metadata[1 + width * (size + 2) :]
        keys = [text[start:end] for start, end in pairwise(_numbers(metadata, 1 + width, size + 1, width))]
        return _joined(row, keys) if metadata[0] & 15 == 1 else row
    except _MALFORMED:
        return row


def _joined(node: Any, keys: list[bytes]) -> object:
    """A shredded variant keeps some of a value in typed columns, and the rest in the binary form."""
    if not isinstance(node, dict):
        return node
    rest = _decoded(node["value"], keys) if isinstance(node.get("value"), bytes) and node["value"] else None
    typed = node.get("typed_value")
    if isinstance(typed, dict):
        typed = {key: _joined(field, keys) for key, field in typed.items()}
        if isinstance(rest, dict):
            return record([*typed.items(), *rest.items()])
    elif isinstance(typed, list):
        typed = [_joined(item, keys) for item in typed]
    if rest is None:
        return typed
    return rest if typed is None else [typed, rest]


def _decoded(data: bytes, keys: list[bytes]) -> object:
    if data[0] & 3 in (_OBJECT, _ARRAY):
        collection = _collection(data)
        items = [_decoded(item, keys) for item in collection.items]
        return record(zip((keys[key] for key in collection.keys), items, strict=True)) if collection.keys else items
    if (payload := _payload(data)) is not None:
        return payload if data[0] == _BINARY else text_or_bytes(payload)
    return data[0] == _TRUE or None


def _payload(data: bytes) -> bytes | None:
    """The bytes of a text or of a binary value."""
    if data[0] & 3 == _SHORT_TEXT:
        start, size = 1, data[0] >> 2
    elif data[0] in (_BINARY, _TEXT):
        start, size = 5, _numbers(data, 1, 1, 4)[0]
    else:
        return None
    if start + size != len(data):
        raise ValueError
    return data[start:]


def _collection(data: bytes) -> _Collection:
    is_object, flags = data[0] & 3 == _OBJECT, data[0] >> 2
    size_width = 4 if flags & (16 if is_object else 4) else 1
    (size,) = _numbers(data, 1, 1, size_width)
    key_width, width = (flags >> 2 & 3) + 1 if is_object else 0, (flags & 3) + 1
    keys = _numbers(data, 1 + size_width, size, key_width) if is_object else []
    head_size = 1 + size_width + size * key_width
    offsets = _numbers(data, head_size, size + 1, width)
    values = data[head_size + (size + 1) * width :]
    ends = dict(pairwise(sorted(offsets)))  # An object's values may be stored in any order.
    if len(ends) != size or offsets[-1] != len(values):
        raise ValueError
    return _Collection(data[:head_size], keys, width, [values[start : ends[start]] for start in offsets[:-1]])


def _numbers(data: bytes, start: int, size: int, width: int) -> list[int]:
    if start + size * width > len(data):
        raise ValueError
    return [int.from_bytes(data[at : at + width], "little") for at in range(start, start + size * width, width)]


def for_column(name: str, applied: Callable[[bytes], bytes]) -> Callable[[bytes], bytes]:
    """`applied`, which in a column that may be a variant's binary form also reaches the texts inside."""

    def reaching_inside(data: bytes) -> bytes:
        try:
            return new if (new := applied(data)) != data else _rewritten(data, applied)
        except _MALFORMED:
            return data

    return reaching_inside if name == "value" else applied


def _rewritten(data: bytes, applied: Callable[[bytes], bytes]) -> bytes:
    if data[0] & 3 in (_OBJECT, _ARRAY):
        head, _, width, old = _collection(data)
        if (new := [_rewritten(item, applied) for item in old]) == old:
            return data
        offsets = accumulate(map(len, new), initial=0)
        return b"".join([head, *(offset.to_bytes(width, "little") for offset in offsets), *new])
    if (payload := _payload(data)) is None or (changed := applied(payload)) == payload:
        return data
    return bytes([_BINARY if data[0] == _BINARY else _TEXT]) + len(changed).to_bytes(4, "little") + changed
