"""`thoughtleaks scrub`."""

from __future__ import annotations

from contextlib import closing

from ..containers.content import Content
from ..parallel.progress import progress_bar
from ..records import Outcome, Policy, ThoughtleaksError
from ..rewrite.in_index import scrub_staged
from ..rewrite.on_disk import scrub_paths
from ..scrubber import blobs_in, scrubbed
from ..settings.options import CLEAN, ERROR, FINDINGS, Options, settings_for
from ..sources import files
from . import console
from .finish import print_errors
from .scrub_summary import left_alone, summary


def run(options: Options) -> int:
    if options.output is not None and (options.staged or not options.output):
        raise ThoughtleaksError("--output takes a folder's name, and does not go with --staged")
    policy, exclusion = settings_for(options)
    if files.STDIN in options.paths:
        return _filter(options, policy)
    result = (scrub_staged if options.staged else scrub_paths)(options, policy, exclusion)
    result.outcome.sort()
    print_errors(result.outcome)
    console.out("".join(f"{line}\n" for line in summary(result, options)))
    if result.outcome.errors:
        return ERROR
    return FINDINGS if result.changes and options.output is None and not options.staged else CLEAN


def _filter(options: Options, policy: Policy) -> int:
    """Writes nothing unless all of it is clean."""
    if len(options.paths) > 1 or options.output is not None or options.dry_run or options.staged:
        raise ThoughtleaksError("`-` goes alone: with no other path, --output, --staged or --dry-run")
    outcome = Outcome()
    with closing(Content.kept(files.stdin_chunks())) as content, progress_bar() as progress:
        blobs = blobs_in(content, files.STDIN, policy, outcome)
        clean = scrubbed(content, blobs, files.STDIN, policy, remove=options.remove, progress=progress)
    with closing(clean):
        for chunk in clean.chunks():
            console.out(chunk)
    for line in left_alone(outcome, colour=False):
        console.err(line)
    return CLEAN
