"""The one way to use all cores: a task runs in this process for a small job, and in workers for a large one.

The workers are plain processes with a pipe each. The standard library's pool takes longer to start, leaves its
workers behind when the parent is killed, and cannot stop one in the middle of a batch.
"""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from typing import Any, NamedTuple, TypeVar, cast

from .detector import prepare
from .records import Outcome, Problem, ThoughtleaksError, reason_of

Item = TypeVar("Item")
Result = TypeVar("Result")
Task = Callable[[Sequence[Item]], Result]

LARGE_FILE = 16 * 1024 * 1024  # From this size on, one file is worth several processes.
# Forking saves each worker its imports. It is safe here, where no thread is running.
START_METHOD = "fork" if sys.platform == "linux" else "spawn"

_ITEM_COST = 4096  # Opening a file costs about as much as scanning this many bytes.
_LARGE_JOB = 8 * 1024 * 1024  # Below this, starting workers costs more than they save.
_MOST_WORKERS = 60  # Windows waits on at most 63 handles.
_MANY_BATCHES = 8  # For each worker. With more, it is given two at a time, so that it never waits for the next.


def spread(
    task: Task[Item, Result],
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
    from .progress import progress_bar  # A small job, such as most commits, never gets here.

    workers = workers_for(jobs)
    cuts = _cuts(sizes, wanted=max(_LARGE_JOB // 16, total // (workers * batches_a_worker)))
    batches = [items[cut.start : cut.end] for cut in cuts]
    workers = min(workers, len(batches), _MOST_WORKERS)
    results = _in_workers(task, batches, workers) if workers > 1 else enumerate(map(task, batches))
    done = 0
    with progress_bar() as progress:
        for number, result in results:
            done += cuts[number].cost
            progress(done / total)
            yield result


def get_ready(size: int) -> None:
    """Loads what a job of about `size` bytes needs, once for all its workers."""
    prepare(size, _load_for_workers if size >= _LARGE_JOB else object)


def _load_for_workers() -> None:
    for module in ("multiprocessing.connection", ".progress", ".scanner.walk"):
        import_module(module, __package__)


def workers_for(jobs: int | None) -> int:
    """How many processes a job gets. A worker starts none of its own."""
    multiprocessing = sys.modules.get("multiprocessing")
    if multiprocessing and multiprocessing.current_process().daemon:
        return 1
    return jobs or cores()


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class _Cut(NamedTuple):
    """Which items make up one batch."""

    start: int
    end: int
    cost: int


def _cuts(sizes: Sequence[int], wanted: int) -> list[_Cut]:
    """Neighbours stay together. The costliest go first, so that no worker ends alone on one."""
    cuts, start, cost = [], 0, 0
    for end, size in enumerate(sizes, 1):
        cost += size + _ITEM_COST
        if cost >= wanted or end == len(sizes) or sizes[end] >= wanted:
            cuts.append(_Cut(start, end, cost))
            start, cost = end, 0
    return sorted(cuts, key=lambda cut: -cut.cost)


def _in_workers(task: Task[Item, Result], batches: list[Sequence[Item]], workers: int) -> Iterator[tuple[int, Result]]:
    """Each batch's number and result, as they finish. A worker that dies closes its pipe, and is noticed at once."""
    from multiprocessing.connection import wait

    numbers = iter(range(len(batches)))
    busy: list[Any] = []  # A worker's pipe, once for each batch that it has been given.

    def give(pipe: Any) -> None:
        if (number := next(numbers, None)) is not None:
            pipe.send(number)
            busy.append(pipe)

    try:
        with _started(task, batches, workers) as pipes:
            for pipe in pipes + pipes if len(batches) > _MANY_BATCHES * workers else pipes:
                give(pipe)
            while busy:
                pipe = cast("list[Any]", wait(list(set(busy))))[0]
                number, result = pipe.recv()
                if isinstance(result, ThoughtleaksError):
                    raise result
                busy.remove(pipe)
                give(pipe)
                yield number, result
    except (EOFError, OSError):
        raise ThoughtleaksError("a worker process died or could not start; try `--jobs 1`") from None


@contextmanager
def _started(task: Task[Item, Result], batches: list[Sequence[Item]], workers: int) -> Iterator[list[Any]]:
    """Our end of each worker's pipe."""
    import multiprocessing

    context: Any = multiprocessing.get_context(START_METHOD)
    processes, pipes = [], []
    try:
        for _ in range(workers):
            ours, theirs = context.Pipe()
            pipes.append(ours)
            inherited = pipes if START_METHOD == "fork" else []
            process = context.Process(target=_serve, args=(task, batches, theirs, inherited), daemon=True)
            process.start()
            processes.append(process)
            theirs.close()
        yield pipes
    finally:
        for process in processes:
            process.terminate()
            process.join()
        for pipe in pipes:
            pipe.close()


def _serve(task: Task[Item, Result], batches: list[Sequence[Item]], pipe: Any, inherited: list[Any]) -> None:
    """Ends quietly when the parent goes or stops it, after letting the task clean up."""
    import signal

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    for parents_end in inherited:
        parents_end.close()
    try:
        while True:
            number = pipe.recv()
            try:
                pipe.send((number, task(batches[number])))
            except ThoughtleaksError as error:
                pipe.send((number, error))
    except Exception:  # noqa: BLE001 - A traceback might quote a file. The parent reports the death.
        sys.exit(1)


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
