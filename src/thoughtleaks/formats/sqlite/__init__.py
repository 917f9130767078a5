"""SQLite databases: their rows, their schema, their write-ahead log, and what deleted rows have left in the files."""

from __future__ import annotations

import io
from collections.abc import Iterator
from typing import IO

from ...containers.content import Content, Edits, Limits, Part
from ..changes import changes_by
from ..rows import LEFTOVER, Rows, gathered, row_parts
from ..sqlite_pairs import WithLog
from .checkpoint import is_sound, with_log_applied
from .connection import opened
from .free_space import Pages
from .log import Log
from .logged_rows import LoggedRows, Row
from .reading import all_rows, index_samples, keys_by_width
from .writing import rewritten

_COPIES_OF_A_ROW = 2  # SQLite's and Python's.


def parts(content: Content, kind: str, limits: Limits) -> Iterator[Part]:
    file = content.seekable()
    if kind == "sqlite" and not limits.has_room_for(_COPIES_OF_A_ROW * content.size()):
        limits.hold(_COPIES_OF_A_ROW * Pages(file).largest_record())
    if kind == "sqlite-wal":
        yield from _lone_log(file, limits)
    elif isinstance(content, WithLog):
        limits.hold(content.log.size())
        limits.release()
        log_file = content.log.seekable()
        with with_log_applied(file, log_file) as current:
            yield from _database_and_log(current, Log(log_file, file), limits)
    else:
        yield from _database(file, limits)


def _database(file: IO[bytes], limits: Limits) -> Iterator[Part]:
    with opened(file) as database:
        yield from row_parts(all_rows(database, limits), limits)
        yield _leftover(index_samples(database))
    yield _leftover(Pages(file).unused())


def _database_and_log(current: IO[bytes], log: Log, limits: Limits) -> Iterator[Part]:
    yield from _database(current, limits)
    with opened(current) as database:
        rows = LoggedRows(log, keys_by_width(database))
    rows.pass_over(Pages(current))
    yield from _earlier(rows, limits)


def _lone_log(file: IO[bytes], limits: Limits) -> Iterator[Part]:
    log = Log(file, None)
    if first_page := log.first_page():
        with with_log_applied(io.BytesIO(first_page), file) as current:
            if is_sound(current):
                yield from _database_and_log(current, log, limits)
                return
    rows = LoggedRows(log, {})
    yield from row_parts(_gathered(rows.latest(), is_leftover=False), limits)
    yield from _earlier(rows, limits)


def _earlier(rows: LoggedRows, limits: Limits) -> Iterator[Part]:
    yield from row_parts(_gathered(rows.others(), is_leftover=True), limits)
    yield _leftover(rows.rest())


def _gathered(rows: Iterator[Row], *, is_leftover: bool) -> Iterator[Rows]:
    """They count as unpacked, since any number of cells can point to one overflow page."""
    return (some._replace(unpacked=True, is_leftover=is_leftover) for some in gathered(rows))


def _leftover(chunks: Iterator[bytes]) -> Part:
    return Part(LEFTOVER, chunks, unpacked=False, is_leftover=True)


def rebuild(content: Content, kind: str, edits: Edits) -> Iterator[bytes]:
    file = content.seekable()
    with opened(file) as database, changes_by(edits, all_rows(database, Limits())) as changes:
        yield from rewritten(file, changes)
