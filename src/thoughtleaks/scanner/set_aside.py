"""The members of an archive that may be a SQLite database and its log, which are read when both have come."""

from __future__ import annotations

import io
from collections.abc import Iterator
from typing import IO, NamedTuple

from ..containers.content import Content, chunks_between
from ..formats.kinds import SQLITE_LOG_MARKS, SQLITE_MARK
from ..formats.sqlite_pairs import JOURNAL_MODE, LOG_SUFFIX, WithLog
from .findings import Place

_USES_A_LOG = b"\2\2"
# The log would no longer fit a rewritten database, and would ruin it.
_WHY_UNSCRUBBABLE = "it holds a database with its write-ahead log; unpack both, and scrub them"


class _Member(NamedTuple):
    place: Place
    start: int  # In the temporary file.
    end: int
    is_a_log: bool


def may_be_half_of_a_pair(head: bytes) -> bool:
    if head.startswith(SQLITE_MARK):
        return head[JOURNAL_MODE] == _USES_A_LOG
    return head.startswith(SQLITE_LOG_MARKS)


class SetAside:
    """They wait in one nameless temporary file, since a tar can be read only once."""

    def __init__(self) -> None:
        self._file: IO[bytes] | None = None
        self._members: list[_Member] = []

    def add(self, content: Content, place: Place) -> None:
        from tempfile import TemporaryFile  # Slow to load, and seldom needed.

        self._file = self._file or TemporaryFile()  # noqa: SIM115 - `close` ends it.
        start = self._file.seek(0, io.SEEK_END)
        self._file.writelines(content.chunks())
        self._members.append(_Member(place, start, self._file.tell(), content.head.startswith(SQLITE_LOG_MARKS)))

    def contents(self) -> Iterator[tuple[Content, Place]]:
        """Each database, with its log if it has one, and each other log. The caller closes them."""
        logs = {member.place.name: member for member in self._members if member.is_a_log}
        paired = set()
        for member in (member for member in self._members if not member.is_a_log):
            log = logs.get(member.place.name + LOG_SUFFIX)
            if not log:
                yield self._content(member), member.place
                continue
            paired.add(log.start)
            place = member.place._replace(why_unscrubbable=_WHY_UNSCRUBBABLE)
            yield WithLog(self._content(member), self._content(log)), place
        for member in self._members:
            if member.is_a_log and member.start not in paired:
                yield self._content(member), member.place

    def _content(self, member: _Member) -> Content:
        assert self._file
        return Content.kept(chunks_between(self._file, member.start, member.end))

    def close(self) -> None:
        if self._file:
            self._file.close()
