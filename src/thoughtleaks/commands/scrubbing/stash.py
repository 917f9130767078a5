"""Keeps the stash of pre-commit and prek from harming a file that differs from the index.

Before the hooks run, they save all unstaged changes as a patch and check the index out. Afterwards they apply
the patch. If that fails, they check the index out again, and by then `scrub --staged` may have changed it.
"""

from __future__ import annotations

import glob
import os
import re
import time
from contextlib import suppress

from ..options import under_pre_commit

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
