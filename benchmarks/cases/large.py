"""Scans of large folders and files."""

from __future__ import annotations

import itertools
from functools import partial
from pathlib import Path

import inputs
from bench import Bench
from programs import ours, piped, scanners
from timing import MB, Command

_FOUND = (1,)


def trees(bench: Bench) -> None:
    bench.folder("Ordinary files", bench.tree(bench.size))
    for kind in ("mixed", "code", "documents"):
        bench.folder(f"Transcripts ({kind}) with a blob every 20 KB", bench.transcripts(bench.size, kind))


def one_file(bench: Bench) -> None:
    path = bench.session(bench.size)
    first, *peers = scanners(path, bench.report)
    commands = [first, _one_process(path), *_from_standard_input(path), *peers]
    bench.measure(f"One transcript of {bench.size // MB} MB", bench.work, *commands)


def long_line(bench: Bench) -> None:
    size = bench.scaled(2000 * MB)
    records = (line.replace("\n", ",") for line in inputs.transcript_lines(bench.files))
    path = bench.written("line.json", records, size)
    bench.measure(f"One line of {size // MB} MB", bench.work, _scan(path), *_from_standard_input(path))


def table(bench: Bench) -> None:
    for layout, rows in (("one row group", None), ("row groups of 5,000", 5000)):
        build = partial(inputs.parquet_table, files=bench.files, size=bench.size, group_rows=rows)
        path = bench.made(f"table-{bench.size}-{rows}.parquet", build)
        title = f"A Parquet table of {bench.size // MB} MB unpacked, {layout}"
        bench.measure(title, bench.work, _scan(path), _one_process(path))


def findings(bench: Bench) -> None:
    count = bench.scaled(1_000_000)
    lines = itertools.islice(inputs.awkward("findings"), count)
    path = bench.made(f"findings-{count}.jsonl", lambda path: path.write_text("".join(lines)))
    bench.measure(f"{count:,} findings in one file", bench.work, *_formats(path), piped(path, _scan("-", "json")))


def outputs(bench: Bench) -> None:
    size = bench.size // 5
    bench.measure(f"Reports on {size // MB} MB of transcripts", bench.transcripts(size), *_formats("."))


def _scan(path: str | Path, name: str = "") -> Command:
    return ours("scan", "--format=json", path, name=name, exits=_FOUND)


def _one_process(path: Path) -> Command:
    return ours("scan", "--format=json", "--jobs=1", path, name="thoughtleaks scan --jobs 1", exits=_FOUND)


def _from_standard_input(path: Path) -> list[Command]:
    command = _scan("-", "thoughtleaks scan -")
    return [command._replace(name=f"{command.name}, redirected", stdin=path), piped(path, command)]


def _formats(path: str | Path) -> list[Command]:
    names = ("json", "text", "sarif", "github", "gitlab")
    return [ours("scan", f"--format={name}", path, name=name, exits=_FOUND) for name in names]
