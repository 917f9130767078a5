"""Makes a clean version of each file, message and file name in some commits."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import copy
from functools import partial
from itertools import chain

from ...containers.content import Content
from ...jobs.file_names import scan_names
from ...jobs.git_objects import in_batches, scanned
from ...jobs.sightings import label
from ...progress import silent
from ...records import Finding, Outcome, Problem, ThoughtleaksError
from ...scanner import scan
from ...sources.git.history import Arrival, Reach
from ...sources.git.objects import GitObject
from .. import companions
from ..call import Call
from ..git_objects import Scrubbed, scrub_objects


class Cleaned:
    """What takes the place of what."""

    def __init__(self, results: Iterable[Scrubbed] = ()) -> None:
        self.files: dict[str, str] = {}  # The id of the clean version, by that of the old one.
        self.messages: dict[str, bytes] = {}  # By the id of the commit or the tag.
        self.names: dict[str, str] = {}  # The clean path, by the old one.
        self.replaced: dict[str, set[str]] = defaultdict(set)  # The fingerprints, by the path as a report gives it.
        for result in results:
            if result.fingerprints:
                self._add(result)

    def _add(self, result: Scrubbed) -> None:
        source = result.source
        self.replaced[label(source)].update(result.fingerprints)
        if source.kind != "blob":
            self.messages[source.id] = result.text
        elif source.id:
            self.files[source.id] = result.new_id
        else:
            self.names[source.path] = os.fsdecode(result.text)


def cleaned(objects: Sequence[GitObject], reached: Reach, call: Call) -> tuple[Cleaned, Outcome]:
    """The outcome has the findings that are left, and an error for each file that cannot be made clean."""
    results = [*_of_objects([found for found in objects if not found.log], call), *_of_names(reached.names, call)]
    results = _without_keyless_copies(results, call)
    results += _of_databases([found for found in objects if found.log], call)
    results += _with_companions([result.source for result in results if result.new_id], reached)
    outcome = _merged(results)
    outcome.files = len(objects)
    return Cleaned(results), outcome


def _of_objects(objects: Sequence[GitObject], call: Call) -> Iterator[Scrubbed]:
    return chain.from_iterable(in_batches(partial(_of_a_batch, call), objects, call.options.jobs))


def _of_a_batch(call: Call, objects: Sequence[GitObject]) -> list[Scrubbed]:
    """Leaves out the clean objects, of which a history may have millions."""
    return [result for result in scrub_objects(call, objects) if result.fingerprints or _has_news(result.outcome)]


def _has_news(outcome: Outcome) -> bool:
    return bool(outcome.findings or outcome.errors or outcome.not_inspected)


def _of_names(names: Mapping[str, Arrival], call: Call) -> Iterator[Scrubbed]:
    """A name stands as an object with no id."""
    options = copy(call.options)
    options.remove = False  # Without their placeholders, two names could be the same.
    call = Call(options, call.policy._replace(unpack=False))
    for path in dict.fromkeys(finding.path for finding in scan_names(names, call.policy).findings):
        source, name, outcome = GitObject("", "blob", 0, *names[path]), Content(os.fsencode(path)), Outcome()
        try:
            blobs = call.blobs_in(name, "", outcome)
            clean = call.scrubbed(name, blobs, "", outcome, silent, call.vault_of(None).save)
        except ThoughtleaksError as error:
            yield _refused(source, f"its name {error}")
        else:
            fingerprints = [blob.finding.fingerprint for blob in blobs]
            yield Scrubbed(source, outcome, fingerprints, text=b"".join(clean.chunks()))


def _without_keyless_copies(results: list[Scrubbed], call: Call) -> list[Scrubbed]:
    """A blob that stands without its key in another file is of low confidence there, and just as real."""
    real = {fingerprint for result in results for fingerprint in result.fingerprints}
    left = {result.source: result.outcome.findings for result in results if result.source.id}
    holders = {source: findings for source, findings in left.items() if real & _fingerprints(findings)}
    if not holders:
        return results
    # They are scrubbed anew as by --all, with every other low-confidence value allowed.
    others = _fingerprints(chain.from_iterable(holders.values())) - real
    options = copy(call.options)
    options.all = True
    again = list(_of_objects(list(holders), Call(options, call.policy._replace(allowed=call.policy.allowed | others))))
    for result in again:
        result.outcome.findings = [finding for finding in holders[result.source] if finding.fingerprint in others]
    return [*(result for result in results if result.source not in holders), *again]


def _fingerprints(findings: Iterable[Finding]) -> set[str]:
    return {finding.fingerprint for finding in findings}


def _of_databases(with_logs: Sequence[GitObject], call: Call) -> Iterator[Scrubbed]:
    """These are only scanned, since a write-ahead log would no longer fit a database that was rewritten."""
    for source, outcome, _ in scanned(with_logs, lambda content, name, into: scan(content, name, call.policy, into)):
        if any(finding.confidence == "high" for finding in outcome.findings):
            yield _refused(source, "cannot be scrubbed: the database is committed with its write-ahead log")
        else:
            yield Scrubbed(source, outcome)


def _with_companions(changed: list[GitObject], reached: Reach) -> Iterator[Scrubbed]:
    """A companion changes whenever its file does, so the same commits have brought it in."""
    stale = companions.among(reached.names.keys() | reached.excluded, {found.path for found in changed})
    for found in changed:
        if found.path in stale:
            yield _refused(found, f"cannot be scrubbed: {stale[found.path]} would no longer fit it")


def _refused(source: GitObject, reason: str) -> Scrubbed:
    outcome = Outcome()
    outcome.errors.append(Problem(source.path, reason))
    return Scrubbed(source, outcome)


def _merged(results: list[Scrubbed]) -> Outcome:
    """Names each value that is left once, and each file that failed once, at its first commit."""
    outcome = Outcome()
    left: dict[str, Finding] = {}
    errors: dict[tuple[str, str], Problem] = {}
    for source, its, *_ in sorted(results, key=_age):
        path = label(source)
        where = f" (in commit {source.commit[:12]})" if source.commit else ""
        for finding in its.findings:
            left.setdefault(finding.fingerprint, finding._replace(path=path))
        for _, reason in its.errors:
            errors.setdefault((path, reason), Problem(path, reason + where))
        outcome.not_inspected += (Problem(path, reason) for _, reason in its.not_inspected)
    outcome.findings, outcome.errors = list(left.values()), list(errors.values())
    return outcome


def _age(result: Scrubbed) -> tuple[int, str, str]:
    return result.source.order, result.source.path, result.source.id
