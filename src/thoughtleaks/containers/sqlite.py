"""SQLite databases: their rows, and what deleted rows have left in the file. Never written to."""

from __future__ import annotations

import io
import re
import shutil
import sqlite3
import struct
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any

from .content import Content, Count, Part
from .tables import row_parts

_MOST_USES = 4  # Of one free page. A row that was moved before it was deleted leaves several copies.
_HEADER_SIZES = {2: 12, 5: 12, 10: 8, 13: 8}  # By the type of a b-tree page.


def parts(content: Content, kind: str, count: Count) -> Iterator[Part]:
    if kind == "sqlite-wal":  # Copies of pages, with checksums that rule out rewriting them.
        yield Part(0, content.chunks(), unpacked=False, remains=True)
        return
    file = content.seekable()
    with _connected(file) as database, closing(database):
        yield from (part._replace(unpacked=False) for part in _tables(database, count))
    yield Part(0, _Pages(file).unused(), unpacked=False, remains=True)


@contextmanager
def _connected(file: IO[bytes]) -> Iterator[sqlite3.Connection]:
    """sqlite3 opens a file by name or, from Python 3.11, bytes in memory. Anything else is copied."""
    path = getattr(file, "name", None)
    if isinstance(file, io.BytesIO) and hasattr(sqlite3.Connection, "deserialize"):
        image = bytearray(file.getvalue())
        image[18:20] = b"\1\1"  # A database in memory cannot be in WAL mode.
        database: Any = sqlite3.connect(":memory:")
        database.deserialize(image)
        yield database
    elif isinstance(path, str):
        # `immutable` takes no lock and creates no journal.
        yield sqlite3.connect(Path(path).absolute().as_uri() + "?mode=ro&immutable=1", uri=True)
    else:
        with TemporaryDirectory() as folder, open(Path(folder, "copy").as_posix(), "w+b") as copy:
            shutil.copyfileobj(file, copy)
            copy.flush()
            with _connected(copy) as database:
                yield database


def _tables(database: sqlite3.Connection, count: Count) -> Iterator[Part]:
    database.text_factory = bytes
    database.execute("pragma trusted_schema = off")
    # A virtual table has no root page; its rows are in ordinary tables beside it.
    tables = database.execute("select name from sqlite_master where type = 'table' and rootpage > 0").fetchall()
    count(len(tables))
    for (raw_name,) in tables:
        name = raw_name.decode()
        yield from row_parts(_rows(database, name), name)


def _rows(database: sqlite3.Connection, table: str) -> Iterator[dict[str, object]]:
    # `table_info` leaves out generated columns, which would run the file's own SQL.
    columns = [name.decode() for (name,) in database.execute("select name from pragma_table_info(?)", (table,))]
    query = f"select {', '.join(map(_quoted, columns))} from {_quoted(table)} not indexed"
    for row in database.execute(query):
        yield dict(zip(columns, row, strict=True))


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


class _Pages:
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
