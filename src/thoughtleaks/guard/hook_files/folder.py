"""Puts our hooks into a hooks folder and takes them out again. Nothing that a person wrote is lost or turned off.

The hooks that were there move to a folder beside it, under their own names, because a hook may look at its name to
learn what to run.
"""

from __future__ import annotations

import os
import re
import sys
from contextlib import suppress
from pathlib import Path

from ...records import ThoughtleaksError
from ..program import NAME, this_program
from ..reading import named, text_of
from . import links
from .additions import NO_ADDITIONS, Additions, additions_in, joined
from .owners import BEHIND_ENTIRE, BEHIND_LEFTHOOK, BEHIND_PRE_COMMIT, belongs_to_entire, belongs_to_pre_commit, is_ours
from .scripts import HOOKS, KEPT, PUSH, hook_lines, without_the_check

_EXECUTABLE = 0o755
_OUR_VARIABLES = re.compile(r"\$\{?(refs|kept)\b|\blist_refs\b")


def add_hooks(folder: Path) -> list[str]:
    """Returns the lines to print."""
    program = this_program()
    for hook in HOOKS:
        _refuse_to_lose_a_hook(folder, hook)
    folder.mkdir(parents=True, exist_ok=True)
    if belongs_to_entire(folder / PUSH):  # Ours may be behind it, and must come first.
        for place in _places_of_ours(folder, PUSH):
            _remove(place, PUSH, uses_lfs=True)
    for hook in HOOKS:
        _keep_what_is_there(_place_for(folder, hook), hook)
    said = []
    for hook in HOOKS:
        place = _place_for(folder, hook)
        if not _write_ours(place, hook, program):
            said.append(f"{named(place)} has been changed by hand, so it was left as it is.")
    if kept := [hook for hook in HOOKS if os.path.lexists(folder.parent / KEPT / hook)]:
        links.link_neighbours(folder, folder.parent / KEPT)
        said.append(f"The hooks that were there still run: {', '.join(kept)}.")
    return said


def remove_hooks(folder: Path, *, uses_lfs: bool = False) -> list[str]:
    """Returns the lines to print, and none if there were no hooks."""
    ours = {place: hook for hook in HOOKS for place in _places_of_ours(folder, hook)}
    edited = [place for place, hook in ours.items() if not _removable_additions(place, hook).is_empty]
    for place, hook in ours.items():
        _remove(place, hook, uses_lfs=uses_lfs)
    for place, hook in ours.items():
        if place not in edited:
            links.redirect(folder, _kept_for(place, hook), place)
    _remove_if_unused(folder.parent / KEPT, folder)
    if not ours:
        return []
    return [
        f"Removed the hooks from {named(folder)}.",
        *(f"The lines that were added to {named(place)} are still there, and still run." for place in edited),
        *(f"{named(kept)} was not moved back, since another hook has taken its place." for kept in _stranded(folder)),
    ]


def _stranded(folder: Path) -> list[Path]:
    """The kept hooks that nothing runs."""
    kept = (folder.parent / KEPT / hook for hook in HOOKS if KEPT not in text_of(_place_for(folder, hook)))
    return list(filter(os.path.lexists, kept))


def _remove_if_unused(kept: Path, folder: Path) -> None:
    if kept.is_dir() and not any(os.path.lexists(kept / hook) for hook in HOOKS):
        links.unlink_neighbours(folder, kept)
        with suppress(OSError):  # A person has put something there.
            kept.rmdir()


def has_hooks(folder: Path) -> bool:
    return any(_places_of_ours(folder, hook) for hook in HOOKS)


def has_changes_by_hand(folder: Path, hook: str) -> bool:
    place = _place_for(folder, hook)
    additions = additions_in(text_of(place), hook)
    return is_ours(place) and not (additions and additions.is_empty)


def _place_for(folder: Path, hook: str) -> Path:
    """pre-commit and prek rewrite their own file at will, and run the one named `.legacy` before their hooks."""
    return folder / (hook + BEHIND_PRE_COMMIT if belongs_to_pre_commit(folder / hook) else hook)


def _places_of_ours(folder: Path, hook: str) -> list[Path]:
    places = (folder / (hook + ending) for ending in ("", BEHIND_PRE_COMMIT, BEHIND_ENTIRE, BEHIND_LEFTHOOK))
    return [place for place in places if is_ours(place)]


def _kept_for(place: Path, hook: str) -> Path:
    return place.parent.parent / KEPT / hook


def _is_anothers(place: Path, hook: str) -> bool:
    return os.path.lexists(place) and not is_ours(place) and not additions_in(text_of(place), hook)


def _refuse_to_lose_a_hook(folder: Path, hook: str) -> None:
    """There is room for one kept hook of each name."""
    place = _place_for(folder, hook)
    kept = _kept_for(place, hook)
    if not (os.path.lexists(kept) and _is_anothers(place, hook)):
        return
    if text_of(kept) and text_of(kept) == text_of(place):
        return
    if belongs_to_entire(place) and (belongs_to_entire(kept) or _moves_behind_entire(folder, hook)):
        return
    raise ThoughtleaksError(f"{named(place)} has replaced our hook; merge {named(kept)} into it or delete that")


def _moves_behind_entire(folder: Path, hook: str) -> bool:
    """Whether the kept hook makes room, by taking the place that entire has moved ours to."""
    behind = _places_of_ours(folder, hook)
    return bool(behind) and _removable_additions(behind[0], hook).is_empty


def _keep_what_is_there(place: Path, hook: str) -> None:
    kept = _kept_for(place, hook)
    if _is_anothers(place, hook):
        kept.parent.mkdir(exist_ok=True)
        place.replace(kept)
    if os.path.lexists(kept):
        links.redirect(place.parent, place, kept)
        links.redirect(kept.parent, place, kept)


def _write_ours(place: Path, hook: str, program: str) -> bool:
    """Returns False if a person has changed our lines there."""
    additions = additions_in(text_of(place), hook) if place.exists() else NO_ADDITIONS
    if not additions:
        place.chmod(place.stat().st_mode | _EXECUTABLE)
        return False
    lines = hook_lines(hook, program, runs_entire=belongs_to_entire(_kept_for(place, hook)))
    _write(place, joined(hook, lines, additions))
    return True


def _removable_additions(place: Path, hook: str) -> Additions:
    additions = additions_in(text_of(place), hook)
    if not additions or any("$program" in line for line in additions.lines):
        raise ThoughtleaksError(f"{named(place)} has been changed by hand; take thoughtleaks out of it yourself")
    return additions


def _remove(place: Path, hook: str, *, uses_lfs: bool) -> None:
    additions = _removable_additions(place, hook)
    kept = _kept_for(place, hook)
    if not additions.is_empty:
        runs_more = os.path.lexists(kept) or (uses_lfs and hook == PUSH)
        needs_ours = runs_more or any(map(_OUR_VARIABLES.search, additions.lines))
        _write(place, joined(hook, without_the_check(hook_lines(hook, NAME)) if needs_ours else {}, additions))
    elif os.path.lexists(kept):
        kept.replace(place)
    else:
        place.unlink()


def _write(place: Path, text: str) -> None:
    """As a new file, since a shell may be reading the old one."""
    new = place.with_name(f"{place.name}.thoughtleaks-new")
    new.write_bytes(text.encode(sys.getfilesystemencoding(), "surrogateescape"))
    new.chmod(_EXECUTABLE)
    new.replace(place)
