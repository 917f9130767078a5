"""`thoughtleaks scrub`."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager

from ..containers.content import Content
from ..jobs.bare import settings_in_a_mirror
from ..progress import progress_bar
from ..records import Outcome, Policy, ThoughtleaksError
from ..report.history_advice import about_broken_settings
from ..rewrite import databases
from ..rewrite.call import Call
from ..rewrite.commits import scrub_commits
from ..rewrite.commits.summary import summary_of_commits
from ..rewrite.copies import scrub_into
from ..rewrite.in_index import scrub_staged
from ..rewrite.on_disk import scrub_in_place
from ..rewrite.summary import left_alone, summary
from ..settings.exclusion import Exclusion
from ..settings.options import CLEAN, ERROR, FINDINGS, Options, settings_for
from ..sources import files
from ..sources.git import refs
from ..sources.git.run import top_level
from ..sources.snapshot import opened
from . import console
from .finish import print_errors

_STDOUT = "-"


def run(options: Options) -> int:
    if options.output == "" or sum((options.output is not None, options.staged, options.commits)) > 1:
        raise ThoughtleaksError("--output takes a folder's name, and it, --staged and --commits do not go together")
    policy, exclusion = settings_for(options)
    if options.commits:
        return _of_commits(options, policy, exclusion)
    call = Call(options, policy)
    if files.STDIN in options.paths or options.output == _STDOUT:
        return _to_standard_output(call)
    if options.staged:
        result = scrub_staged(options.paths, call, exclusion)
    elif options.output:
        result = scrub_into(options.output, call, exclusion)
    else:
        result = scrub_in_place(call, exclusion)
    result.outcome.sort()
    print_errors(result.outcome)
    console.lines(summary(result, options, colour=console.wants_colour()))
    if result.outcome.errors:
        return ERROR
    if options.output:
        return FINDINGS if result.outcome.findings else CLEAN
    return FINDINGS if result.changes and not options.staged else CLEAN


def _of_commits(options: Options, policy: Policy, exclusion: Exclusion) -> int:
    """Exits 0 only if `history` of the same commits now would, so that `&& git push` may follow."""
    top = top_level()
    if refs.is_bare():
        policy, exclusion = settings_in_a_mirror(top, options, lambda error: console.err(about_broken_settings(error)))
    result = scrub_commits(options.paths, Call(options, policy), exclusion.for_commits(top))
    result.outcome.sort()
    print_errors(result.outcome)
    console.lines(summary_of_commits(result, options, colour=console.wants_colour()))
    if result.outcome.errors:
        return ERROR
    if result.outcome.findings or (result.moves and options.dry_run):
        return FINDINGS
    return CLEAN


def _to_standard_output(call: Call) -> int:
    """Writes nothing unless a scan of all of it would pass."""
    options = call.options
    path, *others = options.paths
    if others or options.output not in (None, _STDOUT) or options.dry_run or options.staged:
        raise ThoughtleaksError("`-` takes one input, and no folder for --output, --staged or --dry-run")
    outcome = Outcome()
    with _read(path) as content, progress_bar() as progress:
        blobs = call.blobs_in(content, path, outcome)
        clean = call.scrubbed(content, blobs, path, outcome, progress)
    with closing(clean):
        if not outcome.findings:
            for chunk in clean.chunks():
                console.out(chunk)
    outcome.sort()
    for line in left_alone(outcome, colour=False):
        console.err(line)
    if outcome.findings:
        console.err("Nothing was written, since a scan of it would fail.")
        return FINDINGS
    return CLEAN


@contextmanager
def _read(path: str) -> Iterator[Content]:
    if path == files.STDIN:
        with closing(Content.kept(files.stdin_chunks())) as content:
            yield content
    elif os.path.isfile(path):
        with databases.settled(path, databases.journals_of(path)) as source, opened(source) as content:
            yield content
    else:
        raise ThoughtleaksError(f"{path} is not a file, and `--output -` takes one")
