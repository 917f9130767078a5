"""One repository's history to findings: each blob once, with where it came from and whether it is still there."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from ..parallel.work import get_ready
from ..records import Finding, Origin, Outcome, Policy, Problem
from ..sources.git import history, lfs
from ..sources.git.history import IsExcluded, Range, Reach
from ..sources.git.objects import GitObject, present
from .file_names import scan_names
from .sightings import Sighting, Sightings, label, sightings_in


class Audit(NamedTuple):
    range: Range
    policy: Policy
    is_excluded: IsExcluded | None
    jobs: int | None
    repository: str = "."
    with_notes: bool = False  # Adds the notes on what the range reaches.
    proposed: Mapping[str, str] = {}  # The refs that a push would set, with their ids.


class _Reader:
    """Scans objects, and remembers which blobs it saw in the files at HEAD, so as not to read those again."""

    def __init__(self, audit: Audit) -> None:
        self._policy = audit.policy._replace(allowed=frozenset())  # Applied later, to count each blob once.
        self._jobs = audit.jobs
        self._head = history.files_of("HEAD")
        self._unread = {name: path for path, name in self._head.items()}
        self._at_head: set[str] = set()

    def read(self, objects: Sequence[GitObject]) -> Sightings:
        head = {found.id for found in objects if self._unread.pop(found.id, None) is not None}
        sightings = sightings_in(objects, self._policy, head, self._jobs)
        self._at_head |= sightings.at_head
        return sightings

    def in_names(self, paths: Iterable[str]) -> list[Finding]:
        return scan_names(paths, self._policy).findings

    def held_by(self, objects: Sequence[GitObject], paths: Iterable[str]) -> set[str]:
        """The fingerprints in the objects and in the names."""
        return {*self.read(lfs.with_content(objects)).first, *(found.fingerprint for found in self.in_names(paths))}

    def at_head(self, wanted: Iterable[str]) -> set[str]:
        if not self._at_head.issuperset(wanted):
            held = self.held_by(present(self._unread), self._head)
            self._at_head |= held
        return self._at_head


def outcome_of(audit: Audit) -> Outcome:
    reached = history.reach(audit.range, audit.is_excluded, get_ready)
    notes = history.notes_on({found.id for found in reached.objects}) if audit.with_notes else ()
    objects = lfs.with_content([*reached.objects, *notes])
    reader = _Reader(audit)
    sightings = reader.read(objects)
    for finding in reader.in_names(reached.names):
        sightings.note(GitObject("", "blob", 0, *reached.names[finding.path]), (finding,))
    outcome = sightings.problems
    outcome.files, outcome.bytes = len(objects), sum(found.size for found in objects)
    outcome.excluded = len(reached.excluded)
    outcome.errors += (Problem(".", gap) for gap in reached.gaps)
    new = sightings.first.keys() - audit.policy.allowed
    outcome.allowed += len(sightings.first) - len(new)
    if new and audit.range.base:
        new = _not_in_base(new, audit.range, reached, reader)
    if new:
        outcome.findings += _attributed([sightings.first[name] for name in sorted(new)], audit, reader.at_head(new))
    return outcome


def _not_in_base(new: set[str], wanted: Range, reached: Reach, reader: _Reader) -> set[str]:
    """Most blobs that the base has are in the files that were edited, so its whole history is the last resort."""
    new = new - reader.held_by(present(reached.replaced), reached.replaced.values())
    if new:
        base = history.reach(Range(wanted.base))
        new -= reader.held_by([found for found in base.objects if found.id not in reached.replaced], base.names)
    return new


def _attributed(sightings: list[Sighting], audit: Audit, at_head: set[str]) -> Iterator[Finding]:
    from ..sources.git.origins import authors, refs_reaching

    sources = {sighting.source for sighting in sightings}
    signed = authors(sorted({one.commit or one.id for one in sources if one.commit or one.kind != "blob"}))
    refs = refs_reaching({one.commit or one.id for one in sources}, audit.range.base, audit.proposed)
    for _, source, finding in sightings:
        holder = source.commit or source.id
        author, date = signed.get(holder, (None, None))
        is_at_head = finding.fingerprint in at_head
        origin = Origin(source.commit or None, author, date, is_at_head, audit.repository, refs[holder])
        yield finding._replace(path=label(source), origin=origin)
