"""Whether another program has a file open, as far as this system tells. The caller must not have it open itself."""

from __future__ import annotations

import os
import signal
import subprocess
import sys


def is_open(path: str, *, for_writing: bool = False) -> bool:
    answer = _asked_of_the_kernel(path, for_writing=for_writing)
    if answer is None:
        return _is_listed_by_lsof(path, for_writing=for_writing)
    return answer


if sys.platform == "linux":
    import fcntl

    def _asked_of_the_kernel(path: str, *, for_writing: bool) -> bool | None:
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

    def _asked_of_the_kernel(path: str, *, for_writing: bool) -> bool | None:
        """Windows does not rename a file that is open. Other systems have no quick way to tell."""
        if os.name != "nt":
            return None
        try:
            os.rename(path, path)
        except PermissionError:
            return True
        return False


def _is_listed_by_lsof(path: str, *, for_writing: bool) -> bool:
    try:
        command = ["lsof", "-w", "-Ffa", "--", os.path.abspath(path)]
        lines = subprocess.run(command, capture_output=True, check=False).stdout.splitlines()
    except OSError:
        return False
    # Each open file has a line for its access mode: `ar` to read, `aw` to write, `au` for both.
    modes = {b"aw", b"au"} if for_writing else {b"aw", b"au", b"ar"}
    return not modes.isdisjoint(lines)
