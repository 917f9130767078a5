"""Moves refs to the new commits, and brings the index of each work tree along. No file is touched."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ...records import ThoughtleaksError
from ...sources.git import history, refs
from ...sources.git.run import answer, entered, git, records, top_level
from .. import staging

# What a file in a work tree's git directory says is going on there.
_BUSY = {
    "rebase-merge": "a rebase is under way; finish or abort it",
    "rebase-apply": "a rebase is under way; finish or abort it",
    "index.lock": "another git command holds the index; let it end",
}
_MOST_COMMITS_ASKED = 200  # In one command line.


class Move(NamedTuple):
    ref: str
    old: str
    new: str


class WorkTree:
    """One whose HEAD moves."""

    def __init__(self, top: str, move: Move) -> None:
        self.top = top
        self.move = move
        self.changed: list[str] = []  # The paths whose content the new commit has changed, once it has moved.
        self.has_renamed = False


def work_trees_of(moves: Sequence[Move]) -> list[WorkTree]:
    """Raises if one of them is in the middle of something."""
    by_ref = {move.ref: move for move in moves}
    work_trees = [WorkTree(top, by_ref[ref]) for ref, top in _checked_out().items() if ref in by_ref]
    for work_tree in work_trees:
        with entered(work_tree.top):
            for name, reason in _BUSY.items():
                if os.path.exists(answer("rev-parse", "--git-path", name)):
                    raise ThoughtleaksError(f"in {work_tree.top}, {reason}, and run this again")
    return work_trees


def _checked_out() -> dict[str, str]:
    """The top of each work tree, by its branch. Of those with a detached HEAD, only this one."""
    tops, top = {}, ""
    for row in records(git("worktree", "list", "--porcelain"), b"\n"):
        key, _, value = row.partition(" ")
        if key == "worktree":
            top = value
        elif key == "branch" and os.path.exists(os.path.join(top, ".git")):
            tops[value] = top
    if answer("rev-parse", "--is-inside-work-tree") == "true":
        tops[refs.current()] = top_level()
    return tops


def move_refs(moves: Sequence[Move], work_trees: Sequence[WorkTree], new_paths: Mapping[str, str]) -> None:
    """Moves all or none, and none that has moved meanwhile.

    The indexes go first, so that a kill in between leaves placeholders staged, and never the blobs.
    """
    for work_tree in work_trees:
        with entered(work_tree.top):
            _follow(work_tree, new_paths)
    lines = [f"update {move.ref} {move.new} {move.old}" for move in moves]
    git("update-ref", "-m", "thoughtleaks scrub --commits", "--create-reflog", "--stdin", lines=lines)


def _follow(work_tree: WorkTree, new_paths: Mapping[str, str]) -> None:
    """An entry that differs from the old commit is staged work, and keeps its content."""
    old_ids = history.files_of(work_tree.move.old)
    new_ids = history.files_of(work_tree.move.new)
    ids = {path: (old, new_ids.get(new_paths.get(path, path), old)) for path, old in old_ids.items()}
    changed = {path: (old, new) for path, (old, new) in ids.items() if old != new}
    renamed = {path: new_paths[path] for path in old_ids if path in new_paths}
    staging.exchange(changed)
    if renamed:
        staging.rename(renamed)
    work_tree.changed = [path for path in changed if path not in renamed]
    work_tree.has_renamed = bool(renamed)


def refs_left_behind(first_changed: Sequence[str], moves: Sequence[Move]) -> list[str]:
    """The refs that lead to one of these old commits, and do not move."""
    holding: set[str] = set()
    if refs.listed().keys() <= {move.ref for move in moves}:
        return []
    for start in range(0, len(first_changed), _MOST_COMMITS_ASKED):
        commits = first_changed[start : start + _MOST_COMMITS_ASKED]
        holding.update(refs.listed(*(f"--contains={commit}" for commit in commits)))
    return sorted(holding - {move.ref for move in moves})
