"""A SQLite database on disk, which is one file and the journals beside it (sqlite.org/tempfiles.html)."""

from __future__ import annotations

import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from tempfile import TemporaryDirectory

from ..formats.kinds import SQLITE_MARK
from ..formats.sqlite.checkpoint import is_sound
from ..records import Outcome, Policy, ThoughtleaksError
from ..scanner import scan
from ..sources.in_use import is_open
from ..sources.snapshot import opened
from . import atomic

SUFFIXES = ("-wal", "-journal", "-shm")

# A journal ends with this when it names another file, which SQLite would delete after rolling back.
_NAMES_ANOTHER_FILE = bytes.fromhex("d9d505f920a163d7")
_CANNOT_APPLY = "is a database whose journal cannot be applied: it is in use, damaged or from another time"
_LOCKS_START, _LOCKS_SIZE = 0x40000000, 512  # The bytes that every SQLite locks.


def is_database(path: str) -> bool:
    try:
        if not os.path.isfile(path):
            return False
        with open(path, "rb") as file:
            return file.read(len(SQLITE_MARK)) == SQLITE_MARK
    except OSError:
        return False


def database_of(path: str) -> str | None:
    """The database whose journal `path` is."""
    database = path.rpartition("-")[0]
    return database if path.endswith(SUFFIXES) and is_database(database) else None


def journals_of(database: str) -> list[str]:
    """Those that may hold rows. The `-shm` file is only an index, which SQLite builds again."""
    paths = (database + "-wal", database + "-journal")
    journals = [path for path in paths if os.path.isfile(path) and os.path.getsize(path)]
    return journals if journals and is_database(database) else []


def refuse_in_use(path: str) -> None:
    """An idle connection in rollback mode holds no lock, so any program that has the file open counts."""
    if is_database(path) and (is_open(path) or _is_locked(path)):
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
def settled(path: str, journals: list[str]) -> Iterator[str]:
    """The path itself or, if it has journals, that of a private copy as `settle` would leave the database."""
    if not journals:
        yield path
        return
    with TemporaryDirectory() as folder:
        copy = os.path.join(folder, "copy")
        for file in (path, *journals):
            shutil.copyfile(file, copy + file.removeprefix(path))
        settle(copy)
        with open(copy, "rb") as together, open(path, "rb") as alone:
            if not is_sound(together) and is_sound(alone):  # SQLite applies any log that it finds.
                raise ThoughtleaksError(_CANNOT_APPLY)
        yield copy


def blobs_in_journals(journals: list[str], policy: Policy) -> int:
    """Counts also what only a journal still holds, such as a row that was deleted since."""
    found = Outcome()
    for journal in journals:
        with opened(journal) as content:
            scan(content, journal, policy, found)
    return len({finding.fingerprint for finding in found.findings if finding.confidence == "high"})


def settle(database: str) -> None:
    """Lets SQLite move committed rows into the file and undo an unfinished write. No journal is left."""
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
        raise ThoughtleaksError(_CANNOT_APPLY)
    remove_journals(database)


def remove_journals(database: str) -> None:
    for suffix in SUFFIXES:
        if os.path.lexists(database + suffix):
            os.unlink(database + suffix)
