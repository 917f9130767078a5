"""The progress bar, which appears on a terminal once a job has taken a while."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from .settings.options import under_pre_commit

# Called with how much of a job is done, from 0 to 1.
Progress = Callable[[float], None]

_PATIENCE = 1.0  # Seconds before a bar appears.
_LAYOUT = "{percentage:3.0f}%|{bar}| {remaining} left"


def silent(fraction: float) -> None:
    """For a job that shows no progress."""


@contextmanager
def progress_bar() -> Iterator[Progress]:
    # pre-commit gives a hook a terminal, but shows its output only afterwards.
    if not _has_a_terminal() or under_pre_commit():
        yield silent
        return
    began, bar = time.monotonic(), None

    def show(fraction: float) -> None:
        nonlocal bar
        if bar is not None:
            bar.update(max(0, min(fraction, 1) - bar.n))
        elif fraction < 1 and time.monotonic() - began > _PATIENCE:
            from tqdm import tqdm

            tqdm.monitor_interval = 0  # No thread, since workers may still be forked.
            bar = tqdm(total=1, initial=fraction, leave=False, bar_format=_LAYOUT, file=sys.stderr)

    try:
        yield show
    finally:
        if bar is not None:
            bar.close()


def _has_a_terminal() -> bool:
    return sys.stderr is not None and sys.stderr.isatty()
