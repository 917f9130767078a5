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
from ..settings.discovery import work_tree_of
from ..settings.exclusion import Exclusion
from .git_directories import in_git_directory, is_git_directory

STDIN = "-"
# A path as it is reported, which also opens the file, and its likely size.
File = tuple[str, int]

# Sizes only balance the workers. Among thousands of files they even out, and asking costs a system call.
_MOST_MEASURED, _TYPICAL = 4096, 16 * 1024
_MOST_COUNTED = 1000  # Files in one excluded folder, which may have been excluded for its size.
_IS_HISTORY = "is part of a git directory or bare repository; scan that with `thoughtleaks history --repo PATH`"
_WHOLE = 4 * CHUNK
_FLAGS = os.O_RDONLY | getattr(os, "O_BINARY", 0)
_PIPES = ("/dev/stdin", "/dev/fd/", "/proc/self/fd/")  # What a shell passes for `<(command)`.


def tidy(path: str) -> str:
    """With `/`, and no leading `./`. A `..` stays, since it may follow a link."""
    drive, path = os.path.splitdrive(path.replace(os.sep, "/"))
    parts = [part for part in path.split("/") if part not in ("", ".")]
    return drive + "/" * path.startswith("/") + "/".join(parts) or "."


def list_files(paths: Iterable[str], exclusion: Exclusion, outcome: Outcome, *, ignore: bool) -> list[File]:
    """Each file once. What cannot be listed is added to `outcome`."""
    files: dict[str, int] = {}
    for named in dict.fromkeys(paths):
        path = tidy(named)
        try:
            status = os.stat(named)
        except OSError as error:
            if not exclusion.covers(path):
                outcome.errors.append(Problem(path if named else named, reason_of(error)))
            continue
        is_folder = stat.S_ISDIR(status.st_mode)
        if exclusion.covers(path + "/" * is_folder):
            outcome.excluded += _files_in(path, set()) if is_folder else 1
        elif is_folder and in_git_directory(path):
            outcome.errors.append(Problem(path, _IS_HISTORY))
        elif is_folder:
            files.update(_walk(path, exclusion, outcome, ignore=ignore))
        elif stat.S_ISREG(status.st_mode) or path.startswith(_PIPES) or path == os.devnull:
            files[path] = status.st_size
        else:
            outcome.errors.append(Problem(path, "is not a regular file; to scan a stream, pipe it to `-`"))
    return list(files.items())


def _walk(top: str, exclusion: Exclusion, outcome: Outcome, *, ignore: bool) -> Iterator[File]:
    """Links are not followed: git stores only where a link points."""
    ignored = _ignored(top) if ignore else set()
    folders, counter = [top], itertools.count()
    while folders:
        folder = folders.pop()
        prefix = "" if folder == "." else folder.rstrip("/") + "/"
        try:
            with os.scandir(folder) as listing:
                entries = {entry.name: entry for entry in listing}
        except OSError as error:
            outcome.errors.append(Problem(folder, reason_of(error)))
            continue
        if "HEAD" in entries and is_git_directory(folder):
            outcome.not_inspected.append(Problem(folder, _IS_HISTORY))
            continue
        if entries.pop(".git", None) and ignore and folder != top:
            ignored |= _ignored(folder)
        for name, entry in entries.items():
            path = prefix + name
            try:
                is_folder = entry.is_dir(follow_symlinks=False)
                if path in ignored:
                    outcome.ignored += 1
                elif exclusion and exclusion.covers(path + "/" * is_folder, top):
                    outcome.excluded += _files_in(path, ignored) if is_folder else 1
                elif is_folder:
                    folders.append(path)
                elif entry.is_file(follow_symlinks=False):
                    yield (
                        path,
                        entry.stat(follow_symlinks=False).st_size if next(counter) < _MOST_MEASURED else _TYPICAL,
                    )
                elif entry.is_symlink():
                    outcome.links.append(path)
                else:
                    outcome.not_inspected.append(Problem(path, "is not a regular file"))
            except OSError as error:
                outcome.errors.append(Problem(path, reason_of(error)))


def _files_in(top: str, ignored: set[str]) -> int:
    """How many files an excluded folder hides, up to a number that is quick to count."""
    count = 0
    for folder, folders, names in os.walk(top):
        prefix = tidy(folder) + "/"
        folders[:] = [name for name in folders if name != ".git" and prefix + name not in ignored]
        count += sum(name != ".git" and prefix + name not in ignored for name in names)
        if count >= _MOST_COUNTED:
            return _MOST_COUNTED
    return count


def _ignored(folder: str) -> set[str]:
    """What git ignores below `folder`. If git cannot say, nothing is skipped."""
    real = os.path.realpath(folder)
    root = work_tree_of(real)
    if root is None:
        return set()
    from .git.run import GitError, git, records

    inner = tidy(os.path.relpath(real, root))
    try:
        listed = git(
            "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory", "--", inner, root=root
        )
    except GitError:
        return set()
    # A named folder that is itself ignored comes back as one entry, and is scanned in full.
    start = "" if inner == "." else inner + "/"
    prefix = "" if folder == "." else folder.rstrip("/") + "/"
    return {prefix + path[len(start) :].rstrip("/") for path in records(listed) if path.startswith(start)}


def read(path: str, size: int) -> tuple[Content, int]:
    """The content, which the caller closes, and its size. A small file takes four system calls."""
    descriptor = os.open(path, _FLAGS)
    try:
        head = os.read(descriptor, (size if size <= _WHOLE else 0) + 4 * _TYPICAL)
        more = os.read(descriptor, 1)
        if not more:
            return Content(head), len(head)
        status = os.fstat(descriptor)
        if stat.S_ISREG(status.st_mode) and size < status.st_size <= _WHOLE:
            return read(path, status.st_size)
        # Opened by name where it can be, since sqlite3 needs one.
        file = open(path if stat.S_ISREG(status.st_mode) else os.dup(descriptor), "rb")  # noqa: SIM115
    finally:
        os.close(descriptor)
    if not file.seekable():
        return Content.of(itertools.chain((head, more), _drained(file))), len(head)
    size = file.seek(0, os.SEEK_END)
    file.seek(0)
    if size > _WHOLE:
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
    from .pipes import widen

    widen(sys.stdin.buffer)
    return iter(partial(sys.stdin.buffer.read, CHUNK), b"")
