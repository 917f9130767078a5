"""Pipes that carry many megabytes."""

import sys
from contextlib import suppress
from typing import IO

from ..containers.content import CHUNK


def widen(pipe: IO[bytes]) -> None:
    """With Linux's 64 KiB, the writer would wait while each chunk is scanned, and the scan for the next chunk."""
    if sys.platform == "linux":
        import fcntl  # Windows has none.

        with suppress(OSError):  # It is no pipe, or the system allows less.
            fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, CHUNK)
