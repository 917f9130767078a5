"""Tells our lines in a hook from those that a person has added, and writes the hook again around theirs."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import NamedTuple

from . import hook_scripts, released_scripts
from .hook_scripts import ENTIRE_CALL, MARK, SHEBANG, Lines
from .program import NAME, recorded_in

_TOP = "top"
_LARGEST_SCRIPT = 1024 * 1024  # A larger hook is a compiled program.


class Additions(NamedTuple):
    """What a person has made of one of our hooks."""

    shebang: str
    after: dict[str, list[str]]  # Their lines, by the name of our line that comes before them.

    @property
    def lines(self) -> list[str]:
        return [line for lines in self.after.values() for line in lines]

    @property
    def is_empty(self) -> bool:
        return not "".join(self.lines).strip()


NO_ADDITIONS = Additions(SHEBANG, {})


def text_of(path: Path) -> str:
    """A script, or nothing if there is none."""
    if not path.is_file() or path.stat().st_size > _LARGEST_SCRIPT:
        return ""
    return path.read_bytes().decode(sys.getfilesystemencoding(), "surrogateescape")


def is_ours(hook: Path) -> bool:
    return MARK in text_of(hook)


def belongs_to_pre_commit(hook: Path) -> bool:
    """Or to prek, which writes the same call."""
    text = text_of(hook)
    return "hook-impl" in text and "--hook-dir" in text


def belongs_to_entire(hook: Path) -> bool:
    return ENTIRE_CALL in text_of(hook) and not is_ours(hook)


def belongs_to_lefthook(hook: Path) -> bool:
    return "call_lefthook" in text_of(hook)


def additions_in(text: str, hook: str) -> Additions | None:
    """None if the text is not one of our hooks, or if one of our own lines has been changed or deleted."""
    program = recorded_in(text) or NAME
    current = hook_scripts.hook_lines(hook, program)
    forms = [
        current,
        hook_scripts.hook_lines(hook, program, runs_entire=True),
        released_scripts.hook_lines(hook, program),
    ]
    if MARK not in text:  # What `--undo` has left around a person's lines.
        forms = [hook_scripts.without_the_check(current)]
    return next(filter(None, (_added_to(form, text) for form in forms)), None)


def _added_to(ours: Lines, text: str) -> Additions | None:
    shebang, *lines = text.removesuffix("\n").split("\n")
    awaited = list(ours)
    last_seen = _TOP
    after: dict[str, list[str]] = {}
    for line in lines:
        if awaited and line == ours[awaited[0]]:
            last_seen = awaited.pop(0)
        else:
            after.setdefault(last_seen, []).append(line)
    return None if awaited else Additions(shebang, after)


def joined(hook: str, ours: Lines, additions: Additions) -> str:
    """A hook of our lines, which may be only some of them, with a person's in their places."""
    lines = [additions.shebang]
    for name in (_TOP, *hook_scripts.hook_lines(hook, NAME)):
        if name in ours:
            lines.append(ours[name])
        lines += additions.after.get(name, [])
    return "\n".join(lines) + "\n"


def is_our_command(command: str, hook: str) -> bool:
    """Whether a configured hook is just as some version of `install --global` wrote it."""
    program = recorded_in(command) or NAME
    return any(command == scripts.configured_command(hook, program) for scripts in (hook_scripts, released_scripts))
