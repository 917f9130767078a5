"""An allowlist that only this work tree has lets a hook pass, and then CI fail."""

from __future__ import annotations

import os

from ..records import ThoughtleaksError
from ..report.shell import quoted_path
from ..settings import allowlist
from ..sources.files import tidy
from ..sources.git.history import file_at
from ..sources.git.run import answer, top_level
from . import console


def warn_of_unshared_allowlist(revision: str) -> bool:
    """Warns, and returns True, if the allowlist has entries that a commit lacks, or the index if none is named."""
    used = allowlist.load()
    path = tidy(os.path.relpath(used.path))
    try:
        shared = file_at(revision, tidy(os.path.relpath(used.path, top_level()))) or b""
        if used.entries.keys() <= allowlist.of(shared, path).entries.keys():
            return False
    except ThoughtleaksError:  # There is no repository, or the allowlist is a link to another file.
        return False
    if answer("ls-files", "--others", "--ignored", "--exclude-standard", "--", path):
        return False  # Its owner means it to stay private.
    state, remedy = ("committed", "Commit it:") if revision else ("staged", "Stage it:")
    console.err(f"thoughtleaks: the allowlist has entries that are not {state}, so CI will fail on them. {remedy}")
    console.err(f"  git add {quoted_path(path)}" + " && git commit" * bool(revision))
    return True
