"""Rewrites the buffers whose strings change, and corrects the sizes in the headers. All else is copied."""

from __future__ import annotations

import io
import struct
from collections.abc import Iterator
from contextlib import ExitStack, closing
from hashlib import sha256
from tempfile import SpooledTemporaryFile
from typing import IO

from ...containers.content import CHUNK, UnopenedError, chunks_between
from ...containers.packing import packed
from ..rows import rows_at_once
from ..values import Applied
from ..variants import for_column
from .arrays import LONGEST_INLINE, MOST_IN_MEMORY, SIZE_WIDTH, VIEW, Array, Body, nested, strings
from .messages import BLOCK, DICTIONARY, Message, MessageFields, RecordFields, footer_of
from .schema import STRING_LAYOUTS, Field, Metadata, with_new_metadata

_ALIGNMENT = 64  # The format asks for 8, and some readers for more.
_BUFFER = struct.Struct("<qq")  # In a header: where in the body a buffer starts, and its size.
_MOST_VIEWED = 2**31 - 1


def rewritten(
    file: IO[bytes], messages: list[tuple[Message, list[Array]]], metadata: Metadata, applied: Applied
) -> Iterator[bytes]:
    def copied(start: int, end: int) -> bytes:
        return with_new_metadata(b"".join(chunks_between(file, start, end)), metadata, applied)

    moved: dict[int, tuple[int, int, int]] = {}  # By a message's old start: its entry in the footer.
    at = growth = 0
    for message, arrays in sorted(messages, key=lambda pair: pair[0].start):
        if message.start < at:
            raise ValueError
        with SpooledTemporaryFile(MOST_IN_MEMORY) as body:
            header = _new_message(message, arrays, applied, body)
            size = body.tell()
            yield copied(at, message.body - len(header)) + with_new_metadata(header, metadata, applied)
            yield from chunks_between(body, 0, size)
        moved[message.start] = (message.start + growth, message.body - message.start, size)
        growth += size - (message.end - message.body)
        at = message.end
    tail = bytearray(copied(at, file.seek(0, io.SEEK_END)))
    if footer := footer_of(file):
        for place, old_start in footer.blocks():
            BLOCK.pack_into(tail, footer.start - at + place, *moved[old_start])
    yield bytes(tail)


def _new_message(message: Message, arrays: list[Array], applied: Applied, output: IO[bytes]) -> bytes:
    """Writes the new body, and returns its header."""
    header = bytearray(message.header.data)
    with closing(arrays[0].body) as body, ExitStack() as stack:
        new = _new_buffers(message, arrays, applied, stack)
        if not new:
            output.writelines(chunks_between(body.file, message.body, message.end))
            return bytes(header)
        for buffer, place in enumerate(message.records.vector(RecordFields.BUFFERS, _BUFFER.size)):
            start = output.tell()
            for chunk in _stored(body, buffer, new.get(buffer)):
                output.write(chunk)
            _BUFFER.pack_into(header, place, start, output.tell() - start)
            output.write(bytes(-output.tell() % _ALIGNMENT))
    struct.pack_into("<q", header, message.header.place(MessageFields.BODY_SIZE) or 0, output.tell())
    return bytes(header)


def _new_buffers(message: Message, arrays: list[Array], applied: Applied, stack: ExitStack) -> dict[int, IO[bytes]]:
    """Those that change, by their numbers. `stack` closes them."""
    new: dict[int, IO[bytes]] = {}
    for array in nested(arrays):
        if array.field.layout not in STRING_LAYOUTS or not array.length:
            continue
        numbers = array.buffers[1:]  # The nulls stay.
        buffers: list[IO[bytes]] = [stack.enter_context(SpooledTemporaryFile(CHUNK)) for _ in numbers]  # noqa: SIM115
        must_differ = message.kind == DICTIONARY and array is arrays[0]
        if _write_strings(array, for_column(array.field.name, applied), buffers, must_differ=must_differ):
            new.update(zip(numbers, buffers, strict=True))
    return new


def _stored(body: Body, buffer: int, new: IO[bytes] | None) -> Iterator[bytes]:
    if new is None:
        start, size = body.places[buffer]
        yield from chunks_between(body.file, start, start + size)
    elif body.codec:
        yield new.tell().to_bytes(SIZE_WIDTH, "little")
        yield from packed(chunks_between(new, 0, new.tell()), body.codec)
    else:
        yield from chunks_between(new, 0, new.tell())


def _write_strings(array: Array, applied: Applied, buffers: list[IO[bytes]], *, must_differ: bool) -> bool:
    """Returns whether the new buffers are to be used. Those of a view always are, to drop what no view points to."""
    is_changed = False
    digests: set[bytes] = set()
    if array.field.layout == "bytes":
        buffers[0].write(struct.pack("<" + array.field.form, 0))
    step = rows_at_once(array.length, sum(map(array.body.size, array.buffers)))
    for start in range(0, array.length, step):
        for old in strings(array, range(start, min(start + step, array.length))):
            new = applied(old)
            is_changed = is_changed or new != old
            if must_differ:
                digests.add(sha256(new).digest())
            _write_string(new, array.field, buffers)
    if is_changed and must_differ and len(digests) < array.length:
        raise UnopenedError("would have two equal entries in a column's dictionary, which pandas cannot read")
    return is_changed or array.field.layout == "bytes view"


def _write_string(value: bytes, field: Field, buffers: list[IO[bytes]]) -> None:
    if field.layout == "bytes":
        offsets, data = buffers
        data.write(value)
        offsets.write(struct.pack("<" + field.form, data.tell()))
    elif field.layout == "bytes view":
        buffers[0].write(_view(value, buffers[1:]))
    elif len(value) == field.size:
        buffers[0].write(value)
    else:
        raise UnopenedError("holds a blob in a column whose values have a fixed size")


def _view(value: bytes, data: list[IO[bytes]]) -> bytes:
    if len(value) <= LONGEST_INLINE:
        return struct.pack("<i12s", len(value), value)
    for number, buffer in enumerate(data):
        if (at := buffer.tell()) + len(value) <= _MOST_VIEWED:
            buffer.write(value)
            return VIEW.pack(len(value), value, number, at)
    raise UnopenedError("has a column that would outgrow its buffers")
