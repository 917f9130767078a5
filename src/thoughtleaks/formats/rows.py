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
from .values import HttpBody, damage_ignored, record, text_or_bytes

RAW_PREFIX = BYTES_PREFIX.decode()
LEFTOVER = -1  # The index of a part that a rebuild drops whole, whatever is in it.
MOST_ROWS = 1024  # In one batch.
_BATCH_BYTES = 4 * CHUNK
_COPIES_OF_A_TEXT = 2  # A line is held as text and as bytes.
_CONSTANT_TYPES = {type(None), bool, int, float}
_SHORTEST_BINARY = 32  # Fewer raw bytes can neither be a blob nor hold one.

_encode = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode
_is_catalog_key = lru_cache(maxsize=1024)(is_catalog_key)


class Batch(NamedTuple):
    """Neighbouring rows, which are read when `rows` is called."""

    rows: Callable[[], Iterable[object]]
    member: str | None = None
    line: int = 0  # Rows before it.
    has_bytes: bool = True  # Binary cells are parts of their own, so such a batch must be read to list the parts.
    unpacked: bool = True
    is_leftover: bool = False


def rows_per_batch(rows: int, size: int) -> int:
    """For so many rows of so many bytes in all."""
    return max(1, min(MOST_ROWS, _BATCH_BYTES * rows // max(size, 1)))


def batches_of(rows: Iterator[tuple[object, int]], member: str | None = None) -> Iterator[Batch]:
    """Gathers rows that can only be read in turn, each with its size. Those before an error are not lost."""
    held: list[object] = []
    line = held_size = 0
    try:
        for row, size in rows:
            held.append(row)
            held_size += size
            if held_size >= CHUNK:
                yield Batch(held.copy, member, line, unpacked=False)
                held, line, held_size = [], line + len(held), 0
    except Exception:
        yield Batch(held.copy, member, line, unpacked=False)
        raise
    if held:
        yield Batch(held.copy, member, line, unpacked=False)


def metadata_batch(pairs: Iterable[tuple[bytes, bytes]], column_names: Iterable[str]) -> Batch:
    """A row for each pair and each name. After a pivot, a name can be anything that a cell was."""
    rows: list[object] = [record([pair]) for pair in dict.fromkeys(pairs)]
    rows += ([name] for name in dict.fromkeys(column_names))
    return Batch(rows.copy, "metadata", unpacked=False)


def damaged(column_names: Iterable[str] = (), reason: str = "is damaged or cut short") -> UnopenedError:
    """The name of a column that could not be read may be all that shows model traffic."""
    return UnopenedError(reason, " ".join(filter(is_rare_key, column_names)))


def failing(error: Exception, member: str | None) -> Batch:
    """A batch that reports one table's error, so that the tables after it are still read."""

    def rows() -> Iterable[object]:
        raise error

    return Batch(rows, member, has_bytes=False)


def row_parts(batches: Iterable[Batch], limits: Limits) -> Iterator[Part]:
    return (part for part, _ in parts_and_cells(batches, limits))


def parts_and_cells(batches: Iterable[Batch], limits: Limits) -> Iterator[tuple[Part, bytes | None]]:
    """A part for each batch, with None, and a part for each binary cell, with that cell.

    The part of a batch that `has_bytes` can be read only until the next part is asked for.
    """
    indexes = count()
    for batch in batches:
        cells: list[tuple[int, bytes]] = []
        lines = _lines(batch, cells, limits)
        part = Part(next(indexes), lines, batch.member, batch.line, batch.unpacked, batch.is_leftover)
        yield part, None
        if not batch.has_bytes:
            continue
        with damage_ignored():  # If the caller has passed over the lines, they are still needed for their cells.
            deque(lines, maxlen=0)
        for line, cell in cells:
            coding = cell.coding if isinstance(cell, HttpBody) else None
            of_cell = part._replace(index=next(indexes), chunks=iter((cell,)), line=line, coding=coding, is_cell=True)
            yield of_cell, cell


def _lines(batch: Batch, cells: list[tuple[int, bytes]], limits: Limits) -> Iterator[bytes]:
    """Each row as a line of JSON. Its binary cells are added to `cells`."""
    for line, row in enumerate(batch.rows(), batch.line):
        memory, values, has_bytes = _measured(row, limits.values_left)
        limits.count_row(values, memory)
        if has_bytes:
            apart: list[bytes] = []
            row = _without_bytes(row, apart, under_catalog_key=False)
            cells += ((line, cell) for cell in apart)
        yield (_encode(row) + "\n").encode(errors="surrogatepass")
    limits.release()


def _measured(row: object, most_values: int) -> tuple[int, int, bool]:
    """The memory that a row's line will take, the number of its values, and whether any of them is bytes.

    A value that is stored once counts each time that the row uses it. The count stops soon after `most_values`.
    """
    text_size = bytes_size = 0
    has_bytes = False
    values: list[Any] = [row]
    for value in values:  # The list grows on the way.
        kind = type(value)
        if kind is str:
            text_size += len(value)
        elif kind in _CONSTANT_TYPES:
            continue
        elif isinstance(value, bytes):
            bytes_size += len(value)
            has_bytes = True
        elif len(values) > most_values:
            break
        elif kind is dict:
            text_size += sum(map(len, value))
            values += value.values()
        else:
            values += value
    return _COPIES_OF_A_TEXT * text_size + bytes_size, len(values), has_bytes


def _without_bytes(value: object, apart: list[bytes], *, under_catalog_key: bool) -> object:
    if isinstance(value, dict):
        return record(
            (key, _without_bytes(item, apart, under_catalog_key=under_catalog_key or _is_catalog_key(str(key))))
            for key, item in value.items()
        )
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
    is_a_file = isinstance(text, str) and "\n" in text.rstrip() and not under_catalog_key
    if is_a_file or kind_of(value[:CHUNK], "", None):
        apart.append(value)
        return None
    if isinstance(text, str):
        return text
    if len(value) < _SHORTEST_BINARY:
        return None
    # Even under a key of the catalog the bytes are searched, since `data` and `content` may hold anything.
    apart.append(value)
    return RAW_PREFIX + b64encode(value).decode() if under_catalog_key else None
