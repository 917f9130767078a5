"""Tells our lines in a hook from those that a person has added, and writes the hook again around theirs."""

from __future__ import annotations

from typing import NamedTuple

from ..program import NAME, recorded_in
from . import released, scripts
from .scripts import MARK, SHEBANG, Lines

_TOP = "top"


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


def additions_in(text: str, hook: str) -> Additions | None:
    """None if the text is not one of our hooks, or if one of our own lines has been changed or deleted."""
    if text.partition("\n")[0].endswith("\r"):  # An editor has changed every line end, and sh cannot read those.
        text = text.replace("\r\n", "\n")
    for form in _forms_for(text, hook):
        if additions := _added_to(form, text):
            return additions
    return None


def _forms_for(text: str, hook: str) -> list[Lines]:
    """Each form that our lines can have there."""
    program = recorded_in(text) or NAME
    current = scripts.hook_lines(hook, program)
    if MARK not in text:  # What `--undo` has left around a person's lines.
        return [scripts.without_the_check(current)]
    return [current, scripts.hook_lines(hook, program, runs_entire=True), released.hook_lines(hook, program)]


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
    for name in (_TOP, *scripts.hook_lines(hook, NAME)):
        if name in ours:
            lines.append(ours[name])
        lines += additions.after.get(name, [])
    return "\n".join(lines) + "\n"


def is_our_command(command: str, hook: str) -> bool:
    """Whether a configured hook is just as some version of `install --global` wrote it."""
    program = recorded_in(command) or NAME
    return command in (scripts.configured_command(hook, program), released.configured_command(hook, program))
