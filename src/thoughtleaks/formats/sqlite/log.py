"""A write-ahead log: each version of a page that it holds (sqlite.org/fileformat.html, section 4).

Nothing here asks whether a frame is valid or committed, since anybody can read one that is not.
"""

from __future__ import annotations

import struct
from bisect import bisect_right
from collections.abc import Iterator
from typing import IO, NamedTuple

from ..kinds import SQLITE_MARK
from ..values import bytes_at
from .pages import HEADER_SIZE, Layout

_LOG_HEADER = struct.Struct(">8xI4x8s8x")  # The size of a page, and the salt.
_FRAME_HEADER = struct.Struct(">II8s8x")  # The page's number, the number of pages after a commit, and the salt.
_PAGE_SIZES = frozenset(2**power for power in range(9, 17))


class Version(NamedTuple):
    """A page as it once was."""

    number: int
    file: IO[bytes]
    offset: int
    salt: bytes = b""  # It changes when SQLite starts the log over, which leaves the frames further on as they were.
    transaction: int = 0


class Log:
    def __init__(self, file: IO[bytes], database: IO[bytes] | None) -> None:
        """`database` is the file that the log is applied to. Raises EOFError if the log's header is damaged."""
        page_size, self._salt = _LOG_HEADER.unpack(bytes_at(file, 0, _LOG_HEADER.size))
        if page_size not in _PAGE_SIZES:
            raise EOFError
        self._page_size = page_size
        self._database = database
        self._stored_pages = database.seek(0, 2) // page_size if database else 0
        self._final_pages = 0  # Of the database, after the last commit.
        self._fewest_pages = self._stored_pages  # After any commit.
        self.frames = list(self._frames(file))
        self._by_page: dict[tuple[bytes, int], list[Version]] = {}
        for frame in self.frames:
            self._by_page.setdefault((frame.salt, frame.number), []).append(frame)
        self.layout = self._layout()

    def _frames(self, file: IO[bytes]) -> Iterator[Version]:
        """The last one may be cut short."""
        transaction = 0
        step = _FRAME_HEADER.size + self._page_size
        for start in range(_LOG_HEADER.size, file.seek(0, 2) - _FRAME_HEADER.size, step):
            number, pages, salt = _FRAME_HEADER.unpack(bytes_at(file, start, _FRAME_HEADER.size))
            yield Version(number, file, start + _FRAME_HEADER.size, salt, transaction)
            if pages:
                transaction += 1
            if pages and salt == self._salt:
                self._final_pages = pages
                self._fewest_pages = min(self._fewest_pages, pages)

    def _layout(self) -> Layout:
        """Only page 1 says more than the size of a page, and a log need not hold it."""
        first = next((frame for frame in self.frames if frame.number == 1), self._stored(1))
        header = _read(first, HEADER_SIZE) if first else b""
        if header.startswith(SQLITE_MARK) and Layout.of(header).page_size == self._page_size:
            return Layout.of(header)
        return Layout(self._page_size, self._page_size)

    def page(self, version: Version) -> bytes:
        return _read(version, self.layout.usable)

    def first_page(self) -> bytes | None:
        """Page 1, if the log holds every page of its database, as a young one does."""
        numbers = range(1, self._final_pages + 1)
        if not numbers or not all((self._salt, number) in self._by_page for number in numbers):
            return None
        return _read(self._by_page[self._salt, 1][0], self._page_size)

    def latest(self) -> list[Version]:
        """The last version of each page that was written since the log was started over."""
        return [versions[-1] for (salt, _), versions in self._by_page.items() if salt == self._salt]

    def replaced(self) -> list[Version]:
        """The pages of the database's own file that the log may overwrite or cut off."""
        kept = self._fewest_pages
        numbers = {*(frame.number for frame in self.latest()), *range(kept + 1, self._stored_pages + 1)}
        return [version for version in map(self._stored, sorted(numbers)) if version]

    def at_the_time(self, number: int, of: Version) -> Version | None:
        """The page with this number, as it was when the version `of` another page was committed."""
        versions = self._by_page.get((of.salt, number), [])
        count = bisect_right(versions, of.transaction, key=lambda version: version.transaction)
        return versions[count - 1] if count else self._stored(number)

    def _stored(self, number: int) -> Version | None:
        if self._database and 0 < number <= self._stored_pages:
            return Version(number, self._database, (number - 1) * self._page_size)
        return None


def _read(version: Version, size: int) -> bytes:
    version.file.seek(version.offset)
    return version.file.read(size).ljust(size, b"\0")
