"""MessagePack, as a file or as a cell of a checkpoint. A row is a document, or an item of one that is an array."""

from __future__ import annotations

import io
from collections.abc import Iterator
from typing import IO

from ..containers.content import Content, Edits, Limits, Part
from .changes import changes_by
from .messagepack_values import splices, token, value
from .rows import batches_of, row_parts
from .values import spliced


def parts(content: Content, kind: str, limits: Limits) -> Iterator[Part]:
    return row_parts(batches_of(_rows(content.seekable())), limits)


def rebuild(content: Content, kind: str, edits: Edits) -> Iterator[bytes]:
    file = content.seekable()
    with changes_by(edits, batches_of(_rows(file))) as changes:
        yield from spliced(file, splices(file, changes.applied))


def _rows(file: IO[bytes]) -> Iterator[tuple[object, int]]:
    at, end = 0, file.seek(0, io.SEEK_END)
    items_left = 0
    while at < end or items_left:
        file.seek(at)
        first = token(file)
        if first.family == "array" and not items_left:
            items_left, at = first.size, file.tell()
            continue
        row, start = value(file, first), at
        items_left, at = max(items_left - 1, 0), file.tell()
        yield row, at - start
