"""Rows as JSON Lines, so that the detector reads a column's name as its value's key, and a line is a row."""

from __future__ import annotations

import json
from base64 import b64encode
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import count
from typing import NamedTuple

from ..containers.content import CHUNK, Part, UnopenedError
from ..containers.kinds import kind_of
from ..detector import BYTES_PREFIX, is_catalog_key, is_rare_key
from .values import record, text_or_bytes

RAW_PREFIX = BYTES_PREFIX.decode()
LEFTOVER = -1  # The index of a part that a rebuild drops whole, whatever is in it.
MOST_ROWS = 1024  # In one batch.
_BATCH_BYTES = 4 * CHUNK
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


def damaged(column_names: Iterable[str] = (), reason: str = "is damaged or cut short") -> UnopenedError:
    """The name of a column that could not be read may be all that shows model traffic."""
    return UnopenedError(reason, " ".join(filter(is_rare_key, column_names)))


def failing(error: Exception, member: str | None) -> Batch:
    """A batch that reports one table's error, so that the tables after it are still read."""
    return Batch(lambda: _then([], error), member, has_bytes=False)


def row_parts(batches: Iterable[Batch]) -> Iterator[Part]:
    return (part for part, _ in parts_and_cells(batches))


def parts_and_cells(batches: Iterable[Batch]) -> Iterator[tuple[Part, bytes | None]]:
    """A part for each batch, with None, and a part for each binary cell, with that cell."""
    indexes = count()
    for batch in batches:
        cells: list[tuple[int, bytes]] = []
        lines = _lines(batch, cells)
        part = Part(next(indexes), lines, batch.member, batch.line, batch.unpacked, batch.is_leftover)
        yield part._replace(chunks=_read_ahead(lines) if batch.has_bytes else lines), None
        for line, cell in cells if batch.has_bytes else ():
            yield part._replace(index=next(indexes), chunks=iter((cell,)), line=line), cell


def _lines(batch: Batch, cells: list[tuple[int, bytes]]) -> Iterator[bytes]:
    for line, row in enumerate(batch.rows(), batch.line):
        try:
            text = _encode(row)
        except TypeError:  # The encoder is far faster than a walk, which only a row with bytes needs.
            apart: list[bytes] = []
            text = _encode(_without_bytes(row, apart, under_catalog_key=False))
            cells += ((line, cell) for cell in apart)
        yield text.encode(errors="surrogatepass") + b"\n"


def _read_ahead(lines: Iterator[bytes]) -> Iterator[bytes]:
    """Reads the lines now, and keeps an error for whoever takes them."""
    read: list[bytes] = []
    try:
        read.extend(lines)
    except Exception as error:  # noqa: BLE001 - It is raised again.
        return _then(read, error)
    return iter(read)


def _then(lines: list[bytes], error: Exception) -> Iterator[bytes]:
    yield from lines
    raise error


def _without_bytes(value: object, apart: list[bytes], *, under_catalog_key: bool) -> object:
    if isinstance(value, dict):
        return record(
            (key, _without_bytes(item, apart, under_catalog_key=under_catalog_key or _is_catalog_key(str(key))))
            for key, item in value.items()
        )
    if isinstance(value, list):
        return [_without_bytes(item, apart, under_catalog_key=under_catalog_key) for item in value]
    if not isinstance(value, bytes):
        return value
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
