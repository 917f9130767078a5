"""Reads a hook's shell code, to tell whether it would reach thoughtleaks and heed it. It never runs the hook.

This knows the usual ways to write the call, and takes any other for a miss.
"""

from __future__ import annotations

import os
import re
import shutil
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from ..report.wording import printable
from .hook_scripts import ENTIRE_CALL, PUSH
from .other_programs import output_of
from .program import NAME, is_there, recorded_in
from .steps import ENTIRE, LFS, Check, Miss, Step, Upload

_CALL = re.compile(
    r"""
    (?P<before>.*?)
    ["']? (?P<program> \$program | [^\s"'|;&(]{0,300} thoughtleaks (?:\.exe)? ) ["']?
    \s+ (?P<command> scan | history )
    (?P<options> (?: >& | [^|;&] )* )
    (?P<after>.*)
    """,
    re.VERBOSE,
)
_STARTS_A_COMMAND = re.compile(r"(^|[|;&(!]|\b(exec|then|if))\s*$")
_ONLY_PRINTS = re.compile(r"\s*(echo|printf)\b[^|;&]*$")
_OR_ELSE_FAIL = re.compile(r"\|\|.*\bexit\b(?!\s+0)")
_STOPS_AT_A_FAILURE = re.compile(r"^(#!.*\s|\s*set\s+)-[a-z]*e|^\s*set -o errexit|/husky\.sh\b", re.MULTILINE)
_ENDS_THE_SCRIPT = re.compile(r"exit\b|exec\s+[^\s\d<>]")
_UPLOADS_TO_LFS = re.compile(r"\bgit[ -]lfs\s+pre-push\b")
_TAKES_THE_INPUT = re.compile(r"[^|<]*(\$\(cat\)|\bwhile\b.*\bread\b|\bgit[ -]lfs\s+pre-push\b)[^<]*$")


def commands_of(script: str) -> list[str]:
    lines = script.replace("\\\n", " ").splitlines()
    return [line for line in lines if line.strip() and not line.lstrip().startswith("#")]


def steps_of(script: str, hook: str, where: str, top: Path | None, *, stops_at_failure: bool = False) -> Iterator[Step]:
    """Ends with the first check, since a refusal ends the script."""
    commands = commands_of(script)
    stops_at_failure = stops_at_failure or bool(_STOPS_AT_A_FAILURE.search(script))
    for number, command in enumerate(commands):
        if call := _call_in(command, hook):
            earlier, later = commands[:number], commands[number + 1 :]
            fault = (
                _why_not_reached(earlier)
                or _why_without_refs(call, earlier, hook)
                or _why_not_heeded(call, later, stops_at_failure=stops_at_failure)
                or _why_not_started(call, script, top)
            )
            if not fault:
                yield Check(where)
                return
            yield Miss(f"{where} {fault}")
        elif _UPLOADS_TO_LFS.search(command) and not _ONLY_PRINTS.match(command):
            yield Upload(LFS, where)
        elif ENTIRE_CALL in command and hook == PUSH:
            yield Upload(ENTIRE, where)


def _call_in(command: str, hook: str) -> re.Match[str] | None:
    call = _CALL.match(command)
    if not call or _ONLY_PRINTS.match(call["before"]):
        return None
    name, option = ("history", "--pre-push") if hook == PUSH else ("scan", "--staged")
    return call if call["command"] == name and option in call["options"] else None


def _why_not_reached(earlier: list[str]) -> str:
    """An indented `exit` is taken to depend on a condition."""
    return "ends before it calls thoughtleaks" if any(map(_ENDS_THE_SCRIPT.match, earlier)) else ""


def _why_without_refs(call: re.Match[str], earlier: list[str], hook: str) -> str:
    """git lists the refs on standard input, which can be read only once."""
    readers = [command.strip() for command in earlier if _TAKES_THE_INPUT.match(command)]
    if hook != PUSH or not readers:
        return ""
    is_given_input = "|" in call["before"] or "<" in call["options"]
    return "" if is_given_input and "$(cat)" in readers[0] else "uses up git's list of refs before thoughtleaks gets it"


def _why_not_heeded(call: re.Match[str], later: list[str], *, stops_at_failure: bool) -> str:
    if "--warn-only" in call["options"]:
        return "calls thoughtleaks with --warn-only"
    before, after = call["before"].split(), call["after"].strip()
    if "!" in before:
        is_heeded = any(re.search(r"\bexit\s+[1-9]", command) for command in (after, *later))
    elif after and not after.startswith("&&"):
        is_heeded = bool(_OR_ELSE_FAIL.match(after))
    else:
        is_last = all(command.strip() == "fi" for command in later)
        is_heeded = is_last or "exec" in before or (stops_at_failure and not after)
    return "" if is_heeded else "goes on when thoughtleaks refuses"


def _why_not_started(call: re.Match[str], script: str, top: Path | None) -> str:
    if call["program"] == "$program":
        return why_recorded_program_fails(script)
    # A launcher such as `uvx`, or a variable, finds the program in its own way.
    if "$" in call["program"] or "PATH=" in script or not _STARTS_A_COMMAND.search(call["before"]):
        return ""
    program = os.path.expanduser(call["program"])
    return _why_it_fails(os.path.join(top or "", program) if "/" in program else program)


def why_recorded_program_fails(script: str) -> str:
    program = recorded_in(script)
    falls_back = f"command -v {NAME}" in script
    if falls_back and not is_there(program) and shutil.which(NAME):
        program = NAME
    return _why_it_fails(program)


def _why_it_fails(program: str) -> str:
    found = shutil.which(program)
    if not found:
        return f"calls {printable(program)}, which is {'gone' if '/' in program else 'not on PATH'}"
    return "" if _starts(found, os.path.getmtime(found)) else f"calls {printable(found)}, which does not start"


@cache
def _starts(program: str, _changed_at: float) -> bool:
    """It may be there and still be broken, as after an upgrade of Python."""
    return output_of(program, "--version").startswith(NAME)
