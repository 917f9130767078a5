"""Gitignore-style patterns for paths that are not scanned."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from functools import cache

from ..records import ThoughtleaksError


def matcher(patterns: Sequence[str]) -> Callable[[str], bool]:
    from pathspec import GitIgnoreSpec

    try:
        return GitIgnoreSpec.from_lines(patterns).match_file
    except Exception:  # noqa: BLE001 - pathspec passes on the errors of whichever regex engine it uses.
        raise ThoughtleaksError("an `exclude` pattern is not a valid gitignore pattern") from None


class Exclusion:
    """The config's patterns are relative to its folder, and those of `--exclude` to the current one."""

    def __init__(self, configured: Sequence[str] = (), folder: str = "", given: Sequence[str] = ()) -> None:
        self._configured = matcher(configured) if configured else None
        self._given = matcher(given) if given else None
        self._here = os.getcwd()
        self._folder = folder

    def __bool__(self) -> bool:
        return bool(self._configured or self._given)

    def covers(self, path: str, named: str | None = None) -> bool:
        """A folder's path ends with `/`. `named` is the folder in which a walk found it."""
        if not self:
            return False
        slash = "/" if path.endswith("/") else ""
        full = os.path.normpath(os.path.join(self._here, path))
        if self._configured and (inner := _below(full, self._folder)) and self._configured(inner + slash):
            return True
        if not self._given or full == self._here:
            return False
        # Outside the current folder, a pattern is relative to what the user named.
        outside = os.path.normpath(os.path.join(self._here, named)) if named else os.path.dirname(full)
        inner = _below(full, self._here) or _below(full, outside)
        return bool(inner and self._given(inner + slash))

    def for_commits(self, top: str) -> Callable[[str], bool] | None:
        """The test for the paths in commits, which start at `top`. None if nothing is excluded."""
        return cache(lambda path: self.covers(os.path.join(top, path))) if self else None


def _below(path: str, folder: str) -> str | None:
    start = os.path.join(folder, "")
    return path[len(start) :] if os.path.normcase(path).startswith(os.path.normcase(start)) else None
