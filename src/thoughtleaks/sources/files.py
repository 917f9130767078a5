"""Paths to files, and files to content."""

from __future__ import annotations

import itertools
import os
import stat
import sys
from collections.abc import Iterable, Iterator
from functools import partial
from typing import IO

from ..containers.content import CHUNK, Content, chunks_of
from ..records import Outcome, Problem, reason_of
from ..settings.exclusion import Exclusion
from .folders import TYPICAL_SIZE, FolderWalk, count_files
from .git_directories import IS_HISTORY, in_git_directory
from .pipes import widen

STDIN = "-"
# A path as it is reported, which also opens the file, and its likely size.
File = tuple[str, int]

_LARGEST_IN_MEMORY = 4 * CHUNK
_SLACK = 4 * TYPICAL_SIZE  # So much more than its likely size is asked of a file at first.
_FLAGS = os.O_RDONLY | getattr(os, "O_BINARY", 0)
_PIPES = ("/dev/stdin", "/dev/fd/", "/proc/self/fd/")  # What a shell passes for `<(command)`.


def tidy(path: str) -> str:
    """With `/`, and no leading `./`. A `..` stays, since it may follow a link."""
    drive, path = os.path.splitdrive(path.replace(os.sep, "/"))
    parts = [part for part in path.split("/") if part not in ("", ".")]
    root = "/" if path.startswith("/") else ""
    return drive + root + "/".join(parts) or "."


def list_files(paths: Iterable[str], exclusion: Exclusion, outcome: Outcome, *, ignore: bool) -> list[File]:
    """Each file once. What cannot be listed is added to `outcome`."""
    sizes: dict[str, int] = {}
    for named in dict.fromkeys(paths):
        path = tidy(named)
        try:
            status = os.stat(named)
        except OSError as error:
            if not exclusion.covers(path):
                outcome.errors.append(Problem(path if named else named, reason_of(error)))
            continue
        if stat.S_ISDIR(status.st_mode):
            sizes.update(_in_folder(path, exclusion, outcome, ignore=ignore))
        elif exclusion.covers(path):
            outcome.excluded += 1
        elif stat.S_ISREG(status.st_mode) or path.startswith(_PIPES) or path == os.devnull:
            sizes[path] = status.st_size
        else:
            outcome.errors.append(Problem(path, "is not a regular file; to scan a stream, pipe it to `-`"))
    return list(sizes.items())


def _in_folder(path: str, exclusion: Exclusion, outcome: Outcome, *, ignore: bool) -> dict[str, int]:
    if exclusion.covers(path + "/"):
        outcome.excluded += count_files(path)
        return {}
    if in_git_directory(path):
        outcome.errors.append(Problem(path, IS_HISTORY))
        return {}
    return FolderWalk(path, exclusion, outcome, ignore=ignore).files()


def read(path: str, size: int) -> tuple[Content, int]:
    """The content, which the caller closes, and its size. A small file of about `size` takes four system calls."""
    descriptor = os.open(path, _FLAGS)
    try:
        head = os.read(descriptor, size + _SLACK if size <= _LARGEST_IN_MEMORY else _SLACK)
        more = os.read(descriptor, 1)
        if not more:
            return Content(head), len(head)
        # Opened by name where it can be, since sqlite3 needs one.
        is_regular = stat.S_ISREG(os.fstat(descriptor).st_mode)
        file = open(path if is_regular else os.dup(descriptor), "rb")  # noqa: SIM115 - The content closes it.
    finally:
        os.close(descriptor)
    if file.seekable():
        return _from_the_start(file)
    return Content.of(itertools.chain((head, more), _drained(file))), len(head)


def _from_the_start(file: IO[bytes]) -> tuple[Content, int]:
    size = file.seek(0, os.SEEK_END)
    file.seek(0)
    if size > _LARGEST_IN_MEMORY:
        return Content(file.read(CHUNK), iter(()), file), size
    with file:
        return Content(file.read()), size


def _drained(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        yield from chunks_of(file)


def is_same_file(one: str, other: str) -> bool:
    return os.path.isfile(one) and os.path.exists(other) and os.path.samefile(one, other)


def stdin_chunks() -> Iterator[bytes]:
    if sys.stdin is None:
        raise OSError(0, "standard input is closed")
    widen(sys.stdin.buffer)
    return iter(partial(sys.stdin.buffer.read, CHUNK), b"")
