"""Keeps the stash of pre-commit and prek from harming a file that differs from the index.

Before the hooks run, they save all unstaged changes as a patch and check the index out. Afterwards they apply
the patch. If that fails, they check the index out again, and by then `scrub --staged` may have changed it.
A checkout also makes a new file, which strands a program that is writing to the old one.
"""

from __future__ import annotations

import glob
import os
import re
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from ..guard.hook_folder import belongs_to_pre_commit
from ..report.shell import quoted_path
from ..settings.options import under_pre_commit
from ..sources.git.run import answer
from .in_use import is_open

_LONGEST_RUN = 3600  # Seconds. An older patch is a leftover, even if its process id is in use again.


def is_in_effect() -> bool:
    """Whether this is a hook, and its runner has written a patch. A patch's name ends with the runner's id."""
    if not under_pre_commit():
        return False
    cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    pre_commit = os.environ.get("PRE_COMMIT_HOME") or os.path.join(cache, "pre-commit")
    prek = os.environ.get("PREK_HOME") or os.path.join(cache, "prek")
    patches = glob.glob(glob.escape(pre_commit) + "/patch*") + glob.glob(glob.escape(prek) + "/patches/*")
    return any(
        (process := re.search(r"-(\d+)(?:\.patch)?$", path))
        and time.time() - os.path.getmtime(path) < _LONGEST_RUN
        and _may_have_started_us(int(process[1]))
        for path in patches
    )


def endangered(paths: Iterable[str]) -> set[str]:
    """The files whose later lines would be lost. Only git's skip-worktree flag makes a stash pass over them."""
    if not (under_pre_commit() or belongs_to_pre_commit(Path(answer("rev-parse", "--git-path", "hooks/pre-commit")))):
        return set()
    return {path for path in paths if os.path.isfile(path) and is_open(path, for_writing=True)}


def note_for(path: str) -> str:
    return (
        "a program is writing to it, so git now overlooks its changes, which keeps pre-commit from replacing it; "
        f"to stage it again later, first run `git update-index --no-skip-worktree {quoted_path(path)}`"
    )


def _may_have_started_us(process: int) -> bool:
    """All repositories share the folder of patches. Only Linux tells which runner is ours; elsewhere any may be."""
    if os.path.exists("/proc/self/stat"):
        ancestor = os.getppid()
        with suppress(OSError):
            while ancestor not in (0, process):
                with open(f"/proc/{ancestor}/stat", "rb") as status:  # Its name in brackets, its state, its parent.
                    ancestor = int(status.read().rpartition(b")")[2].split()[1])
        return ancestor == process
    if os.name != "posix":  # On Windows, the signal below would interrupt it.
        return True
    try:
        os.kill(process, 0)
    except OSError:
        return False
    return True
