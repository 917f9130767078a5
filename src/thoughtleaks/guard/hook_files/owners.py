"""Which tool wrote a hook file, and what each calls a hook that it has moved out of its way."""

from __future__ import annotations

from pathlib import Path

from ..reading import text_of
from .scripts import ENTIRE_CALL, MARK

BEHIND_PRE_COMMIT = ".legacy"
BEHIND_ENTIRE = ".pre-entire"
BEHIND_LEFTHOOK = ".old"


def is_ours(hook: Path) -> bool:
    return MARK in text_of(hook)


def belongs_to_pre_commit(hook: Path) -> bool:
    """Or to prek, which writes the same call."""
    text = text_of(hook)
    return "hook-impl" in text and "--hook-dir" in text


def belongs_to_entire(hook: Path) -> bool:
    return ENTIRE_CALL in text_of(hook) and not is_ours(hook)


def belongs_to_lefthook(hook: Path) -> bool:
    return "call_lefthook" in text_of(hook)


def huskys_own_folder(hooks: Path) -> Path | None:
    """husky generates the folder `_`, and runs the files above it."""
    return hooks.parent if hooks.name == "_" and (hooks / "h").is_file() else None
