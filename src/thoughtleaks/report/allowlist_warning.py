"""An allowlist that only this work tree has lets a hook pass, and then CI fail."""

from __future__ import annotations

import os

from ..records import ThoughtleaksError
from ..settings import allowlist
from ..sources.files import tidy
from ..sources.git.history import file_at
from ..sources.git.run import answer, top_level
from .shell import from_anywhere, quoted_path


def about_the_allowlist(revision: str) -> str | None:
    """A warning if the allowlist has entries that a commit lacks, or the index if none is named."""
    used = allowlist.load()
    path = tidy(os.path.relpath(used.path))
    try:
        in_git = file_at(revision, tidy(os.path.relpath(used.path, top_level()))) or b""
        if used.entries.keys() <= allowlist.of(in_git, path).entries.keys():
            return None
    except ThoughtleaksError:  # There is no repository, or the allowlist is a link to another file.
        return None
    if answer("ls-files", "--others", "--ignored", "--exclude-standard", "--", path):
        return None  # Its owner means it to stay private.
    start = "thoughtleaks: the allowlist has entries that are not"
    add = from_anywhere(f"git add {quoted_path(path)}")
    if revision:
        return f"{start} committed, so CI will fail on them. Commit it:\n  {add} && git commit"
    return f"{start} staged, so CI will fail on them. Stage it:\n  {add}"
