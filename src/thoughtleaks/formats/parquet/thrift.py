"""Thrift's compact protocol, in which Parquet writes its footer and its pages' headers. Unknown fields are kept."""

from __future__ import annotations

from typing import IO, Any

from ..values import exactly

_TRUE, _FALSE, _BYTE, _I16, I32, I64, _DOUBLE, BINARY, LIST, _SET, _MAP, STRUCT, _UUID = range(1, 14)
_SIZES = {_TRUE: 1, _FALSE: 1, _BYTE: 1, _DOUBLE: 8, _UUID: 16}  # Of the values that are kept as their bytes.
_LONG_LIST = 15


class Struct(dict[int, Any]):
    """Values by their fields' numbers. A boolean is a bool, a number an int, and a text bytes."""

    def __init__(self) -> None:
        self.types: dict[int, int] = {}

    def changed(self, values: dict[int, Any]) -> Struct:
        """A copy with new values for fields that it has. None leaves a field out."""
        copy = Struct()
        copy.types = dict(self.types)
        copy.update((number, new) for number, old in self.items() if (new := values.get(number, old)) is not None)
        return copy

    def put(self, number: int, kind: int, value: object) -> None:
        self[number], self.types[number] = value, kind


class Items(list[Any]):
    kind = STRUCT  # Of its items. A plain list is one of structs too.


def read(file: IO[bytes]) -> Struct:
    fields, number = Struct(), 0
    while header := exactly(file, 1)[0]:
        number, kind = number + (header >> 4) if header >> 4 else zigzag(file), header & 15
        fields.put(number, kind, kind == _TRUE if kind in (_TRUE, _FALSE) else _read_value(file, kind))
    return fields


def _read_value(file: IO[bytes], kind: int) -> Any:
    if kind in (_I16, I32, I64):
        return zigzag(file)
    if kind == BINARY:
        return exactly(file, varint(file))
    if kind == STRUCT:
        return read(file)
    if kind not in (LIST, _SET):
        return exactly(file, _SIZES[kind])
    header = exactly(file, 1)[0]
    items = Items(
        _read_value(file, header & 15) for _ in range(header >> 4 if header >> 4 < _LONG_LIST else varint(file))
    )
    items.kind = header & 15
    return items


def varint(file: IO[bytes]) -> int:
    value = 0
    for shift in range(0, 70, 7):
        byte = exactly(file, 1)[0]
        value |= (byte & 127) << shift
        if byte < 128:
            return value
    raise ValueError


def zigzag(file: IO[bytes]) -> int:
    value = varint(file)
    return value >> 1 ^ -(value & 1)


def written(fields: Struct) -> bytes:
    output, previous = bytearray(), 0
    for number, value in sorted(fields.items()):
        kind = fields.types[number]
        is_boolean = kind in (_TRUE, _FALSE)
        kind = (_TRUE if value else _FALSE) if is_boolean else kind
        step = number - previous
        output += bytes([step << 4 | kind]) if 0 < step < 16 else bytes([kind]) + _written_value(number, _I16)
        output += b"" if is_boolean else _written_value(value, kind)
        previous = number
    return bytes(output) + b"\0"


def _written_value(value: Any, kind: int) -> bytes:
    if kind in (_I16, I32, I64):
        return _written_varint(value << 1 if value >= 0 else ~(value << 1))
    if kind == BINARY:
        return _written_varint(len(value)) + bytes(value)
    if kind == STRUCT:
        return written(value)
    if kind not in (LIST, _SET):
        return bytes(value)
    kind, size = getattr(value, "kind", STRUCT), len(value)
    header = bytes([min(size, _LONG_LIST) << 4 | kind]) + (_written_varint(size) if size >= _LONG_LIST else b"")
    return header + b"".join(_written_value(item, kind) for item in value)


def _written_varint(value: int) -> bytes:
    output = bytearray()
    while value >= 128:
        output.append(value & 127 | 128)
        value >>= 7
    return bytes([*output, value])
