"""What a person who commits transcripts waits for: a refusal, the filter, `restore` and `scrub --commits`."""

from __future__ import annotations

import os
import shutil
import subprocess
from collections.abc import Callable
from pathlib import Path

import inputs
import repositories
from bench import Bench
from programs import BARE_PYTHON, OURS, ours
from repositories import git
from timing import MB, Command

_DONE = (0,)
_COMMITS = ("scrub", "--commits")
_LONG_AGO = (1e9, 1e9)  # Git distrusts the time of a file that is as new as the index, and reads it again.


def refusal(bench: Bench) -> None:
    size = bench.size // 25
    folder = _fresh(bench, "refused", _one_transcript(bench, size))
    git(folder, "add", "-A")
    bench.measure(
        f"A refused commit of {size // MB} MB",
        folder,
        ours("scan", "--staged", "--format=json", name="as JSON", exits=(1,)),
        ours("scan", "--staged", name="with its advice", exits=(1,)),
        runs=9,
    )


def tracking(bench: Bench) -> None:
    size, count = bench.size // 25, bench.scaled(5000)
    inputs_by_title = {
        f"one transcript of {size // MB} MB": _one_transcript(bench, size),
        f"{count:,} small transcripts": _small_transcripts(bench, count),
        "one small transcript": _small_transcripts(bench, 1),
    }
    for title, files in inputs_by_title.items():
        plain, tracked = _fresh(bench, "plain", files), _fresh(bench, "tracked", files)
        subprocess.run([OURS, "track", "*.jsonl"], cwd=tracked, stdout=subprocess.DEVNULL, check=True)
        steps = ((("add", "."), _forget), (("status",), _leave), (("checkout", "--", "."), _delete_files))
        for words, prepare in steps:
            pair = [_git_command(words, folder, prepare) for folder in (plain, tracked)]
            bench.measure(f"git {words[0]}, {title}", bench.work, *pair)


def _git_command(words: tuple[str, ...], folder: Path, prepare: Callable[[Path], None]) -> Command:
    return Command(folder.name, ["git", *words], _DONE, folder=folder, prepare=lambda: prepare(folder))


def _forget(folder: Path) -> None:
    """Empties the index, the objects and the vault."""
    git(folder, "read-tree", "--empty")
    git(folder, "prune")
    shutil.rmtree(folder / ".git" / "thoughtleaks", ignore_errors=True)


def _leave(_: Path) -> None:
    pass


def _delete_files(folder: Path) -> None:
    for file in folder.glob("*.jsonl"):
        file.unlink()


def checking(bench: Bench) -> None:
    folder = _fresh(bench, "checked", _small_transcripts(bench, 1))
    subprocess.run([OURS, "install"], cwd=folder, stdout=subprocess.DEVNULL, check=True)
    check = ours("install", "--check", name="install --check", exits=_DONE)
    bench.measure("Checking the hooks", folder, check, BARE_PYTHON, runs=10)


def fix_growth(bench: Bench) -> None:
    size, count = bench.size // 50, bench.scaled(500)
    inputs_by_kind: dict[str, Callable[[int], Path]] = {
        "blobs": lambda times: _one_transcript(bench, size * times),
        "files": lambda times: _small_transcripts(bench, count * times),
    }
    for kind, make in inputs_by_kind.items():
        folders = {f"{times} x": _fresh(bench, f"grown-{times}", make(times)) for times in (1, 10)}
        for folder in folders.values():
            git(folder, "add", "-A")
            git(folder, "commit", "-qm", "Add the transcripts")
            git(folder, "tag", "before")
        for words, prepare in ((("scrub", "."), _unscrub), (("restore", "."), _scrub), (_COMMITS, _unscrub)):
            pair = [_step(words, name, folder, prepare) for name, folder in folders.items()]
            bench.measure(f"Ten times the {kind}: {' '.join(words)}", bench.work, *pair)
    pair = []
    for times in (1, 10):
        folder = bench.work / f"sessions-{times}"
        shutil.rmtree(folder, ignore_errors=True)
        repositories.sessions(folder, bench.files, count * times // 5)
        git(folder, "tag", "before")
        pair.append(_step(_COMMITS, f"{times} x", folder, _unscrub))
    bench.measure("Ten times the commits: scrub --commits", bench.work, *pair)


def _step(words: tuple[str, ...], name: str, folder: Path, prepare: Callable[[Path], None]) -> Command:
    return ours(*words, name=name, folder=folder, prepare=lambda: prepare(folder))


def _unscrub(folder: Path) -> None:
    git(folder, "reset", "-q", "--hard", "before")
    git(folder, "reflog", "expire", "--expire=now", "--all")
    git(folder, "prune")
    shutil.rmtree(folder / ".git" / "thoughtleaks", ignore_errors=True)


def _scrub(folder: Path) -> None:
    _unscrub(folder)
    subprocess.run([OURS, "scrub", "."], cwd=folder, stdout=subprocess.DEVNULL, check=False)


def _one_transcript(bench: Bench, size: int) -> Path:
    def build(folder: Path) -> None:
        folder.mkdir()
        shutil.copy(bench.session(size), folder / "session.jsonl")

    return bench.made(f"one-transcript-{size}", build)


def _small_transcripts(bench: Bench, count: int) -> Path:
    def build(folder: Path) -> None:
        folder.mkdir()
        lines = inputs.transcript_lines(bench.files, tool_results=1)
        for number in range(count):
            (folder / f"{number}.jsonl").write_text(next(lines) + next(lines))

    return bench.made(f"small-transcripts-{count}", build)


def _fresh(bench: Bench, name: str, files: Path) -> Path:
    """A new repository with a copy of the files, none of them staged."""
    folder = bench.work / name
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(files, folder)
    for file in folder.iterdir():
        os.utime(file, _LONG_AGO)
    git(folder, "init", "-q")
    return folder
