"""A database's pages as the format describes them (sqlite.org/fileformat.html, sections 1.3, 1.6 and 2.1)."""

from __future__ import annotations

import struct
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ...detector import SHORTEST_BLOB
from ..values import text_or_bytes

HEADER_SIZE = 100  # The file's header, with which page 1 starts.
POINTER_SIZE = 4  # A page's number. An overflow page starts with that of the next one.

_INDEX_BRANCH, _TABLE_BRANCH, _INDEX_LEAF, _TABLE_LEAF = 2, 5, 10, 13
_TREE_HEADER_SIZES = {_INDEX_BRANCH: 12, _TABLE_BRANCH: 12, _INDEX_LEAF: 8, _TABLE_LEAF: 8}
_ENCODINGS = {2: "utf-16-le", 3: "utf-16-be"}
_NUMBER_SIZES = (0, 1, 2, 3, 4, 6, 8, 8, 0, 0, 0, 0)  # By serial type. Higher types are bytes or text.
_LONGEST_VARINT = 9
_SHORTEST_ENTRY = SHORTEST_BLOB * 3 // 4  # A blob may be stored as raw bytes.


class Layout(NamedTuple):
    page_size: int
    usable: int  # An extension may reserve the end of each page.
    encoding: str = "utf-8"

    @classmethod
    def of(cls, header: bytes) -> Layout:
        size, reserved, encoding = struct.unpack_from(">16xH2xB35xI", header)
        size = 65536 if size == 1 else size
        return cls(size, size - reserved, _ENCODINGS.get(encoding, "utf-8"))


class Cell(NamedTuple):
    """A row of a table, or an entry of an index."""

    stored: bytes  # All that the page holds of it, which tells it from other cells.
    start: bytes  # Of its record.
    size: int  # Of its record.
    overflow: int  # The page on which the record goes on, or 0.
    is_row: bool


def is_tree_page(page: bytes, number: int) -> bool:
    return page[_tree_start(number)] in _TREE_HEADER_SIZES


def _tree_start(number: int) -> int:
    return HEADER_SIZE if number == 1 else 0


def next_overflow(page: bytes) -> int:
    return int.from_bytes(page[:POINTER_SIZE], "big")


def gaps(page: bytes, number: int) -> Iterator[bytes]:
    """A tree page's unallocated space and its free blocks."""
    start = _tree_start(number)
    block, count, content = struct.unpack_from(">HHH", page, start + 1)
    yield page[start + _TREE_HEADER_SIZES[page[start]] + 2 * count : content or len(page)]
    while 0 < block <= len(page) - 4:
        following, size = struct.unpack_from(">HH", page, block)
        yield page[block + 4 : block + size]
        block = following if following >= block + max(size, 4) else 0


def cells(page: bytes, number: int, earlier: bytes = b"") -> Iterator[Cell]:
    """Those of a tree page that is given without its reserved end, but for index entries too short for a blob.

    Those that an `earlier` version of the page had in the same place may be left out.
    A damaged page gives nonsense, and no error.
    """
    start = _tree_start(number)
    kind = page[start]
    if kind == _TABLE_BRANCH:  # It holds only row ids.
        return
    is_row = kind == _TABLE_LEAF
    skipped = POINTER_SIZE if kind == _INDEX_BRANCH else 0
    offsets = [offset + skipped for offset in _new_offsets(page, earlier, start)]
    room = len(page)
    for offset in offsets:
        if offset >= len(page):
            continue
        if not is_row and page[offset] < _SHORTEST_ENTRY:  # A cell starts with its size.
            continue
        cell = _cell(page, offset, is_row=is_row)
        room -= len(cell.stored)
        if room < 0:
            return
        yield cell


def _new_offsets(page: bytes, earlier: bytes, start: int) -> Iterable[int]:
    """Cells fill a page from its end. So where a commit has only added some, the page ends as it did."""
    offsets = _offsets(page, start)
    if earlier[start : start + 1] != page[start : start + 1]:
        return offsets
    old = set(_offsets(earlier, start))
    if not page.endswith(earlier[min(old, default=0) :]):
        return offsets
    return [offset for offset in offsets if offset not in old]


def _offsets(page: bytes, start: int) -> tuple[int, ...]:
    table = start + _TREE_HEADER_SIZES[page[start]]
    count = min(int.from_bytes(page[start + 3 : start + 5], "big"), (len(page) - table) // 2)
    return struct.unpack_from(f">{count}H", page, table)


def _cell(page: bytes, offset: int, *, is_row: bool) -> Cell:
    size, start = _varint(page, offset)
    if is_row:
        _, start = _varint(page, start)
    end = start + _size_on_page(size, len(page), is_row=is_row)
    if end - start == size:
        return Cell(page[offset:end], page[start:end], size, 0, is_row)
    stored = page[offset : end + POINTER_SIZE]
    return Cell(stored, page[start:end], size, next_overflow(stored[-POINTER_SIZE:]), is_row)


def _size_on_page(size: int, usable: int, *, is_row: bool) -> int:
    """The format's own formula for how much of a record stays on its tree page."""
    most = usable - 35 if is_row else (usable - 12) * 64 // 255 - 23
    if size <= most:
        return size
    least = (usable - 12) * 32 // 255 - 23
    to_fill_pages = least + (size - least) % (usable - POINTER_SIZE)
    return to_fill_pages if to_fill_pages <= most else least


def values(record: bytes, encoding: str) -> list[object]:
    """A record's texts and bytes, with None for each other value. What is no record comes back as one value."""
    header_size, at = _varint(record, 0)
    if not at < header_size <= len(record):
        return [record]
    found: list[object] = []
    end = header_size
    while at < header_size:
        serial_type, at = _varint(record, at)
        if serial_type < len(_NUMBER_SIZES):
            end += _NUMBER_SIZES[serial_type]
            found.append(None)
            continue
        size, is_text = divmod(serial_type - len(_NUMBER_SIZES), 2)
        value, end = record[end : end + size], end + size
        found.append(_text(value, encoding) if is_text else value)
    return found if end >= len(record) else [record]


def _text(value: bytes, encoding: str) -> str | bytes:
    if encoding != "utf-8":
        return value.decode(encoding, "replace")
    return value if b"\0" in value else text_or_bytes(value)  # A log may not say that its text is UTF-16.


def _varint(data: bytes, at: int) -> tuple[int, int]:
    """The number, and the offset after it. Only a row id can use the ninth byte, and its value is not needed."""
    number = 0
    for byte in data[at : at + _LONGEST_VARINT]:
        number = number << 7 | byte & 0x7F
        at += 1
        if byte < 0x80:
            break
    return number, at
