"""Runs a task over many items: in this process for a small job, on all cores for a large one."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from importlib import import_module
from typing import TypeVar

from ..detector import prepare
from ..records import Outcome, Problem, ThoughtleaksError, reason_of

Item = TypeVar("Item")
Result = TypeVar("Result")

LARGE_FILE = 16 * 1024 * 1024  # From this size on, one file is worth several processes.
_ITEM_COST = 4096  # Opening a file costs about as much as scanning this many bytes.
_LARGE_JOB = 8 * 1024 * 1024  # Below this, starting workers costs more than they save.


def spread(
    task: Callable[[Sequence[Item]], Result],
    items: Sequence[Item],
    sizes: Sequence[int],
    jobs: int | None,
    *,
    batches_a_worker: int = 32,
) -> Iterator[Result]:
    """The task's result for each batch of items, in no fixed order."""
    total = sum(sizes) + _ITEM_COST * len(items)
    get_ready(sum(sizes))
    if total < _LARGE_JOB:
        yield task(items)
        return
    workers = workers_for(jobs)
    batches = _batches(items, sizes, max(_LARGE_JOB // 16, total // (workers * batches_a_worker)))
    if min(workers, len(batches)) > 1:
        from .workers import in_parallel

        results = in_parallel(task, batches, min(workers, len(batches)))
    else:
        results = ((task(batch), cost) for batch, cost in batches)
    yield from _with_progress(results, total)


def get_ready(size: int) -> None:
    """Loads what a job of about `size` bytes needs, once for all its workers."""
    prepare(size, _load_for_workers if size >= _LARGE_JOB else object)


def _load_for_workers() -> None:
    for module in (".workers", ".progress", "..scanner.walk"):
        import_module(module, __package__)


def workers_for(jobs: int | None) -> int:
    """How many processes a job gets. A worker starts none of its own."""
    multiprocessing = sys.modules.get("multiprocessing")
    if multiprocessing and multiprocessing.current_process().daemon:
        return 1
    return jobs or cores()


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _batches(items: Sequence[Item], sizes: Sequence[int], wanted: int) -> list[tuple[Sequence[Item], int]]:
    """Neighbours stay together. The costliest go first, so that no worker ends alone on one."""
    batches, start, cost = [], 0, 0
    for end, size in enumerate(sizes, 1):
        cost += size + _ITEM_COST
        if cost >= wanted or end == len(items) or sizes[end] >= wanted:
            batches.append((items[start:end], cost))
            start, cost = end, 0
    return sorted(batches, key=lambda batch: -batch[1])


def _with_progress(results: Iterator[tuple[Result, int]], total: int) -> Iterator[Result]:
    from .progress import progress_bar  # A small job, such as most commits, never gets here.

    done = 0
    with progress_bar() as progress:
        for result, cost in results:
            done += cost
            progress(done / total)
            yield result


def problem_for(path: str, error: Exception) -> Problem:
    """Any other exception's text might quote the file, so only its type is told."""
    if isinstance(error, ThoughtleaksError):
        return Problem(path, str(error))
    if isinstance(error, OSError):
        return Problem(path, reason_of(error))
    if isinstance(error, MemoryError):
        return Problem(path, "out of memory")
    return Problem(path, f"internal error ({type(error).__name__}); please report it, without the file")


def merged(outcomes: Iterator[Outcome], into: Outcome) -> Outcome:
    for outcome in outcomes:
        into.add(outcome)
    return into
