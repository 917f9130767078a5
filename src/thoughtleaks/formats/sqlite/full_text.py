"""Full-text indexes, which keep the words of a blob after its row has changed or gone (sqlite.org/fts5.html).

An index is filled again where that gives the same index but for the blobs. Any other only loses its deleted entries,
and the check for leftovers then refuses the file if a blob's words are still there.
"""

from __future__ import annotations

import re
import sqlite3
from collections.abc import Iterator, Set
from contextlib import contextmanager
from typing import NamedTuple

from ...containers.content import UnopenedError
from .connection import NAME, quoted, unquoted
from .reading import columns, has_table, tables

_DECLARATION = re.compile(r"(?is)create\s+virtual\s+table.*?\busing\s*(?P<module>\W?fts(?P<version>[345]).*)")
_CONTENT_OPTION = re.compile(rf"(?i)[(,]\s*content\s*=\s*({NAME})")
_TRIGRAM_OPTION = re.compile(r"(?i)[(,]\s*tokenize\s*=[^,]*\btrigram\b")
_FTS4_TABLES = ("segments", "segdir", "docsize", "stat")
_TRIAL = "thoughtleaks_trial"
# A blob in any letter case: a long run with a digit, and with more different characters than a hash has.
_RUN, _FEWEST_DIFFERENT = re.compile(r"[\w+/-]{48,}", re.ASCII), 22


class Index(NamedTuple):
    name: str
    module: str  # With its arguments.
    is_fts5: bool
    source: str  # The table or view that has its text. Empty if it keeps none.
    has_own_text: bool


def indexes(database: sqlite3.Connection) -> Iterator[Index]:
    for name, sql in database.execute("select name, sql from sqlite_master where type = 'table'").fetchall():
        declared = _DECLARATION.match(sql) if isinstance(sql, str) else None
        if not declared:
            continue
        option = _CONTENT_OPTION.search(declared["module"]) if declared["version"] != "3" else None
        source = unquoted(option[1] if option else quoted(f"{name}_content"))
        yield Index(name, declared["module"], declared["version"] == "5", source, has_own_text=not option)


def can_be_refilled(database: sqlite3.Connection, index: Index) -> bool:
    """Whether the index is what its rows give. A trigger may have put other text in it. To be asked before a change."""
    if not index.source or not _opens(database, index):
        return False
    if index.has_own_text:
        return True
    database.execute(f"create virtual table {_TRIAL} using {index.module}")
    try:
        filled = database.execute(f"insert into {_TRIAL}{_indexed_rows(database, index)}").rowcount
        with _words(database, index, index.name) as stored, _words(database, index, _TRIAL) as fresh:
            if filled < _row_count(database, index):  # Rows were deleted behind its back, so it may have more words.
                return not _any(database, f"select term from ({fresh}) except select term from ({stored})")
            return not (_any(database, f"{fresh} except {stored}") or _any(database, f"{stored} except {fresh}"))
    finally:
        database.execute(f"drop table {_TRIAL}")


def refill(database: sqlite3.Connection, index: Index) -> None:
    """With only the rows that it had. SQLite's own `rebuild` would add all others of an external table."""
    if index.has_own_text:
        _command(database, index, "rebuild")
        return
    database.execute(f"create temp table {_TRIAL} as select rowid as id from {_row_ids(database, index)}")
    if index.is_fts5:
        _command(database, index, "delete-all")
    else:
        for table in (f"{index.name}_{suffix}" for suffix in _FTS4_TABLES):
            if has_table(database, table):
                database.execute(f"delete from {quoted(table)}")
    database.execute(f"insert into {quoted(index.name)}{_indexed_rows(database, index, f'temp.{_TRIAL}')}")
    database.execute(f"drop table temp.{_TRIAL}")


def drop_deleted_entries(database: sqlite3.Connection, index: Index, changed: Set[str]) -> None:
    """For an index that cannot be refilled. Raises where the check for leftovers could not see a blob in it."""
    if not _opens(database, index):
        unchanged = {unquoted(quoted(table)) for table in tables(database) if table not in changed}
        if index.source not in unchanged:
            raise UnopenedError("has a full-text index that needs an extension of SQLite; drop that index first")
        return
    _command(database, index, "optimize")
    if _TRIGRAM_OPTION.search(index.module) and _may_spell_a_blob(database, index):
        raise UnopenedError("has a full-text index that may hold a blob and cannot be rebuilt; drop that index first")


def _opens(database: sqlite3.Connection, index: Index) -> bool:
    """Its tokenizer may be its program's own, and its source may be gone."""
    table = quoted(index.name)
    try:
        database.execute(f"select rowid from {table} where {table} match 'any' limit 1").fetchall()
        if index.source:
            database.execute(f"select * from {table} limit 1").fetchall()
    except sqlite3.OperationalError:
        return False
    return True


def _command(database: sqlite3.Connection, index: Index, command: str) -> None:
    database.execute(f"insert into {quoted(index.name)}({quoted(index.name)}) values (?)", (command,))


def _row_ids(database: sqlite3.Connection, index: Index) -> str:
    """A table whose row ids are those in the index. If it keeps no sizes, all rows of its source are assumed."""
    sizes = f"{index.name}_docsize"
    return quoted(sizes if has_table(database, sizes) else index.name)


def _row_count(database: sqlite3.Connection, index: Index) -> int:
    return int(database.execute(f"select count(*) from {_row_ids(database, index)}").fetchone()[0])


def _indexed_rows(database: sqlite3.Connection, index: Index, ids: str | None = None) -> str:
    """The end of an INSERT. A query on the index itself reads its source, whatever that is."""
    names = ", ".join(["rowid", *map(quoted, columns(database, index.name, generated=False))])
    wanted = f"select id from {ids}" if ids else f"select rowid from {_row_ids(database, index)}"
    return f"({names}) select {names} from {quoted(index.name)} where +rowid in ({wanted}) order by rowid"


@contextmanager
def _words(database: sqlite3.Connection, index: Index, table: str) -> Iterator[str]:
    """A query for the words in `table`, which is of the kind of `index`, with how often each occurs."""
    module = f"fts5vocab(main, {quoted(table)}, row)" if index.is_fts5 else f"fts4aux(main, {quoted(table)})"
    with _temporary(database, f"words of {table}", module) as words:
        yield f"select * from {words}"


@contextmanager
def _temporary(database: sqlite3.Connection, name: str, module: str) -> Iterator[str]:
    table = f"temp.{quoted(name)}"
    database.execute(f"create virtual table {table} using {module}")
    try:
        yield table
    finally:
        database.execute(f"drop table {table}")


def _any(database: sqlite3.Connection, query: str) -> bool:
    return bool(database.execute(f"{query} limit 1").fetchall())


def _may_spell_a_blob(database: sqlite3.Connection, index: Index) -> bool:
    """No entry of a trigram index is long enough to be known, but their positions spell out the text."""
    with _temporary(database, "trigrams", f"fts5vocab(main, {quoted(index.name)}, instance)") as trigrams:
        if _any(database, f"select 1 from {trigrams} where offset is null"):
            return True
        in_order = f"select doc, substr(term, 1, 1) as letter from {trigrams} order by doc, col, offset"
        texts = database.execute(f"select group_concat(letter, '') from ({in_order}) group by doc").fetchall()
    runs = (run for (text,) in texts for run in _RUN.findall(str(text)))
    return any(len(set(run)) >= _FEWEST_DIFFERENT and re.search(r"\d", run) for run in runs)
