"""Small jobs, whose cost is mostly that of starting: a commit, and one call of the library."""

from __future__ import annotations

import json
import random
import shutil
import statistics
import sysconfig
import timeit
from functools import partial
from pathlib import Path

import inputs
from bench import Bench
from programs import BARE_PYTHON, OURS, gitleaks, ours
from repositories import git
from timing import Command

_NAMES = [f"{number}.py" for number in range(5)]
_CLEAN = (0,)
_CALLS = 2000


def hook(bench: Bench) -> None:
    folder = bench.made("commit", _small_commit)
    peer = Command("detect-secrets-hook", ["detect-secrets-hook", "-n", *_NAMES])
    bench.measure("Five small clean files", folder, ours("scan", *_NAMES, exits=_CLEAN), BARE_PYTHON, peer, runs=30)
    staged = ours("scan", "--staged", name="thoughtleaks scan --staged", exits=_CLEAN)
    bench.measure("The same, staged", folder, staged, gitleaks("git", "--staged", ".", report=bench.report), runs=30)
    runs = [Command(f"pre-commit run, {name} hook", ["pre-commit", "run", name], _CLEAN) for name in ("ours", "empty")]
    bench.measure("The same, through pre-commit", folder, *runs, runs=10)
    leak = ours("scan", bench.session(20_000), exits=(1,))
    bench.measure("One small file with a blob", bench.work, leak, BARE_PYTHON, runs=30)


def _small_commit(target: Path) -> None:
    modules = sorted(Path(sysconfig.get_path("stdlib")).glob("*.py"))
    small = (path for path in modules if 1000 < path.stat().st_size < 8000)
    target.mkdir()
    for name in _NAMES:
        shutil.copy(next(small), target / name)
    hooks = [
        {"id": name, "name": name, "entry": entry, "language": "system", "require_serial": True}
        for name, entry in (("ours", f"{OURS} scan"), ("empty", "true"))
    ]
    (target / ".pre-commit-config.yaml").write_text(json.dumps({"repos": [{"repo": "local", "hooks": hooks}]}))
    git(target, "init", "-q")
    git(target, "add", "-A")


def library(bench: Bench) -> None:
    from thoughtleaks import detect

    prose = json.dumps({"role": "assistant", "content": "The apples are counted, and the pears are next. " * 20})
    signature = inputs.blob(random.Random(0), 400)
    leak = json.dumps({"type": "thinking", "thinking": "Apples. " * 50, "signature": signature})
    print("\nA 1 KB message")
    calls = {"detect, clean": (detect, prose), "detect, with a blob": (detect, leak), "json.loads": (json.loads, prose)}
    for name, (function, text) in calls.items():
        seconds = statistics.median(timeit.repeat(partial(function, text), number=_CALLS)) / _CALLS
        print(f"  {name:38}{seconds * 1e6:9.1f} us")
