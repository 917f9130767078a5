"""`scrub` in each of its modes."""

from __future__ import annotations

import shutil

import repositories
from bench import Bench
from programs import ours, piped
from repositories import git
from timing import MB


def scrub(bench: Bench) -> None:
    size = bench.size * 2 // 5
    folder, copies = bench.transcripts(size), bench.work / "scrubbed"
    committed = bench.made(f"committed-{size}", lambda path: repositories.staged(path, folder, commit=True))
    staged = bench.made(f"staged-{size}", lambda path: repositories.staged(path, folder))

    def remove_copies() -> None:
        shutil.rmtree(copies, ignore_errors=True)

    def restore() -> None:
        git(committed, "reset", "-q", "--hard")
        shutil.rmtree(committed / ".git" / "thoughtleaks", ignore_errors=True)

    def stage_again() -> None:
        git(staged, "add", "-A")
        git(staged, "gc", "-q", "--prune=now")  # Otherwise git would have the scrubbed objects already.

    to_copies = ("scrub", "--output", copies)
    bench.measure(
        f"Scrubbing {size // MB} MB of transcripts",
        folder,
        ours("scan"),
        ours(*to_copies, ".", name="scrub --output", prepare=remove_copies),
        ours("scrub", ".", name="scrub in place", exits=(1,), folder=committed, prepare=restore),
        ours("scrub", "--staged", name="scrub --staged", exits=(0,), folder=staged, prepare=stage_again),
    )
    path = bench.session(size)
    bench.measure(
        f"Scrubbing one transcript of {size // MB} MB",
        bench.work,
        ours("scan", path.name),
        ours(*to_copies, path.name, name="scrub --output", prepare=remove_copies),
        ours("scrub", "--all", "-", name="scrub --all -, redirected", exits=(0,), stdin=path),
        piped(path, ours("scrub", "--all", "-", name="scrub --all -", exits=(0,))),
    )
