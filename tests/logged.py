"""SQLite databases with their write-ahead logs, as a running or crashed program leaves them."""

import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

CHECKPOINT = ("pragma wal_checkpoint(truncate)",)
TABLE = ("create table runs(response)",)


def insert(value):
    return "insert into runs values (?)", value


def pair(*statements, settings=()):
    """The bytes of the database and of its log after these statements, with the connection still open."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "a.db")
        with closing(sqlite3.connect(path, isolation_level=None)) as connection:
            for setting in ("secure_delete = on", *settings, "synchronous = off", "journal_mode = wal"):
                connection.execute(f"pragma {setting}")
            for statement, *values in statements:
                connection.execute(statement, values).fetchall()
            return path.read_bytes(), Path(folder, "a.db-wal").read_bytes()


def rows(database, log, query="select response from runs"):
    """What SQLite itself reads, in a sound pair."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "a.db").write_bytes(database)
        Path(folder, "a.db-wal").write_bytes(log)
        with closing(sqlite3.connect(Path(folder, "a.db"))) as connection:
            assert connection.execute("pragma integrity_check").fetchall() == [("ok",)]
            return [value for (value,) in connection.execute(query)]
