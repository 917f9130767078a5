"""Scanning git objects on all cores: those in the index for `scan`, and any others for `history`."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from functools import partial
from typing import TypeVar

from ..containers.content import Content
from ..formats.sqlite_pairs import Scan, scan_pair
from ..parallel import cores, problem_for, spread
from ..records import Outcome
from ..sources import files
from ..sources.git.objects import GitObject, contents

Result = TypeVar("Result")

_BATCHES_A_WORKER = 8  # Each batch starts a git of its own, so there are few.


def in_batches(
    task: Callable[[Sequence[GitObject]], Result], objects: Sequence[GitObject], jobs: int | None
) -> Iterator[Result]:
    """The task's result for each batch of objects, in no fixed order."""
    groups = _versions(objects, sum(map(_size, objects)) // (jobs or cores()))
    sizes = [sum(map(_size, group)) for group in groups]
    return spread(partial(_on_groups, task), groups, sizes, jobs, batches_a_worker=_BATCHES_A_WORKER)


def _size(found: GitObject) -> int:
    return found.size + found.log.size if found.log else found.size


def _versions(objects: Sequence[GitObject], most_bytes: int) -> list[list[GitObject]]:
    """Each path's versions, largest first, because git stores each as a delta of a larger one.

    They go to one worker, which then judges what they have in common only once, unless they pass `most_bytes`.
    """
    groups = [[found] for found in objects if found.kind != "blob"]
    path, size = None, 0
    for found in sorted((one for one in objects if one.kind == "blob"), key=lambda one: (one.path, -one.size)):
        if found.path != path or size > most_bytes:
            groups.append([])
            path, size = found.path, 0
        groups[-1].append(found)
        size += _size(found)
    return groups


def _on_groups(task: Callable[[Sequence[GitObject]], Result], groups: Sequence[list[GitObject]]) -> Result:
    return task([found for group in groups for found in group])


def scanned(objects: Sequence[GitObject], scan: Scan) -> Iterator[tuple[GitObject, Outcome, object]]:
    """Each object with its own outcome, and what `scan` returned for it. A database's log counts as an object."""
    for found, content in _read([found for found in objects if not found.log]):
        outcome, result = Outcome(), None
        try:
            with closing(content or _from_lfs(found)) as opened:
                result = scan(opened, found.path if found.kind == "blob" else "", outcome)
        except Exception as error:  # noqa: BLE001 - One object's failure must not hide the others' findings.
            outcome.errors.append(problem_for(found.path, error))
        yield found, outcome, result
    for found in objects:
        if found.log:
            of_database, of_log = _scanned_pair(found, found.log, scan)
            yield found, of_database, None
            yield found.log, of_log, None


def _scanned_pair(database: GitObject, log: GitObject, scan: Scan) -> tuple[Outcome, Outcome]:
    try:
        with closing(_kept(database)) as database_content, closing(_kept(log)) as log_content:
            return scan_pair(scan, database_content, log_content, database.path)
    except Exception as error:  # noqa: BLE001 - As for any other object.
        failed = Outcome()
        failed.errors.append(problem_for(database.path, error))
        return failed, Outcome()


def _kept(found: GitObject) -> Content:
    """Its content, which can be read again. The caller closes it."""
    if found.stored:
        return _from_lfs(found)
    with closing(contents([found])) as read:
        _, content = next(read)
        return Content.kept(content.chunks())


def _from_lfs(found: GitObject) -> Content:
    return files.read(found.stored, found.size)[0]


def _read(objects: Sequence[GitObject]) -> Iterator[tuple[GitObject, Content | None]]:
    """The content is None where it is in the LFS store."""
    with closing(contents([found for found in objects if not found.stored])) as read:
        yield from _as_they_grew(read)
    yield from ((found, None) for found in reversed(objects) if found.stored)


def _as_they_grew(read: Iterator[tuple[GitObject, Content]]) -> Iterator[tuple[GitObject, Content]]:
    """Turns the versions of a file that was only appended to round, smallest first, and holds just the largest."""
    largest = b""
    held: list[tuple[GitObject, int]] = []
    for found, content in read:
        is_whole = content.rest is None
        if held and not (is_whole and found.path == held[0][0].path and largest.startswith(content.head)):
            yield from ((version, Content(largest[:size])) for version, size in reversed(held))
            held = []
        if not is_whole or found.kind != "blob":
            yield found, content
            continue
        if not held:
            largest = content.head
        held.append((found, len(content.head)))
    yield from ((version, Content(largest[:size])) for version, size in reversed(held))
