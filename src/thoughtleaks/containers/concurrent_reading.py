"""An open file as several processes can read it at once, although it may have no name."""

from __future__ import annotations

import io
import os
import sys
from typing import IO, Any, cast


class _View(io.RawIOBase):
    """Has a position of its own. Processes that inherit a descriptor would otherwise move each other's."""

    def __init__(self, source: bytes | int, size: int) -> None:
        self._source, self._size = source, size  # The source is the bytes themselves, or a descriptor.
        self._position = 0

    def __reduce__(self) -> tuple[Any, ...]:
        """For a worker that is spawned, and so inherits nothing."""
        if sys.platform == "win32" or isinstance(self._source, bytes):
            return _View, (self._source, self._size)
        from multiprocessing.reduction import DupFd

        return _received, (DupFd(self._source), self._size)

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._position = offset + {os.SEEK_SET: 0, os.SEEK_CUR: self._position, os.SEEK_END: self._size}[whence]
        return self._position

    def read(self, size: int | None = -1) -> bytes:
        left = max(0, self._size - self._position)
        wanted = left if size is None or size < 0 else min(size, left)
        if isinstance(self._source, bytes):
            data = self._source[self._position : self._position + wanted]
        else:
            assert sys.platform != "win32"
            data = os.pread(self._source, wanted, self._position)
        self._position += len(data)
        return data

    def close(self) -> None:
        """The file belongs to whoever opened it."""


def _received(duplicate: Any, size: int) -> _View:
    return _View(duplicate.detach(), size)


def view_of(file: IO[bytes]) -> IO[bytes] | None:
    """None on Windows for a file that is not in memory."""
    size = file.seek(0, os.SEEK_END)  # This also writes what a buffer still holds.
    if isinstance(file, io.BytesIO):
        return cast("IO[bytes]", _View(file.getvalue(), size))
    return None if sys.platform == "win32" else cast("IO[bytes]", _View(file.fileno(), size))
