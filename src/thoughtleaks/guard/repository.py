"""Installs and removes the hooks of one repository."""

from __future__ import annotations

from pathlib import Path

from ..sources.git.run import answer, common_folder
from . import git_setup
from .check.ways import report, way_of
from .git_setup import GitSetup
from .hook_files.folder import add_hooks, remove_hooks
from .hook_files.scripts import COMMIT
from .managers import manager_of
from .reading import named


def install(setup: GitSetup) -> list[str]:
    """Returns the lines to print."""
    if manager := manager_of(setup):
        return [f"Nothing was installed, since {manager.statement}."]
    folder = _own_folder()
    said = add_hooks(folder)
    return [f"Installed the hooks in {named(folder)}.", *said]


def remove(setup: GitSetup) -> list[str]:
    """Returns the lines to print, and none if there were no hooks."""
    said = remove_hooks(_own_folder(), uses_lfs=setup.uses_lfs)
    if said and setup.uses_lfs and not manager_of(setup):
        answer("lfs", "update")  # Our hook may have stood in for its own. This overwrites no other.
    return said


def guard_commits() -> tuple[list[str], bool]:
    """Installs the hooks if nothing checks commits yet. Gives the lines to print, and whether commits are checked."""
    setup = git_setup.of_repository()
    if not way_of(COMMIT, setup).is_open:
        return [], True
    said = install(setup)
    commit = way_of(COMMIT, setup)
    if commit.is_open:
        return [*said, *report([commit])], False
    return said, True


def _own_folder() -> Path:
    return Path(common_folder(), "hooks")
