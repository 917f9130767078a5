"""One large file as several shares, which different processes scan at the same time."""

from __future__ import annotations

import re
from typing import IO, NamedTuple

from ..containers.content import CHUNK, Content, chunks_between
from ..containers.kinds import is_media, kind_of
from ..detector import HEAD, SUPPORT_REACH, Finder, Resolver, Section, Traffic, is_binary
from ..records import Outcome, Policy
from .findings import Findings, Place
from .limits import LimitError
from .walk import Walk

# The parts of these can be read in any order, and skipping one costs nothing.
_SHARED_KINDS = ("parquet", "arrow", "zip")


class Share(NamedTuple):
    """What one process has found. Lines and columns count from the start of the share."""

    findings: Findings
    resolver: Resolver[Place]
    traffic: Traffic
    end: tuple[int, int]  # The line and column at which the next share starts.


def can_be_shared(head: bytes, path: str, policy: Policy) -> bool:
    kind = kind_of(head, path, None)
    return kind in _SHARED_KINDS and policy.unpack if kind else not (is_binary(head) and is_media(path))


def scan_share(
    content: Content, path: str, policy: Policy, share: tuple[int, int], pieces: tuple[bytes, ...]
) -> Share | None:
    """Scans the k-th of n shares. None means that the file must be scanned whole after all."""
    # Past this part of the limit, the scan of the whole file tells whether the limit itself is passed.
    policy = policy._replace(max_unpacked_bytes=policy.max_unpacked_bytes // share[1])
    walk, kind = Walk(path, policy, Traffic()).anew(pieces=pieces), kind_of(content.head, path, None)
    place, end = walk.top(content), (1, 1)
    try:
        if kind:
            walk.open(content, kind, place, share)
        else:
            file, size = content.seekable(), content.size()
            start, stop = (_cut(file, size * number // share[1], size) for number in (share[0], share[0] + 1))
            section = Section(max(0, start - SUPPORT_REACH), start, stop, head=content.head[:HEAD])
            finder = Finder(walk.search_at(place), walk.traffic, section)
            walk.take(finder.matches(chunks_between(file, section.base, min(size, stop + SUPPORT_REACH))), place)
            if finder.cursor.at != stop:  # A value or a collection crosses the cut.
                return None
            end = finder.cursor.line, finder.cursor.column
    except LimitError:
        return None
    return None if walk.unopened else Share(walk.findings, walk.resolver, walk.traffic, end)


def _cut(file: IO[bytes], offset: int, size: int) -> int:
    """A place near `offset` that is unlikely to lie inside a value: after a line, or else after a comma."""
    if offset in (0, size):
        return offset
    file.seek(offset)
    ahead = file.read(CHUNK)
    found = re.search(rb"[}\]]\r?\n", ahead) or re.search(rb"\n", ahead) or re.search(rb"[, ]", ahead)
    return offset + found.end() if found else offset


def joined(shares: list[Share]) -> Outcome:
    """Settles what only the whole file can, and puts each finding at its place in the whole file."""
    resolver: Resolver[tuple[Findings, Place]] = Resolver()
    has_traffic = any(share.traffic.is_known for share in shares)
    for share in shares:
        share.traffic.is_known = has_traffic
        for match, traffic, place in resolver.absorb(share.resolver):
            if resolver.add(match, traffic, (share.findings, place)):
                share.findings.add(match, place, match.verdict.rule_in_traffic or "")
    for match, (findings, place) in resolver.close():
        findings.add(match, place, match.verdict.rule or "")
    outcome, start = Outcome(), (1, 1)
    for share in shares:
        share.findings.close([])
        found = share.findings.outcome
        if start != (1, 1):
            for index, finding in enumerate(found.findings):
                line, column = _moved((finding.line, finding.column), start)
                found.findings[index] = finding._replace(line=line, column=column)
        outcome.add(found)
        start = _moved(share.end, start)
    return outcome


def _moved(place: tuple[int, int], start: tuple[int, int]) -> tuple[int, int]:
    line, column = place
    return (start[0], start[1] + column - 1) if line == 1 else (start[0] + line - 1, column)
