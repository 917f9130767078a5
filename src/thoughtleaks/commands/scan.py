"""`thoughtleaks scan`."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator, Sequence
from functools import partial

from ..containers.content import Content
from ..records import Outcome, Policy, ThoughtleaksError
from ..scanner import scan
from ..settings.exclusion import Exclusion
from ..sources import files
from .console import is_terminal
from .finish import finish
from .options import Options, settings_for, under_pre_commit
from .work import merged, problem_for, spread


def run(options: Options) -> int:
    policy, exclusion = settings_for(options)
    if options.output and any(_same_file(options.output, path) for path in options.paths):
        raise ThoughtleaksError("--output names a file that is being scanned")
    if options.staged:
        from .staged import scan_staged

        outcome = scan_staged(options.paths, policy, exclusion, options.jobs)
    else:
        outcome = scan_paths(options, policy, exclusion)
    if outcome.findings and under_pre_commit() and not options.staged:
        from .staged import as_committed

        outcome = as_committed(outcome, policy)
    advice: tuple[str, ...] = ()
    if outcome.findings and options.format == "text":
        from .advice import after_scan

        advice = after_scan(outcome, options)
    return finish(outcome, options, advice, history=False, quiet=_runs_as_hook(options))


def _runs_as_hook(options: Options) -> bool:
    if under_pre_commit() or options.staged:
        return True
    # Other hook runners do not announce themselves, but they too name files and capture the output.
    return bool(options.paths) and not is_terminal(sys.stdout) and not any(map(os.path.isdir, options.paths))


def scan_paths(options: Options, policy: Policy, exclusion: Exclusion) -> Outcome:
    outcome = Outcome()
    paths = [path for path in options.paths or ["."] if path != files.STDIN]
    if files.STDIN in options.paths:
        _scan_stdin(policy, outcome)
    listed = files.list_files(paths, exclusion, outcome, ignore=not options.no_ignore)
    return merged(spread(partial(_scan_files, policy), listed, [size for _, size in listed], options.jobs), outcome)


def _scan_files(policy: Policy, listed: Sequence[files.File]) -> Outcome:
    outcome = Outcome()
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


def _scan_stdin(policy: Policy, outcome: Outcome) -> None:
    def counted(chunks: Iterator[bytes]) -> Iterator[bytes]:
        for chunk in chunks:
            outcome.bytes += len(chunk)
            yield chunk

    try:
        content = Content.of(counted(files.stdin_chunks()))
        scan(content, files.STDIN, policy, outcome)
        content.close()
    except Exception as error:  # noqa: BLE001
        outcome.errors.append(problem_for(files.STDIN, error))


def _same_file(one: str, other: str) -> bool:
    return os.path.isfile(one) and os.path.exists(other) and os.path.samefile(one, other)
