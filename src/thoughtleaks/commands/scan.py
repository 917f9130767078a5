"""`thoughtleaks scan`."""

from __future__ import annotations

import os
import stat
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import partial
from typing import IO

from ..containers.content import CHUNK, Content
from ..jobs.file_names import scan_names
from ..parallel.work import merged, problem_for, spread
from ..records import Outcome, Policy, ThoughtleaksError
from ..scanner import scan
from ..settings.exclusion import Exclusion
from ..settings.options import CLEAN, FINDINGS, Options, settings_for, under_pre_commit
from ..sources import files
from .console import is_terminal
from .finish import finish, is_silent

_LARGE_FILE = 16 * CHUNK  # From this size on, a file is worth several processes.


def run(options: Options) -> int:
    began = time.time()
    policy, exclusion = settings_for(options)
    if options.output and any(_same_file(options.output, path) for path in options.paths):
        raise ThoughtleaksError("--output names a file that is being scanned")
    if options.staged:
        from ..jobs.staged import scan_staged

        outcome = scan_staged(options.paths, policy, exclusion, options.jobs)
    else:
        outcome = scan_paths(options, policy, exclusion)
    if outcome.findings and under_pre_commit() and not options.staged:
        from ..jobs.staged import as_committed

        outcome = as_committed(outcome, policy)
    status = CLEAN if is_silent(outcome, options) and _runs_as_hook(options) else _report(outcome, options, began)
    if outcome.allowed and (options.staged or under_pre_commit()):
        from .unshared import warn_of_unshared_allowlist

        # pre-commit shows a hook's output only if the hook fails.
        if warn_of_unshared_allowlist("") and under_pre_commit() and not options.warn_only:
            return status or FINDINGS
    return status


def _report(outcome: Outcome, options: Options, began: float) -> int:
    from ..report import Context

    context = Context()
    if outcome.findings and options.format == "text":
        from .advice import after_scan

        context = Context(advice=after_scan(outcome, options))
    if not (under_pre_commit() and options.paths and options.output and options.output != "-"):
        return finish(outcome, options, context)
    from ..report.earlier_calls import whole_run

    with whole_run(outcome, options.output, options.paths, began) as whole:
        return finish(outcome, options, context, whole)


def _runs_as_hook(options: Options) -> bool:
    if under_pre_commit() or options.staged:
        return True
    # Other hook runners do not announce themselves, but they too name files and capture the output.
    return bool(options.paths) and not is_terminal(sys.stdout) and not any(map(os.path.isdir, options.paths))


def scan_paths(options: Options, policy: Policy, exclusion: Exclusion) -> Outcome:
    outcome = Outcome()
    paths = [path for path in options.paths or ["."] if path != files.STDIN]
    if files.STDIN in options.paths:
        _scan_stdin(policy, options.jobs, outcome)
    listed = files.list_files(paths, exclusion, outcome, ignore=not options.no_ignore)
    if any(size >= _LARGE_FILE for _, size in listed):
        from ..jobs.large_files import without_shared

        listed = without_shared(listed, _LARGE_FILE, policy, options.jobs, outcome)
    return merged(spread(partial(_scan_files, policy), listed, [size for _, size in listed], options.jobs), outcome)


def _scan_files(policy: Policy, listed: Sequence[files.File]) -> Outcome:
    outcome = scan_names((path for path, _ in listed), policy)
    for path, likely_size in listed:
        try:
            content, size = files.read(path, likely_size)
            try:
                outcome.bytes += size
                scan(content, path, policy, outcome)
            finally:
                content.close()
        except Exception as error:  # noqa: BLE001 - One file's failure must not hide the others' findings.
            outcome.errors.append(problem_for(path, error))
    return outcome


def _scan_stdin(policy: Policy, jobs: int | None, outcome: Outcome) -> None:
    def counted(chunks: Iterator[bytes]) -> Iterator[bytes]:
        for chunk in chunks:
            outcome.bytes += len(chunk)
            yield chunk

    try:
        file = _file_on_stdin()
        if file and (found := _on_all_cores(file, policy, jobs)):
            outcome.add(found)
            return
        if file:
            content = Content(file.read(CHUNK), iter(()), file)
            outcome.bytes += content.size()
        else:
            content = Content.of(counted(files.stdin_chunks()))
        with closing(content):
            scan(content, files.STDIN, policy, outcome)
    except Exception as error:  # noqa: BLE001
        outcome.errors.append(problem_for(files.STDIN, error))


def _file_on_stdin() -> IO[bytes] | None:
    """A large file that the shell has redirected can be read twice, so nothing need be kept or copied."""
    try:
        descriptor = sys.stdin.fileno()
    except (AttributeError, OSError):  # It is closed, or a program that calls `main` has replaced it.
        return None
    status = os.fstat(descriptor)
    if stat.S_ISREG(status.st_mode) and status.st_size > CHUNK and os.lseek(descriptor, 0, os.SEEK_CUR) == 0:
        return open(descriptor, "rb", closefd=False)
    return None


def _on_all_cores(file: IO[bytes], policy: Policy, jobs: int | None) -> Outcome | None:
    """Each worker opens a redirected file for itself, which takes its path. Only Linux tells that."""
    link = f"/proc/self/fd/{file.fileno()}"
    path, size = os.path.realpath(link), os.fstat(file.fileno()).st_size
    if size < _LARGE_FILE or not _same_file(path, link):
        return None
    from ..jobs.large_files import in_shares

    return in_shares((path, size), files.STDIN, policy, jobs)


def _same_file(one: str, other: str) -> bool:
    return os.path.isfile(one) and os.path.exists(other) and os.path.samefile(one, other)
