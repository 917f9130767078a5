"""Reduces the findings of many objects to one for each blob, so that memory does not grow with a file's versions."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence, Set
from functools import partial
from sys import intern
from typing import NamedTuple

from ..records import Finding, Outcome, Policy
from ..scanner.versions import Versions
from ..sources.git.history import noted_by
from ..sources.git.objects import GitObject
from .git_objects import in_batches, scanned


class Sighting(NamedTuple):
    precedence: tuple[object, ...]  # Of a blob's sightings, the one where this is least is reported.
    source: GitObject
    finding: Finding


# Objects of which each holds the blobs of those before it, each with the fingerprints that it adds.
Growth = list[tuple[GitObject, tuple[str, ...]]]


class Sightings:
    def __init__(self) -> None:
        self.first: dict[str, Sighting] = {}  # By fingerprint.
        self.at_head: set[str] = set()
        self.growths: list[Growth] = []  # Every object that holds a blob is in one.
        self.problems = Outcome()

    def note(self, source: GitObject, findings: Iterable[Finding]) -> None:
        for finding in findings:
            precedence = finding.confidence != "high", source.order, not finding.field, source.path, finding.line
            known = self.first.get(finding.fingerprint)
            if known is None or (precedence, source.id) < (known.precedence, known.source.id):
                self.first[finding.fingerprint] = Sighting(precedence, source, finding)

    def note_problems(self, source: GitObject, outcome: Outcome) -> None:
        for problem in outcome.errors:
            self.problems.errors.append(problem._replace(path=label(source)))
        for problem in outcome.not_inspected:
            self.problems.not_inspected.append(problem._replace(path=label(source)))
        self.problems.allowed += outcome.allowed

    def add(self, other: Sightings) -> None:
        for sighting in other.first.values():
            self.note(sighting.source, (sighting.finding,))
        self.at_head |= other.at_head
        self.growths += other.growths
        self.problems.add(other.problems)


def sightings_in(objects: Sequence[GitObject], policy: Policy, head: Set[str], jobs: int | None) -> Sightings:
    """`head` has the ids of the files at HEAD."""
    sightings = Sightings()
    for batch in in_batches(partial(_scan_batch, policy, head), objects, jobs):
        sightings.add(batch)
    return sightings


def _scan_batch(policy: Policy, head: Set[str], objects: Sequence[GitObject]) -> Sightings:
    sightings = Sightings()
    grown: list[tuple[GitObject, list[Finding]]] = []
    for found, outcome, was_appended_to in scanned(objects, Versions(policy).scan):
        if grown and not was_appended_to:
            _settle(grown, head, sightings)
            grown = []
        if grown or outcome.findings:
            grown.append((found, outcome.findings))
        sightings.note_problems(found, outcome)
    _settle(grown, head, sightings)
    return sightings


def _settle(grown: list[tuple[GitObject, list[Finding]]], head: Set[str], sightings: Sightings) -> None:
    """Each version also holds the findings of those before it, and a longer one may have been committed first."""
    if not grown:
        return
    # Interned, so that a blob in a thousand versions costs a pointer in each.
    growth = [(version, tuple({intern(found.fingerprint) for found in findings})) for version, findings in grown]
    sightings.growths.append(growth)
    oldest, is_at_head = None, False
    for version, findings in reversed(grown):
        if oldest is None or version.order <= oldest.order:
            oldest = version
        is_at_head = is_at_head or version.id in head
        sightings.note(oldest, findings)
        if is_at_head:
            sightings.at_head.update(finding.fingerprint for finding in findings)


def label(found: GitObject) -> str:
    """What a report gives as the object's path."""
    if found.kind == "commit":
        return "(commit message)"
    if found.kind == "tag":
        return f"(message of tag {found.path})"
    if re.fullmatch("[0-9a-f]{40}|[0-9a-f]{64}", noted_by(found.path)):
        return f"(note on {noted_by(found.path)[:12]})"
    return found.path or f"(object {found.id[:12]})"
