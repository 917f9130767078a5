"""Scanning git objects on all cores: those in the index for `scan`, and any others for `history`."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from typing import TypeVar

from ..containers.content import Content
from ..records import Outcome
from ..sources import files
from ..sources.git.objects import GitObject, contents
from .work import problem_for, spread

Result = TypeVar("Result")
Scan = Callable[[Content, str, Outcome], object]

_BATCHES_A_WORKER = 8  # Each batch starts a git of its own, so there are few.


def in_batches(
    task: Callable[[Sequence[GitObject]], Result], objects: Sequence[GitObject], jobs: int | None
) -> Iterator[Result]:
    """A path's versions are neighbours, largest first: git stores each as a delta of a larger one."""
    ordered = sorted(objects, key=lambda found: (found.path, -found.size if found.kind == "blob" else 0))
    return spread(task, ordered, [found.size for found in ordered], jobs, batches_a_worker=_BATCHES_A_WORKER)


def scanned(objects: Sequence[GitObject], scan: Scan) -> Iterator[tuple[GitObject, Outcome, object]]:
    """Each object with its own outcome, and what `scan` returned for it."""
    for found, content in _read(objects):
        outcome, result = Outcome(), None
        try:
            content = content or files.read(found.stored, found.size)[0]
            try:
                result = scan(content, found.path if found.kind == "blob" else "", outcome)
            finally:
                content.close()
        except Exception as error:  # noqa: BLE001 - One object's failure must not hide the others' findings.
            outcome.errors.append(problem_for(found.path, error))
        yield found, outcome, result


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
