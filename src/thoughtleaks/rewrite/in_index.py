"""Scrubs what is staged, and leaves the files as they are."""

from __future__ import annotations

import os
from collections.abc import Generator, Sequence
from contextlib import ExitStack, closing
from functools import partial

from ..containers.content import Content
from ..parallel.progress import Progress
from ..parallel.work import problem_for
from ..records import Outcome, Policy, Problem, ThoughtleaksError
from ..report.shell import program
from ..scrubber import blobs_in, scrubbed
from ..settings.exclusion import Exclusion
from ..settings.options import Options, under_pre_commit
from ..sources.git import index, lfs, stage
from ..sources.git.objects import GitObject, contents
from ..sources.git.restore import Staged
from ..sources.git_directories import in_git_directory
from . import databases, originals, stash
from .records import Call, Change, Result
from .sharing import shared_out
from .snapshot import Snapshot, opened

_Index = dict[str, stage.Entry]
_Ids = dict[str, tuple[str, str]]  # The old and the new object of each path.


def scrub_staged(options: Options, policy: Policy, exclusion: Exclusion) -> Result:
    outcome, call = Outcome(), Call.of(options, policy)
    objects, entries = index.staged(options.paths, outcome), stage.listed()
    named = {found.path for found in objects}
    for path, entry in entries.items():
        # A new entry would mark the conflict as resolved, and drop one side of it.
        if entry.in_conflict and (path in named or not options.paths) and not exclusion.covers(path):
            outcome.errors.append(Problem(path, "has a merge conflict; resolve that and `git add` it first"))
    objects = [found for found in objects if not exclusion.covers(found.path) and not entries[found.path].in_conflict]
    objects = list(lfs.with_content(objects))
    changes: list[Change] = []
    ids: _Ids = {}
    for result, made in shared_out(partial(_scrub_objects, entries, call), objects, options.jobs):
        outcome.add(result.outcome)
        changes += result.changes
        ids |= made
    if ids and not options.dry_run:
        changes = _staged(changes, ids, outcome)
    return Result(outcome, changes)


def _scrub_objects(
    entries: _Index, call: Call, progress: Progress, objects: Sequence[GitObject]
) -> tuple[Result, _Ids]:
    result, ids = Result(Outcome(), []), {}
    with closing(_read(objects)) as read:
        for found, content in read:
            try:
                if made := _scrub_object(found, content, entries, call, result.outcome, progress):
                    result.changes.append(made[0])
                    ids[found.path] = found.id, made[1]
            except Exception as error:  # noqa: BLE001 - One file's failure must not stop the others.
                result.outcome.errors.append(problem_for(found.path, error))
    return result, ids


def _read(objects: Sequence[GitObject]) -> Generator[tuple[GitObject, Content], None, None]:
    yield from contents([found for found in objects if not found.stored])
    for found in objects:
        if found.stored:
            with opened(found.stored) as (content, _):
                yield found, content


def _staged(changes: list[Change], ids: _Ids, outcome: Outcome) -> list[Change]:
    """Writes the index, and returns the changes that it took."""
    to_skip = stash.endangered(ids)
    exchanged = stage.exchange(ids, to_skip)
    outcome.errors += (Problem(path, "was staged anew meanwhile; run again") for path in ids.keys() - exchanged)
    return [
        change._replace(notes=(*change.notes, stash.note_for(change.path))) if change.path in to_skip else change
        for change in changes
        if change.path in exchanged
    ]


def _scrub_object(
    found: GitObject, content: Content, entries: _Index, call: Call, outcome: Outcome, progress: Progress
) -> tuple[Change, str] | None:
    """The change, and the id of the new content."""
    with ExitStack() as stack:
        stack.enter_context(closing(content))
        content.seekable()
        blobs = blobs_in(content, found.path, call.policy, outcome)
        if not blobs:
            return None
        _refuse_the_place(found.path, entries)
        clean = scrubbed(content, blobs, found.path, call.policy, remove=call.options.remove, progress=progress)
        stack.enter_context(closing(clean))
        if call.options.dry_run:
            return Change(found.path, len(blobs)), found.id
        # pre-commit hides what a passing hook says, and the user must learn of a flag on the file.
        if stash.is_in_effect() or (under_pre_commit() and stash.endangered([found.path])):
            raise ThoughtleaksError(
                "left as it is, because pre-commit's stash could write the placeholders over the file; "
                f"run `{program()} scrub --staged` yourself, and commit again"
            )
        staged = Staged(None, entries[found.path].full_name, found.id)
        is_safe = call.options.force or _stays_on_disk(found.path, content) or call.git.is_committed(staged)
        notes = () if is_safe else (originals.keep(staged, content.chunks(), call),)
        return Change(found.path, len(blobs), notes), stage.stored(clean.chunks(), in_lfs=bool(found.stored))


def _refuse_the_place(path: str, entries: _Index) -> None:
    if in_git_directory(os.path.dirname(path)):
        raise ThoughtleaksError("nothing in a git directory is ever rewritten; see `thoughtleaks history`")
    if any(path + suffix in entries for suffix in databases.SUFFIXES):
        raise ThoughtleaksError("is staged with its journal, which would no longer fit it; scrub the files instead")


def _stays_on_disk(path: str, content: Content) -> bool:
    """Under pre-commit it may not, should a stash have gone unnoticed."""
    return not under_pre_commit() and os.path.isfile(path) and Snapshot.of(content).starts(path)
