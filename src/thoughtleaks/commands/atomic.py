"""Replaces a file in one step, or not at all."""

from __future__ import annotations

import os
import stat
from collections.abc import Callable
from contextlib import suppress

from ..records import ThoughtleaksError

_FLAGS = os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0)


def replace(path: str, data: bytes, like: os.stat_result | None, check: Callable[[], None] = lambda: None) -> None:
    """Writes beside `path` and renames. `like` gives the mode and owner; `check` may still refuse."""
    refuse_links(path, os.path.dirname(path))
    temporary = os.path.join(os.path.dirname(path), f".thoughtleaks-{os.urandom(6).hex()}.tmp")
    try:
        with open(os.open(temporary, _FLAGS, 0o600 if like else 0o666), "wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if like:
            if hasattr(os, "chown"):
                with suppress(OSError):  # Only root may give a file away.
                    os.chown(temporary, like.st_uid, like.st_gid)
            os.chmod(temporary, stat.S_IMODE(like.st_mode))
        check()
        os.replace(temporary, path)
    except BaseException:
        with suppress(OSError):
            os.unlink(temporary)
        raise


def refuse_links(path: str, below: str) -> None:
    """Raises if `path` is a link, or lies behind one that is under the folder `below`."""
    part, top = os.path.abspath(path), os.path.join(os.path.abspath(below), "")
    while not os.path.islink(part):
        part = os.path.dirname(part)
        if not part.startswith(top) or part == top:
            return
    raise ThoughtleaksError("is reached through a symbolic link, which is never written through; name its target")
