"""`thoughtleaks history`."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence, Set
from contextlib import suppress
from typing import NamedTuple

from ..records import Finding, Origin, Outcome, Policy, Problem
from ..settings.exclusion import Exclusion
from ..sources.git import history
from ..sources.git.history import Arrival
from ..sources.git.objects import GitObject, described
from ..sources.git.push import pushed_revisions
from ..sources.git.run import GitError, top_level
from .finish import finish
from .history_advice import after_history
from .options import Options, settings_for
from .staged import scan_objects

_NOWHERE = 2**63  # The order of an object that no commit brought in, such as a tag.


class _Sighting(NamedTuple):
    arrival: Arrival
    source: GitObject
    finding: Finding


def run(options: Options) -> int:
    top = top_level()
    policy, exclusion = settings_for(options)
    if options.pre_push:
        revisions = pushed_revisions(options.paths)
    else:
        revisions = history.resolved(options.paths) or list(history.EVERYTHING)
    outcome = _Audit(revisions, policy, exclusion, top, options).outcome() if revisions else Outcome()
    advice = after_history(outcome, pre_push=options.pre_push) if outcome.findings else ()
    return finish(outcome, options, advice, history=True, quiet=options.pre_push)


class _Audit:
    def __init__(self, revisions: list[str], policy: Policy, exclusion: Exclusion, top: str, options: Options) -> None:
        self._revisions = revisions
        self._allowed = policy.allowed
        self._policy = policy._replace(allowed=frozenset())  # Applied later, to count each blob once.
        self._exclusion = exclusion
        self._top = top
        self._options = options
        self._with_notes = bool(options.paths) and not options.pre_push
        self._fingerprints: dict[str, Set[str]] = {}  # Of every object scanned so far.

    def outcome(self) -> Outcome:
        objects, gaps = history.reach(self._revisions, notes=self._with_notes)
        outcome = Outcome()
        outcome.files, outcome.bytes = len(objects), sum(found.size for found in objects)
        outcome.errors += (Problem(".", gap) for gap in gaps)
        first: dict[str, _Sighting] = {}
        for sighting in sorted(self._sightings(objects, outcome), key=_precedence):
            first.setdefault(sighting.finding.fingerprint, sighting)
        outcome.allowed += len(first.keys() & self._allowed)
        sightings = [sighting for name, sighting in first.items() if name not in self._allowed]
        if sightings and self._options.pre_push:
            sightings = self._unpublished(sightings)
        if sightings:
            outcome.findings = self._attributed(sightings)
        return outcome

    def _scan(self, objects: Sequence[GitObject]) -> list[tuple[GitObject, Outcome]]:
        notable = scan_objects(objects, self._policy, self._options.jobs)
        self._fingerprints.update(dict.fromkeys((found.id for found in objects), frozenset()))
        self._fingerprints.update((found.id, {one.fingerprint for one in its.findings}) for found, its in notable)
        return notable

    def _sightings(self, objects: Sequence[GitObject], outcome: Outcome) -> Iterator[_Sighting]:
        """Each finding at the first path of its object that is not excluded. Problems go to `outcome`."""
        notable = self._scan(objects)
        if not notable:
            return
        revisions = self._revisions + (history.notes_refs() if self._with_notes else [])
        try:
            arrivals = history.arrivals(revisions, {found.id for found, _ in notable})
        except GitError as error:  # A partial clone lacks trees.
            outcome.errors.append(Problem(".", f"could not tell which commits added the findings: {error}"))
            arrivals = {}
        for found, its in notable:
            places = arrivals.get(found.id) or [Arrival(_NOWHERE, "", found.path, ())]
            arrival = next((place for place in places if not self._is_excluded(found, place.path)), None)
            if arrival:
                path = _label(found, arrival.path)
                outcome.errors += (problem._replace(path=path) for problem in its.errors)
                outcome.not_inspected += (problem._replace(path=path) for problem in its.not_inspected)
                outcome.allowed += its.allowed
                yield from (_Sighting(arrival, found, finding._replace(path=path)) for finding in its.findings)

    def _is_excluded(self, found: GitObject, path: str) -> bool:
        return found.kind == "blob" and bool(path) and self._exclusion.covers(os.path.join(self._top, path))

    def _held_by(self, objects: dict[str, str]) -> set[str]:
        """The fingerprints in the given objects, of which only the new ones are read."""
        with suppress(GitError):  # A partial clone lacks some. What was already read still counts.
            self._scan(described({name: path for name, path in objects.items() if name not in self._fingerprints}))
        return set().union(*(self._fingerprints.get(name, ()) for name in objects))

    def _unpublished(self, sightings: list[_Sighting]) -> list[_Sighting]:
        """Without the blobs that the remote has. Most are in the version of the file that was edited."""
        remote = [revision[1:] for revision in self._revisions if revision.startswith("^")]
        if not remote:
            return sightings
        theirs = {found.id: found.path for found in history.reach(remote).objects}
        edited = {name: theirs[name] for sighting in sightings for name in sighting.arrival.replaced if name in theirs}
        for objects in (edited, theirs):
            published = self._held_by(objects) if sightings else set()
            sightings = [sighting for sighting in sightings if sighting.finding.fingerprint not in published]
        return sightings

    def _attributed(self, sightings: list[_Sighting]) -> list[Finding]:
        try:
            at_head = self._held_by(history.head_files())
        except GitError:
            at_head = set()
        signed = [one.arrival.commit or (one.source.id if one.source.kind != "blob" else "") for one in sightings]
        authors = history.authors(sorted(set(signed) - {""}))
        return [
            finding._replace(
                origin=Origin(arrival.commit or None, *authors.get(name, (None, None)), finding.fingerprint in at_head)
            )
            for (arrival, _, finding), name in zip(sightings, signed, strict=True)
        ]


def _precedence(sighting: _Sighting) -> tuple[object, ...]:
    finding = sighting.finding
    return finding.confidence != "high", sighting.arrival.order, not finding.field, finding.path, finding.line


def _label(found: GitObject, path: str) -> str:
    if found.kind != "blob":
        return f"({found.kind} message)" if found.kind == "commit" else f"(message of tag {found.path})"
    if re.fullmatch("[0-9a-f]{40}|[0-9a-f]{64}", path.replace("/", "")):
        return f"(note on {path.replace('/', '')[:12]})"
    return path or f"(object {found.id[:12]})"
