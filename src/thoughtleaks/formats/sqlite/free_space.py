"""What deleted rows have left in a database's file, where no query reaches."""

from __future__ import annotations

import re
import struct
from collections import Counter
from collections.abc import Iterator
from typing import IO

_MOST_USES = 4  # Of one free page. A row that was moved before it was deleted leaves several copies.
_HEADER_SIZES = {2: 12, 5: 12, 10: 8, 13: 8}  # By the type of a b-tree page.


class Pages:
    """The file as its format describes it (sqlite.org/fileformat.html, sections 1.3 to 1.7)."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        file.seek(0)
        header = file.read(100)
        (size,) = struct.unpack_from(">H", header, 16)
        self._size = 65536 if size == 1 else size
        self._usable = self._size - header[20]
        self._count = file.seek(0, 2) // self._size
        self._free: dict[int, int] = {}  # Page number, and where its old content starts.
        self._uses: Counter[int] = Counter()
        (trunk,) = struct.unpack_from(">I", header, 32)
        while trunk and trunk not in self._free:
            page = self._page(trunk)
            following, leaves = struct.unpack_from(">II", page)
            self._free[trunk] = 8 + 4 * leaves
            self._free.update((leaf, 0) for leaf in struct.unpack_from(f">{leaves}I", page, 8))
            trunk = following

    def _page(self, number: int) -> bytes:
        self._file.seek((number - 1) * self._size)
        return self._file.read(self._usable)

    def unused(self) -> Iterator[bytes]:
        """Every byte that no live row holds, with a deleted row's overflow pages joined to it."""
        overflow = []
        for number in range(1, self._count + 1):
            page = self._page(number)
            if number not in self._free:
                yield from map(self._joined, _gaps(page, 100 if number == 1 else 0))
            elif self._free[number] or page[0] in _HEADER_SIZES:
                yield self._joined(page[self._free[number] :])
            else:
                overflow.append(number)
        yield from (self._chain(number) + b"\0" for number in overflow if not self._uses[number])

    def _joined(self, region: bytes) -> bytes:
        """A cell that overflowed ends with the number of its next page."""

        def chain(pointer: re.Match[bytes]) -> bytes:
            return self._chain(int.from_bytes(pointer[0], "big")) + pointer[0]

        return re.sub(rb"(?s)\0(?<=[ -~]{16}\0)...", chain, region) + b"\0" if region.strip(b"\0") else b""

    def _chain(self, number: int) -> bytes:
        pages: dict[int, bytes] = {}
        while self._free.get(number) == 0 and number not in pages and self._uses[number] < _MOST_USES:
            self._uses[number] += 1
            pages[number] = page = self._page(number)
            number = int.from_bytes(page[:4], "big")
        return b"".join(page[4:] for page in pages.values())


def _gaps(page: bytes, start: int) -> Iterator[bytes]:
    """A b-tree page's unallocated space and its free blocks."""
    if page[start] not in _HEADER_SIZES:
        return
    block, cells, content = struct.unpack_from(">HHH", page, start + 1)
    yield page[start + _HEADER_SIZES[page[start]] + 2 * cells : content or len(page)]
    while 0 < block <= len(page) - 4:
        following, size = struct.unpack_from(">HH", page, block)
        yield page[block + 4 : block + size]
        block = following if following >= block + max(size, 4) else 0
