"""A SQLite database on disk, which is one file and the journals beside it (sqlite.org/tempfiles.html)."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterator
from contextlib import closing, contextmanager
from tempfile import TemporaryDirectory

from ..records import ThoughtleaksError
from . import atomic
from .in_use import is_open

SUFFIXES = ("-wal", "-journal", "-shm")

_HEADER = b"SQLite format 3\0"
# A journal ends with this when it names another file, which SQLite would delete after rolling back.
_NAMES_ANOTHER_FILE = bytes.fromhex("d9d505f920a163d7")
_LOCKS_START, _LOCKS_SIZE = 0x40000000, 512  # The bytes that every SQLite locks.


def is_database(path: str) -> bool:
    try:
        if not os.path.isfile(path):
            return False
        with open(path, "rb") as file:
            return file.read(len(_HEADER)) == _HEADER
    except OSError:
        return False


def database_of(path: str) -> str | None:
    """The database whose journal `path` is."""
    database = path.rpartition("-")[0]
    return database if path.endswith(SUFFIXES) and is_database(database) else None


def journals_of(database: str) -> list[str]:
    """Those that may hold rows. The `-shm` file is only an index, which SQLite builds again."""
    paths = (database + "-wal", database + "-journal")
    return [path for path in paths if os.path.isfile(path) and os.path.getsize(path)]


def refuse_in_use(database: str) -> None:
    """An idle connection in rollback mode holds no lock, so any program that has the file open counts."""
    if is_open(database) or _is_locked(database):
        raise ThoughtleaksError("is a database that is in use; close the program that has it open, and run again")


def _is_locked(database: str) -> bool:
    """Also tells of connections that `is_open` cannot see, such as those of other users."""
    if os.name != "posix" or not os.access(database, os.W_OK):
        return False
    import fcntl

    with open(database, "r+b") as file:
        try:
            fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB, _LOCKS_SIZE, _LOCKS_START)
        except OSError as error:
            return isinstance(error, (BlockingIOError, PermissionError))
    return False


@contextmanager
def settled_copy(database: str, journals: list[str]) -> Iterator[str]:
    """The path of a private copy, as `settle` would leave the database."""
    with TemporaryDirectory() as folder:
        copy = os.path.join(folder, "copy")
        for path in (database, *journals):
            shutil.copyfile(path, copy + path.removeprefix(database))
        settle(copy)
        yield copy


def settle(database: str) -> None:
    """Lets SQLite move committed rows into the file and undo an unfinished write. No journal is left."""
    import sqlite3

    for journal in journals_of(database):
        atomic.refuse_links(journal, os.path.dirname(journal))
        with open(journal, "rb") as file:
            file.seek(max(0, os.path.getsize(journal) - len(_NAMES_ANOTHER_FILE)))
            if file.read() == _NAMES_ANOTHER_FILE:
                raise ThoughtleaksError("has an unfinished write to several databases; open it with its program first")
    try:
        with closing(sqlite3.connect(os.path.abspath(database), timeout=0, isolation_level=None)) as connection:
            connection.execute("pragma locking_mode = exclusive")
            is_busy, *_ = connection.execute("pragma wal_checkpoint(truncate)").fetchone()
    except sqlite3.Error:  # Its message may quote the schema.
        is_busy = True
    if is_busy:
        raise ThoughtleaksError("is a database that is in use or damaged: its journal could not be applied")
    remove_journals(database)


def remove_journals(database: str) -> None:
    for suffix in SUFFIXES:
        if os.path.lexists(database + suffix):
            os.unlink(database + suffix)
