"""Replaces a file in one step, or not at all."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterable
from contextlib import suppress

from ..records import ThoughtleaksError

_NEW_FILE = os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0)
_PRIVATE, _USUAL = 0o600, 0o666


def replace(path: str, chunks: Iterable[bytes], like: str | None) -> None:
    """Writes beside `path` and renames. The file `like` gives the mode, owner and extended attributes."""
    refuse_links(path, os.path.dirname(path))
    temporary = name_beside(path)
    try:
        create(temporary, chunks, like)
        os.replace(temporary, path)
    finally:
        discard(temporary)


def create(path: str, chunks: Iterable[bytes], like: str | None) -> None:
    """A new file, which is on the disk when this returns. It is never written over another."""
    descriptor = os.open(path, _NEW_FILE, _PRIVATE if like else _USUAL)
    try:
        with open(descriptor, "wb") as file:
            file.writelines(chunks)
            file.flush()
            os.fsync(descriptor)
        if like:
            if hasattr(os, "chown"):
                with suppress(OSError):  # Only root may give a file away.
                    os.chown(path, os.stat(like).st_uid, os.stat(like).st_gid)
            shutil.copystat(like, path)
            os.utime(path)  # With the old time and size, git and backups could take it for the old file.
    except BaseException:
        discard(path)
        raise


def sync_folder_of(path: str) -> None:
    """Puts a rename on the disk. Windows and some file systems cannot be asked to."""
    with suppress(OSError):
        descriptor = os.open(os.path.dirname(path) or ".", os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def name_beside(path: str) -> str:
    return os.path.join(os.path.dirname(path), f".thoughtleaks-{os.urandom(6).hex()}.tmp")


def discard(path: str) -> None:
    with suppress(OSError):
        os.unlink(path)


def refuse_links(path: str, below: str) -> None:
    """Raises if `path` is a link, or lies behind one that is under the folder `below`."""
    part, top = os.path.abspath(path), os.path.join(os.path.abspath(below), "")
    while not os.path.islink(part):
        part = os.path.dirname(part)
        if not part.startswith(top) or part == top:
            return
    raise ThoughtleaksError("is reached through a symbolic link, which is never written through; name its target")
