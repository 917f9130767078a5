"""SQLite databases: their rows, their schema, and what deleted rows have left in the file."""

from __future__ import annotations

from collections.abc import Iterator
from typing import IO

from ...containers.content import Content, Edits, Limits, Part
from ..changes import changes_by
from ..rows import LEFTOVER, row_parts
from .connection import opened
from .free_space import Pages
from .reading import batches, index_samples
from .writing import rewritten


def parts(content: Content, kind: str, limits: Limits) -> Iterator[Part]:
    if kind == "sqlite-wal":  # Copies of pages.
        yield Part(0, content.chunks(), unpacked=False, is_leftover=True)
        return
    file = content.seekable()
    with opened(file) as database:
        yield from row_parts(batches(database, limits), limits)
        yield Part(LEFTOVER, index_samples(database), unpacked=False, is_leftover=True)
    yield Part(LEFTOVER, _free_space(file), unpacked=False, is_leftover=True)


def _free_space(file: IO[bytes]) -> Iterator[bytes]:
    yield from Pages(file).unused()


def rebuild(content: Content, kind: str, edits: Edits) -> Iterator[bytes]:
    file = content.seekable()
    with opened(file) as database, changes_by(edits, batches(database, Limits())) as changes:
        yield from rewritten(file, changes)
