"""A file as it was when it was opened, however much a program appends to it afterwards."""

from __future__ import annotations

import io
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from xxhash import xxh3_128

from ..containers.content import CHUNK, Content, chunks_between
from ..records import ThoughtleaksError


class Snapshot(NamedTuple):
    size: int
    digest: bytes

    @classmethod
    def of(cls, content: Content) -> Snapshot:
        return cls(content.size(), digest(content.chunks()))

    def confirm(self, path: str) -> None:
        """Raises unless the file still begins with these bytes."""
        with open(path, "rb") as file:
            if digest(chunks_between(file, 0, self.size)) != self.digest:
                raise changed_meanwhile()


def changed_meanwhile() -> ThoughtleaksError:
    return ThoughtleaksError("changed while it was being read, and was left as it is")


def digest(chunks: Iterable[bytes]) -> bytes:
    state = xxh3_128()
    for chunk in chunks:
        state.update(chunk)
    return state.digest()


class _FirstBytes(io.RawIOBase):
    """As many bytes of a file as it had at first."""

    def __init__(self, file: io.FileIO) -> None:
        self._file = file
        self._size = os.fstat(file.fileno()).st_size
        self.name = file.name  # SQLite opens a file by its name.

    def fileno(self) -> int:
        return self._file.fileno()

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        if whence == os.SEEK_END:
            return self._file.seek(self._size + offset)
        return self._file.seek(offset, whence)

    def readinto(self, buffer: Any) -> int:
        left = max(0, self._size - self._file.tell())
        return self._file.readinto(memoryview(buffer)[:left]) or 0


@contextmanager
def opened(path: str) -> Iterator[Content]:
    with open(path, "rb", buffering=0) as raw, io.BufferedReader(_FirstBytes(raw)) as file:
        head = file.read(CHUNK)
        yield Content(head, iter(()), file) if file.peek(1) else Content(head)
