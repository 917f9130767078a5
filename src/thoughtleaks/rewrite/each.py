"""Rewrites many files on all cores, so that one file's failure does not stop the others."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple, TypeVar

from ..jobs.large_files import too_large_for_one
from ..parallel import problem_for, spread
from ..progress import Progress, progress_bar, silent
from ..records import Outcome, Problem
from ..settings.exclusion import Exclusion
from ..settings.options import Options
from ..sources import files
from ..sources.git.objects import GitObject
from .databases import database_of
from .records import Change, Result


class File(NamedTuple):
    path: str
    size: int
    named: str  # The argument that led to it.


Item = TypeVar("Item", File, GitObject)
Task = Callable[[File, Outcome, Progress], Change | None]


def listed(options: Options, exclusion: Exclusion, outcome: Outcome) -> list[File]:
    """The files that the arguments name, each once. A journal stands for its database."""
    found: dict[str, File] = {}
    for named in dict.fromkeys(options.paths):
        for path, size in files.list_files([named], exclusion, outcome, ignore=not options.no_ignore):
            database = database_of(path)
            if database and not exclusion.covers(database):
                found.setdefault(database, File(database, os.path.getsize(database), named))
            elif os.path.isfile(path):
                found.setdefault(path, File(path, size, named))
            else:
                outcome.errors.append(Problem(path, "is not a regular file; to scrub a stream, pipe it to `-`"))
    return list(found.values())


def under_one_name(listing: Sequence[File]) -> list[File]:
    """Two workers must never rewrite one file under two of its names."""
    return list({_identity(file.path): file for file in reversed(listing)}.values())


def _identity(path: str) -> object:
    status = os.lstat(path)
    if status.st_nlink > 1:
        return status.st_dev, status.st_ino
    return os.path.abspath(path)


def of_files(task: Task, listing: Sequence[File], jobs: int | None, outcome: Outcome) -> list[Change]:
    return in_batches(partial(_one_by_one, task), listing, jobs, outcome)


def in_batches(
    task: Callable[[Progress, Sequence[Item]], Result], items: Sequence[Item], jobs: int | None, outcome: Outcome
) -> list[Change]:
    """The changes of all batches, in no fixed order. All else is added to `outcome`."""
    # The largest are done here, one by one, so that each can have all cores and a bar that moves.
    too_large = too_large_for_one([item.size for item in items], jobs)
    here = [item for item in items if item.size >= too_large]
    others = [item for item in items if item.size < too_large]
    results = list(spread(partial(task, silent), others, [item.size for item in others], jobs))
    for item in here:
        with progress_bar() as progress:
            results.append(task(progress, [item]))
    for result in results:
        outcome.add(result.outcome)
    return [change for result in results for change in result.changes]


def _one_by_one(task: Task, progress: Progress, listing: Sequence[File]) -> Result:
    result = Result(Outcome(), [])
    for file in listing:
        try:
            if change := task(file, result.outcome, progress):
                result.changes.append(change)
        except Exception as error:  # noqa: BLE001 - One file's failure must not stop the others.
            result.outcome.errors.append(problem_for(file.path, error))
    return result
