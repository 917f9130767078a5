"""What `scrub` says when it is done."""

from __future__ import annotations

import os
from collections.abc import Iterator

from ..records import Outcome
from ..report.text import finding_lines
from ..report.wording import counted, printable, problem_line
from ..rewrite.records import Change, Result
from ..settings.discovery import work_tree_of
from ..settings.options import Options, under_pre_commit
from . import console

# The tags that `identify` gives to the source files of programs.
_LANGUAGES = (
    "c c# c++ clojure dart elixir erlang f# go groovy haskell java javascript jsx julia kotlin lua objective-c ocaml "
    "perl php powershell python r ruby rust scala shell svelte swift ts tsx vue zig"
)
_MOST_SOURCES = 10


def summary(result: Result, options: Options) -> Iterator[str]:
    outcome, changes = result.outcome, sorted(result.changes)
    verb, past = ("remove", "removed") if options.remove else ("replace", "replaced")
    did = f"would {verb}" if options.dry_run else past
    for change in changes:
        for note in (f"{did} {counted(change.blobs, 'blob')}", *change.notes):
            yield f"{printable(change.path)}: {printable(note)}"
    yield from left_alone(outcome, colour=console.wants_colour())
    if changes:
        blobs = counted(sum(change.blobs for change in changes), "blob")
        yield f"{did.capitalize()} {blobs} in {counted(len(changes), 'file')}{_where(options)}."
        yield from _source_files(changes)
        if not options.dry_run:
            yield from _what_next(options)
    elif not outcome.errors and not _is_a_hook():
        yield f"Nothing to {verb} in {counted(outcome.files, 'file')}."


def _is_a_hook() -> bool:
    """Git names the index for the hooks of a commit."""
    return under_pre_commit() or "GIT_INDEX_FILE" in os.environ


def left_alone(outcome: Outcome, *, colour: bool) -> Iterator[str]:
    low = [finding for finding in outcome.findings if finding.confidence == "low"]
    yield from finding_lines(low, colour=colour)
    if low:
        yield f"Left {counted(len(low), 'low-confidence finding')} alone: remove by hand, or `thoughtleaks allow`."
    yield from (problem_line(problem, "not inspected") for problem in outcome.not_inspected)


def _where(options: Options) -> str:
    if options.output is not None:
        return f", in copies under {printable(options.output)}"
    return ", in the index only" if options.staged else ""


def _source_files(changes: list[Change]) -> Iterator[str]:
    from identify.identify import tags_from_filename

    languages = set(_LANGUAGES.split())
    paths = [printable(change.path) for change in changes if tags_from_filename(change.path) & languages]
    if paths:
        more = f" and {len(paths) - _MOST_SOURCES:,} more" if len(paths) > _MOST_SOURCES else ""
        yield f"Source code is among them: {', '.join(paths[:_MOST_SOURCES])}{more}."
        yield "If that code sends the value to a live API, the call will fail without the real one."


def _what_next(options: Options) -> Iterator[str]:
    if options.staged:
        yield "The files keep their blobs, so `git add` and `git commit -a` would stage those again."
    elif options.output is None and work_tree_of(os.getcwd()):
        yield "Review the changes and `git add` them: the index and earlier commits still hold the blobs."
