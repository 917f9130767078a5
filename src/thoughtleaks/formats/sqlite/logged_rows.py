"""The rows in a write-ahead log that no query gives: earlier, deleted or uncommitted ones, or all if it is alone."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping

from ..values import record
from .free_space import Pages
from .log import Log, Version
from .pages import POINTER_SIZE, Cell, cells, gaps, is_tree_page, next_overflow, values

Row = tuple[object, int]  # With its size.


class LoggedRows:
    """A log holds a page again for each commit that changes it, so this gives each cell only once."""

    def __init__(self, log: Log, keys: Mapping[int, list[str]]) -> None:
        """`keys` has the likely names of a row's values, by their number. A page does not name its table."""
        self._log = log
        self._keys = keys
        self._versions = [*log.frames, *log.replaced()]
        self._seen: set[int] = set()  # The hashes of cells, gaps and pages.
        self._taken: set[Version] = set()  # The overflow pages that have been read.

    def pass_over(self, database: Pages) -> None:
        """Leaves out what the database holds, since SQLite gives that."""
        for number in {version.number for version in self._versions if version.number}:
            page = database.in_use(number)
            if not page:
                continue
            self._seen.add(hash(page))
            if is_tree_page(page, number):
                self._seen.update(hash(cell.stored) for cell in cells(page, number))

    def latest(self) -> Iterator[Row]:
        """What tables held last, as far as the log tells."""
        for version, cell in self._cells(self._log.latest()):
            if cell.is_row and self._is_new(cell.stored):
                yield self._row(cell, version)

    def others(self) -> Iterator[Row]:
        for version, cell in self._cells(self._versions):
            if self._is_new(cell.stored):
                yield self._row(cell, version)

    def rest(self) -> Iterator[bytes]:
        """The bytes that belong to none of the cells that were read. To be asked last."""
        for version in self._versions:
            page = self._log.page(version)
            if is_tree_page(page, version.number):
                filled = (gap for gap in gaps(page, version.number) if gap.strip(b"\0"))
                yield from (gap + b"\0" for gap in filled if self._is_new(gap))
            elif version not in self._taken and self._is_new(page):
                yield from self._loose_chain(version)

    def _is_new(self, data: bytes) -> bool:
        known = len(self._seen)
        self._seen.add(hash(data))
        return len(self._seen) > known

    def _cells(self, versions: Iterable[Version]) -> Iterator[tuple[Version, Cell]]:
        last: dict[int, Version] = {}  # By a page's number.
        for version in versions:
            page = self._log.page(version)
            if not is_tree_page(page, version.number) or hash(page) in self._seen:
                continue
            earlier = self._log.page(last[version.number]) if version.number in last else b""
            last[version.number] = version
            yield from ((version, cell) for cell in cells(page, version.number, earlier))

    def _row(self, cell: Cell, version: Version) -> Row:
        stored = self._record(cell, version) if cell.overflow else cell.start
        found = values(stored, self._log.layout.encoding)
        keys = self._keys.get(len(found))
        row = record(zip(keys, found, strict=True)) if keys else found
        return row, len(stored)

    def _record(self, cell: Cell, version: Version) -> bytes:
        stored = bytearray(cell.start)
        for overflow, data in self._chain(self._log.at_the_time(cell.overflow, version), version):
            self._taken.add(overflow)
            stored += data
            if len(stored) >= cell.size:
                break
        return bytes(stored[: cell.size])

    def _loose_chain(self, first: Version) -> Iterator[bytes]:
        """Overflow pages whose cell was overwritten, or was not written again when they changed."""
        for overflow, data in self._chain(first, first):
            if overflow in self._taken:
                break
            self._taken.add(overflow)
            yield data
        yield b"\0"

    def _chain(self, version: Version | None, time: Version) -> Iterator[tuple[Version, bytes]]:
        """An overflow page and those that followed it at that time, each with its data."""
        passed = set()
        while version and version not in passed:
            passed.add(version)
            page = self._log.page(version)
            if is_tree_page(page, version.number):  # The page has been put to another use since.
                return
            yield version, page[POINTER_SIZE:]
            version = self._log.at_the_time(next_overflow(page), time)
