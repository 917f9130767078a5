"""One repository's history to findings: each blob once, with where it came from and whether it is still there."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ..parallel import get_ready
from ..records import Finding, Origin, Outcome, Policy, Problem
from ..sources.git import databases, history, lfs
from ..sources.git.history import IsExcluded, Range, Reach
from ..sources.git.objects import GitObject, present
from ..sources.git.origins import Ranks, Reaching, authors, joined
from .file_names import scan_names
from .sightings import Sightings, label, sightings_in


class Audit(NamedTuple):
    range: Range
    policy: Policy
    is_excluded: IsExcluded | None
    jobs: int | None
    repository: str = "."
    with_notes: bool = False  # Adds the notes on what the range reaches.
    is_of_a_push: bool = False
    proposed: Sequence[tuple[str, str]] = ()  # The refs that a push would set, in the form of `refs.targets`.


class _Reader:
    """Scans objects, and remembers which blobs it saw in the files at HEAD, so as not to read those again."""

    def __init__(self, audit: Audit) -> None:
        self._policy = audit.policy._replace(allowed=frozenset())  # Applied later, to count each blob once.
        self._jobs = audit.jobs
        self._is_excluded = audit.is_excluded
        self._head = history.files_of("HEAD")
        self._unread = {name: path for path, name in self._head.items()}
        self._at_head: set[str] = set()

    def read(self, objects: Sequence[GitObject]) -> Sightings:
        objects = databases.paired(objects, "HEAD", self._is_excluded)
        ids = (half.id for found in objects for half in (found, found.log) if half)
        head = {object_id for object_id in ids if self._unread.pop(object_id, None) is not None}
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


class Survey:
    """The scan of a range. What only a refusal needs, and takes longer, is left for `outcome`."""

    def __init__(self, audit: Audit) -> None:
        self.audit = audit
        self._reader = _Reader(audit)
        self._reached = history.reach(audit.range, audit.is_excluded, get_ready)
        objects = objects_in(self._reached, with_notes=audit.with_notes)
        self._sightings = self._reader.read(objects)
        self._note_names()
        self._outcome = self._sightings.problems
        self._outcome.files = len(objects)
        self._outcome.bytes = sum(found.size for found in objects)
        self._outcome.excluded = len(self._reached.excluded)
        self._outcome.errors += (Problem(".", gap) for gap in self._reached.gaps)
        self._new = self._sightings.first.keys() - audit.policy.allowed
        self._outcome.allowed += len(self._sightings.first) - len(self._new)
        # Most blobs that the base has are in the files that were edited.
        if self._new and audit.range.base:
            replaced = self._reached.replaced
            self._new -= self._reader.held_by(present(replaced), replaced.values())

    @property
    def is_clean(self) -> bool:
        """True if nothing is to be reported. Otherwise the base's history may yet account for all."""
        return not (self._new or self._outcome.errors or self._outcome.not_inspected)

    def outcome(self) -> Outcome:
        if self._new and self.audit.range.base:
            base = history.reach(Range(self.audit.range.base))
            unread = [found for found in base.objects if found.id not in self._reached.replaced]
            self._new -= self._reader.held_by(unread, base.names)
        self._outcome.findings = list(self._attributed()) if self._new else []
        return self._outcome

    def _note_names(self) -> None:
        for finding in self._reader.in_names(self._reached.names):
            name = GitObject("", "blob", 0, *self._reached.names[finding.path])
            self._sightings.note(name, (finding,))
            self._sightings.growths.append([(name, (finding.fingerprint,))])

    def _attributed(self) -> Iterator[Finding]:
        sightings = [self._sightings.first[fingerprint] for fingerprint in sorted(self._new)]
        signed = authors({one.commit or one.id for _, one, _ in sightings if one.commit or one.kind != "blob"})
        at_head = self._reader.at_head(self._new)
        reaching = Reaching(self.audit.range.base, self.audit.proposed)
        ranks = self._ranks_by_blob(reaching)
        for _, source, finding in sightings:
            author, date = signed.get(source.commit or source.id, (None, None))
            origin = Origin(
                source.commit or None,
                author,
                date,
                at_head=finding.fingerprint in at_head,
                repository=self.audit.repository,
                refs=reaching.names(ranks[finding.fingerprint]),
                on_default_branch=reaching.include_default(ranks[finding.fingerprint]),
                is_in_a_push=self.audit.is_of_a_push,
            )
            yield finding._replace(path=label(source), origin=origin)

    def _ranks_by_blob(self, reaching: Reaching) -> dict[str, Ranks]:
        """The refs whose history holds each blob, in whichever object and through whichever commit."""
        by_blob: dict[str, Ranks] = {}
        for growth in self._sightings.growths:
            ranks: Ranks = ()
            for holder, fingerprints in reversed(growth):
                again = self._reached.again.get(holder.id or holder.path, ())
                ranks = joined(ranks, reaching.ranks((holder.id, holder.commit, *again)))
                for fingerprint in fingerprints:
                    by_blob[fingerprint] = joined(by_blob.get(fingerprint, ()), ranks)
        return by_blob


def objects_in(reached: Reach, *, with_notes: bool) -> Sequence[GitObject]:
    """What there is to read."""
    objects = reached.objects
    if with_notes:
        objects = [*objects, *history.notes_on({found.id for found in objects})]
    return lfs.with_content(objects)


def outcome_of(audit: Audit) -> Outcome:
    return Survey(audit).outcome()
