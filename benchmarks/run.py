"""Times thoughtleaks beside its peers, and prints ratios and peak memory.

Every ratio compares medians from the same run, in which the commands take turns. A peer that is
not on PATH is left out. Needs a POSIX system.
"""

from __future__ import annotations

import argparse
import json
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import timeit
from collections.abc import Callable
from pathlib import Path
from subprocess import DEVNULL
from typing import NamedTuple

import inputs
from inputs import MB, made

HERE = Path(__file__).resolve().parent
OURS = str(Path(sys.executable).with_name("thoughtleaks"))
PEAK = """
import os, sys
quiet = [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_WRONLY, 0) for stream in (1, 2)]
print(os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ, file_actions=quiet), 0)[2].ru_maxrss)
"""
RIPGREP = r'(?i:encrypted_?content|signature)\\*"\s*:\s*\\*"[A-Za-z0-9+/=_-]{80}'


class Command(NamedTuple):
    name: str
    words: list[str | Path]
    stdin: Path | str = os.devnull


class Bench:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        self.work: Path = options.work.resolve()
        self.size = int(500 * MB * options.scale)
        self.work.mkdir(parents=True, exist_ok=True)
        self.files = inputs.source_files(options.source)

    def measure(self, title: str, folder: Path, *commands: Command, runs: int = 0) -> None:
        """Prints each command's time as a multiple of the first one's."""
        present = [command for command in commands if shutil.which(command.words[0])]
        peaks = [_peak_memory(command, folder) for command in present]  # This also warms the page cache.
        rounds = [[_seconds(command, folder) for command in present] for _ in range(runs or self.options.runs)]
        times = [statistics.median(column) for column in zip(*rounds, strict=True)]
        print(f"\n{title}")
        for command, seconds, peak in zip(present, times, peaks, strict=True):
            print(f"  {command.name:34}{seconds * 1000:9.1f} ms{seconds / times[0]:8.2f} x{peak:7.0f} MB", flush=True)

    def gitleaks(self, mode: str, *more: str | Path) -> Command:
        options = ["-c", HERE / "gitleaks-reasoning.toml", "--redact", "--no-banner", "-f", "json"]
        return Command(f"gitleaks {mode}", ["gitleaks", mode, *more, *options, "-r", self.work / "report.json"])

    def folder(self, title: str, path: Path) -> None:
        ripgrep = Command("ripgrep, one pattern", ["rg", "--no-config", "-a", "-uu", "-c", "-e", RIPGREP, "."])
        self.measure(title, path, ours("scan", "--format=json", "--no-ignore"), self.gitleaks("dir", "."), ripgrep)

    def repository(self, title: str, path: Path) -> None:
        printing = "git rev-list --objects --all | cut -d' ' -f1 | git cat-file --batch --buffer"
        git = Command("git printing the same objects", ["sh", "-c", printing])
        self.measure(title, path, ours("history", "--format=json"), self.gitleaks("git", "."), git)

    def tree(self, size: int) -> Path:
        return made(self.work / f"tree-{size}", lambda path: inputs.tree(path, self.files, size))

    def transcripts(self, size: int, kind: str = "code") -> Path:
        files = [path for path in self.files if path.suffix in (".md", ".txt")] if kind == "documents" else self.files
        path = self.work / f"transcripts-{kind}-{size}"
        return made(path, lambda path: inputs.transcripts(path, files, size, mixed=kind == "mixed"))

    def session(self, size: int) -> Path:
        lines = inputs.transcript_lines(self.files, 2)
        return made(self.work / f"session-{size}.jsonl", lambda path: inputs.write_until(path, lines, size))

    def edits(self, commits: int, size: int) -> Path:
        return made(self.work / f"edits-{commits}-{size}", lambda path: inputs.edits(path, self.files, commits, size))


def ours(*words: str | Path, name: str = "", stdin: Path | str = os.devnull) -> Command:
    return Command(name or f"thoughtleaks {words[0]}", [OURS, *words], stdin)


def _seconds(command: Command, folder: Path) -> float:
    with open(command.stdin, "rb") as stdin:
        began = time.perf_counter()
        done = subprocess.run(command.words, cwd=folder, stdin=stdin, stdout=DEVNULL, stderr=DEVNULL, check=False)
        seconds = time.perf_counter() - began
    if done.returncode not in (0, 1):
        sys.exit(f"{command.name} exited with {done.returncode} in {folder}")
    return seconds


def _peak_memory(command: Command, folder: Path) -> float:
    """In MB, of the largest single process. A child starts from its parent's peak, so the parent is a small one."""
    with open(command.stdin, "rb") as stdin:
        peak = subprocess.check_output([sys.executable, "-S", "-c", PEAK, *command.words], cwd=folder, stdin=stdin)
    return int(peak) / (MB if sys.platform == "darwin" else 1000)


def trees(bench: Bench) -> None:
    bench.folder(f"Ordinary source, {bench.size // MB} MB", bench.tree(bench.size))
    for kind in ("mixed", "code", "documents"):
        title = f"Transcripts ({kind}) with a blob every 20 KB, {bench.size // MB} MB"
        bench.folder(title, bench.transcripts(bench.size, kind))


def one_file(bench: Bench) -> None:
    path = bench.session(bench.size)
    piped = ours("scan", "--format=json", "-", name="thoughtleaks scan -", stdin=path)
    title = f"One transcript of {bench.size // MB} MB"
    bench.measure(title, bench.work, ours("scan", "--format=json", path), piped, bench.gitleaks("dir", path))


def history(bench: Bench) -> None:
    wanted = bench.options.releases
    if wanted:
        name = f"releases-{wanted[0]}-{len(wanted)}"
        bench.repository(
            f"History of {len(wanted)} releases", made(bench.work / name, lambda p: inputs.releases(p, wanted))
        )
    bench.repository(f"History of 5,000 commits, {2 * bench.size // MB} MB", bench.edits(5000, 2 * bench.size))


def hook(bench: Bench) -> None:
    def build(path: Path) -> None:
        small = [file for file in bench.files if file.suffix == ".py" and 1000 < file.stat().st_size < 8000][:5]
        path.mkdir()
        for number, file in enumerate(small):
            shutil.copy(file, path / f"{number}.py")
        hooks = [
            {"id": name, "name": name, "entry": entry, "language": "system", "require_serial": True}
            for name, entry in (("ours", f"{OURS} scan"), ("empty", "true"))
        ]
        (path / ".pre-commit-config.yaml").write_text(json.dumps({"repos": [{"repo": "local", "hooks": hooks}]}))
        inputs.git(path, "init", "-q")
        inputs.git(path, "add", "-A")

    folder, names = made(bench.work / "commit", build), [f"{number}.py" for number in range(5)]
    bare = Command("python -c pass", [sys.executable, "-c", "pass"])
    peer = Command("detect-secrets-hook", ["detect-secrets-hook", "-n", *names])
    bench.measure("Five small clean files", folder, ours("scan", *names), bare, peer, runs=30)
    staged = ours("scan", "--staged", name="thoughtleaks scan --staged")
    bench.measure("The same, staged", folder, staged, bench.gitleaks("git", "--staged", "."), runs=30)
    runs = [Command(f"pre-commit run, {name} hook", ["pre-commit", "run", name]) for name in ("ours", "empty")]
    bench.measure("The same, through pre-commit", folder, *runs, runs=10)
    bench.measure("One small file with a blob", bench.work, ours("scan", bench.session(20_000)), bare, runs=30)


def outputs(bench: Bench) -> None:
    folder = bench.transcripts(bench.size // 5)
    formats = [ours("scan", f"--format={name}", name=name) for name in ("json", "text", "sarif", "github", "gitlab")]
    scrub = ours("scrub", "--output", bench.work / "scrubbed", ".", name="scrub --output")
    bench.measure(f"Reports and scrubbing, {bench.size // 5 // MB} MB of transcripts", folder, *formats, scrub)


def library(bench: Bench) -> None:
    from thoughtleaks import detect

    prose = json.dumps({"role": "assistant", "content": "The apples are counted, and the pears are next. " * 20})
    leak = json.dumps(
        {"type": "thinking", "thinking": "Apples. " * 50, "signature": inputs.blob(random.Random(0), 400)}
    )
    print("\nA 1 KB message")
    calls = {"detect, clean": (detect, prose), "detect, with a blob": (detect, leak), "json.loads": (json.loads, prose)}
    for name, (function, text) in calls.items():
        seconds = statistics.median(timeit.repeat(lambda: function(text), number=2000)) / 2000  # noqa: B023
        print(f"  {name:34}{seconds * 1e6:9.1f} us")


def growth(bench: Bench) -> None:
    def awkward(kind: str) -> Callable[[int], Path]:
        name = kind.replace(" ", "-")
        return lambda size: made(
            bench.work / f"{name}-{size}", lambda p: inputs.write_until(p, inputs.awkward(kind), size)
        )

    small = bench.size // 10
    cases = {
        "files": (bench.tree, small),
        "bytes": (bench.session, small),
        "findings": (awkward("findings"), small // 20),
    }
    for kind in ("one endless run", "keys with no value", "a wall of backslashes"):
        cases[kind] = (awkward(kind), small // 5)
    for kind, (make, size) in cases.items():
        pair = [ours("scan", "--format=json", make(size * times), name=f"{times} x") for times in (1, 10)]
        bench.measure(f"Ten times the input: {kind}", bench.work, *pair)
    repositories = {times: bench.edits(500 * times, 2 * small * times) for times in (1, 10)}
    pair = [
        Command(f"{times} x", ["sh", "-c", 'cd "$1" && exec "$0" history', OURS, path])
        for times, path in repositories.items()
    ]
    bench.measure("Ten times the input: commits", bench.work, *pair)


CASES = {case.__name__: case for case in (trees, one_file, history, hook, outputs, library, growth)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"any of {', '.join(CASES)} (default: all)")
    parser.add_argument("--folder", type=Path, action="append", default=[], help="also time a scan of this folder")
    parser.add_argument("--repository", type=Path, action="append", default=[], help="also time this history")
    parser.add_argument("--source", type=Path, action="append", default=[], help="take real source files from here")
    parser.add_argument("--releases", type=str.split, default=[], help="'NAME==1.0 NAME==1.1', to commit in order")
    parser.add_argument("--scale", type=float, default=1, help="the inputs' size, where 1 is 500 MB")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--work", type=Path, default=Path(tempfile.gettempdir(), "thoughtleaks-benchmark"))
    options = parser.parse_args()
    for path in (*options.folder, *options.repository, *options.source):
        if not path.is_dir():
            parser.error(f"no such folder: {path}")
    if unknown := set(options.cases) - set(CASES):
        parser.error(f"no such case: {', '.join(unknown)}")
    bench = Bench(options)
    for path in options.folder:
        bench.folder(f"Folder {path.name}", path)
    for path in options.repository:
        bench.repository(f"History of {path.name}", path)
    for name in options.cases or (() if options.folder or options.repository else CASES):
        CASES[name](bench)


if __name__ == "__main__":
    main()
