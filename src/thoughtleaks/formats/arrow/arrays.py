"""The columns of one record batch, as the buffers that hold them. A buffer is read only as far as it is asked."""

from __future__ import annotations

import struct
from collections.abc import Iterator
from contextlib import closing
from itertools import pairwise
from tempfile import SpooledTemporaryFile
from typing import IO, NamedTuple

from ...containers.content import CHUNK, Content, Limits, UnopenedError, chunks_between
from ...containers.unpacking import unpacked
from ..values import bytes_at
from .messages import Message
from .schema import Field

BUFFERS = 2  # The number of that field of a record batch.
VIEW = struct.Struct("<i4sii")  # A value's size, its first bytes, its buffer and its place there.
LONGEST_INLINE = 12  # A shorter value stands in the view itself.
_NOT_PACKED = -1
_MOST_UNPACKED = 2 * 1024**3
_VERSION_5 = 4
# How many buffers each layout has. Where there are any, the first tells which values are null, except in a union.
_BUFFER_COUNTS = {"null": 0, "runs": 0, "struct": 1, "fixed list": 1, "sparse union": 1, "bytes": 3, "list view": 3}


class Body:
    """The buffers of one message. A compressed one is unpacked on its first use, to disk if it is large."""

    def __init__(self, file: IO[bytes], message: Message, limits: Limits) -> None:
        self.file = file
        self.limits = limits
        self.places = [(message.body + at, size) for at, size in message.records.structs(BUFFERS, "QQ")]
        compression = message.records.table(3)
        self.codec = ("lz4", "zstd")[compression.number(0, "B")] if compression else None
        if sum(size for _, size in self.places) > message.end - message.body:
            raise ValueError
        self._unpacked: dict[int, int] = {}  # By buffer, where it starts in the spool.
        self._spool: IO[bytes] = SpooledTemporaryFile(32 * CHUNK)  # noqa: SIM115 - `close` ends it.

    def size(self, buffer: int) -> int:
        start, size = self.places[buffer]
        if not (self.codec and size):
            return size
        declared = int.from_bytes(bytes_at(self.file, start, 8), "little", signed=True)
        return size - 8 if declared == _NOT_PACKED else declared

    def read(self, buffer: int, start: int, size: int) -> bytes:
        if start < 0 or size < 0 or start + size > self.size(buffer):
            raise ValueError
        self.limits.hold(size)
        at = self.places[buffer][0]
        if not (self.codec and size):
            return bytes_at(self.file, at + start, size)
        if bytes_at(self.file, at, 8) == _NOT_PACKED.to_bytes(8, "little", signed=True):
            return bytes_at(self.file, at + 8 + start, size)
        if buffer not in self._unpacked:
            self._unpack(buffer, self.codec)
        return bytes_at(self._spool, self._unpacked[buffer] + start, size)

    def numbers(self, buffer: int, form: str, start: int, stop: int) -> tuple[int, ...]:
        width = struct.calcsize("<" + form)
        return struct.unpack(f"<{stop - start}{form}", self.read(buffer, start * width, (stop - start) * width))

    def close(self) -> None:
        self._spool.close()
        self._spool, self._unpacked = SpooledTemporaryFile(32 * CHUNK), {}  # noqa: SIM115

    def _unpack(self, buffer: int, codec: str) -> None:
        (at, size), start = self.places[buffer], self._spool.seek(0, 2)
        end = start + self.size(buffer)
        if end > _MOST_UNPACKED:
            raise UnopenedError("has a batch of rows that unpacks to more than 2 GiB", sound=True)
        with closing(Content.of(chunks_between(self.file, at + 8, at + size))) as packed:
            for chunk in unpacked(packed, codec):
                self._spool.write(chunk)
                if self._spool.tell() > end:
                    break
        if self._spool.tell() != end:
            raise ValueError
        self._unpacked[buffer] = start


class Array(NamedTuple):
    field: Field
    length: int
    has_nulls: bool
    body: Body
    buffers: range
    children: tuple[Array, ...]


def arrays_of(body: Body, message: Message, fields: list[Field]) -> list[Array]:
    """The header lists the arrays and their buffers in the order of the schema, depth first."""
    nodes = message.records.structs(1, "QQ")[::-1]
    data_counts = message.records.structs(4, "Q")[::-1]
    used = 0

    def array(field: Field) -> Array:
        nonlocal used
        length, nulls = nodes.pop()
        if "union" in field.layout and message.header.number(0, "h") < _VERSION_5:
            used += 1  # A union had nulls of its own then.
        size = _BUFFER_COUNTS.get(field.layout, 2) + (data_counts.pop()[0] if field.layout == "bytes view" else 0)
        buffers, used = range(used, used + size), used + size
        children = () if field.layout == "dictionary" else tuple(map(array, field.children))
        return Array(field, length, bool(nulls), body, buffers, children)

    arrays = [array(field) for field in fields]
    if used > len(body.places):
        raise ValueError
    return arrays


def nested(arrays: list[Array] | tuple[Array, ...]) -> Iterator[Array]:
    for array in arrays:
        yield array
        yield from nested(array.children)


def strings(array: Array, start: int, stop: int) -> list[bytes]:
    """The stored bytes of each value. A null has some too, mostly none."""
    body, (_, first, *data) = array.body, array.buffers
    if array.field.layout == "bytes view":
        views = body.read(first, start * VIEW.size, (stop - start) * VIEW.size)
        each = [views[at : at + VIEW.size] for at in range(0, len(views), VIEW.size)]
        values = {view: _viewed(view, body, data) for view in set(each)}
        return [values[view] for view in each]
    if array.field.layout == "fixed bytes":
        source, offsets = first, tuple(at * array.field.size for at in range(start, stop + 1))
    else:
        source, offsets = data[0], body.numbers(first, array.field.form, start, stop + 1)
    if list(offsets) != sorted(offsets):
        raise ValueError
    text = body.read(source, offsets[0], offsets[-1] - offsets[0])
    return [text[begin - offsets[0] : end - offsets[0]] for begin, end in pairwise(offsets)]


def _viewed(view: bytes, body: Body, data: list[int]) -> bytes:
    size, _, buffer, at = VIEW.unpack(view)
    return view[4 : 4 + size] if size <= LONGEST_INLINE else body.read(data[buffer], at, size)
