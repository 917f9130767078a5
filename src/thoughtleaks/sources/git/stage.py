"""The entries of git's index."""

from __future__ import annotations

import os
from typing import NamedTuple

from .run import entries, git, top_level

INDEX_FILE = "GIT_INDEX_FILE"


class Entry(NamedTuple):
    full_name: str  # Its path from the top of the work tree.
    mode: str
    id: str
    in_conflict: bool
    skips_work_tree: bool  # As the files outside a sparse checkout do.


def listed() -> dict[str, Entry]:
    """The whole index, by each path as seen from the current folder."""
    command = ("ls-files", "-z", "--stage", "-t")
    top = top_level()
    rows = zip(entries(git(*command, "--", top)), entries(git(*command, "--full-name", "--", top)), strict=True)
    return {
        path: Entry(full_name, mode, name, stage != "0", tag == "S")
        for ((tag, mode, name, stage), path), (_, full_name) in rows
    }


def is_temporary() -> bool:
    """`git commit -a` and `git commit PATH` give hooks an index that is dropped if the commit fails."""
    return os.environ.get(INDEX_FILE, "").endswith(".lock")
