"""Scanning git objects: those in the index for `scan`, and any others for `history`."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import closing
from functools import partial

from ..records import Outcome, Policy
from ..scanner.versions import Versions
from ..settings.exclusion import Exclusion
from ..sources.git import index
from ..sources.git.objects import GitObject, contents
from .work import merged, problem_for, spread


def scan_objects(objects: Sequence[GitObject], policy: Policy, jobs: int | None) -> list[tuple[GitObject, Outcome]]:
    """The outcome of each object that has anything to report."""
    if not objects:
        return []
    # Each batch starts a git of its own, so there are few.
    sizes = [wanted.size for wanted in objects]
    batches = spread(partial(_scan_batch, policy), objects, sizes, jobs, batches_a_worker=8)
    return sorted((pair for batch in batches for pair in batch), key=lambda pair: pair[0])


def _scan_batch(policy: Policy, objects: Sequence[GitObject]) -> list[tuple[GitObject, Outcome]]:
    notable = []
    outcome, versions = Outcome(), Versions(policy)
    with closing(contents(objects)) as read:
        for found, content in read:
            try:
                versions.scan(content, found.path if found.kind == "blob" else "", outcome)
            except Exception as error:  # noqa: BLE001 - One object's failure must not hide the others' findings.
                outcome.errors.append(problem_for(found.path, error))
            content.close()
            if outcome.findings or outcome.errors or outcome.not_inspected or outcome.allowed:
                notable.append((found, outcome))
                outcome = Outcome()
    return notable


def scan_staged(paths: Sequence[str], policy: Policy, exclusion: Exclusion, jobs: int | None) -> Outcome:
    objects = [found for found in index.staged(paths) if not exclusion.covers(found.path)]
    outcome = merged((outcome for _, outcome in scan_objects(objects, policy, jobs)), Outcome())
    outcome.files, outcome.bytes = len(objects), sum(found.size for found in objects)
    return outcome


def as_committed(outcome: Outcome, policy: Policy) -> Outcome:
    """pre-commit shows a hook the files on disk, but what is committed has been through the clean filter."""
    filtered = index.cleaned_on_staging(sorted({finding.path for finding in outcome.findings}))
    if filtered:
        staged = scan_staged(filtered, policy, Exclusion(), None)
        dropped = set(filtered)
        outcome.findings = [found for found in outcome.findings if found.path not in dropped] + staged.findings
        outcome.errors += staged.errors
        outcome.not_inspected += staged.not_inspected
    return outcome
