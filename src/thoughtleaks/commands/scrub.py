"""`thoughtleaks scrub`."""

from __future__ import annotations

import os
import stat
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial

from ..records import Outcome, Policy, Problem, ThoughtleaksError
from ..report.text import finding_lines
from ..report.wording import counted, printable, problem_line
from ..scrubber import blobs_in, scrub, without
from ..settings.exclusion import Exclusion
from ..sources import files
from ..sources.git.restore import Index
from . import atomic, console
from .finish import print_errors
from .options import CLEAN, ERROR, FINDINGS, Options, settings_for, under_pre_commit
from .work import merged, problem_for, spread

# A file, its size, and where its copy goes under `--output`.
_Job = tuple[str, int, str | None]


def run(options: Options) -> int:
    policy, exclusion = settings_for(options)
    if files.STDIN in options.paths:
        return _filter(options, policy)
    outcome = Outcome()
    jobs = list(_jobs(options, exclusion, outcome))
    task = partial(_scrub_files, options, policy, Index())
    merged(spread(task, jobs, [size for _, size, _ in jobs], options.jobs), outcome)
    outcome.sort()
    print_errors(outcome)
    failed = {problem.path for problem in outcome.errors}
    changed = Counter(one.path for one in outcome.findings if one.confidence == "high" and one.path not in failed)
    console.out("".join(f"{line}\n" for line in _report(outcome, changed, options)))
    if outcome.errors:
        return ERROR
    return FINDINGS if changed and options.output is None else CLEAN


def _filter(options: Options, policy: Policy) -> int:
    """Writes nothing unless all of it is clean."""
    if len(options.paths) > 1 or options.output is not None or options.dry_run:
        raise ThoughtleaksError("`-` goes alone: with no other path, --output or --dry-run")
    outcome = Outcome()
    console.out(scrub(b"".join(files.stdin_chunks()), files.STDIN, policy, outcome))
    for line in _left_alone(outcome, colour=False):
        console.err(line)
    return CLEAN


def _jobs(options: Options, exclusion: Exclusion, outcome: Outcome) -> Iterator[_Job]:
    listed = {
        path: (size, named)
        for named in reversed(options.paths)
        for path, size in files.list_files([named], exclusion, outcome, ignore=not options.no_ignore)
    }
    if options.output is None:
        unique = {os.path.abspath(path): (path, size, None) for path, (size, _) in listed.items()}
        yield from unique.values()
        return
    output = os.path.join(os.path.realpath(options.output), "")
    # The copies of an earlier run, in a folder below the one named, are no input.
    inputs = {
        path: entry
        for path, entry in listed.items()
        if not os.path.realpath(path).startswith(output)
        or os.path.join(os.path.realpath(entry[1]), "").startswith(output)
    }
    taken = {os.path.realpath(path) for path in inputs}
    for path, (size, named) in sorted(inputs.items()):
        target = os.path.join(options.output, _relative(path, named))
        if os.path.realpath(target) in taken:
            outcome.errors.append(
                Problem(path, "its copy would overwrite an input or another copy; choose another --output")
            )
        else:
            taken.add(os.path.realpath(target))
            yield path, size, target


def _relative(path: str, named: str) -> str:
    """The path below the current folder or, from elsewhere, starting with the name that was given."""
    full, here = os.path.abspath(path), os.path.join(os.getcwd(), "")
    return (
        full[len(here) :] if full.startswith(here) else os.path.relpath(full, os.path.dirname(os.path.abspath(named)))
    )


def _scrub_files(options: Options, policy: Policy, index: Index, jobs: Sequence[_Job]) -> Outcome:
    outcome = Outcome()
    for job in jobs:
        try:
            _scrub_file(job, options, policy, index, outcome)
        except Exception as error:  # noqa: BLE001 - One file's failure must not stop the others.
            outcome.errors.append(problem_for(job[0], error))
    return outcome


def _scrub_file(job: _Job, options: Options, policy: Policy, index: Index, outcome: Outcome) -> None:
    path, size, target = job
    before = os.stat(path)
    if not stat.S_ISREG(before.st_mode):
        raise ThoughtleaksError("is not a regular file; to scrub a stream, pipe it to `-`")
    content, _ = files.read(path, size)
    try:
        blobs = blobs_in(content, path, policy, outcome)
        if not blobs and target is None:
            return
        data = b"".join(content.chunks()) if content.repeatable else _read(path)
    finally:
        content.close()

    def check_unchanged() -> None:
        now = os.stat(path)
        if (now.st_ino, now.st_size, now.st_mtime_ns) != (before.st_ino, before.st_size, before.st_mtime_ns) or (
            _read(path) != data
        ):
            raise ThoughtleaksError("changed while it was being scrubbed, and was left as it is")

    if target is None and not options.force and not index.can_restore(path, data):
        raise ThoughtleaksError(
            "left as it is, because git could not restore it and a scrubbed session cannot be resumed; "
            "use --output DIR for a copy, or --force"
        )
    clean = without(data, blobs, path, policy)
    atomic.refuse_links(target or path, options.output or ".")
    if options.dry_run:
        return
    if target:
        os.makedirs(os.path.dirname(target) or ".", exist_ok=True)
    atomic.replace(target or path, clean, before, check_unchanged)


def _read(path: str) -> bytes:
    with open(path, "rb") as file:
        return file.read()


def _report(outcome: Outcome, changed: Counter[str], options: Options) -> Iterator[str]:
    verb = "would replace" if options.dry_run else "replaced"
    yield from (f"{printable(path)}: {verb} {counted(count, 'blob')}" for path, count in changed.items())
    yield from _left_alone(outcome, colour=console.wants_colour())
    if changed:
        where = f", in copies under {printable(options.output)}" if options.output is not None else ""
        yield f"{verb.capitalize()} {counted(changed.total(), 'blob')} in {counted(len(changed), 'file')}{where}."
        if not options.dry_run and options.output is None:
            yield "Review the changes and `git add` them: the index and earlier commits still hold the blobs."
    elif not outcome.errors and not under_pre_commit():
        yield f"Nothing to replace in {counted(outcome.files, 'file')}."


def _left_alone(outcome: Outcome, *, colour: bool) -> Iterator[str]:
    low = [finding for finding in outcome.findings if finding.confidence == "low"]
    yield from finding_lines(low, colour=colour)
    if low:
        yield f"Left {counted(len(low), 'low-confidence finding')} alone: remove by hand, or `thoughtleaks allow`."
    yield from (problem_line(problem, "not inspected") for problem in outcome.not_inspected)
