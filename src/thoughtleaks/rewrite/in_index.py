"""`scrub --staged`: scrubs what is staged, and leaves the files as they are."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from ..containers.content import Content
from ..progress import Progress
from ..records import Outcome, Problem, ThoughtleaksError
from ..settings.exclusion import Exclusion
from ..sources.git import filters, index, lfs, stage
from ..sources.git.objects import GitObject
from ..sources.git.run import top_level
from . import companions, databases, each, staging, stash
from .call import Call
from .git_objects import scrub_objects
from .records import Change, Result

_STASH_IN_EFFECT = (
    "left as it is, because pre-commit's stash could write the placeholders over the file; "
    "`thoughtleaks track` it, or run `thoughtleaks scrub --staged` yourself, and commit again"
)
_WRITER_IN_DANGER = (
    "left as it is, because a program is writing to it: the file would stay modified, and pre-commit's stash "
    "would cut that program off; `thoughtleaks track` it instead"
)


def scrub_tracked(call: Call, exclusion: Exclusion) -> Result:
    """Git filters a file only when it has changed, so what the index holds already is scrubbed here."""
    tracked = filters.tracked([path for path, entry in stage.listed().items() if not entry.in_conflict])
    outcome = Outcome()
    objects = [found for found in index.staged([top_level()], outcome) if found.path in tracked] if tracked else []
    return _scrub(objects, call, exclusion, outcome)


def scrub_staged(paths: Sequence[str], call: Call, exclusion: Exclusion) -> Result:
    outcome = Outcome()
    objects, entries = index.staged(paths, outcome), stage.listed()
    named = {found.path for found in objects}
    in_conflict = {path for path, entry in entries.items() if entry.in_conflict}
    for path in in_conflict & named if paths else in_conflict:
        # A new entry would mark the conflict as resolved, and drop one side of it.
        if not exclusion.covers(path):
            outcome.errors.append(Problem(path, "has a merge conflict; resolve that and `git add` it first"))
    return _scrub([found for found in objects if found.path not in in_conflict], call, exclusion, outcome)


def _scrub(objects: list[GitObject], call: Call, exclusion: Exclusion, outcome: Outcome) -> Result:
    objects = [found for found in objects if not exclusion.covers(found.path)]
    task = partial(_scrub_batch, frozenset(stage.listed()), call)
    changes = each.in_batches(task, lfs.with_content(objects), call.options.jobs, outcome)
    if changes and not call.options.dry_run:
        changes = _staged(changes, outcome)
    return Result(outcome, changes)


def _scrub_batch(in_index: frozenset[str], call: Call, progress: Progress, objects: Sequence[GitObject]) -> Result:
    result = Result(Outcome(), [])
    for source, outcome, fingerprints, new_id, _ in scrub_objects(call, objects, progress, partial(_check, in_index)):
        result.outcome.add(outcome)
        if fingerprints:
            result.changes.append(Change(source.path, len(fingerprints), ids=(source.id, new_id)))
    return result


def _check(in_index: frozenset[str], path: str, content: Content) -> None:
    """Raises if a new entry would harm the file, or leave another that no longer fits it."""
    if any(path + suffix in in_index for suffix in databases.SUFFIXES):
        raise ThoughtleaksError("is staged with its journal, which would no longer fit it; scrub the files instead")
    companions.refuse_to_outdate(path, content.head)
    if stash.is_in_effect():
        raise ThoughtleaksError(_STASH_IN_EFFECT)
    # A tracked file does not stay modified, since git compares it after the filter.
    if stash.would_cut_off_a_writer(path) and not filters.tracked([path]):
        raise ThoughtleaksError(_WRITER_IN_DANGER)


def _staged(changes: list[Change], outcome: Outcome) -> list[Change]:
    """Writes the index, and returns the changes that it took."""
    exchanged = staging.exchange({change.path: change.ids for change in changes})
    missed = (change.path for change in changes if change.path not in exchanged)
    outcome.errors += (Problem(path, "was staged anew meanwhile; run again") for path in missed)
    return [change for change in changes if change.path in exchanged]
