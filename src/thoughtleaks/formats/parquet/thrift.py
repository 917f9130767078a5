"""Thrift's compact protocol, in which Parquet writes its footer and its pages' headers. Unknown fields are kept.

A field starts with one byte: its type in the low half, and in the high half how far its number is from the last one's.
A list starts likewise, with its items' type and their count.
"""

from __future__ import annotations

from typing import IO, Any

from ...containers.content import Limits
from ..values import SIZE_OF_A_COLLECTION, SIZE_OF_A_VALUE, exactly

_TRUE, _FALSE, _BYTE, _I16, _I32, _I64, _DOUBLE, _BINARY, _LIST, _SET, _MAP, _STRUCT, _UUID = range(1, 14)
_BOOLEANS, _INTEGERS, _LISTS = (_TRUE, _FALSE), (_I16, _I32, _I64), (_LIST, _SET)
_SIZES = {_TRUE: 1, _FALSE: 1, _BYTE: 1, _DOUBLE: 8, _UUID: 16}  # Of the values that are kept as their bytes.
_LARGEST_HALF = 15  # For a list, it means that the count follows.


class Struct(dict[int, Any]):
    """Values by their fields' numbers. A boolean is a bool, a number an int, and a text bytes."""

    __slots__ = ("types",)

    def __init__(self) -> None:
        self.types: dict[int, int] = {}

    def change(self, values: dict[int, Any]) -> None:
        """Gives new values to fields that it has. None leaves a field out."""
        for number in self.keys() & values.keys():
            if values[number] is None:
                del self[number]
            else:
                self[number] = values[number]

    def changed(self, values: dict[int, Any]) -> Struct:
        """A copy with that change."""
        copy = Struct()
        copy.update(self)
        copy.types = self.types
        copy.change(values)
        return copy


class _Items(list[Any]):
    __slots__ = ("kind",)
    kind: int  # Of its items.


def read(file: IO[bytes], limits: Limits) -> Struct:
    limits.hold(SIZE_OF_A_COLLECTION)
    fields, number = Struct(), 0
    while header := exactly(file, 1)[0]:
        distance, kind = divmod(header, 16)
        number = number + distance if distance else zigzag(file)
        limits.hold(SIZE_OF_A_VALUE)
        fields.types[number] = kind
        fields[number] = kind == _TRUE if kind in _BOOLEANS else _read_value(file, kind, limits)
    return fields


def _read_value(file: IO[bytes], kind: int, limits: Limits) -> Any:
    if kind in _INTEGERS:
        return zigzag(file)
    if kind == _BINARY:
        return exactly(file, varint(file))
    if kind == _STRUCT:
        return read(file, limits)
    if kind in _LISTS:
        return _read_list(file, limits)
    return exactly(file, _SIZES[kind])


def _read_list(file: IO[bytes], limits: Limits) -> _Items:
    items = _Items()
    count, items.kind = divmod(exactly(file, 1)[0], 16)
    if count == _LARGEST_HALF:
        count = varint(file)
    for _ in range(count):
        limits.hold(SIZE_OF_A_VALUE)
        items.append(_read_value(file, items.kind, limits))
    return items


def varint(file: IO[bytes]) -> int:
    """Seven bits in each byte, the lowest first. The eighth tells that more follow."""
    value = 0
    for shift in range(0, 70, 7):
        byte = exactly(file, 1)[0]
        value |= (byte & 127) << shift
        if byte < 128:
            return value
    raise ValueError


def zigzag(file: IO[bytes]) -> int:
    """A signed number, with its sign in the lowest bit."""
    value, is_negative = divmod(varint(file), 2)
    return ~value if is_negative else value


def written(fields: Struct) -> bytes:
    pieces, previous = [], 0
    for number, value in sorted(fields.items()):
        kind = fields.types[number]
        if kind in _BOOLEANS:
            pieces.append(_field_header(number, previous, _TRUE if value else _FALSE))
        else:
            pieces += [_field_header(number, previous, kind), _written_value(value, kind)]
        previous = number
    return b"".join(pieces) + b"\0"


def _field_header(number: int, previous: int, kind: int) -> bytes:
    if 0 < number - previous <= _LARGEST_HALF:
        return bytes([(number - previous) * 16 + kind])
    return bytes([kind]) + _written_value(number, _I16)


def _written_value(value: Any, kind: int) -> bytes:
    if kind in _INTEGERS:
        return _written_varint(2 * value if value >= 0 else 2 * ~value + 1)
    if kind == _BINARY:
        return _written_varint(len(value)) + bytes(value)
    if kind == _STRUCT:
        return written(value)
    if kind in _LISTS:
        return _written_list(value)
    return bytes(value)


def _written_list(items: _Items) -> bytes:
    header = bytes([min(len(items), _LARGEST_HALF) * 16 + items.kind])
    if len(items) >= _LARGEST_HALF:
        header += _written_varint(len(items))
    return header + b"".join(_written_value(item, items.kind) for item in items)


def _written_varint(value: int) -> bytes:
    output = bytearray()
    while value >= 128:
        output.append(value & 127 | 128)
        value >>= 7
    return bytes([*output, value])
