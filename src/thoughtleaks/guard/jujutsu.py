"""Jujutsu runs no git hooks. It pushes with `git push --no-verify`, but through a git of the user's choice."""

from __future__ import annotations

import shutil
from pathlib import Path

from ..records import ThoughtleaksError
from .hook_text import text_of
from .other_programs import output_of
from .recipes import FOR_JUJUTSU

REMEDY = f"Have Jujutsu push through a git that runs the push hook:\n\n{FOR_JUJUTSU}"
_DROPS_THE_OPTION = '[ "$word" = --no-verify ] ||'


def is_used_in(top: Path) -> bool:
    return (top / ".jj").is_dir()


def refuse_if_git_is_hidden(folder: Path) -> None:
    """Unless its repository is colocated, git knows nothing of it."""
    top = next((above for above in (folder, *folder.parents) if is_used_in(above) or (above / ".git").exists()), None)
    if top and not (top / ".git").exists():
        raise ThoughtleaksError("no hook can guard this Jujutsu repository; run `jj git colocation enable` first")


def runs_the_push_hook(top: Path) -> bool:
    git = output_of("jj", "config", "get", "--ignore-working-copy", "git.executable-path", folder=top)
    found = shutil.which(git)
    return found is not None and _DROPS_THE_OPTION in text_of(Path(found))
