"""What deleted rows have left in a database's file, where no query reaches."""

from __future__ import annotations

import re
import struct
from collections import Counter
from collections.abc import Iterator
from typing import IO

from .pages import HEADER_SIZE, POINTER_SIZE, Layout, cells, gaps, is_tree_page, next_overflow

_MOST_USES = 4  # Of one free page. A row that was moved before it was deleted leaves several copies.
_FIRST_TRUNK = slice(32, 36)  # In the file's header. Trunk pages list the free pages.
_TRUNK_HEADER_SIZE = 8
# A page's number starts with a zero byte. After some text, it may be where a cell that overflowed goes on.
_POINTER_AFTER_TEXT = re.compile(rb"(?s)\0(?<=[ -~]{16}\0)...")


class Pages:
    """A database's file, page by page."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        file.seek(0)
        header = file.read(HEADER_SIZE)
        self.layout = Layout.of(header)
        self.count = file.seek(0, 2) // self.layout.page_size
        self._free = self._free_pages(int.from_bytes(header[_FIRST_TRUNK], "big"))
        self._uses: Counter[int] = Counter()

    def _free_pages(self, trunk: int) -> dict[int, int]:
        """Each one's number, and where its old content starts."""
        free: dict[int, int] = {}
        while trunk and trunk not in free:
            page = self._page(trunk)
            following, leaves = struct.unpack_from(">II", page)
            free[trunk] = _TRUNK_HEADER_SIZE + POINTER_SIZE * leaves
            free.update((leaf, 0) for leaf in struct.unpack_from(f">{leaves}I", page, _TRUNK_HEADER_SIZE))
            trunk = following
        return free

    def _page(self, number: int) -> bytes:
        self._file.seek((number - 1) * self.layout.page_size)
        return self._file.read(self.layout.usable)

    def in_use(self, number: int) -> bytes | None:
        """The page, unless it is free or past the file's end."""
        return None if number in self._free or number > self.count else self._page(number)

    def largest_record(self) -> int:
        """The size of the largest row, which SQLite would read whole."""
        largest = 0
        for number in range(1, self.count + 1):
            page = self.in_use(number)
            if page and is_tree_page(page, number):
                largest = max([largest, *(cell.size for cell in cells(page, number))])
        return min(largest, self.count * self.layout.page_size)

    def unused(self) -> Iterator[bytes]:
        """Every byte that no live row holds, with a deleted row's overflow pages joined to it."""
        overflow = []
        for number in range(1, self.count + 1):
            page = self._page(number)
            is_tree = is_tree_page(page, number)
            if number not in self._free:
                if is_tree:
                    yield from map(self._joined, gaps(page, number))
            elif is_tree or self._free[number]:
                yield self._joined(page[self._free[number] :])
            else:
                overflow.append(number)
        yield from (self._chain(number) + b"\0" for number in overflow if not self._uses[number])

    def _joined(self, region: bytes) -> bytes:
        if not region.strip(b"\0"):
            return b""
        return _POINTER_AFTER_TEXT.sub(lambda found: self._chain(next_overflow(found[0])) + found[0], region) + b"\0"

    def _chain(self, number: int) -> bytes:
        pages: dict[int, bytes] = {}
        while self._free.get(number) == 0 and number not in pages and self._uses[number] < _MOST_USES:
            self._uses[number] += 1
            pages[number] = page = self._page(number)
            number = next_overflow(page)
        return b"".join(page[POINTER_SIZE:] for page in pages.values())
