"""The words of a command that a user can paste into a shell."""

from __future__ import annotations

import os
import re
import shlex
import shutil
import sys
from collections.abc import Iterable

from ..scanner.names import without_blobs
from ..settings.allowlist import FINGERPRINT
from ..settings.discovery import work_tree_of
from ..settings.options import under_pre_commit

MOST_NAMED = 40  # Paths or fingerprints in one command.


def program() -> str:
    """pre-commit installs the hook where the user's shell will not find it."""
    own = os.path.dirname(sys.executable)
    folders = os.environ.get("PATH", "").split(os.pathsep)
    if under_pre_commit() and folders[0] == own:
        del folders[0]
    if shutil.which("thoughtleaks", path=os.pathsep.join(folders)):
        return "thoughtleaks"
    script = shutil.which("thoughtleaks", path=own)
    return quoted(script) if script else f"{quoted(sys.executable)} -m thoughtleaks"


def from_anywhere(command: str) -> str:
    """For a command whose paths start here. git and pre-commit start a hook at the top, wherever the user is."""
    here = os.getcwd()
    top = work_tree_of(here)
    if top and "GIT_PREFIX" in os.environ:
        users_folder = os.path.join(top, os.environ["GIT_PREFIX"])
    elif top and under_pre_commit():
        users_folder = os.environ.get("PWD", here)
    else:
        return command
    users_folder = os.path.realpath(users_folder)
    if users_folder == os.path.realpath(here) or work_tree_of(users_folder) != top:
        return command
    return f"(cd {quoted(here)} && {command})"


def quoted_paths(paths: Iterable[str]) -> str:
    return " ".join(map(quoted_path, paths))


def quoted_path(path: str) -> str:
    """Never mistaken for an option, for standard input or for a fingerprint."""
    is_ambiguous = path.startswith(("-", ":")) or re.fullmatch(FINGERPRINT, path)
    return quoted(("./" if is_ambiguous else "") + path)


def quoted(word: str) -> str:
    word = without_blobs(word)
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    if word.isprintable() and "##[" not in word and word.encode(encoding, "replace").decode(encoding) == word:
        return shlex.quote(word)
    # bash, zsh and POSIX.1-2024 read this form, which keeps control characters off the terminal.
    safe = frozenset(b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789 ./_-")
    return "$'" + "".join(chr(byte) if byte in safe else f"\\{byte:03o}" for byte in os.fsencode(word)) + "'"
