"""Runs commands in turn, and measures their wall time and peak memory."""

from __future__ import annotations

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from subprocess import DEVNULL
from typing import NamedTuple

MB = 1_000_000

# A child starts from its parent's peak memory, so the command is started by this small program.
_PEAK = """
import os, sys
quiet = [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_WRONLY, 0) for stream in (1, 2)]
print(os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ, file_actions=quiet), 0)[2].ru_maxrss)
"""


class Command(NamedTuple):
    name: str
    words: Sequence[str | Path]
    exits: tuple[int, ...] = (0, 1)  # The statuses with which it has done the whole job.
    stdin: Path | str = os.devnull
    folder: Path | None = None  # Where it runs, if not in the folder of its comparison.
    prepare: Callable[[], object] = lambda: None  # Undoes the last run. It is not timed.


class Result(NamedTuple):
    name: str
    seconds: float
    megabytes: float  # The peak of the largest single process.
    failure: int | None  # An exit status which shows that the time may not be that of the whole job.


def compare(commands: Sequence[Command], folder: Path, runs: int) -> list[Result]:
    """The median of each command. They take turns, so that a busy moment slows all of them alike."""
    peaks = [_peak_memory(command, folder) for command in commands]  # This also warms the page cache.
    rounds = [[_timed(command, folder) for command in commands] for _ in range(runs)]
    results = []
    for command, peak, its_runs in zip(commands, peaks, zip(*rounds, strict=True), strict=True):
        times, statuses = zip(*its_runs, strict=True)
        failure = next((status for status in statuses if status not in command.exits), None)
        results.append(Result(command.name, statistics.median(times), peak, failure))
    return results


def _timed(command: Command, folder: Path) -> tuple[float, int]:
    command.prepare()
    with open(command.stdin, "rb") as stdin:
        began = time.perf_counter()
        status = subprocess.call(
            command.words, cwd=command.folder or folder, stdin=stdin, stdout=DEVNULL, stderr=DEVNULL
        )
        return time.perf_counter() - began, status


def _peak_memory(command: Command, folder: Path) -> float:
    command.prepare()
    with open(command.stdin, "rb") as stdin:
        words = [sys.executable, "-S", "-c", _PEAK, *command.words]
        peak = subprocess.check_output(words, cwd=command.folder or folder, stdin=stdin)
    return int(peak) / (MB if sys.platform == "darwin" else 1000)
