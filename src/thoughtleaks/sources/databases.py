"""Finds the write-ahead log beside a SQLite database on disk, and the database beside a log."""

from __future__ import annotations

import os

from ..formats.kinds import SQLITE_MARK
from ..formats.sqlite_pairs import LOG_SUFFIX


def log_beside(database: str) -> str | None:
    log = database + LOG_SUFFIX
    return log if _is_plain_file(log) and _is_plain_file(database) else None


def database_beside(log: str) -> str | None:
    database = log.removesuffix(LOG_SUFFIX)
    if database == log or not log_beside(database):
        return None
    try:
        with open(database, "rb") as file:
            return database if file.read(len(SQLITE_MARK)) == SQLITE_MARK else None
    except OSError:
        return None


def _is_plain_file(path: str) -> bool:
    """A link is not followed unless the user names it."""
    return os.path.isfile(path) and not os.path.islink(path)
