"""Builds git repositories to scan."""

from __future__ import annotations

import random
import shutil
import subprocess
import sys
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path

import inputs

Commit = Iterable[tuple[str, bytes]]  # The name and new content of each file that it changes.

# The user's own hooks would refuse these commits, which are full of blobs.
_SETTINGS = ("user.name=b", "user.email=b@example.com", "gc.auto=0", "commit.gpgSign=false", "core.hooksPath=/dev/null")


def git(repository: Path, *arguments: str) -> str:
    settings = [word for setting in _SETTINGS for word in ("-c", setting)]
    done = subprocess.run(["git", *settings, "-C", repository, *arguments], stdout=subprocess.PIPE, text=True)
    if done.returncode:
        sys.exit(f"git {arguments[0]} failed in {repository}")
    return done.stdout.strip()


def extent(repository: Path) -> tuple[int, int]:
    """The number of its commits, and the unpacked size of its objects."""
    sizes = git(repository, "cat-file", "--batch-all-objects", "--unordered", "--batch-check=%(objectsize)")
    return int(git(repository, "rev-list", "--all", "--count")), sum(map(int, sizes.split()))


def staged(target: Path, folder: Path, *, commit: bool = False) -> None:
    """A copy of the folder, with all of its files in the index."""
    shutil.copytree(folder, target)
    git(target, "init", "-q")
    git(target, "add", "-A")
    if commit:
        git(target, "commit", "-qm", "Add the files")


def releases(target: Path, requirements: list[str]) -> None:
    """One commit for each release of a package, in the order given."""
    target.mkdir()
    git(target, "init", "-q")
    wheels = target / ".git" / "wheels"
    for requirement in requirements:
        download = ("download", "-q", "--no-deps", "--only-binary", ":all:", "-d", wheels, requirement)
        subprocess.run([sys.executable, "-m", "pip", *download], check=True)
        git(target, "rm", "-rq", "--ignore-unmatch", ".")
        with zipfile.ZipFile(next(wheels.iterdir())) as wheel:
            wheel.extractall(target)
        shutil.rmtree(wheels)
        git(target, "add", "-A")
        git(target, "commit", "-qm", requirement)
    git(target, "gc", "-q")


def edits(target: Path, files: list[Path], commits: int, size: int) -> None:
    """Each commit inserts a line into real files, `size` bytes of them in all."""
    rng = random.Random(2)
    texts = [path.read_bytes() for path in files[:500]]
    written = 0

    def changes(total: int) -> Iterator[tuple[str, bytes]]:
        nonlocal written
        while written < total:
            number = rng.randrange(len(texts))
            at = texts[number].find(b"\n", rng.randrange(len(texts[number]) + 1)) + 1
            texts[number] = texts[number][:at] + b"# edit %d\n" % written + texts[number][at:]
            written += len(texts[number])
            yield f"{number}{files[number].suffix}", texts[number]

    _import(target, (changes(size * commit // commits) for commit in range(1, commits + 1)))


def growing_transcript(target: Path, files: list[Path], commits: int, size: int) -> None:
    """One transcript, to which each commit appends lines until it has `size` bytes."""

    def versions() -> Iterator[Commit]:
        lines, text = inputs.transcript_lines(files), b""
        for commit in range(1, commits + 1):
            text += "".join(inputs.until(lines, size * commit // commits - len(text))).encode()
            yield [("session.jsonl", text)]

    _import(target, versions())


def push(target: Path, files: list[Path], count: int) -> None:
    """Two commits: `count` transcripts with a blob each, then another blob in every one."""
    lines = inputs.transcript_lines(files, tool_results=0)
    first = [(f"sessions/{number}.jsonl", next(lines).encode()) for number in range(count)]
    _import(target, [first, ((name, text + next(lines).encode()) for name, text in first)])


def sessions(target: Path, files: list[Path], commits: int) -> None:
    """Each commit adds a short transcript, in folders of a hundred."""
    lines = inputs.transcript_lines(files, tool_results=0)
    _import(target, ([(f"{number // 100}/{number}.jsonl", next(lines).encode())] for number in range(commits)))


def _import(target: Path, commits: Iterable[Commit]) -> None:
    """Writes the commits with no work tree, and packs them as a clone would have them."""
    target.mkdir()
    git(target, "init", "-q", "-b", "main")
    with subprocess.Popen(["git", "-C", target, "fast-import", "--quiet"], stdin=subprocess.PIPE) as importer:
        write = importer.stdin.write  # type: ignore[union-attr]
        for second, changes in enumerate(commits, 1):
            write(b"commit refs/heads/main\ncommitter b <b@example.com> %d +0000\ndata 4\nedit\n" % second)
            for name, text in changes:
                write(b"M 644 inline %s\ndata %d\n%s\n" % (name.encode(), len(text), text))
    if importer.returncode:
        sys.exit(f"git could not build {target}")
    git(target, "repack", "-adfq")
