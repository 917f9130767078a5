"""Puts new content into git's index, and leaves the work tree alone."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from ..sources.git.run import git
from ..sources.git.stage import INDEX_FILE, listed

# A sparse index has one entry for a whole folder, and git would add the file's entry beside that one.
_UPDATE_INDEX = ("-c", "index.sparse=false", "update-index")


def exchange(ids: Mapping[str, tuple[str, str]]) -> set[str]:
    """Gives each path its new id if it still has the old one, in one step. Returns the paths that did."""
    done = _exchange(ids)
    folder, name = os.path.split(os.environ.get(INDEX_FILE, ""))
    # `git commit PATH` commits one index and prepares another, which would go on holding the old content.
    if name.startswith("next-index-") and os.path.exists(prepared := os.path.join(folder, "index.lock")):
        with _using_index(prepared):
            _exchange(ids)
    return done


def _exchange(ids: Mapping[str, tuple[str, str]]) -> set[str]:
    due = {path: entry for path, entry in listed().items() if path in ids and entry.id == ids[path][0]}
    lines = [f"{entry.mode} {ids[path][1]}\t{entry.full_name}" for path, entry in due.items()]
    git(*_UPDATE_INDEX, "-z", "--index-info", lines=lines, end="\0")
    # A new entry has no flags, and without this one git would take the file for deleted.
    if outside_the_checkout := [path for path, entry in due.items() if entry.skips_work_tree]:
        git(*_UPDATE_INDEX, "--skip-worktree", "-z", "--stdin", lines=outside_the_checkout, end="\0")
    return set(due)


def rename(new_paths: Mapping[str, str]) -> None:
    """The paths start at the top of the work tree."""
    lines = []
    for entry in listed().values():
        if entry.full_name in new_paths and not entry.in_conflict:
            lines.append(f"0 {entry.id}\t{entry.full_name}")
            lines.append(f"{entry.mode} {entry.id}\t{new_paths[entry.full_name]}")
    git(*_UPDATE_INDEX, "-z", "--index-info", lines=lines, end="\0")


@contextmanager
def _using_index(path: str) -> Iterator[None]:
    before, os.environ[INDEX_FILE] = os.environ[INDEX_FILE], path
    try:
        yield
    finally:
        os.environ[INDEX_FILE] = before
