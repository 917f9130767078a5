"""MessagePack, as a file or as a cell of a checkpoint. A row is a document, or an item of one that is an array."""

from __future__ import annotations

import io
from collections.abc import Iterator
from typing import IO

from ..containers.content import CHUNK, Content, Edits, Limits, Part
from .changes import changes_by
from .messagepack_documents import ARRAYS, decoded, rewritten, unpacker_of
from .rows import Rows, gathered, row_parts
from .values import bytes_at

_MEMORY_PER_BYTE = 16  # A value of one byte takes a pointer, in its list and again when its row is measured.
_VALUES_PER_DOCUMENT = 8  # Finding and decoding one takes as long as that many values do.


def parts(content: Content, kind: str, limits: Limits) -> Iterator[Part]:
    yield from row_parts(_all_rows(content.seekable(), limits), limits)


def rebuild(content: Content, kind: str, edits: Edits) -> Iterator[bytes]:
    file = content.seekable()
    with changes_by(edits, _all_rows(file, Limits())) as changes:
        for data, is_a_row in _pieces(file, Limits()):
            yield rewritten(data, changes.applied) if is_a_row else data


def _all_rows(file: IO[bytes], limits: Limits) -> Iterator[Rows]:
    return gathered((decoded(data, limits), len(data)) for data, is_a_row in _pieces(file, limits) if is_a_row)


def _pieces(file: IO[bytes], limits: Limits) -> Iterator[tuple[bytes, bool]]:
    """The file's bytes in order, each piece with whether it is a row. The others start an array of rows."""
    size = file.seek(0, io.SEEK_END)
    file.seek(0)
    unpacker = unpacker_of(file, read_size=min(size, CHUNK))
    start = items_left = 0
    while start < size or items_left:
        is_a_row = items_left > 0 or _peeked(file, start, 1)[0] not in ARRAYS
        if is_a_row:
            unpacker.skip()
            items_left = max(items_left - 1, 0)
        else:
            items_left = unpacker.read_array_header()
        end = unpacker.tell()
        limits.count_values(_VALUES_PER_DOCUMENT)
        limits.hold(_MEMORY_PER_BYTE * (end - start))
        yield _peeked(file, start, end - start), is_a_row
        start = end


def _peeked(file: IO[bytes], start: int, size: int) -> bytes:
    """Leaves the file where it is, since the unpacker reads on from there."""
    position = file.tell()
    data = bytes_at(file, start, size)
    file.seek(position)
    return data
