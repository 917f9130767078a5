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
from contextlib import suppress

from ..settings.discovery import upwards
from ..settings.options import under_pre_commit
from ..sources.in_use import is_open

_CONFIGS = (".pre-commit-config.yaml", ".pre-commit-config.yml", "prek.toml")
_LONGEST_RUN = 3600  # Seconds. An older patch is a leftover, even if its process id is in use again.


def is_in_effect() -> bool:
    """Whether this is a hook, and its runner has written a patch."""
    if not under_pre_commit():
        return False
    cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    pre_commit = os.environ.get("PRE_COMMIT_HOME") or os.path.join(cache, "pre-commit")
    prek = os.environ.get("PREK_HOME") or os.path.join(cache, "prek")
    patches = glob.glob(glob.escape(pre_commit) + "/patch*") + glob.glob(glob.escape(prek) + "/patches/*")
    return any(map(_is_of_our_runner, patches))


def _is_of_our_runner(patch: str) -> bool:
    """A patch's name ends with the process id of the runner that wrote it."""
    process = re.search(r"-(\d+)(?:\.patch)?$", patch)
    if not process or time.time() - os.path.getmtime(patch) >= _LONGEST_RUN:
        return False
    return _may_have_started_us(int(process[1]))


def would_cut_off_a_writer(path: str) -> bool:
    """Whether a program is writing to a file that the next stash would replace, should it differ from the index."""
    folders = upwards(os.path.dirname(os.path.abspath(path)))
    has_a_runner = any(os.path.exists(os.path.join(folder, name)) for folder in folders for name in _CONFIGS)
    return has_a_runner and os.path.isfile(path) and is_open(path, for_writing=True)


def _may_have_started_us(process: int) -> bool:
    """One folder holds the patches of all repositories. Only Linux tells which runner is ours; elsewhere any may be."""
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
