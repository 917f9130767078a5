"""A SQLite database and the write-ahead log beside it, which are scanned as one. This loads nothing of SQLite."""

from __future__ import annotations

from collections.abc import Callable

from ..containers.content import Content
from ..records import Outcome
from .kinds import SQLITE_LOG_MARKS, SQLITE_MARK

LOG_SUFFIX = "-wal"
JOURNAL_MODE = slice(18, 20)  # In a database's header.
SMALLEST_PAGE = 512  # A database's size is a multiple of this.

Scan = Callable[[Content, str, Outcome], object]


class WithLog(Content):
    """A database that brings its log along."""

    __slots__ = ("log",)

    def __init__(self, database: Content, log: Content) -> None:
        super().__init__(database.head, database.rest, database.file)
        self.log = log

    def size(self) -> int:
        """Of both files, since the limits on a file grow with its size."""
        return super().size() + self.log.size()

    def close(self) -> None:
        super().close()
        self.log.close()


def scan_pair(scan: Scan, database: Content, log: Content, path: str) -> tuple[Outcome, Outcome]:
    """The outcomes of the database at `path` and of its log. A blob is the log's if the database's file lacks it."""
    log_path = path + LOG_SUFFIX
    if not (database.head.startswith(SQLITE_MARK) and log.head.startswith(SQLITE_LOG_MARKS)):
        return _outcome(scan, database, path), _outcome(scan, log, log_path)
    database.seekable()  # Each may be read twice.
    log.seekable()
    both = _outcome(scan, WithLog(database, log), path)
    of_log = Outcome()
    of_log.files = 1
    if both.errors or both.not_inspected:  # The reading may not have got as far as the log.
        of_log = _outcome(scan, log, log_path)
        known = {finding.fingerprint for finding in both.findings}
        of_log.findings = [finding for finding in of_log.findings if finding.fingerprint not in known]
    if both.findings:
        stored = {finding.fingerprint for finding in _outcome(scan, database, path).findings}
        of_log.findings += (found._replace(path=log_path) for found in both.findings if found.fingerprint not in stored)
        both.findings = [found for found in both.findings if found.fingerprint in stored]
    return both, of_log


def _outcome(scan: Scan, content: Content, path: str) -> Outcome:
    outcome = Outcome()
    scan(content, path, outcome)
    return outcome
