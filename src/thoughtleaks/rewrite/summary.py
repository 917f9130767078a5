"""What `scrub` and `restore` say when they are done."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence

from identify.identify import tags_from_filename

from ..records import Outcome
from ..report.text import finding_lines
from ..report.wording import counted, printable, problem_line
from ..settings.options import Options, under_pre_commit
from ..sources.git import filters
from ..sources.git.matching import root_of
from .records import Change, Result

# The tags that `identify` gives to the source files of programs.
_LANGUAGES = (
    "c c# c++ clojure dart elixir erlang f# go groovy haskell java javascript jsx julia kotlin lua objective-c ocaml "
    "perl php powershell python r ruby rust scala shell svelte swift ts tsx vue zig"
)
MOST_LISTED = 10


def summary(result: Result, options: Options, *, colour: bool) -> Iterator[str]:
    outcome, changed = result.outcome, [change for change in result.changes if change.blobs]
    verb = "remove" if options.remove else "replace"
    did = done(verb, options)
    yield from _each_file(result.changes, did)
    yield from left_alone(outcome, colour=colour)
    yield from _passed_over(outcome, options)
    yield from after_refusals(outcome)
    if changed:
        yield f"{_total(changed, did)}{_where(options)}."
        yield from _source_files(changed)
        yield from _what_next(changed, options)
    elif not outcome.errors and not _is_a_hook():
        yield f"Nothing to {verb} in {counted(outcome.files, 'file')}."


def summary_of_restoring(result: Result, options: Options) -> Iterator[str]:
    changed = [change for change in result.changes if change.blobs]
    did = done("restore", options)
    yield from _each_file(result.changes, did)
    if lacking := sum(change.lacking for change in result.changes):
        yield f"Left {counted(lacking, 'placeholder')} that this clone's vault has no blob for."
    if changed:
        yield f"{_total(changed, did)}."
    elif not (lacking or result.outcome.errors):
        yield f"Nothing to restore in {counted(result.outcome.files, 'file')}."
    in_git = [change.path for change in changed if root_of(change.path)]
    if not options.dry_run and len(filters.tracked(in_git)) < len(in_git):
        yield "To keep the blobs out of git from now on, `thoughtleaks track` the files."


def done(verb: str, options: Options) -> str:
    return f"would {verb}" if options.dry_run else f"{verb}d"


def some_of(names: Sequence[str]) -> str:
    more = f" and {len(names) - MOST_LISTED:,} more" if len(names) > MOST_LISTED else ""
    return ", ".join(map(printable, names[:MOST_LISTED])) + more


def _each_file(changes: list[Change], did: str) -> Iterator[str]:
    for change in sorted(changes):
        path = printable(change.path)
        if change.blobs:
            yield f"{path}: {did} {counted(change.blobs, 'blob')}"
        if change.lacking:
            yield f"{path}: left {counted(change.lacking, 'placeholder')}"
        yield from (f"{path}: {printable(note)}" for note in change.notes)


def _total(changes: list[Change], did: str) -> str:
    blobs = sum(change.blobs for change in changes)
    return f"{did.capitalize()} {counted(blobs, 'blob')} in {counted(len(changes), 'file')}"


def _is_a_hook() -> bool:
    """Git names the index for the hooks of a commit."""
    return under_pre_commit() or "GIT_INDEX_FILE" in os.environ


def left_alone(outcome: Outcome, *, colour: bool) -> Iterator[str]:
    yield from finding_lines(outcome.findings, colour=colour)
    if outcome.findings:
        yield f"Left {counted(len(outcome.findings), 'low-confidence finding')} alone; --all replaces those too."
    yield from (problem_line(problem, "not inspected") for problem in outcome.not_inspected)


def has_refusals(outcome: Outcome) -> bool:
    """Whether a file's content is at fault, and not a passing trouble such as a full disk."""
    return any("cannot be scrubbed" in error.reason for error in outcome.errors)


def after_refusals(outcome: Outcome) -> Iterator[str]:
    """A scan does not try a scrub, so its advice may have led here, and would do so again."""
    if has_refusals(outcome):
        yield "No command can mend a file that cannot be scrubbed. Clean it by hand, or keep it out of git."


def _passed_over(outcome: Outcome, options: Options) -> Iterator[str]:
    if outcome.ignored:
        yield f"Passed over {counted(outcome.ignored, 'path')} that git ignores; --no-ignore includes those."
    if outcome.links and not options.output:  # For a copy, each is an error.
        yield f"Passed over {counted(len(outcome.links), 'symbolic link')}."


def _where(options: Options) -> str:
    if options.output:
        return f", in copies under {printable(options.output)}"
    return ", in the index only" if options.staged else ""


def _source_files(changes: list[Change]) -> Iterator[str]:
    languages = set(_LANGUAGES.split())
    paths = sorted(change.path for change in changes if tags_from_filename(change.path) & languages)
    if paths:
        yield f"Source code is among them: {some_of(paths)}."
        yield "If that code sends the value to a live API, the call will fail without the real one."


def _what_next(changes: list[Change], options: Options) -> Iterator[str]:
    if options.dry_run or options.output:
        return
    if options.staged:
        if len(filters.tracked([change.path for change in changes])) < len(changes):
            yield "A file that keeps its blobs on disk gets them staged again by `git add`, unless you `track` it."
    elif any(root_of(change.path) for change in changes):
        yield "Review the changes and `git add` them: the index and earlier commits still hold the blobs."
        if not (options.force or options.remove):
            yield "The vault keeps the blobs, and `thoughtleaks restore` puts them back."
