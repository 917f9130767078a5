"""A database as its program would see it: SQLite applies the write-ahead log to a private copy."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from tempfile import TemporaryDirectory
from typing import IO

from ..sqlite_pairs import LOG_SUFFIX
from .connection import copy_to, opened

_MOST_STEPS = 100  # Of SQLite's machine for each byte of a database, since a check may run the file's own SQL.


@contextmanager
def with_log_applied(database: IO[bytes], log: IO[bytes]) -> Iterator[IO[bytes]]:
    """A log from another time would spoil a sound database, and hide its rows. That one is given as it is."""
    with TemporaryDirectory(prefix="thoughtleaks-") as folder:
        path = os.path.join(folder, "copy")
        copy_to(database, path)
        copy_to(log, path + LOG_SUFFIX)
        with suppress(sqlite3.DatabaseError, UnicodeError):  # Reading the copy will tell of the damage.
            _checkpoint(path)
        with open(path, "rb") as copy:
            yield copy if is_sound(copy) or not is_sound(database) else database


def _checkpoint(path: str) -> None:
    with closing(sqlite3.connect(path, isolation_level=None)) as database:
        # The first needs no shared memory, and the second passes over entries of the schema that cannot be read.
        for setting in ("locking_mode = exclusive", "writable_schema = on", "synchronous = off"):
            database.execute(f"pragma {setting}")
        database.execute("pragma wal_checkpoint(truncate)")


def is_sound(file: IO[bytes]) -> bool:
    """Whether the database's pages fit together."""
    size = file.seek(0, os.SEEK_END)
    try:
        with opened(file) as database:
            database.execute("pragma ignore_check_constraints = on")
            database.set_progress_handler(lambda: 1, min(size * _MOST_STEPS, 2**31 - 1))
            (verdict,) = database.execute("pragma quick_check(1)").fetchone()
    except (sqlite3.Error, UnicodeError):
        return False
    # Last of all, SQLite 3.44 and later compare full-text indexes with their rows, and a partial one differs.
    return verdict == "ok" or "inverted index" in str(verdict)
