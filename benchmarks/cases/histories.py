"""Audits of a history, and pushes."""

from __future__ import annotations

import repositories
from bench import Bench
from programs import ours
from repositories import git
from timing import MB, Command


def history(bench: Bench) -> None:
    if wanted := bench.options.releases:
        path = bench.made(f"releases-{wanted[0]}-{len(wanted)}", lambda path: repositories.releases(path, wanted))
        bench.repository("History of releases", path)
    bench.repository("History of one-line edits", bench.edits(5000, 2 * bench.size))


def growing(bench: Bench) -> None:
    size = bench.scaled(5 * MB)
    path = bench.made(f"growing-{size}", lambda path: repositories.growing_transcript(path, bench.files, 500, size))
    bench.repository(f"History of a transcript that grows to {size / MB:g} MB", path)


def push(bench: Bench) -> None:
    def pushing(count: int) -> Command:
        folder = bench.made(f"push-{count}", lambda path: repositories.push(path, bench.files, count))
        new, old = git(folder, "rev-parse", "main", "main~").split()
        update = bench.work / f"push-{count}.txt"  # What git tells the hook when the remote has the first commit.
        update.write_text(f"refs/heads/main {new} refs/heads/main {old}\n")
        return ours("history", "--pre-push", name=f"{count:,} files", exits=(1,), stdin=update, folder=folder)

    count = bench.scaled(2000)
    bench.measure("A push whose commit adds a blob to every file", bench.work, pushing(count), pushing(10 * count))
