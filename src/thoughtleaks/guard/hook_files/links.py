"""The links that let a hook work as before, once it has moved to the folder of kept hooks."""

from __future__ import annotations

import os
from contextlib import suppress
from pathlib import Path

from .owners import is_ours
from .scripts import HOOKS


def redirect(folder: Path, old: Path, new: Path) -> None:
    """Points the folder's links to `old` at `new`. One script often serves several hooks in that way."""
    for link in folder.iterdir():
        if link.is_symlink() and _target_of(link) == old.parent.resolve() / old.name:
            link.unlink()
            link.symlink_to(os.path.relpath(new, folder))


def _target_of(link: Path) -> Path:
    """One step only, since the target may be a link too."""
    target = link.parent / link.readlink()
    return target.parent.resolve() / target.name


def link_neighbours(folder: Path, kept: Path) -> None:
    """A hook may look for files near it."""
    for entry in folder.iterdir():
        if entry.name not in HOOKS and entry.suffix != ".sample" and not is_ours(entry):
            with suppress(OSError):  # The link is there already, or this is a Windows that allows none.
                (kept / entry.name).symlink_to(Path("..", folder.name, entry.name), entry.is_dir())


def unlink_neighbours(folder: Path, kept: Path) -> None:
    for entry in kept.iterdir():
        if entry.is_symlink() and entry.readlink() == Path("..", folder.name, entry.name):
            entry.unlink()
