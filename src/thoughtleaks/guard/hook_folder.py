"""Puts our hooks into a hooks folder and takes them out again, keeping the hooks that were there.

Those move to a folder beside it, under their own names and with links to their neighbours, because a hook may
look at its name, or at files near it, to learn what to run.
"""

from __future__ import annotations

import os
from contextlib import suppress
from pathlib import Path

from ..records import ThoughtleaksError
from .hook_scripts import HOOKS, KEPT, MARK, hook_file

_LEGACY = ".legacy"
_ENOUGH_TO_TELL = 64 * 1024


def add_hooks(folder: Path) -> list[str]:
    """Returns the names of the earlier hooks that now run together with ours."""
    kept = folder.parent / KEPT
    scripts = {hook: hook_file(hook) for hook in HOOKS}
    places = {hook: _place(folder, hook) for hook in HOOKS}
    in_the_way = [hook for hook, place in places.items() if os.path.lexists(place) and not _is_ours(place)]
    for hook in in_the_way:
        if os.path.lexists(kept / hook) and text_of(kept / hook) != text_of(places[hook]):
            raise ThoughtleaksError(f"{places[hook]} has replaced our hook; merge {kept / hook} into it or delete that")
    folder.mkdir(parents=True, exist_ok=True)
    for hook, place in places.items():
        new = folder / f"{hook}.thoughtleaks-new"
        new.write_bytes(os.fsencode(scripts[hook]))
        new.chmod(0o755)
        if hook in in_the_way:
            kept.mkdir(exist_ok=True)
            place.replace(kept / hook)
        new.replace(place)
    if kept.is_dir():
        _link_neighbours(folder, kept)
    return [hook for hook in HOOKS if os.path.lexists(kept / hook)]


def remove_hooks(folder: Path) -> bool:
    """Returns whether there were any."""
    kept = folder.parent / KEPT
    ours = [(hook, place) for hook in HOOKS for end in ("", _LEGACY) if _is_ours(place := folder / (hook + end))]
    for hook, place in ours:
        if os.path.lexists(kept / hook):
            (kept / hook).replace(place)
        else:
            place.unlink()
    if kept.is_dir():
        for entry in kept.iterdir():
            if entry.is_symlink() and entry.name not in HOOKS:
                entry.unlink()
        with suppress(OSError):  # It still has a hook whose place another has taken since.
            kept.rmdir()
    return bool(ours)


def _place(folder: Path, hook: str) -> Path:
    """pre-commit and prek rewrite their own file at will, and run the one named `.legacy` before their hooks."""
    return folder / (hook + _LEGACY if belongs_to_pre_commit(folder / hook) else hook)


def belongs_to_pre_commit(hook: Path) -> bool:
    text = text_of(hook)
    return "hook-impl" in text and "--hook-dir" in text


def _link_neighbours(folder: Path, kept: Path) -> None:
    for entry in folder.iterdir():
        if entry.name.removesuffix(_LEGACY) not in HOOKS and entry.suffix != ".sample":
            with suppress(OSError):  # The link is there already, or this is a Windows that allows none.
                (kept / entry.name).symlink_to(Path("..", folder.name, entry.name), entry.is_dir())


def _is_ours(path: Path) -> bool:
    return MARK in text_of(path)


def text_of(path: Path) -> str:
    """A hook's start, or nothing if there is no such file."""
    if not path.is_file():
        return ""
    with path.open(encoding="latin-1") as file:
        return file.read(_ENOUGH_TO_TELL)
