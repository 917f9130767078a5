"""Makes a clean version of each file, message and file name that holds a blob."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from functools import partial
from typing import NamedTuple

from ...containers.content import Content
from ...jobs.file_names import scan_names
from ...jobs.git_objects import in_batches, scanned
from ...jobs.sightings import label
from ...records import Finding, Outcome, Policy, Problem, ThoughtleaksError
from ...scanner import scan
from ...scrubber import Keep, Original, blobs_in, scrubbed
from ...sources.git.history import Arrival
from ...sources.git.objects import GitObject
from .. import staging
from ..vault import Vault
from . import companions
from .store import Store

_MOST_BYTES_UNSAVED = 8 * 1024 * 1024


class _Saver:
    """Gives the vault each blob once, and many at a time, since every saving waits for the disk."""

    def __init__(self, vault: Vault | None) -> None:
        self._vault = vault
        self._seen: set[str] = set()
        self._unsaved: list[Original] = []
        self._bytes_unsaved = 0

    def keep(self, originals: Iterable[Original]) -> None:
        for original in originals:
            if original.key not in self._seen:
                self._seen.add(original.key)
                self._unsaved.append(original)
                self._bytes_unsaved += len(original.written)
            if self._bytes_unsaved > _MOST_BYTES_UNSAVED:
                self.save()

    def save(self) -> None:
        if self._vault and self._unsaved:
            self._vault.save(self._unsaved)
        self._unsaved, self._bytes_unsaved = [], 0


class Cleaner(NamedTuple):
    """How to clean."""

    policy: Policy
    vault: Vault | None
    remove: bool
    low_too: bool
    dry_run: bool

    def clean(self, keep: Keep, content: Content, name: str, outcome: Outcome) -> tuple[Content, list[Finding]] | None:
        """The clean content and what it has lost, if anything. `outcome` gets the findings that are left."""
        content.seekable()
        blobs = blobs_in(content, name, self.policy, outcome, low_too=self.low_too)
        if not blobs:
            return None
        outcome.findings.clear()
        clean = scrubbed(content, blobs, name, self.policy, remove=self.remove, keep=keep, left=outcome)
        return clean, [blob.finding for blob in blobs]


class Cleaned:
    def __init__(self) -> None:
        self.files: dict[str, str] = {}  # The id of the clean version, by that of the old one.
        self.messages: dict[str, bytes] = {}  # By the id of the commit or the tag.
        self.names: dict[str, str] = {}  # The clean path, by the old one.
        self.replaced: dict[str, set[str]] = {}  # The fingerprints, by the path as a report gives it.
        self.in_lfs: set[str] = set()  # Some of those paths.
        self.left: dict[GitObject, list[Finding]] = {}
        self.failures: list[tuple[GitObject, str]] = []
        self.not_inspected: list[Problem] = []
        self.objects = 0

    def add(self, other: Cleaned) -> None:
        self.files |= other.files
        self.messages |= other.messages
        for path, fingerprints in other.replaced.items():
            self.replaced.setdefault(path, set()).update(fingerprints)
        self.in_lfs |= other.in_lfs
        self.left |= other.left
        self.failures += other.failures
        self.not_inspected += other.not_inspected

    def note(self, path: str, findings: list[Finding]) -> None:
        self.replaced.setdefault(path, set()).update(finding.fingerprint for finding in findings)

    def note_problems(self, source: GitObject, outcome: Outcome) -> None:
        self.failures += ((source, error.reason) for error in outcome.errors)
        self.not_inspected += (problem._replace(path=label(source)) for problem in outcome.not_inspected)
        if outcome.findings and not outcome.errors:
            self.left[source] = outcome.findings

    @property
    def fingerprints(self) -> set[str]:
        return set().union(*self.replaced.values())

    def outcome(self) -> Outcome:
        """Names each value that is left once, and each file that failed once, at its first commit."""
        outcome = Outcome()
        outcome.files, outcome.not_inspected = self.objects, self.not_inspected
        left: dict[str, Finding] = {}
        for source in sorted(self.left, key=_age):
            for finding in self.left[source]:
                left.setdefault(finding.fingerprint, finding._replace(path=label(source)))
        outcome.findings = list(left.values())
        errors: dict[tuple[str, str], Problem] = {}
        for source, reason in sorted(self.failures, key=lambda failure: _age(failure[0])):
            where = f" (in commit {source.commit[:12]})" if source.commit else ""
            errors.setdefault((label(source), reason), Problem(label(source), reason + where))
        outcome.errors = list(errors.values())
        return outcome


def _age(source: GitObject) -> tuple[int, str, str]:
    return source.order, source.path, source.id


def cleaned(objects: Sequence[GitObject], names: Mapping[str, Arrival], cleaner: Cleaner, jobs: int | None) -> Cleaned:
    result = Cleaned()
    result.objects = len(objects)
    _clean_objects([found for found in objects if not found.log], cleaner, jobs, result)
    _clean_names(names, cleaner, result)
    _clean_copies(cleaner, jobs, result)
    _check_databases([found for found in objects if found.log], cleaner, result)
    result.failures += companions.in_the_way(found for found in objects if found.id in result.files)
    return result


def _clean_objects(objects: Sequence[GitObject], cleaner: Cleaner, jobs: int | None, result: Cleaned) -> None:
    for batch in in_batches(partial(_clean_batch, cleaner), objects, jobs):
        result.add(batch)


def _clean_copies(cleaner: Cleaner, jobs: int | None, result: Cleaned) -> None:
    """A blob that stands without its key in another file is of low confidence there, and just as real."""
    real = result.fingerprints
    holders = [source for source, left in result.left.items() if source.id and not real.isdisjoint(_fingerprints(left))]
    if not holders:
        return
    left = {source: result.left.pop(source) for source in holders}
    others = set().union(*map(_fingerprints, left.values())) - real
    policy = cleaner.policy._replace(allowed=cleaner.policy.allowed | others)
    _clean_objects(holders, cleaner._replace(policy=policy, low_too=True), jobs, result)
    for source, findings in left.items():
        result.left[source] = [finding for finding in findings if finding.fingerprint in others]


def _check_databases(with_logs: Sequence[GitObject], cleaner: Cleaner, result: Cleaned) -> None:
    """These are only scanned, since a write-ahead log would no longer fit a database that was rewritten."""
    for source, outcome, _ in scanned(with_logs, lambda content, name, into: scan(content, name, cleaner.policy, into)):
        result.note_problems(source, outcome)
        if any(finding.confidence == "high" for finding in outcome.findings):
            result.failures.append((source, "cannot be scrubbed: the database is committed with its write-ahead log"))


def _fingerprints(findings: list[Finding]) -> set[str]:
    return {finding.fingerprint for finding in findings}


def _clean_batch(cleaner: Cleaner, objects: Sequence[GitObject]) -> Cleaned:
    result, saver = Cleaned(), _Saver(cleaner.vault)
    with closing(Store()) as store:
        for source, outcome, change in scanned(objects, partial(cleaner.clean, saver.keep)):
            result.note_problems(source, outcome)
            if isinstance(change, tuple):
                clean, findings = change
                result.note(label(source), findings)
                with closing(clean):
                    _record(source, clean, store, result, dry_run=cleaner.dry_run)
        if not (cleaner.dry_run or result.failures):
            saver.save()
            store.save()
    return result


def _record(source: GitObject, clean: Content, store: Store, result: Cleaned, *, dry_run: bool) -> None:
    if source.kind != "blob":
        result.messages[source.id] = b"".join(clean.chunks())
    elif source.stored and not dry_run:
        result.files[source.id] = staging.stored(clean.chunks(), in_lfs=True)
        result.in_lfs.add(source.path)
    else:
        size = clean.size()
        result.files[source.id] = store.add_chunks("blob", clean.chunks(), size)


def _clean_names(names: Mapping[str, Arrival], cleaner: Cleaner, result: Cleaned) -> None:
    """A name always gets a placeholder, since without the blob two names could be the same."""
    cleaner = cleaner._replace(policy=cleaner.policy._replace(unpack=False), remove=False)
    saver = _Saver(cleaner.vault)
    for path in dict.fromkeys(finding.path for finding in scan_names(names, cleaner.policy).findings):
        source, outcome = GitObject("", "blob", 0, *names[path]), Outcome()
        try:
            change = cleaner.clean(saver.keep, Content(os.fsencode(path)), "", outcome)
        except ThoughtleaksError as error:
            result.failures.append((source, f"its name {error}"))
            continue
        result.left[source] = outcome.findings
        if change:
            clean, findings = change
            result.names[path] = os.fsdecode(b"".join(clean.chunks()))
            result.note(path, findings)
    saver.save()
