"""One MessagePack document in memory: how to tell it, its values, and its bytes with some of them replaced."""

from __future__ import annotations

from collections.abc import Iterator
from typing import IO, Any, NamedTuple

import msgpack

from ..containers.content import Limits
from .values import FEWEST_DIFFERENT_BYTES, LONG_LIST, SIZE_OF_A_COLLECTION, Applied, record

# The first bytes of each family of values.
ARRAYS = frozenset((*range(0x90, 0xA0), 0xDC, 0xDD))
_MAPS = frozenset((*range(0x80, 0x90), 0xDE, 0xDF))
_EXTENSIONS = frozenset((0xC7, 0xC8, 0xC9, *range(0xD4, 0xD9)))
_COLLECTIONS = ARRAYS | _MAPS

_ANY_SIZE = 0  # For `max_buffer_size`.
_AS_NANOSECONDS = 2  # For `timestamp`.
_KEEPING_BYTES = "surrogateescape"
# Of extensions within extensions. The library takes much of the C stack for each, so a deeper one is given as bytes.
_MOST_DEPTH = 8


class _Extension(NamedTuple):
    code: int
    data: bytes


def unpacker_of(file: IO[bytes] | None, read_size: int) -> Any:
    return msgpack.Unpacker(
        file, read_size=read_size, max_buffer_size=_ANY_SIZE, ext_hook=_Extension, unicode_errors=_KEEPING_BYTES
    )


def _fed(data: bytes) -> Any:
    unpacker = unpacker_of(None, read_size=len(data))
    unpacker.feed(data)
    return unpacker


def is_messagepack(head: bytes, *, is_whole: bool) -> bool:
    """Nearly any bytes are a row of values. A document is arrays and maps to its end, and has a name as a key."""
    try:
        return _has_a_key(head) and _is_documents(head, is_whole=is_whole)
    except (ValueError, msgpack.OutOfData):
        return False


def _has_a_key(head: bytes) -> bool:
    has_a_map = False
    for start, _, value in _tokens(head):
        has_a_map = has_a_map or head[start] in _MAPS
        if isinstance(value, _Extension) and _is_one_collection(value.data):
            return True
        name = value.decode(errors=_KEEPING_BYTES) if isinstance(value, bytes) else value
        if has_a_map and isinstance(name, str) and name and name.isprintable():
            return True
    return False


def _is_documents(head: bytes, *, is_whole: bool) -> bool:
    unpacker = _fed(head)
    while (start := unpacker.tell()) < len(head):
        if head[start] not in _COLLECTIONS and head[start] not in _EXTENSIONS:
            return False
        try:
            unpacker.skip()
        except msgpack.OutOfData:
            return not is_whole
    return True


def _is_one_collection(data: bytes) -> bool:
    """LangGraph packs an object as an extension whose data is MessagePack again."""
    if not data or data[0] not in _COLLECTIONS:
        return False
    unpacker = _fed(data)
    try:
        unpacker.skip()
    except (ValueError, msgpack.OutOfData):
        return False
    return bool(unpacker.tell() == len(data))


def _tokens(data: bytes) -> Iterator[tuple[int, int, object]]:
    """Where each value starts and ends, and that value. Of an array or a map, it is the header and its count."""
    unpacker = _fed(data)
    while (start := unpacker.tell()) < len(data):
        if data[start] in ARRAYS:
            value = unpacker.read_array_header()
        elif data[start] in _MAPS:
            value = unpacker.read_map_header()
        else:
            value = unpacker.unpack()
        yield start, unpacker.tell(), value


def decoded(document: bytes, limits: Limits, depth: int = 0) -> object:
    def of_map(pairs: list[tuple[object, object]]) -> object:
        limits.hold(SIZE_OF_A_COLLECTION)
        return record(pairs)

    def of_array(items: list[object]) -> object:
        limits.hold(SIZE_OF_A_COLLECTION)
        return [] if len(items) >= LONG_LIST and _are_plain_numbers(items) else items

    def of_extension(code: int, data: bytes) -> object:
        if depth < _MOST_DEPTH and _is_one_collection(data):
            return decoded(data, limits, depth + 1)
        return data

    hooks = {"object_pairs_hook": of_map, "list_hook": of_array, "ext_hook": of_extension}
    try:
        return msgpack.unpackb(document, strict_map_key=False, timestamp=_AS_NANOSECONDS, **hooks)
    except UnicodeDecodeError:  # The format's first version had one type for text and for bytes.
        return msgpack.unpackb(document, strict_map_key=False, timestamp=_AS_NANOSECONDS, raw=True, **hooks)


def _are_plain_numbers(items: list[object]) -> bool:
    """Embeddings and matrices have millions of numbers that cannot be a blob's bytes."""
    kinds = set(map(type, items))
    if kinds == {float}:
        return True
    return kinds <= {int, float, bool, type(None)} and len(set(items)) < FEWEST_DIFFERENT_BYTES


def rewritten(document: bytes, applied: Applied) -> bytes:
    """Arrays and maps count items and not bytes, so all but the changed values can be copied."""
    pieces, copied = [], 0
    for start, end, value in _tokens(document):
        new = _changed(value, applied)
        if new is not value and new != value:  # NaN differs from itself.
            pieces += [document[copied:start], _packed(new)]
            copied = end
    return b"".join([*pieces, document[copied:]])


def _changed(value: object, applied: Applied) -> object:
    if isinstance(value, str):
        return applied(value.encode(errors=_KEEPING_BYTES)).decode(errors=_KEEPING_BYTES)
    if isinstance(value, bytes):
        return applied(value)
    if not isinstance(value, _Extension):
        return value
    data = applied(value.data)
    if data == value.data and _is_one_collection(data):
        data = rewritten(data, applied)
    return value._replace(data=data)


def _packed(value: object) -> bytes:
    value = msgpack.ExtType(*value) if isinstance(value, _Extension) else value
    return bytes(msgpack.packb(value, unicode_errors=_KEEPING_BYTES))
