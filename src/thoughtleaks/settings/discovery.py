"""Where the settings are: in the current folder or above it, up to the top of the work tree."""

from __future__ import annotations

import os
from collections.abc import Iterator

from ..records import ThoughtleaksError, reason_of


def upwards(folder: str) -> Iterator[str]:
    while True:
        yield folder
        parent = os.path.dirname(folder)
        if parent == folder or _is_top(folder):
            return
        folder = parent


def _is_top(folder: str) -> bool:
    return os.path.exists(os.path.join(folder, ".git"))


def work_tree_of(folder: str) -> str | None:
    """The top of the work tree that holds the absolute path `folder`."""
    *_, top = upwards(folder)
    return top if _is_top(top) else None


def shown(path: str) -> str:
    return path.removeprefix(os.getcwd() + os.sep)


def read_bytes(path: str) -> bytes:
    try:
        with open(path, "rb") as file:
            return file.read()
    except OSError as error:
        raise ThoughtleaksError(f"{shown(path)}: {reason_of(error)}") from None


def decoded(data: bytes, path: str) -> str:
    from json import detect_encoding

    try:
        return data.decode(detect_encoding(data))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise ThoughtleaksError(f"{shown(path)}:{line}: not valid {error.encoding}; save the file as UTF-8") from None
