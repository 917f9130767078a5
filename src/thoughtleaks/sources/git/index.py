"""Git's index: what is staged."""

from __future__ import annotations

import os
from collections.abc import Sequence

from ...records import Outcome, Problem
from ..files import tidy
from .objects import GitObject, present
from .run import SUBMODULE_MODE, GitError, entries, git, is_partial_clone, records, top_level


def staged(paths: Sequence[str], outcome: Outcome | None = None) -> list[GitObject]:
    """The index's version of the named paths or, with none, of all that the next commit changes.

    A partial clone lacks the files that a merge only takes from a fetched commit. `outcome` is told of those.
    """
    top = top_level()
    if paths:
        listed = git("ls-files", "-z", "--stage", "--error-unmatch", "--full-name", "--", *paths)
        chosen = [(words[:2], path) for words, path in entries(listed)]
    else:
        options = ("--raw", "-z", "--no-renames", "--no-abbrev", "--diff-filter=du")
        rows = records(git("-c", "diff.relative=false", "diff", "--cached", *options))
        chosen = [(row.split(" ")[1:4:2], path) for row, path in zip(rows[::2], rows[1::2], strict=True)]
    files = [(name, path) for (mode, name), path in chosen if mode != SUBMODULE_MODE]
    here = {found.id: found for found in present(dict(files))}
    if missing := sum(name not in here for name, _ in files):
        if paths or not is_partial_clone():
            raise GitError(f"{missing:,} git objects are missing")
        if outcome:
            reason = f"this partial clone never fetched {missing:,} of the staged files, which come from its remote"
            outcome.not_inspected.append(Problem(".", reason))
    return [
        here[name]._replace(path=tidy(os.path.relpath(os.path.join(top, path)))) for name, path in files if name in here
    ]


def skipping_work_tree(paths: Sequence[str]) -> list[str]:
    """The paths with the skip-worktree flag. pre-commit leaves their files as they are, whatever is staged."""
    try:
        flagged = {row[2:] for row in records(git("ls-files", "-z", "-t")) if row.startswith("S ")}
    except GitError:
        return []
    return [path for path in paths if path in flagged]


def cleaned_on_staging(paths: Sequence[str]) -> list[str]:
    """The paths whose staged content is what a clean filter, other than LFS, makes of them."""
    try:
        rows = records(git("check-attr", "-z", "--stdin", "filter", lines=paths, end="\0"))
        values = zip(rows[::3], rows[2::3], strict=True)
        filtered = [path for path, value in values if value not in ("unspecified", "unset", "set", "lfs")]
        if not filtered:
            return []
        tracked = set(records(git("ls-files", "-z", "--", *filtered)))
        edited = set(records(git("diff", "--name-only", "--relative", "-z", "--", *filtered)))
    except GitError:
        return []
    return [path for path in filtered if path in tracked and path not in edited]
