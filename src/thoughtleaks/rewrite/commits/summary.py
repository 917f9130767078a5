"""What `scrub --commits` says when it is done."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence

from ...report.shell import MOST_NAMED, program, quoted_paths
from ...report.wording import counted, printable
from ...settings.options import Options
from ...sources.files import tidy
from ...sources.git import filters, refs
from ...sources.git.run import top_level
from ..summary import MOST_LISTED, done, has_refusals, left_alone, some_of
from . import Rewritten
from .moving import WorkTree


def summary_of_commits(result: Rewritten, options: Options, *, colour: bool) -> Iterator[str]:
    outcome = result.outcome
    if outcome.errors:
        yield "No ref has moved."
        if has_refusals(outcome):
            yield "Take each file that cannot be scrubbed out of the commits, and run this again."
        return
    yield from left_alone(outcome, colour=colour)
    if outcome.excluded:
        yield f"Passed over {counted(outcome.excluded, 'excluded file')}."
    if not result.moves:
        yield _nothing_done(result, options)
        return
    yield from _changes(result, options)
    yield from _left_behind(result.left_behind)
    for work_tree in result.work_trees:
        yield from _files_on_disk(work_tree, options)


def _nothing_done(result: Rewritten, options: Options) -> str:
    if result.outcome.files:
        return f"Nothing to replace in {counted(result.outcome.files, 'object')}."
    if options.paths:
        return "Those revisions name no commits."
    return "This branch has no commits that a remote lacks. To scrub others, name their branch."


def _changes(result: Rewritten, options: Options) -> Iterator[str]:
    replaced = done("remove" if options.remove else "replace", options)
    rewrote, dropped = ("would rewrite", "Would drop") if options.dry_run else ("rewrote", "Dropped")
    for path, fingerprints in sorted(result.cleaned.replaced.items()):
        yield f"{printable(path)}: {replaced} {counted(len(fingerprints), 'blob')}"
    blobs = len(set().union(*result.cleaned.replaced.values()))
    yield f"{replaced.capitalize()} {counted(blobs, 'blob')}, and {rewrote} {counted(result.commits, 'commit')}:"
    for move in result.moves[:MOST_LISTED]:
        yield f"{printable(move.ref)}: {move.old[:12]} -> {move.new[:12]}"
    if len(result.moves) > MOST_LISTED:
        yield f"and {counted(len(result.moves) - MOST_LISTED, 'more ref')}"
    if result.dropped_signatures:
        yield f"{dropped} {counted(result.dropped_signatures, 'signature')}, which cannot fit a changed commit or tag."
    if not options.dry_run:
        yield "The old commits stay in the reflog."


def _left_behind(names: Sequence[str]) -> Iterator[str]:
    if local := [ref for ref in names if not ref.startswith("refs/remotes/")]:
        yield f"Still on the old commits, blobs included: {_some_refs(local)}."
    if published := [ref for ref in names if ref.startswith("refs/remotes/")]:
        where = _some_refs(published)
        yield f"The old commits were published, on {where}. Rotate every credential that the model saw."


def _some_refs(names: Sequence[str]) -> str:
    return some_of([*refs.shortened(names[:MOST_LISTED]), *names[MOST_LISTED:]])


def _files_on_disk(work_tree: WorkTree, options: Options) -> Iterator[str]:
    top = top_level()
    where = "" if work_tree.top == top else f" in {printable(work_tree.top)}"
    if work_tree.has_renamed:
        yield f"Files{where} with a blob in their names keep those on disk. `git status` shows the new names."
    on_disk = [path for path in work_tree.changed if os.path.isfile(os.path.join(work_tree.top, path))]
    # All work trees have the same patterns, so a file is named as it would be in this one.
    paths = [tidy(os.path.relpath(os.path.join(top, path))) for path in on_disk]
    filter_of = filters.of(paths)
    if any(filter_of.get(path) != filters.OURS for path in paths):
        yield f"The files on disk{where} keep their blobs, so git shows them as modified."
    trackable = [path for path in paths if path not in filter_of]
    if trackable and not options.remove:
        yield "To have git store placeholders for them from now on:"
        for start in range(0, len(trackable), MOST_NAMED):
            yield f"  {program()} track {quoted_paths(trackable[start : start + MOST_NAMED])}"
