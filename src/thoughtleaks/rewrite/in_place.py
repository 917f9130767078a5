"""Gives a file new content, so that a program which appends to it loses no line, and a kill leaves it readable.

A placeholder has its blob's length, so in a text it is written over the blob. The file stays the same file, and any
mix of old and new bytes is still sound. All else is written beside the file and renamed, which no writer may see.
"""

from __future__ import annotations

import io
import os
import re
import stat

from ..containers.content import Content, chunks_between
from ..containers.kinds import KINDS, kind_of
from ..records import ThoughtleaksError
from ..report.wording import counted
from ..sources.git_directories import in_git_directory
from ..sources.in_use import is_open
from ..sources.snapshot import Snapshot, changed_meanwhile, opened
from . import atomic, databases

_ENDING = 16  # So many last bytes are enough to differ, if a placeholder stands there.
_ENDS_IN_A_VALUE = rb"[\w+/=%\\-]\Z"


def refuse_the_place(path: str, below: str = os.curdir) -> None:
    """Raises if nothing may be written at `path`. Links count only from the folder `below` on."""
    atomic.refuse_links(path, below)
    if in_git_directory(path):
        raise ThoughtleaksError("nothing in a git directory is ever rewritten; see `thoughtleaks history`")


def rewrite(path: str, journals: list[str], old: Snapshot, new: Content, *, dry_run: bool) -> list[str]:
    """Puts `new` in place of the `old` start of the file. Returns what the user should know about it.

    Every reason to refuse comes before the first write, so a dry run refuses the same files.
    """
    databases.refuse_in_use(path)
    overwrites = _can_overwrite(path, old, new)
    if not overwrites:
        _refuse_to_replace(path, old)
    elif _changes_an_open_value(path, new) and _has_a_writer(path, old):
        raise ThoughtleaksError("a program is writing to it, and its last value may be unfinished; run again")
    if dry_run:
        return []
    notes = []
    if journals:
        databases.settle(path)
        notes.append("its journal was applied and removed")
    if other_links := os.stat(path).st_nlink - 1:
        effect = "changed with it" if overwrites else "did not get the change"
        notes.append(f"{counted(other_links, 'other hard link')} {effect}")
    if overwrites:
        _overwrite(path, old, new)
    else:
        _replace(path, old, new)
    if os.path.getsize(path) > new.size():
        notes.append("lines were added meanwhile; they are kept, and have not been scanned")
    return notes


def _refuse_to_replace(path: str, old: Snapshot) -> None:
    if not os.access(os.path.dirname(path) or os.curdir, os.W_OK):
        raise ThoughtleaksError("is in a folder that cannot be written to")
    if not databases.is_database(path) and _has_a_writer(path, old):
        raise ThoughtleaksError("a program is writing to it, and would lose its later lines; wait until that ends")


def _has_a_writer(path: str, old: Snapshot) -> bool:
    return os.path.getsize(path) != old.size or is_open(path, for_writing=True)


def _can_overwrite(path: str, old: Snapshot, new: Content) -> bool:
    kind = kind_of(new.head, path, None)
    is_text = not kind or KINDS[kind].encoding
    # Tools such as DVC link a read-only file to a cache that must not change.
    is_writable = bool(os.stat(path).st_mode & stat.S_IWUSR) and os.access(path, os.W_OK)
    return is_text and is_writable and new.size() == old.size


def _changes_an_open_value(path: str, new: Content) -> bool:
    """A writer may be in the middle of a blob."""
    end = new.size()
    start = max(0, end - _ENDING)
    with opened(path) as old:
        old_ending, new_ending = (b"".join(chunks_between(one.seekable(), start, end)) for one in (old, new))
    return old_ending != new_ending and bool(re.search(_ENDS_IN_A_VALUE, old_ending))


def _overwrite(path: str, old: Snapshot, new: Content) -> None:
    old.confirm(path)
    with open(path, "r+b") as file:
        for chunk in new.chunks():
            start = file.tell()
            if file.read(len(chunk)) != chunk:
                file.seek(start)
                file.write(chunk)


def _replace(path: str, old: Snapshot, new: Content) -> None:
    with atomic.beside(path, new.chunks(), like=path) as copy:
        old.confirm(path)
        if os.path.getsize(path) != old.size:
            raise changed_meanwhile()
        # A line may arrive in the instant before the rename. Windows cannot rename over a file that is open.
        with open(path, "rb") if os.name == "posix" else io.BytesIO() as replaced:
            os.replace(copy, path)
            replaced.seek(old.size)
            appended = replaced.read()
    if appended:
        with open(path, "ab") as file:
            file.write(appended)
