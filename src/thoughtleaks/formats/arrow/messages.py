"""The messages of an Arrow stream or file. Each is a header, and a body that holds the columns' buffers."""

from __future__ import annotations

import io
from collections.abc import Iterator
from typing import IO, NamedTuple

from ..flatbuffers import Table, root
from ..values import bytes_at

SCHEMA, DICTIONARY, RECORDS = 1, 2, 3
# The numbers of fields in Message.fbs and File.fbs.
BODY_SIZE, MESSAGE_METADATA = 3, 4
FOOTER_SCHEMA, FOOTER_BLOCKS, FOOTER_METADATA = 1, (2, 3), 4
BLOCK = "qi4xq"  # Where a message starts, and the sizes of its header and its body.
_MARK = b"ARROW1"
_CONTINUES = b"\xff\xff\xff\xff"


class Message(NamedTuple):
    start: int
    body: int  # Where the header ends.
    header: Table

    @property
    def kind(self) -> int:
        return self.header.number(1, "B")

    @property
    def end(self) -> int:
        return self.body + self.header.number(BODY_SIZE, "Q")

    @property
    def content(self) -> Table:
        """The schema, the dictionary batch or the record batch."""
        return required(self.header.table(2))

    @property
    def records(self) -> Table:
        return required(self.content.table(1)) if self.kind == DICTIONARY else self.content


def required(table: Table | None) -> Table:
    if table is None:
        raise ValueError
    return table


def footer_of(file: IO[bytes]) -> tuple[int, Table] | None:
    """A file's index, and where it starts. A stream has none, nor has a file that was cut short."""
    end = file.seek(0, io.SEEK_END) - len(_MARK) - 4
    if end < 0 or not _is_file(file) or bytes_at(file, end + 4, len(_MARK)) != _MARK:
        return None
    size = int.from_bytes(bytes_at(file, end, 4), "little")
    return end - size, root(bytes_at(file, end - size, size))


def messages(file: IO[bytes]) -> Iterator[Message]:
    """In the order in which they are needed. A file's schema is in its footer, and may not be among them."""
    if footer := footer_of(file):
        starts = [start for field in FOOTER_BLOCKS for start, _, _ in footer[1].structs(field, BLOCK)]
        if len(set(starts)) < len(starts):
            raise ValueError
        yield from (message_at(file, start) for start in starts)
        return
    at, end = 8 if _is_file(file) else 0, file.seek(0, io.SEEK_END)
    while at < end:
        message = message_at(file, at)
        if message.header.data:  # An empty one ends a stream. Another stream may follow.
            yield message
        at = message.end if message.header.data else message.body
    if at > end or _is_file(file):
        raise EOFError


def message_at(file: IO[bytes], start: int) -> Message:
    """Before version 0.15, no mark stood before the header's size."""
    at = start + 4 if bytes_at(file, start, 4) == _CONTINUES else start
    size = int.from_bytes(bytes_at(file, at, 4), "little")
    return Message(start, at + 4 + size, root(bytes_at(file, at + 4, size)))


def _is_file(file: IO[bytes]) -> bool:
    return bytes_at(file, 0, len(_MARK)) == _MARK
