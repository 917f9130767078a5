"""Tells a `.git` folder or a bare repository by its layout, as git does, without starting git."""

from __future__ import annotations

import os
import re

from ..settings.discovery import upwards

IS_HISTORY = "is part of a git directory or bare repository; scan that with `thoughtleaks history --repo PATH`"


def is_git_directory(folder: str) -> bool:
    head = os.path.join(folder, "HEAD")
    if not os.path.isfile(head) or not all(os.path.isdir(os.path.join(folder, name)) for name in ("objects", "refs")):
        return False
    try:
        with open(head, "rb") as file:
            return bool(re.match(rb"ref:\s*refs/|[0-9a-f]{40}", file.read(64)))
    except OSError:
        return False


def in_git_directory(path: str) -> bool:
    """Whether `path` is one or lies in one. A work tree that was added inside a bare repository does not."""
    return any(
        os.path.basename(folder) == ".git" or is_git_directory(folder) for folder in upwards(os.path.realpath(path))
    )
