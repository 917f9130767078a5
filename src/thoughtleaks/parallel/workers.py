"""Worker processes. One that dies closes its pipe, so it is noticed at once."""

from __future__ import annotations

import multiprocessing
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from multiprocessing.connection import wait
from typing import Any, TypeVar, cast

from ..records import ThoughtleaksError

Batch = TypeVar("Batch")
Result = TypeVar("Result")

# Forking saves each worker its imports. It is safe here, where no thread has been started.
START_METHOD = "fork" if sys.platform == "linux" else "spawn"
_MOST_WORKERS = 60  # Windows waits on at most 63 handles.
_AHEAD = 2  # Batches that a worker holds, so that it never waits to be given the next.


def in_parallel(
    task: Callable[[Batch], Result], batches: Sequence[tuple[Batch, int]], workers: int
) -> Iterator[tuple[Result, int]]:
    """Each batch's result with the batch's cost, as they finish."""
    context: Any = multiprocessing.get_context(START_METHOD)
    numbers = iter(range(len(batches)))
    processes, owed = [], {}
    try:
        for _ in range(min(workers, _MOST_WORKERS)):
            ours, theirs = context.Pipe()
            owed[ours] = 0
            inherited = list(owed) if START_METHOD == "fork" else []
            processes.append(context.Process(target=_serve, args=(task, batches, theirs, inherited), daemon=True))
            processes[-1].start()
            theirs.close()
        for pipe in list(owed) * (_AHEAD if len(batches) > 8 * workers else 1):
            owed[pipe] += _give(pipe, numbers)
        while busy := [pipe for pipe, count in owed.items() if count]:
            for pipe in cast("list[Any]", wait(busy)):
                number, result = pipe.recv()
                if isinstance(result, ThoughtleaksError):
                    raise result
                owed[pipe] += _give(pipe, numbers) - 1
                yield result, batches[number][1]
    except (EOFError, OSError):
        raise ThoughtleaksError("a worker process died or could not start; try `--jobs 1`") from None
    finally:
        for process in processes:
            if process.pid:
                process.terminate()
                process.join()
        for pipe in owed:
            pipe.close()


def _give(pipe: Any, numbers: Iterator[int]) -> bool:
    number = next(numbers, None)
    if number is not None:
        pipe.send(number)
    return number is not None


def _serve(
    task: Callable[[Batch], Result], batches: Sequence[tuple[Batch, int]], pipe: Any, inherited: list[Any]
) -> None:
    """Ends quietly when the parent goes or stops it, after letting the task clean up."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    for parents_end in inherited:
        parents_end.close()
    try:
        while True:
            number = pipe.recv()
            try:
                pipe.send((number, task(batches[number][0])))
            except ThoughtleaksError as error:
                pipe.send((number, error))
    except Exception:  # noqa: BLE001 - A traceback might quote a file. The parent reports the death.
        sys.exit(1)
