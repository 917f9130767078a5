"""Bytes that may not fit in memory, and what a container yields."""

import io
import sys
from collections.abc import Callable, Iterator
from typing import IO, Any, NamedTuple

CHUNK = 1024 * 1024
_MOST_IN_MEMORY = 32 * CHUNK
SKIPPABLE_FRAME = b"\x2a\x4d\x18"  # After a byte from 0x50 to 0x5F. Zstandard and lz4 both allow it.
_TEXT_SAMPLE = 512
_CONTROLS = bytes(set(range(32)) - set(b"\t\n\r\f\x1b"))


class Content:
    """A file or a part of one. `head` is all of it, or its first chunk when `rest` is set."""

    __slots__ = ("file", "head", "rest")

    def __init__(self, head: bytes, rest: Iterator[bytes] | None = None, file: IO[bytes] | None = None) -> None:
        self.head = head
        self.rest = rest
        self.file = file  # Holds the same bytes, and can seek.

    @classmethod
    def of(cls, chunks: Iterator[bytes], head_size: int = CHUNK) -> "Content":
        first, size = [], 0
        for chunk in chunks:
            first.append(chunk)
            size += len(chunk)
            if size >= head_size:
                return cls(b"".join(first), chunks)
        return cls(b"".join(first))

    @classmethod
    def kept(cls, chunks: Iterator[bytes]) -> "Content":
        """All of `chunks`, repeatable: in memory, or in a nameless temporary file. The caller closes it."""
        content = cls.of(chunks)
        if not content.repeatable:
            content.seekable()
        return content

    @property
    def repeatable(self) -> bool:
        return self.rest is None or self.file is not None

    def chunks(self) -> Iterator[bytes]:
        """From the start. Only once, unless it is `repeatable`."""
        yield self.head
        if self.file:
            yield from chunks_between(self.file, len(self.head), sys.maxsize)
        elif self.rest:
            yield from self.rest

    def stream(self) -> IO[bytes]:
        return self.seekable() if self.repeatable else io.BufferedReader(_Reader(self.chunks()))

    def seekable(self) -> IO[bytes]:
        """For formats with their index at the end. A large stream goes to a nameless temporary file."""
        if self.rest is None:
            return io.BytesIO(self.head)
        if self.file is None:
            self.file = _spooled(self.chunks())
        self.file.seek(0)
        return self.file

    def size(self) -> int:
        """Makes the content repeatable, if it was not."""
        if self.rest is None:
            return len(self.head)
        file = self.seekable()
        size = file.seek(0, io.SEEK_END)
        file.seek(0)
        return size

    def consumed(self) -> int:
        return self.file.tell() if self.file else len(self.head)

    def close(self) -> None:
        if self.file:
            self.file.close()


def _spooled(chunks: Iterator[bytes]) -> IO[bytes]:
    spool: IO[bytes] = io.BytesIO()
    try:
        for chunk in chunks:
            if isinstance(spool, io.BytesIO) and spool.tell() > _MOST_IN_MEMORY:
                from tempfile import TemporaryFile

                held, spool = spool, TemporaryFile()  # noqa: SIM115 - `Content.close` ends it.
                spool.write(held.getbuffer())
                del held
            spool.write(chunk)
    except BaseException:
        spool.close()
        raise
    return spool


class _Reader(io.RawIOBase):
    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks = filter(None, chunks)
        self._left = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._left = self._left or memoryview(next(self._chunks, b""))
        size = min(len(buffer), len(self._left))
        buffer[:size] = self._left[:size]
        self._left = self._left[size:]
        return size


def chunks_of(stream: IO[bytes] | io.BufferedIOBase) -> Iterator[bytes]:
    """Reads as a pipe delivers, so that what came before a stream's damage is not lost with it."""
    read = getattr(stream, "read1", stream.read)
    while chunk := read(CHUNK):
        yield chunk


def chunks_between(file: IO[bytes], start: int, end: int) -> Iterator[bytes]:
    """Seeks before each read, so that several ranges of one file can be read in turns."""
    while start < end:
        file.seek(start)
        if not (chunk := file.read(min(CHUNK, end - start))):
            return
        start += len(chunk)
        yield chunk


def starts_like_text(data: bytes) -> bool:
    return looks_like_text(data[:_TEXT_SAMPLE])


def looks_like_text(start: bytes) -> bool:
    """Whether some first bytes are UTF-8 with no control characters but a terminal's. The last may be cut."""
    return start.translate(None, _CONTROLS) == start and "\ufffd" not in start.decode(errors="replace")[:-1]


def has_zlib_header(head: bytes) -> bool:
    """With any window and no dictionary (RFC 1950, section 2.2)."""
    if len(head) <= 2:
        return False
    is_deflate, has_dictionary = head[0] & 0x8F == 8, head[1] & 0x20
    return is_deflate and not has_dictionary and int.from_bytes(head[:2], "big") % 31 == 0


class Kind(NamedTuple):
    """One kind of container."""

    module: str  # The module that opens it, as in "containers.zips".
    magic: bytes = b""  # A pattern for its first bytes.
    archive: bool = False  # Its members are files of their own.
    rewritable: bool = True
    encoding: bool = False  # A text encoding: always opened, and no layer.
    compression: bool = False  # It packs one file, or one body.
    may_be_one_value: bool = False  # Nearly all of it may have to be held, before its reader can tell.
    stream: bool = False  # If it is cut short, it still gives all that stands before the cut.


class Part(NamedTuple):
    """One text inside a container."""

    index: int  # type: ignore[assignment]  # What `rebuild` knows it by.
    chunks: Iterator[bytes]
    member: str | None = None
    line: int = 0  # Lines before it, for a table's later rows.
    unpacked: bool = True  # Its bytes count towards the limit: they were not there before.
    is_leftover: bool = False  # Leftover bytes, which are opened no further and may repeat other parts.
    coding: str | None = None  # The Content-Encoding that was recorded for it.
    is_cell: bool = False  # One whole value of a row, which is opened even if it is left over.


# From a part's old content to its new bytes, in chunks.
Edit = Callable[[Content], Iterator[bytes]]
# For `rebuild`, by a part's index. One that drops leftover parts ignores their edits.
Edits = dict[int, Edit]


class Limits:
    """What a reader tells before it does much. A scan passes its budget, which raises past a limit.

    This class itself allows everything. It serves for rewriting a file, which has been scanned by then.
    """

    values_left = sys.maxsize

    def count_members(self, members: int) -> None:
        """Called as soon as their number is known."""

    def count_values(self, values: int) -> None:
        """Each takes some time, however few bytes it has."""

    def hold(self, size: int) -> None:
        """So many more bytes of memory are about to be taken."""

    def count_row(self, values: int, memory: int) -> None:
        """A row is about to be written out. It takes the place of all that was held."""

    def has_room_for(self, size: int) -> bool:
        """Whether so much could be held at once."""
        return True

    def release(self) -> None:
        """What was held has been let go."""


class UnopenedError(Exception):
    """A container that is recognised and cannot be opened. The text is ours, so it can be printed."""

    def __init__(self, reason: str, readable: str = "", *, sound: bool = False) -> None:
        super().__init__(reason)
        self.sound = sound  # Another program could read it, so it fails the scan.
        self.readable = readable  # Names that may show model traffic. Never printed.
