"""The columns of one record batch, as the buffers that hold them. A buffer is read only as far as it is asked."""

from __future__ import annotations

import io
import struct
from collections.abc import Iterator
from itertools import pairwise
from tempfile import SpooledTemporaryFile
from typing import IO, NamedTuple

from ...containers.content import CHUNK, Content, Limits, UnopenedError, chunks_between
from ...containers.unpacking import unpacked
from ..values import bytes_at
from .messages import Message, MessageFields, RecordFields
from .schema import Field

SIZE_WIDTH = 8  # A compressed buffer starts with its unpacked size.
VIEW = struct.Struct("<i4sii")  # A value's size, its first bytes, its buffer and its place there.
LONGEST_INLINE = 12  # A shorter value stands in the view itself.
_NOT_PACKED = -1  # In place of that size.
_CODECS = ("lz4", "zstd")
MOST_IN_MEMORY = 32 * CHUNK
_MOST_UNPACKED = 2 * 1024**3
_VERSION_5 = 4
# How many buffers each layout has. Where there are any, the first tells which values are null, except in a union.
_BUFFER_COUNTS = {"null": 0, "runs": 0, "struct": 1, "fixed list": 1, "sparse union": 1, "bytes": 3, "list view": 3}


class Body:
    """The buffers of one message. A compressed one is unpacked on its first use, to disk if it is large."""

    def __init__(self, file: IO[bytes], message: Message, limits: Limits) -> None:
        self.file = file
        self.limits = limits
        buffers = message.records.structs(RecordFields.BUFFERS, "QQ")
        self.places = [(message.body + offset, size) for offset, size in buffers]
        compression = message.records.table(RecordFields.COMPRESSION)
        self.codec = _CODECS[compression.number(0, "B")] if compression else None
        if sum(size for _, size in self.places) > message.end - message.body:
            raise ValueError
        self._unpacked: dict[int, int] = {}  # By buffer, where it starts in the spool.
        self._spool: IO[bytes] = SpooledTemporaryFile(MOST_IN_MEMORY)  # noqa: SIM115 - `close` ends it.

    def size(self, buffer: int) -> int:
        _, stored_size, unpacked_size = self._stored(buffer)
        return stored_size if unpacked_size is None else unpacked_size

    def _stored(self, buffer: int) -> tuple[int, int, int | None]:
        """Where its data starts, how much is stored, and its unpacked size if it is packed."""
        start, size = self.places[buffer]
        if not (self.codec and size):
            return start, size, None
        declared = int.from_bytes(bytes_at(self.file, start, SIZE_WIDTH), "little", signed=True)
        return start + SIZE_WIDTH, size - SIZE_WIDTH, None if declared == _NOT_PACKED else declared

    def read(self, buffer: int, start: int, size: int) -> bytes:
        if not 0 <= start <= start + size <= self.size(buffer):
            raise ValueError
        self.limits.hold(2 * size)  # The values are copied out of it.
        at, stored_size, unpacked_size = self._stored(buffer)
        if unpacked_size is None or not size:
            return bytes_at(self.file, at + start, size)
        if buffer not in self._unpacked:
            self._unpacked[buffer] = self._unpack(chunks_between(self.file, at, at + stored_size), unpacked_size)
        return bytes_at(self._spool, self._unpacked[buffer] + start, size)

    def numbers(self, buffer: int, form: str, places: range) -> tuple[int, ...]:
        width = struct.calcsize("<" + form)
        return struct.unpack(f"<{len(places)}{form}", self.read(buffer, places.start * width, len(places) * width))

    def offsets(self, buffer: int, form: str, places: range) -> tuple[int, ...]:
        """Where each value starts, and where the last one ends."""
        return self.numbers(buffer, form, range(places.start, places.stop + 1))

    def close(self) -> None:
        self._spool.close()
        self._spool, self._unpacked = SpooledTemporaryFile(MOST_IN_MEMORY), {}  # noqa: SIM115

    def _unpack(self, packed: Iterator[bytes], size: int) -> int:
        """Returns where in the spool it starts."""
        start = self._spool.seek(0, io.SEEK_END)
        end = start + size
        if end > _MOST_UNPACKED:
            raise UnopenedError("has a record batch that unpacks to more than 2 GiB", sound=True)
        for chunk in unpacked(Content.of(packed), self.codec or ""):
            self._spool.write(chunk)
            if self._spool.tell() > end:
                break
        if self._spool.tell() != end:
            raise ValueError
        return start


class Array(NamedTuple):
    field: Field
    length: int
    has_nulls: bool
    body: Body
    buffers: range
    children: tuple[Array, ...]


def arrays_of(body: Body, message: Message, fields: list[Field]) -> list[Array]:
    """The header lists the arrays and their buffers in the order of the schema, depth first."""
    nodes = message.records.structs(RecordFields.NODES, "QQ")[::-1]
    data_counts = message.records.structs(RecordFields.DATA_COUNTS, "Q")[::-1]
    used = 0

    def array(field: Field) -> Array:
        nonlocal used
        length, nulls = nodes.pop()
        if "union" in field.layout and message.header.number(MessageFields.VERSION, "h") < _VERSION_5:
            used += 1  # A union had nulls of its own then.
        start = used
        used += _BUFFER_COUNTS.get(field.layout, 2)
        if field.layout == "bytes view":
            used += data_counts.pop()[0]
        buffers = range(start, used)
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


def strings(array: Array, places: range) -> list[bytes]:
    """The stored bytes of each value. A null has some too, mostly none."""
    field, body = array.field, array.body
    if field.layout == "bytes view":
        return _viewed_strings(array, places)
    if field.layout == "fixed bytes":
        offsets = [place * field.size for place in range(places.start, places.stop + 1)]
    else:
        offsets = list(body.offsets(array.buffers[1], field.form, places))
    if offsets != sorted(offsets):
        raise ValueError
    first = offsets[0]
    text = body.read(array.buffers[-1], first, offsets[-1] - first)
    return [text[start - first : end - first] for start, end in pairwise(offsets)]


def _viewed_strings(array: Array, places: range) -> list[bytes]:
    _, views_buffer, *data = array.buffers
    stored = array.body.read(views_buffer, places.start * VIEW.size, len(places) * VIEW.size)
    views = [stored[at : at + VIEW.size] for at in range(0, len(stored), VIEW.size)]
    values = {view: _viewed(view, array.body, data) for view in set(views)}
    return [values[view] for view in views]


def _viewed(view: bytes, body: Body, data: list[int]) -> bytes:
    size, _, buffer, at = VIEW.unpack(view)
    if size <= LONGEST_INLINE:
        return view[-LONGEST_INLINE:][:size]
    return body.read(data[buffer], at, size)
