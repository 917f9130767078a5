"""Keeps what a file held before it was scrubbed, so that its session can still be resumed."""

from __future__ import annotations

import os
from collections.abc import Iterable

from ..records import ThoughtleaksError, reason_of
from ..settings.discovery import shown
from ..sources.git.restore import Staged, git_directory
from . import atomic
from .records import Call


def keep(staged: Staged, chunks: Iterable[bytes], call: Call) -> str:
    """Writes a plain file where nothing commits or pushes it, and returns a note that says where."""
    originals = os.path.join(git_directory(staged.root), "thoughtleaks", "originals")
    path = os.path.join(originals, call.name, *staged.path.split("/"))
    try:
        os.makedirs(originals, mode=0o700, exist_ok=True)
        os.makedirs(os.path.dirname(path), exist_ok=True)
        atomic.create(path, chunks, None)
    except OSError as error:
        raise ThoughtleaksError(f"left as it is, because its original could not be kept: {reason_of(error)}") from None
    return f"the original is kept as {shown(path)}"
