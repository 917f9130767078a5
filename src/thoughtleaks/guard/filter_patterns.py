"""The lines that `track` keeps in the clone's `info/attributes`, whose syntax gitattributes(5) gives."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from pathlib import Path

from ..records import ThoughtleaksError
from ..settings.discovery import work_tree_of
from ..sources.files import tidy
from ..sources.git.filters import OURS
from ..sources.git.run import common_folder

# `git archive` runs the smudge filter, and would pack the real blobs.
_ATTRIBUTES = f" filter={OURS} export-ignore"
_WILDCARDS = r"[*?\[\\]"
_NEEDS_QUOTES = r'^[#"]|[\x00-\x20]'
_ESCAPED_IN_QUOTES = r'["\\\x00-\x1f]'


def pattern_for(argument: str, top: str) -> str:
    """What a user wrote in the current folder, as a pattern for the top of the work tree."""
    top = os.path.realpath(top)
    if not argument or (argument.startswith("!") and not os.path.lexists(argument)):
        raise ThoughtleaksError("a pattern cannot be empty or start with `!`; list what to leave under `exclude`")
    if os.path.isdir(argument) or argument.endswith("/"):
        folder = _literal(_below(top, argument))
        return "*" if folder == "." else f"{folder}/**"
    if os.path.lexists(argument):
        return _literal(_below(top, argument))
    here = _literal(_below(top, os.curdir))
    # In a pattern, a first slash stands for "here".
    if os.path.isabs(argument) and not os.path.realpath(argument).startswith(top):
        return tidy(f"/{here}{argument}")
    if "/" in tidy(argument) or here == ".":
        return _below(top, argument)
    return f"{here}/**/{argument}"  # With no slash, a pattern matches at any depth.


def _below(top: str, path: str) -> str:
    """git follows no link, and enters no other repository, so a pattern that did would match nothing."""
    real = os.path.realpath(path)
    inner = tidy(os.path.relpath(real, top))
    if inner.partition("/")[0] == os.pardir:
        raise ThoughtleaksError(f"{path} is outside the repository")
    if work_tree_of(real) != work_tree_of(top):
        raise ThoughtleaksError(f"{path} belongs to another repository; run this there")
    return inner


def _literal(path: str) -> str:
    return re.sub(f"^!|{_WILDCARDS}", r"\\\g<0>", path)


def read() -> list[str]:
    return [_unquoted(line.rstrip().removesuffix(_ATTRIBUTES)) for line in _lines() if _is_ours(line)]


def text_with(patterns: Iterable[str]) -> bytes:
    """The whole file with exactly these patterns. They come first, so that another tool's later line wins."""
    ours = [f"{_quoted(pattern)}{_ATTRIBUTES}\n" for pattern in patterns]
    return os.fsencode("".join([*ours, *(line for line in _lines() if not _is_ours(line))]))


def file() -> Path:
    return Path(common_folder(), "info", "attributes")


def _lines() -> list[str]:
    try:
        return [os.fsdecode(line) for line in file().read_bytes().splitlines(keepends=True)]
    except FileNotFoundError:
        return []


def _is_ours(line: str) -> bool:
    return line.rstrip().endswith(_ATTRIBUTES) and not line.startswith("#")


def _quoted(pattern: str) -> str:
    if not re.search(_NEEDS_QUOTES, pattern):
        return pattern
    return '"' + re.sub(_ESCAPED_IN_QUOTES, lambda char: f"\\{ord(char[0]):03o}", pattern) + '"'


def _unquoted(written: str) -> str:
    if not written.startswith('"'):
        return written
    return re.sub(r"\\([0-7]{3})", lambda escape: chr(int(escape[1], 8)), written[1:-1])
