"""What ten times the input costs, for each way in which an input can grow."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

import inputs
from bench import Bench
from programs import ours

_TIMES = (1, 10)


def growth(bench: Bench) -> None:
    def awkward(kind: str) -> Callable[[int], Path]:
        return lambda size: bench.written(kind.replace(" ", "-"), inputs.awkward(kind), size)

    small = bench.size // 10
    cases = {
        "files": (bench.tree, small),
        "bytes": (bench.session, small),
        "findings": (awkward("findings"), small // 20),
    }
    for kind in ("one endless run", "keys with no value", "a wall of backslashes"):
        cases[kind] = (awkward(kind), small // 5)
    for kind, (make, size) in cases.items():
        pair = [ours("scan", "--format=json", make(size * times), name=f"{times} x") for times in _TIMES]
        bench.measure(f"Ten times the input: {kind}", bench.work, *pair)
    pair = [ours("history", name=f"{times} x", folder=bench.edits(500 * times, 2 * small * times)) for times in _TIMES]
    bench.measure("Ten times the input: commits", bench.work, *pair)
