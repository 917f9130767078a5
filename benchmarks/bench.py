"""One run of the benchmark: its settings, the inputs that its cases share, and its printed tables."""

from __future__ import annotations

import argparse
import hashlib
import os
import shutil
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from pathlib import Path

import inputs
import repositories
from programs import history_scanners, scanners
from timing import MB, Command, Result, compare

FULL_SIZE = 500 * MB


class Bench:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        self.size = self.scaled(FULL_SIZE)
        self.failed = False
        # Inputs made from other source files must not be reused.
        self._sources = sorted(path.resolve() for path in options.source) or inputs.installed_packages()
        self.work: Path = options.work.resolve() / hashlib.sha256(os.fsencode(repr(self._sources))).hexdigest()[:8]
        self.work.mkdir(parents=True, exist_ok=True)
        self.report = self.work / "report.json"

    def scaled(self, number: int) -> int:
        return max(1, round(number * self.options.scale))

    @cached_property
    def files(self) -> list[Path]:
        return inputs.text_files(self._sources)

    def made(self, name: str, build: Callable[[Path], object]) -> Path:
        """An input, which is built once and then reused. An interrupted build is begun again."""
        path = self.work / name
        if not path.exists():
            print(f"making {name}", file=sys.stderr)
            partial = path.with_name(f"{name}.partial")
            shutil.rmtree(partial) if partial.is_dir() else partial.unlink(missing_ok=True)
            build(partial)
            partial.rename(path)
        return path

    def written(self, name: str, pieces: Iterator[str], size: int) -> Path:
        return self.made(f"{size}-{name}", lambda path: inputs.write_until(path, pieces, size))

    def tree(self, size: int) -> Path:
        return self.made(f"tree-{size}", lambda path: inputs.tree(path, self.files, size))

    def transcripts(self, size: int, kind: str = "code") -> Path:
        files = [path for path in self.files if path.suffix in (".md", ".txt")] if kind == "documents" else self.files
        name = f"transcripts-{kind}-{size}"
        return self.made(name, lambda path: inputs.transcripts(path, files, size, mixed=kind == "mixed"))

    def session(self, size: int) -> Path:
        return self.written("session.jsonl", inputs.transcript_lines(self.files), size)

    def edits(self, commits: int, size: int) -> Path:
        return self.made(f"edits-{commits}-{size}", lambda path: repositories.edits(path, self.files, commits, size))

    def measure(self, title: str, folder: Path, *commands: Command, runs: int = 0) -> None:
        """Prints each command's time, also as a multiple of the first one's, and its peak memory."""
        print(f"\n{title}", flush=True)
        results = self._compare(commands, folder, runs)
        for result in results:
            figures = f"{result.seconds * 1000:9.1f} ms{result.seconds / results[0].seconds:8.2f} x"
            print(f"  {result.name:38}{figures}{result.megabytes:7.0f} MB{_failures([result])}", flush=True)

    def folder(self, title: str, path: Path) -> None:
        self.measure(f"{title}, {inputs.size_of(path) / MB:.0f} MB", path, *scanners(".", self.report))

    def each_folder(self, folders: Sequence[Path]) -> None:
        """Prints a row for each folder and one for their sum: our time, and each peer's as a multiple of it."""
        commands = self._present(scanners(".", self.report))
        width = max(len(folder.name) for folder in folders)
        peers = "".join(f"{command.name:>12}" for command in commands[1:])
        print(f"\nOne by one\n  {'':{width + 10}}{'thoughtleaks':>14}{peers}")

        def row(name: str, size: int, times: Sequence[float], note: str = "") -> None:
            ratios = "".join(f"{seconds / times[0]:10.2f} x" for seconds in times[1:])
            print(f"  {name:{width}}{size / MB:7.0f} MB{times[0] * 1000:11.1f} ms{ratios}{note}", flush=True)

        sizes, rows = [inputs.size_of(folder) for folder in folders], []
        for folder, size in zip(folders, sizes, strict=True):
            results = self._compare(commands, folder)
            rows.append([result.seconds for result in results])
            row(folder.name, size, rows[-1], _failures(results))
        row("sum", sum(sizes), [sum(column) for column in zip(*rows, strict=True)])

    def repository(self, title: str, path: Path) -> None:
        commits, size = repositories.extent(path)
        self.measure(f"{title}: {commits:,} commits, {size / MB:.0f} MB", path, *history_scanners(self.report))

    def _present(self, commands: Sequence[Command]) -> list[Command]:
        wanted = (command for command in commands if command.words[0] not in self.options.without)
        return [command for command in wanted if shutil.which(command.words[0])]

    def _compare(self, commands: Sequence[Command], folder: Path, runs: int = 0) -> list[Result]:
        results = compare(self._present(commands), folder, runs or self.options.runs)
        self.failed |= any(result.failure is not None for result in results)
        return results


def _failures(results: Sequence[Result]) -> str:
    return "".join(f"  ({one.name} exited with {one.failure})" for one in results if one.failure is not None)
