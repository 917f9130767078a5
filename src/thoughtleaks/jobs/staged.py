"""`scan --staged`, and what else a commit hook needs from the index."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from ..parallel import merged
from ..records import Outcome, Policy
from ..scanner import scan
from ..settings.exclusion import Exclusion
from ..sources.git import databases, index, lfs
from ..sources.git.objects import GitObject
from .file_names import scan_names
from .git_objects import in_batches, scanned


def scan_staged(paths: Sequence[str], policy: Policy, exclusion: Exclusion, jobs: int | None) -> Outcome:
    outcome = Outcome()
    staged = index.staged(paths, outcome)
    objects = lfs.with_content([found for found in staged if not exclusion.covers(found.path)])
    outcome.excluded, outcome.bytes = len(staged) - len(objects), sum(found.size for found in objects)
    outcome.add(scan_names((found.path for found in objects), policy))
    objects = databases.paired(objects, databases.INDEX, exclusion.covers)
    return merged(in_batches(partial(_scan_batch, policy), objects, jobs), outcome)


def _scan_batch(policy: Policy, objects: Sequence[GitObject]) -> Outcome:
    results = scanned(objects, lambda content, path, outcome: scan(content, path, policy, outcome))
    return merged((outcome for _, outcome, _ in results), Outcome())


def as_committed(outcome: Outcome, policy: Policy) -> Outcome:
    """pre-commit shows a hook the files, but a clean filter may have staged other content."""
    paths = sorted({finding.path for finding in outcome.findings})
    filtered = index.cleaned_on_staging(paths)
    if filtered:
        staged = scan_staged(filtered, policy, Exclusion(), None)
        dropped = set(filtered)
        outcome.findings = [found for found in outcome.findings if found.path not in dropped] + staged.findings
        outcome.errors += staged.errors
        outcome.not_inspected += staged.not_inspected
    return outcome
