"""Replaces a file in one step, or not at all."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress

from ..records import ThoughtleaksError

_NEW_FILE = os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0)
_PRIVATE, _USUAL = 0o600, 0o666


def replace(path: str, chunks: Iterable[bytes], like: str | None, *, durable: bool = True) -> None:
    refuse_links(path, os.path.dirname(path))
    with beside(path, chunks, like, durable=durable) as copy:
        os.replace(copy, path)


@contextmanager
def beside(path: str, chunks: Iterable[bytes], like: str | None, *, durable: bool = True) -> Iterator[str]:
    """A new file in the folder of `path`, which is deleted unless the caller renames it.

    The file `like` gives the mode, owner and extended attributes. A `durable` file also survives a power cut.
    """
    name = os.path.join(os.path.dirname(path), f".thoughtleaks-{os.urandom(6).hex()}.tmp")
    descriptor = os.open(name, _NEW_FILE, _PRIVATE if like else _USUAL)
    try:
        with open(descriptor, "wb") as file:
            file.writelines(chunks)
            if durable:
                file.flush()
                os.fsync(descriptor)
        if like:
            _copy_attributes(like, name)
        yield name
    finally:
        with suppress(OSError):
            os.unlink(name)


def _copy_attributes(source: str, target: str) -> None:
    if hasattr(os, "chown"):
        status = os.stat(source)
        with suppress(OSError):  # Only root may give a file away.
            os.chown(target, status.st_uid, status.st_gid)
    shutil.copystat(source, target)
    os.utime(target)  # With the old time and size, git and backups could take it for the old file.


def refuse_links(path: str, below: str) -> None:
    """Raises if `path` is a link, or lies behind one that is under the folder `below`."""
    part, top = os.path.abspath(path), os.path.join(os.path.abspath(below), "")
    while not os.path.islink(part):
        part = os.path.dirname(part)
        if not part.startswith(top) or part == top:
            return
    raise ThoughtleaksError("is reached through a symbolic link, which is never written through; name its target")
