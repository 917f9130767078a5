"""Rows as JSON Lines, so that the detector reads a column's name as its value's key, and a line is a row."""

from __future__ import annotations

import json
from base64 import b64encode
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import count
from typing import Any, NamedTuple

from ..containers.content import CHUNK, Limits, Part, UnopenedError
from ..containers.kinds import kind_of
from ..detector import BYTES_PREFIX, is_catalog_key, is_rare_key
from .values import SHORTEST_BINARY, HttpBody, damage_ignored, record, text_or_bytes

RAW_PREFIX = BYTES_PREFIX.decode()
LEFTOVER = -1  # The index of a part that a rebuild drops whole, whatever is in it.
_MOST_ROWS, _MOST_BYTES = 1024, 4 * CHUNK  # That a table's reader takes at once.
_COPIES_OF_A_TEXT = 3  # It is held as a value, in its line, and in that line's bytes.
_COPIES_OF_BYTES = 2
_HUGE_ROW = 64 * CHUNK  # Of memory, as it is counted.
_FLAGS_PER_VALUE = 4  # So many nulls or booleans take as long as one other value.

_ENCODER = json.JSONEncoder(ensure_ascii=False, check_circular=False)
_is_catalog_key = lru_cache(maxsize=1024)(is_catalog_key)


class Rows(NamedTuple):
    """Neighbouring rows, which make one part. Nothing is read until `read` is called."""

    read: Callable[[], Iterable[object]]
    member: str | None = None
    line: int = 0  # Rows before these.
    has_bytes: bool = True  # Binary cells are parts of their own, so such rows must be read to list the parts.
    unpacked: bool = True
    is_leftover: bool = False


class EmptyLines(int):
    """Stands for so many rows that have nothing to tell."""


def rows_at_once(rows: int, size: int) -> int:
    """For a table of so many rows and bytes."""
    fitting = _MOST_BYTES * rows // max(size, 1)
    return max(1, min(fitting, _MOST_ROWS))


def gathered(rows: Iterator[tuple[object, int]], member: str | None = None) -> Iterator[Rows]:
    """For rows that can only be read in turn, each with its size. Those before an error are not lost."""
    held: list[object] = []
    line = held_size = 0
    try:
        for row, size in rows:
            held.append(row)
            held_size += size
            if held_size >= CHUNK:
                yield Rows(held.copy, member, line, unpacked=False)
                line += len(held)
                held, held_size = [], 0
    except Exception:
        yield Rows(held.copy, member, line, unpacked=False)
        raise
    if held:
        yield Rows(held.copy, member, line, unpacked=False)


def metadata_rows(pairs: Iterable[tuple[bytes, bytes]], column_names: Iterable[str]) -> Rows:
    """A row for each pair and each name. After a pivot, a name can be anything that a cell was."""
    rows: list[object] = [record([pair]) for pair in dict.fromkeys(pairs)]
    rows += ([name] for name in dict.fromkeys(column_names))
    return Rows(rows.copy, "metadata", unpacked=False)


def damaged(column_names: Iterable[str] = (), reason: str = "is damaged or cut short") -> UnopenedError:
    """The name of a column that could not be read may be all that shows model traffic."""
    return UnopenedError(reason, " ".join(filter(is_rare_key, column_names)))


def failing(error: Exception, member: str | None) -> Rows:
    """Reports one table's error when it is read, so that the tables after it are still reached."""

    def read() -> Iterable[object]:
        raise error

    return Rows(read, member, has_bytes=False)


def row_parts(all_rows: Iterable[Rows], limits: Limits) -> Iterator[Part]:
    """A part for each `Rows`, and one for each binary cell.

    The part of rows that may have bytes can be read only until the next part is asked for.
    """
    indexes = count()
    for rows in all_rows:
        cells: list[tuple[int, bytes]] = []
        lines = _lines(rows, cells, limits)
        part = Part(next(indexes), lines, rows.member, rows.line, rows.unpacked, rows.is_leftover)
        yield part
        if not rows.has_bytes:
            continue
        with damage_ignored():  # If the caller has passed over the lines, they are still needed for their cells.
            deque(lines, maxlen=0)
        for line, cell in cells:
            coding = cell.coding if isinstance(cell, HttpBody) else None
            yield part._replace(index=next(indexes), chunks=iter((cell,)), line=line, coding=coding, is_cell=True)


def _lines(rows: Rows, cells: list[tuple[int, bytes]], limits: Limits) -> Iterator[bytes]:
    """Each row as a line of JSON. Its binary cells are added to `cells`."""
    for line, row in enumerate(rows.read(), rows.line):
        if type(row) is EmptyLines:
            yield b"\n" * row
            continue
        values, memory, has_bytes = _measured(row, limits.values_left)
        limits.count_row(values, memory)
        if has_bytes:
            apart: list[bytes] = []
            row = _without_bytes(row, apart, under_catalog_key=False)
            cells += ((line, cell) for cell in apart)
        if memory < _HUGE_ROW:
            yield (_ENCODER.encode(row) + "\n").encode(errors="surrogatepass")
        else:
            limits.count_values(values)  # This way is slower, and never holds the whole line.
            yield from (piece.encode(errors="surrogatepass") for piece in _ENCODER.iterencode(row))
            yield b"\n"
    limits.release()


def _measured(row: object, most_values: int) -> tuple[int, int, bool]:
    """The number of a row's values, the memory that its line will take, and whether any value is bytes.

    A value that is stored once counts each time that the row uses it. The count stops soon after `most_values`.
    """
    text_size = bytes_size = flags = 0
    has_bytes = False
    values: list[Any] = [row]
    for value in values:  # The list grows on the way.
        kind = type(value)
        if kind is str:
            text_size += len(value)
        elif value is None or kind is bool:
            flags += 1
        elif kind is int or kind is float:
            continue
        elif isinstance(value, bytes):
            bytes_size += len(value)
            has_bytes = True
        elif len(values) - flags > most_values:
            break
        elif kind is dict:
            text_size += sum(map(len, value))
            values += value.values()
        else:
            values += value
    counted = len(values) - flags + flags // _FLAGS_PER_VALUE
    return counted, _COPIES_OF_A_TEXT * text_size + _COPIES_OF_BYTES * bytes_size, has_bytes


def _without_bytes(value: object, apart: list[bytes], *, under_catalog_key: bool) -> object:
    if isinstance(value, dict):
        return {
            key: _without_bytes(item, apart, under_catalog_key=under_catalog_key or _is_catalog_key(str(key)))
            for key, item in value.items()
        }
    if isinstance(value, list):
        return [_without_bytes(item, apart, under_catalog_key=under_catalog_key) for item in value]
    if isinstance(value, HttpBody):
        apart.append(value)
        return None
    if isinstance(value, bytes):
        return _in_place_of(value, apart, under_catalog_key=under_catalog_key)
    return value


def _in_place_of(value: bytes, apart: list[bytes], *, under_catalog_key: bool) -> str | None:
    """What stands for bytes in their row. Those that must be read by themselves are added to `apart`."""
    text = value if b"\0" in value else text_or_bytes(value)
    # Bytes that hold lines of text are a file of their own, such as a cassette, unless their key may matter.
    has_lines = isinstance(text, str) and "\n" in text.rstrip()
    if (has_lines and not under_catalog_key) or kind_of(value[:CHUNK], "", None):
        apart.append(value)
        return None
    if isinstance(text, str):
        return text
    if len(value) < SHORTEST_BINARY:
        return None
    # Even under a key of the catalog the bytes are searched, since `data` and `content` may hold anything.
    apart.append(value)
    return RAW_PREFIX + b64encode(value).decode() if under_catalog_key else None
