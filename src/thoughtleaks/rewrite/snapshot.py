"""A file as it was when it was opened, however much a program appends to it afterwards."""

from __future__ import annotations

import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from ..containers.content import CHUNK, Content, chunks_between
from ..parallel.progress import Progress, silent
from ..records import ThoughtleaksError
from ..sources.git.restore import digest


class Snapshot(NamedTuple):
    size: int
    digest: str

    @classmethod
    def of(cls, content: Content) -> Snapshot:
        return cls(content.size(), digest(content.chunks()))

    def starts(self, path: str) -> bool:
        """Whether the file still begins with these bytes."""
        with open(path, "rb") as file:
            return digest(chunks_between(file, 0, self.size)) == self.digest


def changed_meanwhile() -> ThoughtleaksError:
    return ThoughtleaksError("changed while it was being scrubbed, and was left as it is")


class Reading(io.RawIOBase):
    """The bytes that a file had at first. Tells `progress` how far they have been read."""

    def __init__(self, file: io.FileIO) -> None:
        self._file = file
        self._size = os.fstat(file.fileno()).st_size
        self.name = file.name  # SQLite opens a file by its name.
        self.progress: Progress = silent

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        return self._file.seek(self._size + offset) if whence == os.SEEK_END else self._file.seek(offset, whence)

    def readinto(self, buffer: Any) -> int:
        start = self._file.tell()
        self.progress(start / max(self._size, 1))
        return self._file.readinto(memoryview(buffer)[: max(0, self._size - start)]) or 0


@contextmanager
def opened(path: str) -> Iterator[tuple[Content, Reading]]:
    with open(path, "rb", buffering=0) as raw:
        reading = Reading(raw)
        with io.BufferedReader(reading) as file:
            head = file.read(CHUNK)
            yield (Content(head, iter(()), file) if file.peek(1) else Content(head)), reading
