"""Rewrites a file so that it stays the same file, and so that its name never leads to half a write.

A rename is atomic, but strands a program that has the old file open. Overwriting keeps that program's
later lines, but can be cut short. So a complete clean copy stands in under the file's name while the
file itself is overwritten under a second name, and then the file gets its name back.
"""

from __future__ import annotations

import os
import re
import signal
import stat
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from ..containers.content import Content, chunks_between
from ..records import ThoughtleaksError, reason_of
from . import atomic
from .in_use import is_open, quick_answer
from .snapshot import Snapshot, changed_meanwhile

_ENDING = 16  # So many last bytes are enough to differ, if a placeholder stands there.
_IN_A_VALUE = rb"[\w+/=%\\-]\Z"
_PAUSE, _PAUSES = 0.01, 100  # A program that opens a file for each line has closed it within a second.
_INSTEAD = "use --staged or --output DIR, or wait until that program ends"


def refuse_to_disturb_a_writer(path: str, old: Content, clean: Content) -> None:
    """A writer keeps its offset, so the length must stay. It may also be in the middle of a blob."""
    ending = _ending_of(old)
    if old.size() != clean.size():
        reason = "scrubbing would change its length"
    elif re.search(_IN_A_VALUE, ending) and ending != _ending_of(clean):
        reason = "its last blob may be unfinished"
    else:
        return
    if os.path.getsize(path) != old.size() or is_open(path, for_writing=True):
        raise ThoughtleaksError(f"a program is writing to it, and {reason}; {_INSTEAD}")


def _ending_of(content: Content) -> bytes:
    size = content.size()
    return b"".join(chunks_between(content.seekable(), max(0, size - _ENDING), size))


def rewrite(path: str, old: Snapshot, clean: Content) -> bool:
    """Puts `clean` in place of the `old` start of the file. Returns whether it is still the same file."""
    copy, own = atomic.name_beside(path), atomic.name_beside(path)
    try:
        atomic.create(copy, clean.chunks(), path)  # A full disk shows here, before anything is lost.
        if not old.starts(path):
            raise changed_meanwhile()
        with _uninterrupted():
            if os.path.getsize(path) != old.size:
                _overwrite_growing(path, old, clean, copy)
                return True
            is_linked = _is_writable(path) and _link(path, own)
            os.replace(copy, path)
            return is_linked and _overwrite_behind_the_copy(path, own, old, clean)
    finally:
        atomic.discard(copy)
        atomic.discard(own)


def _is_writable(path: str) -> bool:
    """A read-only file is replaced instead: tools such as DVC link those to a cache that must not change."""
    return bool(os.stat(path).st_mode & stat.S_IWUSR) and os.access(path, os.W_OK)


def _link(path: str, name: str) -> bool:
    try:
        os.link(path, name)
    except OSError:  # The file system has no hard links.
        return False
    return True


def _overwrite_growing(path: str, old: Snapshot, clean: Content, copy: str) -> None:
    """A copy cannot stand in while lines are arriving. With the same length, no write touches those."""
    if clean.size() != old.size:
        raise changed_meanwhile()
    try:
        _overwrite(path, old, clean)
    except OSError as error:
        os.rename(copy, kept := atomic.name_beside(path))
        raise ThoughtleaksError(f"may be partly scrubbed: {reason_of(error)}; a clean copy is in {kept}") from None


def _overwrite_behind_the_copy(path: str, own: str, old: Snapshot, clean: Content) -> bool:
    """`path` now names the clean copy, and `own` the file. Whichever ends up as `path` has every new line."""
    copy_as_written = os.stat(path).st_mtime_ns, clean.size()
    if clean.size() != old.size and (os.path.getsize(own) != old.size or quick_answer(own, for_writing=True)):
        _give_the_name_back(path, own, clean.size())
        raise changed_meanwhile()
    try:
        atomic.sync_folder_of(path)  # Or a power cut could give the name back to a file that is half written.
        _overwrite(own, old, clean)
    except OSError:
        return _leave_the_copy(path, own, max(old.size, clean.size()))
    if (os.stat(path).st_mtime_ns, os.path.getsize(path)) != copy_as_written or quick_answer(path, for_writing=True):
        return _leave_the_copy(path, own, clean.size())  # A program has begun to write to it.
    _give_the_name_back(path, own, clean.size())
    return True


def _overwrite(path: str, old: Snapshot, clean: Content) -> None:
    with open(path, "r+b") as file:
        for chunk in clean.chunks():
            start = file.tell()
            if file.read(len(chunk)) != chunk:
                file.seek(start)
                file.write(chunk)
        if clean.size() < old.size:
            file.truncate(clean.size())
        file.flush()
        os.fsync(file.fileno())


def _leave_the_copy(path: str, own: str, end: int) -> bool:
    with open(own, "rb") as file:
        _carry_over(file, end, path)
    return False


def _give_the_name_back(path: str, own: str, end: int) -> None:
    """A program may open the copy at the last moment, so the copy is kept until it is closed."""
    copy = atomic.name_beside(path)
    try:
        os.link(path, copy)
        os.replace(own, path)
        for _ in range(_PAUSES):
            if not quick_answer(copy, for_writing=True):
                break
            time.sleep(_PAUSE)
        with open(copy, "rb") as file:
            _carry_over(file, end, path)
    finally:
        atomic.discard(copy)


def _carry_over(file: IO[bytes], end: int, path: str) -> None:
    """Appends to `path` what was appended to `file` after `end`."""
    file.seek(end)
    if appended := file.read():
        with open(path, "ab") as target:
            target.write(appended)


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Ctrl-C and a request to end wait until the file is whole."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, (signal.SIGINT, signal.SIGTERM, signal.SIGHUP))
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)
