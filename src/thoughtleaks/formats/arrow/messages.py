"""The messages of an Arrow stream or file. Each is a header, and a body that holds the columns' buffers."""

from __future__ import annotations

import io
import struct
from collections.abc import Iterator
from typing import IO, NamedTuple

from ...containers.content import Limits
from ..flatbuffers import Table, root
from ..values import bytes_at

SCHEMA, DICTIONARY, RECORDS = 1, 2, 3  # The kinds of messages.
BLOCK = struct.Struct("<qi4xq")  # In a footer: where a message starts, and the sizes of its header and its body.
_MARK = b"ARROW1"
_PADDED_MARK_SIZE = 8
_CONTINUES = b"\xff\xff\xff\xff"
_SIZE_WIDTH = 4
_VALUES_PER_MESSAGE = 64  # Starting on one takes as long as that many values do.


# The numbers of fields in Message.fbs and File.fbs.
class MessageFields:
    VERSION, KIND, CONTENT, BODY_SIZE, METADATA = range(5)


class RecordFields:
    LENGTH, NODES, BUFFERS, COMPRESSION, DATA_COUNTS = range(5)


class _DictionaryFields:
    ID, RECORDS, IS_DELTA = range(3)


class FileFields:
    VERSION, SCHEMA, DICTIONARIES, RECORDS, METADATA = range(5)


class Message(NamedTuple):
    start: int
    body: int  # Where the header ends.
    header: Table

    @property
    def kind(self) -> int:
        return self.header.number(MessageFields.KIND, "B")

    @property
    def end(self) -> int:
        return self.body + self.header.number(MessageFields.BODY_SIZE, "Q")

    @property
    def content(self) -> Table:
        """The schema, the dictionary or the record batch."""
        return required(self.header.table(MessageFields.CONTENT))

    @property
    def records(self) -> Table:
        if self.kind == DICTIONARY:
            return required(self.content.table(_DictionaryFields.RECORDS))
        return self.content

    @property
    def dictionary(self) -> int:
        """Its id."""
        return self.content.number(_DictionaryFields.ID, "q")

    @property
    def is_delta(self) -> bool:
        """Whether its entries are added to those that the dictionary has."""
        return bool(self.content.number(_DictionaryFields.IS_DELTA, "B"))


class Footer(NamedTuple):
    """A file's index."""

    start: int
    table: Table

    def blocks(self) -> Iterator[tuple[int, int]]:
        """For each message, where in the footer its block is, and where in the file it starts."""
        for field in (FileFields.DICTIONARIES, FileFields.RECORDS):
            for place in self.table.vector(field, BLOCK.size):
                yield place, BLOCK.unpack_from(self.table.data, place)[0]


def required(table: Table | None) -> Table:
    if table is None:
        raise ValueError
    return table


def footer_of(file: IO[bytes]) -> Footer | None:
    """A stream has none, nor has a file that was cut short."""
    end = file.seek(0, io.SEEK_END) - _SIZE_WIDTH - len(_MARK)
    if end < 0 or not _is_file(file):
        return None
    if bytes_at(file, end + _SIZE_WIDTH, len(_MARK)) != _MARK:
        return None
    size = _size_at(file, end)
    return Footer(end - size, root(bytes_at(file, end - size, size)))


def messages(file: IO[bytes], limits: Limits) -> Iterator[Message]:
    """In the order in which they are needed. A file's schema is in its footer, and may not be among them."""
    footer = footer_of(file)
    for message in _listed(file, footer) if footer else _streamed(file):
        limits.count_values(_VALUES_PER_MESSAGE + len(message.header.data) // BLOCK.size)
        yield message


def _listed(file: IO[bytes], footer: Footer) -> Iterator[Message]:
    seen = set()
    for _, start in footer.blocks():
        if start in seen:
            raise ValueError
        seen.add(start)
        yield message_at(file, start)


def _streamed(file: IO[bytes]) -> Iterator[Message]:
    is_file = _is_file(file)
    at = _PADDED_MARK_SIZE if is_file else 0
    end = file.seek(0, io.SEEK_END)
    while at < end:
        message = message_at(file, at)
        if message.header.data:
            yield message
            at = message.end
        else:  # An empty one ends a stream. Another stream may follow.
            at = message.body
    if at > end or is_file:
        raise EOFError


def message_at(file: IO[bytes], start: int) -> Message:
    at = start
    if bytes_at(file, start, len(_CONTINUES)) == _CONTINUES:  # Before version 0.15, there was no such mark.
        at += len(_CONTINUES)
    size = _size_at(file, at)
    at += _SIZE_WIDTH
    return Message(start, at + size, root(bytes_at(file, at, size)))


def _size_at(file: IO[bytes], at: int) -> int:
    return int.from_bytes(bytes_at(file, at, _SIZE_WIDTH), "little")


def _is_file(file: IO[bytes]) -> bool:
    return bytes_at(file, 0, len(_MARK)) == _MARK
