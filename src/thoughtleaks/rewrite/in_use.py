"""Whether another program has a file open. The caller must not have it open itself."""

from __future__ import annotations

import os
import signal
import subprocess
import sys


def is_open(path: str, *, for_writing: bool = False) -> bool:
    """As far as this system can tell, which may take a moment."""
    answer = quick_answer(path, for_writing=for_writing)
    return _lsof_lists(path, for_writing=for_writing) if answer is None else answer


if sys.platform == "linux":
    import fcntl

    def quick_answer(path: str, *, for_writing: bool = False) -> bool | None:
        """Linux grants a lease only on a file that nobody else has open. None if it will not say."""
        with open(path, "rb") as file:
            try:
                # Whoever opens the file meanwhile causes a signal, and the usual one would end this process.
                fcntl.fcntl(file, fcntl.F_SETSIG, signal.SIGURG)
                fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_RDLCK if for_writing else fcntl.F_WRLCK)
            except BlockingIOError:
                return True
            except OSError:  # The file is another user's, or its file system has no leases.
                return None
        return False

else:  # pragma: no cover - The suite measures Linux.

    def quick_answer(path: str, *, for_writing: bool = False) -> bool | None:
        """Windows does not rename a file that is open. Other systems have no quick way to tell."""
        if os.name != "nt":
            return None
        try:
            os.rename(path, path)
        except PermissionError:
            return True
        return False


def _lsof_lists(path: str, *, for_writing: bool) -> bool:
    try:
        command = ["lsof", "-w", "-Ffa", "--", os.path.abspath(path)]
        lines = subprocess.run(command, capture_output=True, check=False).stdout.splitlines()
    except OSError:
        return False
    # Each open file has a line for its access mode: `ar` to read, `aw` to write, `au` for both.
    return any(line in (b"aw", b"au") or (line == b"ar" and not for_writing) for line in lines)
