"""Shares the files of one `scrub` out among the cores."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TypeVar

from ..parallel.progress import Progress, progress_bar, silent
from ..parallel.work import spread
from ..sources.git.objects import GitObject
from .records import Job

Item = TypeVar("Item", Job, GitObject)
Done = TypeVar("Done")

# Workers report only whole files. So a few large ones are done here, one by one, with a bar that moves.
_LARGE, _FEW = 64 * 1024 * 1024, 3


def shared_out(
    task: Callable[[Progress, Sequence[Item]], Done], items: Sequence[Item], jobs: int | None
) -> Iterator[Done]:
    """The task's result for each batch of items, in no fixed order."""
    large = [item for item in items if item.size >= _LARGE]
    here = large if len(large) <= _FEW else []
    shared = [item for item in items if item not in here]
    yield from spread(partial(task, silent), shared, [item.size for item in shared], jobs)
    for item in here:
        with progress_bar() as progress:
            yield task(progress, [item])
