"""The files below a folder. Links are not followed: git stores only where a link points."""

from __future__ import annotations

import os
from collections.abc import Iterator, Set

from ..records import Outcome, Problem, reason_of
from ..settings.discovery import work_tree_of
from ..settings.exclusion import Exclusion
from .git_directories import IS_HISTORY, is_git_directory

# Sizes only balance the workers. Among thousands of files they even out, and asking costs a system call.
_MOST_MEASURED = 4096
TYPICAL_SIZE = 16 * 1024
_MOST_COUNTED = 1000  # Files in one excluded folder, which may have been excluded for its size.
_LIST_IGNORED = ("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")


class FolderWalk:
    """Adds to `outcome` what it passes over or cannot list. With `ignore`, it passes over what git ignores."""

    def __init__(self, top: str, exclusion: Exclusion, outcome: Outcome, *, ignore: bool) -> None:
        self._top = top
        self._exclusion = exclusion or None
        self._outcome = outcome
        self._ignore = ignore
        self._ignored: set[str] = set()
        self._folders = [top]
        self._sizes: dict[str, int] = {}

    def files(self) -> dict[str, int]:
        """Each file's path and its likely size."""
        while self._folders:
            for path, entry in self._entries(self._folders.pop()):
                try:
                    self._take(path, entry)
                except OSError as error:
                    self._outcome.errors.append(Problem(path, reason_of(error)))
        return self._sizes

    def _entries(self, folder: str) -> Iterator[tuple[str, os.DirEntry[str]]]:
        try:
            with os.scandir(folder) as listing:
                entries = {entry.name: entry for entry in listing}
        except OSError as error:
            self._outcome.errors.append(Problem(folder, reason_of(error)))
            return
        if "HEAD" in entries and is_git_directory(folder):
            self._outcome.not_inspected.append(Problem(folder, IS_HISTORY))
            return
        starts_a_work_tree = entries.pop(".git", None) is not None
        if self._ignore and (starts_a_work_tree or folder == self._top):
            self._ignored |= _ignored_below(folder)
        prefix = _prefix(folder)
        for name, entry in entries.items():
            yield prefix + name, entry

    def _take(self, path: str, entry: os.DirEntry[str]) -> None:
        if path in self._ignored:
            self._outcome.ignored += 1
        elif entry.is_dir(follow_symlinks=False):
            self._take_folder(path)
        elif self._exclusion and self._exclusion.covers(path, self._top):
            self._outcome.excluded += 1
        elif entry.is_file(follow_symlinks=False):
            is_measured = len(self._sizes) < _MOST_MEASURED
            self._sizes[path] = entry.stat(follow_symlinks=False).st_size if is_measured else TYPICAL_SIZE
        elif entry.is_symlink():
            self._outcome.links.append(path)
        else:
            self._outcome.not_inspected.append(Problem(path, "is not a regular file"))

    def _take_folder(self, path: str) -> None:
        if self._exclusion and self._exclusion.covers(path + "/", self._top):
            self._outcome.excluded += count_files(path, self._ignored)
        else:
            self._folders.append(path)


def count_files(top: str, ignored: Set[str] = frozenset()) -> int:
    """How many files an excluded folder hides, up to a number that is quick to count."""
    count = 0
    for folder, folders, names in os.walk(top):
        prefix = _prefix(folder.replace(os.sep, "/"))
        folders[:] = [name for name in folders if name != ".git" and prefix + name not in ignored]
        count += sum(name != ".git" and prefix + name not in ignored for name in names)
        if count >= _MOST_COUNTED:
            return _MOST_COUNTED
    return count


def _ignored_below(folder: str) -> set[str]:
    """What git ignores there. If git cannot say, nothing is passed over."""
    real = os.path.realpath(folder)
    root = work_tree_of(real)
    if root is None:
        return set()
    from .git.run import GitError, git, records  # A hook names only files, and so never starts git.

    inner = os.path.relpath(real, root).replace(os.sep, "/")
    try:
        listed = records(git(*_LIST_IGNORED, "--", inner, root=root))
    except GitError:
        return set()
    # A named folder that is itself ignored comes back as one entry, and is scanned in full.
    start, prefix = _prefix(inner), _prefix(folder)
    return {prefix + path.removeprefix(start).rstrip("/") for path in listed if path.startswith(start)}


def _prefix(folder: str) -> str:
    """What stands before a name in the path of the folder's entry."""
    return "" if folder == "." else folder.rstrip("/") + "/"
