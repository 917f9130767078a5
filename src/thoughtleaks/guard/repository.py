"""Installs the hooks of one repository."""

from __future__ import annotations

from pathlib import Path

from ..sources.git.run import answer, common_folder
from .hook_folder import add_hooks, text_of


def guard_commits() -> tuple[list[str], bool]:
    """Installs the hooks if nothing checks commits yet. Gives the lines to print, and whether commits are checked."""
    used = Path(answer("rev-parse", "--git-path", "hooks")).resolve()
    if "thoughtleaks" in text_of(used / "pre-commit") + text_of(used / "pre-commit.legacy"):
        return [], True
    if used != Path(common_folder()).resolve() / "hooks":
        return ["Commits are NOT checked. `thoughtleaks install` says what to add."], False
    add_hooks(used)
    return ["Installed the hooks for commits and pushes."], True
