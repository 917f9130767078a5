"""Makes a clean copy of a database: changes the values in a private copy, then packs that into a new file."""

from __future__ import annotations

import errno
import re
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import IO, Any

from ...containers.content import UnopenedError, chunks_of
from ..changes import Changes
from ..sqlite_pairs import JOURNAL_MODE
from ..values import bytes_at
from . import full_text
from .connection import (
    COLLATION,
    NAME,
    copied,
    names_in_schema,
    prepare,
    quoted,
    unknown_collations,
)
from .reading import SAMPLES, columns, has_table, tables

_SCHEMA_ROWS = "select type, name, tbl_name, rootpage, sql from sqlite_master order by rowid"
_LONGEST_FUNCTION_NAME = 255
_SCHEMA_VERSIONS = 2**30  # It is a signed number of 32 bits, which later changes must be able to raise.
_NEEDS_ITS_PROGRAM = "needs a collation or a function of its own program to change those rows"


def rewritten(file: IO[bytes], changes: Changes) -> Iterator[bytes]:
    with copied(file) as path:
        packed = path + "-packed"
        try:
            _change_and_pack(path, packed, changes)
        except sqlite3.IntegrityError:
            raise UnopenedError("would have two equal values where they must be unique") from None
        except sqlite3.Error as error:
            if str(error) == "database or disk is full":
                raise OSError(errno.ENOSPC, "No space left on device") from None
            raise UnopenedError("is damaged, or needs an extension of SQLite to change those rows") from None
        with open(packed, "r+b") as output:
            output.seek(JOURNAL_MODE.start)
            output.write(bytes_at(file, JOURNAL_MODE.start, JOURNAL_MODE.stop - JOURNAL_MODE.start))
            output.seek(0)
            yield from chunks_of(output)


def _change_and_pack(path: str, packed: str, changes: Changes) -> None:
    """Each step has a connection of its own, since SQLite must read the edited schema anew."""
    with _connected(path) as database:
        schema = database.execute(_SCHEMA_ROWS).fetchall()
        database.execute("pragma writable_schema = on")
        database.execute("delete from sqlite_master where type = 'trigger'")  # So that none fires.
    with _connected(path) as database:
        _update(database, changes)
        if unknown_collations(database):
            _forget_collations(database, schema)
    with _connected(path) as database:
        database.execute("vacuum into ?", (packed,))  # Unlike a plain VACUUM, this keeps every row id.
    with _connected(packed) as database:
        _restore(database, schema, changes)
        _set_schema_version(database)


@contextmanager
def _connected(path: str) -> Iterator[sqlite3.Connection]:
    """What a missing collation or function would have answered cannot be guessed, so any use of one refuses."""
    with closing(sqlite3.connect(path, isolation_level=None)) as database:
        uses = prepare(database)
        for name in names_in_schema(database, rf"({NAME})\s*\("):
            if len(name.encode()) <= _LONGEST_FUNCTION_NAME and _is_unknown_function(database, name):
                database.create_function(name, -1, lambda *_: uses.append("function"), deterministic=True)
        for setting in ("journal_mode = off", "synchronous = off", "foreign_keys = off", "secure_delete = on"):
            database.execute(f"pragma {setting}")
        try:
            yield database
        finally:  # A wrong answer may also have made SQLite fail.
            if uses:
                raise UnopenedError(_NEEDS_ITS_PROGRAM)


def _is_unknown_function(database: sqlite3.Connection, name: str) -> bool:
    try:
        database.execute(f"explain select {quoted(name)}()")
    except sqlite3.OperationalError as error:
        return str(error).startswith("no such function")
    return False


def _update(database: sqlite3.Connection, changes: Changes) -> None:
    (encoding,) = database.execute("pragma encoding").fetchone()

    def applied(kind: str, stored: bytes) -> bytes:
        if kind == "text" and encoding != "UTF-8":
            text = stored.decode(encoding, "surrogatepass").encode(errors="surrogatepass")
            return changes.applied(text).decode(errors="surrogatepass").encode(encoding, "surrogatepass")
        return changes.applied(stored)

    database.create_function("thoughtleaks_applied", 2, applied)
    # A check may call a function that is missing here. It held for the blob, and is not asked about its stand-in.
    database.execute("pragma ignore_check_constraints = on")
    can_be_refilled = {index: full_text.can_be_refilled(database, index) for index in full_text.indexes(database)}
    changed = {table for table in tables(database) if changes and _update_table(database, table)}
    for index, is_refillable in can_be_refilled.items():
        if is_refillable:
            full_text.refill(database, index)
        else:
            full_text.drop_deleted_entries(database, index, changed)
    if has_table(database, SAMPLES):
        database.execute(f"delete from {SAMPLES}")


def _update_table(database: sqlite3.Connection, table: str) -> bool:
    before = database.total_changes
    for column in map(quoted, columns(database, table, generated=False)):
        stored = f"cast({column} as blob)"
        new = f"thoughtleaks_applied(typeof({column}), {stored})"
        differs = f"case when typeof({column}) in ('text', 'blob') and length({stored}) then {new} != {stored} end"
        typed = f"case typeof({column}) when 'text' then cast({new} as text) else {new} end"
        # `or abort` overrules a table's own `on conflict replace`, which would delete rows.
        database.execute(f"update or abort {quoted(table)} not indexed set {column} = {typed} where {differs}")
    return database.total_changes > before


def _forget_collations(database: sqlite3.Connection, schema: list[Any]) -> None:
    """VACUUM copies an index in its stored order, and compares nothing, only if all its collations are BINARY."""
    database.execute("pragma writable_schema = on")
    for _, name, _, _, sql in schema:
        if isinstance(sql, str):
            plain = re.sub(COLLATION, "collate binary", sql)
            database.execute("update sqlite_master set sql = ? where name = ?", (plain, name))


def _restore(database: sqlite3.Connection, schema: list[Any], changes: Changes) -> None:
    """Puts back the schema's own text and order, with the triggers. Packing has moved the root pages."""
    roots = {(kind, name): root for kind, name, _, root, _ in database.execute(_SCHEMA_ROWS)}
    database.execute("pragma writable_schema = on")
    database.execute("begin")
    database.execute("delete from sqlite_master")
    for kind, name, table, root, sql in schema:
        text = changes.applied(sql.encode()).decode() if isinstance(sql, str) else sql
        row = (kind, name, table, roots[kind, name] if root else root, text)
        database.execute("insert into sqlite_master values (?, ?, ?, ?, ?)", row)
    database.execute("commit")


def _set_schema_version(database: sqlite3.Connection) -> None:
    """To a number that the schema decides, so that the same rows give the same file however often it is rewritten."""
    checksum = zlib.crc32(ascii(database.execute(_SCHEMA_ROWS).fetchall()).encode())
    database.execute(f"pragma schema_version = {checksum % _SCHEMA_VERSIONS}")
