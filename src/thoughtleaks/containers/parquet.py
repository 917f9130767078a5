"""Parquet files. Without pyarrow only the column names are read, to see if the file matters."""

from __future__ import annotations

import io
from collections.abc import Iterator
from typing import IO, Any

from .content import CHUNK, Content, Count, Part, UnopenedError, missing_extra
from .tables import row_parts


def parts(content: Content, kind: str, count: Count) -> Iterator[Part]:
    file = content.seekable()
    if content.head.startswith(b"PARE"):
        raise UnopenedError("is encrypted")
    try:
        import pyarrow
        import pyarrow.parquet
    except ImportError:
        raise missing_extra("pyarrow", "parquet", " ".join(column_names(file))) from None
    try:
        yield from row_parts(_rows(pyarrow.parquet.ParquetFile(file)), None)
    except (pyarrow.ArrowException, OSError) as error:
        raise UnopenedError("is damaged", " ".join(column_names(file))) from error


def _rows(table: Any) -> Iterator[dict[str, object]]:
    metadata = table.metadata
    unpacked = sum(metadata.row_group(group).total_byte_size for group in range(metadata.num_row_groups))
    rows_a_batch = min(1024, max(1, 4 * CHUNK * metadata.num_rows // max(1, unpacked)))
    # Turning numbers and times into objects is slow, and none of them can hold a blob.
    columns = [field.name for field in table.schema_arrow if "string" in str(field.type) or "binary" in str(field.type)]
    columns += [field.name for field in table.schema_arrow if columns and str(field.type) == "bool"]
    if columns:
        for batch in table.iter_batches(rows_a_batch, columns=columns, use_threads=False):
            yield from batch.to_pylist()


def column_names(file: IO[bytes]) -> list[str]:
    """The names in the footer's schema: field 4 of each element of field 2, in Thrift's compact form."""
    try:
        file.seek(-8, io.SEEK_END)
        size = int.from_bytes(file.read(4), "little")
        file.seek(-8 - size, io.SEEK_END)
        footer = io.BytesIO(file.read(min(size, 16 * CHUNK)))
        schema = next(value for number, value in _fields(footer) if number == 2)
        return [element[4].decode(errors="replace") for element in schema]
    except (OSError, ValueError, LookupError, TypeError, AttributeError, StopIteration, RecursionError):
        return []


def _fields(footer: IO[bytes]) -> Iterator[tuple[int, Any]]:
    number = 0
    while header := footer.read(1)[0]:
        number = number + (header >> 4) if header >> 4 else _varint(footer) >> 1
        yield number, _value(footer, header & 15)


def _value(footer: IO[bytes], kind: int) -> Any:
    if kind in (1, 2):
        return kind == 1
    if kind == 3:
        return footer.read(1)
    if kind in (4, 5, 6):
        return _varint(footer)
    if kind == 8:
        return footer.read(_varint(footer))
    if kind == 12:
        return dict(_fields(footer))
    if kind != 9:
        raise ValueError
    header = footer.read(1)[0]
    if header & 15 != 12:  # The schema's only list is one of structs.
        raise ValueError
    return [_value(footer, 12) for _ in range(header >> 4 if header >> 4 < 15 else _varint(footer))]


def _varint(footer: IO[bytes]) -> int:
    value = 0
    for shift in range(0, 56, 7):
        byte = footer.read(1)[0]
        value |= (byte & 127) << shift
        if byte < 128:
            return value
    raise ValueError
