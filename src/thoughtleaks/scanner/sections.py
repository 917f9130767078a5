"""One large file as several sections, which different processes scan at the same time."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Callable, Iterator
from typing import IO, NamedTuple

from ..containers.content import CHUNK, Content, chunks_between
from ..containers.kinds import is_media, kind_of
from ..detector import HEAD, SUPPORT_REACH, Finder, Resolver, Section, Traffic, is_binary
from ..records import Finding, Policy
from .findings import Findings, Place
from .limits import Budget, LimitError
from .walk import Walk

# The parts of these can be read in any order, and skipping one costs nothing.
_DIVISIBLE_KINDS = ("parquet", "arrow", "zip")
_Position = tuple[int, int]  # A line and a column.
_START = (1, 1)


class Scanned(NamedTuple):
    """What was found in one section. Lines and columns count from its start."""

    findings: Findings
    resolver: Resolver[Place]
    traffic: Traffic
    end: _Position  # Where the next section starts.


class SectionWalk(Walk):
    """A walk that can also take a single section of a file."""

    def __init__(self, path: str, policy: Policy, *, locate: bool = False) -> None:
        super().__init__(path, policy, Traffic(), locate=locate)

    def watched(self, chunks: Iterator[bytes], place: Place, offset: int) -> Iterator[bytes]:
        """The chunks of a text from `offset` on pass through here, for a subclass to see."""
        return chunks

    def needs_the_whole(self) -> bool:
        """Whether the walk has met something that only a walk through the whole file can deal with."""
        return bool(self.unopened)

    def scan_section(self, content: Content, number: int, count: int, pieces: tuple[bytes, ...] = ()) -> Scanned | None:
        """Scans one of `count` sections, also for these pieces of blobs. None means that this was in vain."""
        self._plain_pieces = pieces
        # Past this part of the limit, the scan of the whole file tells whether the limit itself is passed.
        limit = self.policy.max_unpacked_bytes // count
        self.budget = Budget(self.policy._replace(max_unpacked_bytes=limit), content.size())
        end: _Position | None = _START
        try:
            if kind := kind_of(content.head, self.path, None):
                self.open(content, kind, self.top(content), (number, count))
            else:
                end = self._scan_text(content, number, count)
        except LimitError:
            return None
        if not end or self.needs_the_whole():
            return None
        return Scanned(self.findings, self.resolver, self.traffic, end)

    def _scan_text(self, content: Content, number: int, count: int) -> _Position | None:
        """Returns where the section ends, unless a value or a collection crosses that cut."""
        file, size, place = content.seekable(), content.size(), self.top(content)
        start = _cut(file, size * number // count, size)
        stop = _cut(file, size * (number + 1) // count, size)
        section = Section(max(0, start - SUPPORT_REACH), start, stop, head=content.head[:HEAD])
        chunks = self.watched(chunks_between(file, section.base, min(size, stop + SUPPORT_REACH)), place, section.base)
        finder = Finder(self.search_at(place), self.traffic, section)
        self.take(finder.matches(chunks), place)
        deque(chunks, maxlen=0)  # The finder may stop before the context ends.
        return (finder.cursor.line, finder.cursor.column) if finder.cursor.at == stop else None


# Takes new walks through the sections of some content, on all cores. None means that it takes one ordinary walk.
Divide = Callable[[Content, Callable[[], SectionWalk]], Findings | None]


def can_be_divided(head: bytes, path: str, policy: Policy) -> bool:
    if kind := kind_of(head, path, None):
        return kind in _DIVISIBLE_KINDS and policy.unpack
    return not (is_binary(head) and is_media(path))


def _cut(file: IO[bytes], offset: int, size: int) -> int:
    """A place near `offset` that is unlikely to lie inside a value: after a line, or else after a comma."""
    if offset in (0, size):
        return offset
    file.seek(offset)
    ahead = file.read(CHUNK)
    found = re.search(rb"[}\]]\r?\n", ahead) or re.search(rb"\n", ahead) or re.search(rb"[, ]", ahead)
    return offset + found.end() if found else offset


def joined(sections: list[Scanned]) -> Findings:
    """The findings of the whole file, each at its place there."""
    _settle(sections)
    whole, start = sections[0].findings, sections[0].end
    for findings, _, _, end in sections[1:]:
        if start != _START:
            _move(findings, start)
        whole.outcome.add(findings.outcome)
        if whole.located is not None:
            whole.located += findings.located or []
        start = _moved(end, start)
    return whole


def _settle(sections: list[Scanned]) -> None:
    """Only the whole file tells whether it shows model traffic, and which of its runs are copies."""
    resolver: Resolver[tuple[Findings, Place]] = Resolver()
    has_traffic = any(section.traffic.is_known for section in sections)
    for section in sections:
        section.traffic.is_known = has_traffic
        for match, traffic, place in resolver.absorb(section.resolver):
            if resolver.add(match, traffic, (section.findings, place)):
                section.findings.add(match, place, match.verdict.rule_in_traffic or "")
    for match, (findings, place) in resolver.close():
        findings.add(match, place, match.verdict.rule or "")
    for section in sections:
        section.findings.close([])


def _move(findings: Findings, start: _Position) -> None:
    def moved(finding: Finding) -> Finding:
        line, column = _moved((finding.line, finding.column), start)
        return finding._replace(line=line, column=column)

    listed = findings.outcome.findings
    for index, finding in enumerate(listed):  # In place, since there may be a million.
        listed[index] = moved(finding)
    if findings.located:
        findings.located = [one._replace(finding=moved(one.finding)) for one in findings.located]


def _moved(position: _Position, start: _Position) -> _Position:
    line, column = position
    if line == 1:
        return start[0], start[1] + column - 1
    return start[0] + line - 1, column
