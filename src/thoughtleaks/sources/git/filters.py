"""Which of git's clean and smudge filters a path goes through."""

from __future__ import annotations

import os
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

from .dialogue import Dialogue
from .run import GitError, git, records

OURS = "thoughtleaks"
_NO_FILTER = ("unspecified", "unset", "set")  # What `git check-attr` says where no filter is named.


def of(paths: Sequence[str]) -> dict[str, str]:
    """The filter's name for each path that has one. Outside a repository, none has."""
    try:
        rows = records(git("check-attr", "-z", "--stdin", "filter", lines=paths, end="\0")) if paths else []
    except GitError:
        return {}
    return {path: name for path, name in zip(rows[::3], rows[2::3], strict=True) if name not in _NO_FILTER}


def tracked(paths: Sequence[str]) -> set[str]:
    """The paths for which `thoughtleaks track` has git store placeholders."""
    return {path for path, name in of(paths).items() if name == OURS}


class Overruled:
    """Tells the filter that a path would have without this clone's `info/attributes`, which overrules all others."""

    def __init__(self, stack: ExitStack) -> None:
        # The least that git takes for a git directory, and so one that has no attributes of its own.
        empty = Path(stack.enter_context(TemporaryDirectory()))
        (empty / "objects").mkdir()
        (empty / "refs").mkdir()
        (empty / "HEAD").write_bytes(b"ref: refs/heads/main\n")
        command = (f"--git-dir={empty}", "--work-tree=.", "check-attr", "-z", "--stdin", "filter")
        self._git = Dialogue(stack, command, end=b"\0", parts=3)

    def filter_of(self, path: str) -> str | None:
        """`path` starts at the top of the work tree, which is the current folder."""
        name = os.fsdecode(self._git.ask(os.fsencode(path))[-1])
        return None if name in (*_NO_FILTER, OURS) else name
