"""Scrubs files: in place, or into copies."""

from __future__ import annotations

import os
import stat
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing
from functools import partial

from ..containers.content import Content
from ..parallel.progress import Progress, part_of, silent
from ..parallel.work import problem_for
from ..records import Outcome, Policy, Problem, ThoughtleaksError
from ..report.wording import counted
from ..scanner import scan
from ..scrubber import blobs_in, scrubbed
from ..settings.exclusion import Exclusion
from ..settings.options import Options
from ..sources.git.restore import Staged
from ..sources.git_directories import in_git_directory
from . import atomic, databases, in_place, originals
from .jobs import jobs_for
from .records import Call, Change, Job, Result
from .sharing import shared_out
from .snapshot import Snapshot, changed_meanwhile, opened

_SCAN_ENDS_AT = 0.35  # The share of the time that the first scan takes; rewriting and checking take the rest.
_NOT_RESTORABLE = (
    "left as it is, because git could not restore it and a scrubbed session cannot be resumed; "
    "`git add` it first, or use --output DIR for a copy, or --force"
)


def scrub_paths(options: Options, policy: Policy, exclusion: Exclusion) -> Result:
    outcome, call = Outcome(), Call.of(options, policy)
    jobs = jobs_for(options, exclusion, outcome)
    if options.output is not None:
        outcome.errors += (Problem(path, _not_copied(reason)) for path, reason in outcome.not_inspected)
        outcome.not_inspected = []
    results = list(shared_out(partial(_scrub_files, call), jobs, options.jobs))
    for result in results:
        outcome.add(result.outcome)
    return Result(outcome, [change for result in results for change in result.changes])


def _not_copied(reason: str) -> str:
    return f"not copied, because it could not be inspected: {reason}"


def _scrub_files(call: Call, progress: Progress, jobs: Sequence[Job]) -> Result:
    result = Result(Outcome(), [])
    for job in jobs:
        found = Outcome()
        try:
            if change := _scrub_file(job, call, found, progress):
                result.changes.append(change)
        except Exception as error:  # noqa: BLE001 - One file's failure must not stop the others.
            found.errors.append(problem_for(job.path, error))
        result.outcome.add(found)
    return result


def _scrub_file(job: Job, call: Call, outcome: Outcome, progress: Progress) -> Change | None:
    """Every reason to refuse comes before the first write, so a dry run refuses the same files."""
    path, options = job.path, call.options
    if not stat.S_ISREG(os.stat(path).st_mode):
        raise ThoughtleaksError("is not a regular file; to scrub a stream, pipe it to `-`")
    is_database = databases.is_database(path)
    journals = databases.journals_of(path) if is_database else []
    with ExitStack() as results:
        source = results.enter_context(databases.settled_copy(path, journals)) if journals else path
        with opened(source) as (content, reading):
            old = Snapshot.of(content)
            reading.progress = part_of(progress, 0, _SCAN_ENDS_AT)
            blobs = blobs_in(content, path, call.policy, outcome)
            reading.progress = silent
            count = len(blobs) or _blobs_in_journals(journals, call.policy)
            if job.target is None and not count:
                return None
            if job.target is not None and outcome.not_inspected:
                reason, outcome.not_inspected = outcome.not_inspected[0].reason, []
                raise ThoughtleaksError(_not_copied(reason))
            _refuse_the_place(job.target or path, options)
            to_keep = None if job.target or options.force else _original_to_keep(path, journals, call)
            rest = part_of(progress, _SCAN_ENDS_AT, 1)
            clean = scrubbed(content, blobs, path, call.policy, remove=options.remove, progress=rest)
            results.enter_context(closing(clean))
            if job.target is None and not is_database:
                in_place.refuse_to_disturb_a_writer(path, content, clean)
        if is_database:
            databases.refuse_in_use(path)
        notes: tuple[str, ...] = ()
        if not options.dry_run and job.target:
            _copy(source, old, clean, job.target, like=path, is_database=is_database)
        elif not options.dry_run:
            notes = (*_keep_originals(to_keep, path, journals, call), *_rewrite(path, journals, old, clean))
    return Change(path, count, notes) if count else None


def _blobs_in_journals(journals: list[str], policy: Policy) -> int:
    """What only a journal still holds, such as a row that was deleted since."""
    found = Outcome()
    for journal in journals:
        with opened(journal) as (content, _):
            scan(content, journal, policy, found)
    return len({finding.fingerprint for finding in found.findings if finding.confidence == "high"})


def _refuse_the_place(path: str, options: Options) -> None:
    atomic.refuse_links(path, options.output or ".")
    if in_git_directory(path):
        raise ThoughtleaksError("nothing in a git directory is ever rewritten; see `thoughtleaks history`")
    if options.output is None and not os.access(os.path.dirname(path) or ".", os.W_OK):
        raise ThoughtleaksError("is in a folder that cannot be written to; use --output DIR")


def _original_to_keep(path: str, journals: list[str], call: Call) -> Staged | None:
    """The file's entry in the index, unless a commit holds all that it has. Raises if the index does not."""
    with opened(path) as (content, _):
        staged = call.git.matching(path, content)
    if staged is None:
        raise ThoughtleaksError(_NOT_RESTORABLE)
    return staged if journals or not call.git.is_committed(staged) else None


def _keep_originals(staged: Staged | None, path: str, journals: list[str], call: Call) -> Iterator[str]:
    if staged is not None:
        for file in (path, *journals):
            with opened(file) as (content, _):
                entry = staged._replace(path=staged.path + file.removeprefix(path))
                yield originals.keep(entry, content.chunks(), call)


def _copy(source: str, old: Snapshot, clean: Content, target: str, *, like: str, is_database: bool) -> None:
    if not old.starts(source):
        raise changed_meanwhile()
    os.makedirs(os.path.dirname(target) or ".", exist_ok=True)
    if is_database and databases.is_database(target):
        # SQLite would apply the journals of an earlier copy to the new one.
        databases.refuse_in_use(target)
        databases.remove_journals(target)
    atomic.replace(target, clean.chunks(), like)


def _rewrite(path: str, journals: list[str], old: Snapshot, clean: Content) -> Iterator[str]:
    """Yields what the user should know about the rewritten file."""
    if journals:
        databases.settle(path)
        yield "its journal was applied and removed"
    links = os.stat(path).st_nlink - 1
    is_same_file = in_place.rewrite(path, old, clean)
    if links:
        yield f"{counted(links, 'other hard link')} {'changed with it' if is_same_file else 'did not get the change'}"
    if os.path.getsize(path) > clean.size():
        yield "lines were added meanwhile; they are kept, and have not been scanned"
