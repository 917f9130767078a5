"""Keeps one refusal from being printed twice, when git reaches thoughtleaks through two hooks.

Each hook still makes its own check and still refuses. The first leaves a note in the git directory of what it has
printed, and for which git process.
"""

from __future__ import annotations

import hashlib
import os
from contextlib import suppress
from pathlib import Path

from ..records import Outcome
from ..settings.options import under_pre_commit
from ..sources.git.run import answer
from .reading import output_of

_NOTE = "thoughtleaks-last-refusal"
_FARTHEST_GIT = 6  # Processes between git and this one: shells, a hook runner and a launcher.
_START_TIME = 19  # Among the fields of /proc/PID/stat that follow the name.


def is_repeat(outcome: Outcome) -> bool:
    """Whether another hook of this git command has printed all of this. If not, the caller must print it."""
    command = _git_command()
    note = answer("rev-parse", "--git-path", _NOTE) if command else ""
    if not note:
        return False
    hook = f"{os.getppid()} {under_pre_commit()}"
    reasons = {(found.path, found.fingerprint) for found in outcome.findings} | set(outcome.errors)
    digests = {hashlib.sha256(ascii(tuple(reason)).encode()).hexdigest() for reason in reasons}
    try:
        its_command, its_hook, *printed = Path(note).read_text("utf-8").splitlines()
    except (OSError, ValueError):
        its_command, its_hook, printed = "", "", []
    if its_command == command and its_hook != hook and digests <= set(printed):
        return True
    with suppress(OSError):
        Path(note).write_text("\n".join((command, hook, *digests)), "utf-8")
    return False


def _git_command() -> str:
    """The git process above this one, with its start time, since ids are used again. Windows does not tell."""
    process = str(os.getppid())
    for _ in range(_FARTHEST_GIT if os.name == "posix" else 0):
        try:
            name, parent, started = _described(process)
        except (OSError, ValueError):
            break
        if os.path.basename(name) == "git":
            return f"{process} {started}"
        process = parent
    return ""


def _described(process: str) -> tuple[str, str, str]:
    """A process's name, its parent and its start time."""
    if os.path.exists("/proc/self/stat"):
        name, _, rest = Path("/proc", process, "stat").read_text("latin-1").partition("(")[2].rpartition(")")
        fields = rest.split()
        return name, fields[1], fields[_START_TIME]
    parent, started = output_of("ps", "-o", "ppid=", "-o", "lstart=", "-p", process).split(maxsplit=1)
    return output_of("ps", "-o", "comm=", "-p", process), parent, started
