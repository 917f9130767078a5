"""Opens a database that is not ours: with no lock or journal, and without the program that made it."""

from __future__ import annotations

import io
import os
import re
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from tempfile import TemporaryDirectory
from typing import IO, Any

from ..sqlite_pairs import JOURNAL_MODE
from ..values import text_or_bytes

_ROLLBACK_JOURNAL = b"\1\1"
NAME = r"""(?:"(?:[^"]|"")*"|'(?:[^']|'')*'|`[^`]*`|\[[^\]]*\]|[\w$]+)"""
COLLATION = rf"(?i)\bcollate\b\s*({NAME})"


@contextmanager
def opened(file: IO[bytes]) -> Iterator[sqlite3.Connection]:
    """For reading. sqlite3 opens a file by name or, from Python 3.11, bytes in memory. Anything else is copied."""
    with ExitStack() as stack:
        name = getattr(file, "name", None)
        if isinstance(file, io.BytesIO) and hasattr(sqlite3.Connection, "deserialize"):
            database = stack.enter_context(_in_memory(file.getvalue()))
        else:
            path = name if isinstance(name, str) and os.path.isfile(name) else stack.enter_context(copied(file))
            database = stack.enter_context(closing(sqlite3.connect(read_only_uri(os.path.realpath(path)), uri=True)))
        # This also makes SQLite pass over an entry of the schema that it cannot read, and keep the others.
        database.execute("pragma writable_schema = on")
        prepare(database)
        yield database


@contextmanager
def _in_memory(data: bytes) -> Iterator[sqlite3.Connection]:
    image = bytearray(data)
    image[JOURNAL_MODE] = _ROLLBACK_JOURNAL  # A database in memory cannot have a write-ahead log.
    database: Any
    with closing(sqlite3.connect(":memory:")) as database:
        database.deserialize(image)
        yield database


def read_only_uri(path: str) -> str:
    """With every character escaped, since SQLite refuses the host that a UNC path's usual URI starts with."""
    return f"file:%{os.fsencode(path).hex('%')}?mode=ro&immutable=1"


@contextmanager
def copied(file: IO[bytes]) -> Iterator[str]:
    """The database in a private folder, set to need no write-ahead log."""
    with TemporaryDirectory(prefix="thoughtleaks-") as folder:
        path = os.path.join(folder, "copy")
        copy_to(file, path)
        with open(path, "r+b") as copy:
            copy.seek(JOURNAL_MODE.start)
            copy.write(_ROLLBACK_JOURNAL)
        yield path


def copy_to(file: IO[bytes], path: str) -> None:
    file.seek(0)
    with open(path, "wb") as copy:
        shutil.copyfileobj(file, copy)


def prepare(database: sqlite3.Connection) -> list[str]:
    """Gives a stand-in to each collation that only the database's own program has, since SQLite asks for it.

    Returns a list that grows when one is used. Reading a table in its stored order uses none.
    """
    database.text_factory = text_or_bytes
    database.execute("pragma cell_size_check = on")
    uses: list[str] = []

    def compare(left: str, right: str) -> int:
        uses[:] = ["collation"]
        return (left > right) - (left < right)

    for name in unknown_collations(database):
        with suppress(sqlite3.ProgrammingError):  # Python 3.10 takes only plain names. Most tables need none.
            database.create_collation(name, compare)
    return uses


def unknown_collations(database: sqlite3.Connection) -> set[str]:
    return names_in_schema(database, COLLATION) - {"binary", "nocase", "rtrim"}


def names_in_schema(database: sqlite3.Connection, pattern: str) -> set[str]:
    statements = (sql for (sql,) in database.execute("select sql from sqlite_master") if isinstance(sql, str))
    return {unquoted(name) for sql in statements for name in re.findall(pattern, sql) if "\0" not in name}


def unquoted(name: str) -> str:
    """A name as SQL compares it."""
    bare = name[1:-1].replace(name[0] * 2, name[0]) if name[0] in "\"'`[" else name
    return bare.encode().lower().decode()


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
