"""`thoughtleaks scan`. What a clean commit does not need is imported only where it is needed."""

from __future__ import annotations

import os
import sys
import time

from ..jobs.paths import scan_paths
from ..records import Outcome, Policy, ThoughtleaksError
from ..settings.exclusion import Exclusion
from ..settings.options import CLEAN, FINDINGS, Options, settings_for, under_pre_commit
from ..sources.files import is_same_file
from .console import err, is_silent, is_terminal


def run(options: Options) -> int:
    began = time.time()
    policy, exclusion = settings_for(options)
    if options.output and any(is_same_file(options.output, path) for path in options.paths):
        raise ThoughtleaksError("--output names a file that is being scanned")
    outcome = _outcome(options, policy, exclusion)
    has_nothing_to_say = is_silent(outcome, options) and _runs_as_hook(options)
    status = CLEAN if has_nothing_to_say else _report(outcome, options, began)
    if outcome.allowed and (options.staged or under_pre_commit()):
        from ..report.allowlist_warning import about_the_allowlist

        if warning := about_the_allowlist(""):
            err(warning)
        if warning and under_pre_commit() and not options.warn_only:  # It shows only a failing hook's output.
            return status or FINDINGS
    return status


def _outcome(options: Options, policy: Policy, exclusion: Exclusion) -> Outcome:
    if options.staged:
        from ..jobs.staged import scan_staged

        return scan_staged(options.paths, policy, exclusion, options.jobs)
    outcome = scan_paths(options, policy, exclusion)
    if outcome.findings and under_pre_commit():
        from ..jobs.staged import as_committed

        return as_committed(outcome, policy)
    return outcome


def _report(outcome: Outcome, options: Options, began: float) -> int:
    from ..report import Context
    from .finish import finish

    context = Context()
    if outcome.findings and options.format == "text":
        from ..report.advice import after_scan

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
