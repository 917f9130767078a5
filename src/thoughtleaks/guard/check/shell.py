"""Reads a hook's shell code, to tell whether it would reach thoughtleaks and heed it.

This follows a plain call on a line of its own, as `install` and the manual write it. Any other is a miss.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from pathlib import Path

from ..hook_files.scripts import ENTIRE_CALL, PUSH
from ..program import why_it_fails, why_the_recorded_one_fails
from .steps import ENTIRE, LFS, Check, Miss, Step, Upload

_COMMIT_CHECK = re.compile(r"(thoughtleaks|\$program)\S* +scan\b.*--staged")
_PUSH_CHECK = re.compile(r"(thoughtleaks|\$program)\S* +history\b.*--pre-push")
_PLAIN_CALL = re.compile(
    r"""
    (?P<pipe> \w [^|;&]* \| \s* )?
    (?P<exec> exec \s+ )?
    (?P<launcher> (?: env | uvx | (?:uv|pipx|poetry) \s+ run | \S*python\S* \s+ -m ) \s+ )?
    ["']? (?P<program> [^\s"']+ ) ["']?
    \s+ (?: scan | history )
    (?P<options> (?: >& | [^|;&] )* )
    (?P<or_exit> \|\| \s* exit (?: \s+ (?: [1-9]\d* | \$\? ) )? \s* )?
    """,
    re.VERBOSE,
)
_OPENS_A_BLOCK = re.compile(r"(?:^|[;|])\s*(?:if|case|for|while|until)\s", re.MULTILINE)
_CLOSES_A_BLOCK = re.compile(r"(?:^|;)\s*(?:fi|esac|done)\b", re.MULTILINE)
_ENDS_WITHOUT_FAILING = re.compile(r"^exit\b|\bexit\s+0\b|^\s*exec\s+[^\s\d<>]")
_STOPS_AT_A_FAILURE = re.compile(r"^(#!.*\s|\s*set\s+)-[a-z]*e|^\s*set -o errexit|/husky\.sh\b", re.MULTILINE)
_UPLOADS_TO_LFS = re.compile(r"\bgit[ -]lfs\s+pre-push\b")
_TAKES_THE_INPUT = re.compile(rf"[^|<]*(\$\(cat\)|\bwhile\b.*\bread\b|{_UPLOADS_TO_LFS.pattern})[^<]*$")


def steps_of(script: str, hook: str, where: str, top: Path | None) -> Iterator[Step]:
    """Ends with the first check, since a refusal ends the script."""
    lines = script.replace("\\\n", " ").splitlines()
    commands = [line for line in lines if line.strip() and not line.lstrip().startswith("#")]
    check = _PUSH_CHECK if hook == PUSH else _COMMIT_CHECK
    for number, command in enumerate(commands):
        if _UPLOADS_TO_LFS.search(command):
            yield Upload(LFS, where)
        if ENTIRE_CALL in command and hook == PUSH:
            yield Upload(ENTIRE, where)
        if not check.search(command):
            continue
        if "\r\n" in script and os.name == "posix":
            yield Miss(f"{where} has CRLF line ends, which sh cannot read", "Save each such hook with LF line ends.")
        elif fault := _fault_of(commands, number, script, hook, top):
            yield Miss(f"{where} {fault}")
        else:
            yield Check(where)
            return


def _fault_of(commands: list[str], number: int, script: str, hook: str, top: Path | None) -> str:
    """Why the call in one of the commands would let a blob through, if it would."""
    call, earlier = _PLAIN_CALL.fullmatch(commands[number]), commands[:number]
    if not call or _leave_a_block_open(earlier):
        return "calls thoughtleaks in a way that this check cannot follow"
    if any(map(_ENDS_WITHOUT_FAILING.search, earlier)):
        return "can end before it calls thoughtleaks"
    if hook == PUSH and not _gets_the_refs(call, earlier):
        return "uses up git's list of refs before thoughtleaks gets it"
    if "--warn-only" in call["options"]:
        return "calls thoughtleaks with --warn-only"
    is_last = number == len(commands) - 1
    if not (is_last or call["exec"] or call["or_exit"] or _STOPS_AT_A_FAILURE.search(script)):
        return "goes on when thoughtleaks refuses"
    return _why_not_started(call, script, top)


def _leave_a_block_open(commands: list[str]) -> bool:
    text = "\n".join(commands)
    return len(_OPENS_A_BLOCK.findall(text)) > len(_CLOSES_A_BLOCK.findall(text))


def _gets_the_refs(call: re.Match[str], earlier: list[str]) -> bool:
    """git lists the refs on standard input, which can be read only once."""
    readers = [command for command in earlier if _TAKES_THE_INPUT.match(command)]
    if call["pipe"] or "<" in call["options"]:
        return bool(readers) and "$(cat)" in readers[0]
    return not readers


def _why_not_started(call: re.Match[str], script: str, top: Path | None) -> str:
    if call["program"] == "$program":
        return why_the_recorded_one_fails(script)
    # A launcher or a variable finds the program in its own way, and the hook fails if it does not.
    if call["launcher"] or "$" in call["program"] or "PATH=" in script:
        return ""
    program = os.path.expanduser(call["program"])
    return why_it_fails(os.path.join(top or "", program) if "/" in program else program)
