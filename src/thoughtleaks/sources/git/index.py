"""Git's index: what is staged."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence

from ...records import Outcome, Problem
from ..files import tidy
from .objects import GitObject, present
from .run import SUBMODULE_MODE, GitError, entries, git, is_partial_clone, records, top_level

_Entry = tuple[str, str, str]  # A mode, an object's id, and a path from the top of the work tree.


def staged(paths: Sequence[str], outcome: Outcome | None = None) -> list[GitObject]:
    """The index's version of the named paths or, with none, of all that the next commit changes.

    A partial clone lacks the files that a merge only takes from a fetched commit. `outcome` is told of those.
    """
    top = top_level()
    chosen = _named(paths) if paths else _changed()
    files = [(name, path) for mode, name, path in chosen if mode != SUBMODULE_MODE]
    here = {found.id: found for found in present(dict(files))}
    missing = sum(name not in here for name, _ in files)
    if missing and (paths or not is_partial_clone()):
        raise GitError(f"{missing:,} git objects are missing")
    if missing and outcome:
        reason = f"this partial clone never fetched {missing:,} of the staged files, which come from its remote"
        outcome.not_inspected.append(Problem(".", reason))
    return [
        here[name]._replace(path=tidy(os.path.relpath(os.path.join(top, path)))) for name, path in files if name in here
    ]


def _named(paths: Sequence[str]) -> Iterator[_Entry]:
    listed = git("ls-files", "-z", "--stage", "--error-unmatch", "--full-name", "--", *paths)
    for (mode, name, _), path in entries(listed):
        yield mode, name, path


def _changed() -> Iterator[_Entry]:
    options = ("--raw", "-z", "--no-renames", "--no-abbrev", "--diff-filter=du")
    rows = records(git("-c", "diff.relative=false", "diff", "--cached", *options))
    for row, path in zip(rows[::2], rows[1::2], strict=True):
        _, mode, _, name, _ = row.split(" ")
        yield mode, name, path


def cleaned_on_staging(paths: Sequence[str]) -> list[str]:
    """The paths whose staged content is what a clean filter, other than LFS, makes of them."""
    from . import filters  # Only a commit with findings gets here.

    cleaned = {path: name for path, name in filters.of(paths).items() if name != "lfs"}
    if not cleaned:
        return []
    # A transcript that our own filter cleans may grow while the hook runs, so an edit tells nothing there.
    others = [path for path, name in cleaned.items() if name != filters.OURS]
    try:
        tracked = set(records(git("ls-files", "-z", "--", *cleaned)))
        edited = records(git("diff", "--name-only", "--relative", "-z", "--", *others)) if others else []
    except GitError:
        return []
    return sorted(tracked.intersection(cleaned).difference(edited))
