"""A database's rows. Only stored values are read, so none of the file's own SQL is run."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator
from contextlib import suppress
from operator import length_hint

from ...containers.content import CHUNK, Limits
from ...detector import is_rare_key
from ..rows import Rows, damaged, failing, gathered
from ..values import keys_for
from .connection import quoted

SAMPLES = "sqlite_stat4"  # Entries of indexes, which ANALYZE copied and which may be out of date.
_ORDINARY, _STORED_GENERATED = 0, 3  # As `table_xinfo` marks columns.
_MOST_GROWTH = 2  # Text in UTF-16 can grow by half when it is read.


def all_rows(database: sqlite3.Connection, limits: Limits) -> Iterator[Rows]:
    names = tables(database)
    limits.count_members(len(names))
    yield from gathered(_schema_rows(database), "sqlite_master")
    (size,) = database.execute("select page_count * page_size from pragma_page_count, pragma_page_size").fetchone()
    for name in names:
        try:
            for number, rows in enumerate(gathered(_rows(database, name), name)):
                # A column's default, or damage, can give more than the file holds. That counts as unpacking.
                yield rows._replace(unpacked=number * CHUNK > _MOST_GROWTH * size)
        except (sqlite3.Error, UnicodeError):
            yield failing(damaged(), name)


def tables(database: sqlite3.Connection) -> list[str]:
    """A virtual table has no root page. Its rows are in ordinary tables beside it."""
    query = "select cast(name as text) from sqlite_master where type = 'table' and rootpage > 0 and name != ?"
    found = database.execute(query, (SAMPLES,))
    return [name if isinstance(name, str) else name.decode(errors="replace") for (name,) in found]


def columns(database: sqlite3.Connection, table: str, *, generated: bool) -> list[str]:
    kinds = (_ORDINARY, _STORED_GENERATED) if generated else (_ORDINARY,)
    described = database.execute(f"pragma table_xinfo({quoted(table)})")
    return [str(name) for _, name, *_, kind in described if kind in kinds]


def keys_by_width(database: sqlite3.Connection) -> dict[int, list[str]]:
    """The columns that a row of so many values may have: those of the only such table, or of one made for blobs."""
    alike: dict[int, list[list[str]]] = {}
    for table in tables(database):
        with suppress(sqlite3.Error, UnicodeError):
            keys = _keys(database, table, columns(database, table, generated=True))
            alike.setdefault(len(keys), []).append(keys)
    return {
        width: keys
        for width, candidates in alike.items()
        for keys in candidates
        if len(candidates) == 1 or any(map(is_rare_key, keys))
    }


def index_samples(database: sqlite3.Connection) -> Iterator[bytes]:
    if has_table(database, SAMPLES):
        query = f"select cast(sample as blob) from {SAMPLES} where sample not null"
        yield from (sample + b"\0" for (sample,) in database.execute(query))


def has_table(database: sqlite3.Connection, name: str) -> bool:
    return bool(database.execute("select 1 from sqlite_master where type = 'table' and name = ?", (name,)).fetchall())


def _schema_rows(database: sqlite3.Connection) -> Iterator[tuple[object, int]]:
    """A default, a view or a trigger can quote a blob."""
    return (([sql], len(sql)) for (sql,) in database.execute("select cast(sql as blob) from sqlite_master") if sql)


def _rows(database: sqlite3.Connection, table: str) -> Iterator[tuple[object, int]]:
    """Each with its size. One that has neither text nor bytes only keeps its line."""
    names = columns(database, table, generated=True)
    keys = keys_for(_keys(database, table, names))
    query = f"select {', '.join(map(quoted, names))} from {quoted(table)} not indexed"
    for row in database.execute(query):
        size = sum(map(length_hint, row))  # A number has no length.
        fields = dict(zip(keys, row, strict=True)) if size else None
        yield fields, size + len(row)


def _keys(database: sqlite3.Connection, table: str, names: list[str]) -> list[str]:
    """A full-text index keeps its rows in a table whose columns are a row id, then c0, c1 and so on."""
    if table.endswith("_content") and all(name.startswith(f"c{at}") for at, name in enumerate(names[1:])):
        with suppress(sqlite3.Error):
            declared = columns(database, table.removesuffix("_content"), generated=False)
            if len(declared) == len(names) - 1:
                return [names[0], *declared]
    return names
