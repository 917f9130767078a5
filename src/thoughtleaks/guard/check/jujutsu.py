"""Jujutsu runs no git hooks. It pushes with `git push --no-verify`, but through a git of the user's choice."""

from __future__ import annotations

import shutil
from pathlib import Path

from ...records import ThoughtleaksError
from ..reading import output_of, text_of

# Not indented, so that it can be pasted as it is.
RECIPE = """\
mkdir -p ~/.local/bin
cat > ~/.local/bin/git-with-hooks <<'END'
#!/bin/sh
for word; do shift; [ "$word" = --no-verify ] || set -- "$@" "$word"; done
exec git "$@"
END
chmod +x ~/.local/bin/git-with-hooks
jj config set --user git.executable-path ~/.local/bin/git-with-hooks
"""
REMEDY = f"Have Jujutsu push through a git that runs the push hook:\n\n{RECIPE}"
_DROPS_THE_OPTION = '[ "$word" = --no-verify ] ||'


def is_used_in(top: Path) -> bool:
    return (top / ".jj").is_dir()


def refuse_if_git_is_hidden(folder: Path) -> None:
    """Unless its repository is colocated, git knows nothing of it."""
    for above in (folder, *folder.parents):
        if (above / ".git").exists():
            return
        if is_used_in(above):
            raise ThoughtleaksError("no hook can guard this Jujutsu repository; run `jj git colocation enable` first")


def runs_the_push_hook(top: Path) -> bool:
    git = output_of("jj", "config", "get", "--ignore-working-copy", "git.executable-path", folder=top)
    found = shutil.which(git)
    return found is not None and _DROPS_THE_OPTION in text_of(Path(found))
