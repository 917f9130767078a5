"""The shell code that version 0.2 wrote. It is still installed, so it must be recognised; never change it."""

from __future__ import annotations

import shlex

from .scripts import PUSH, Lines

_USES_LFS = '[ -d "$(git rev-parse --git-common-dir)/lfs/objects" ] && command -v git-lfs >/dev/null'
_COMMIT = {
    "order": "# The earlier hook runs first, since it may change what is staged.",
    "run kept": 'if [ -x "$kept" ]; then "$kept" "$@" || exit; fi',
    "check": 'exec "$program" scan --staged',
}
_PUSH = {
    "order": "# The earlier hook runs last, since it may upload. Each needs git's list of refs.",
    "read refs": "refs=$(cat)",
    "list refs": """list_refs() { [ -z "$refs" ] || printf '%s\\n' "$refs"; }""",
    "check": 'list_refs | "$program" history --pre-push "$@" || exit',
    "if kept": 'if [ -x "$kept" ]; then',
    "run kept": '  list_refs | "$kept" "$@"',
    "if lfs": f"elif {_USES_LFS}; then",
    "why lfs": "  # Git LFS cannot add its own hook while this one is here.",
    "run lfs": '  list_refs | git lfs pre-push "$@"',
    "end": "fi",
}


def hook_lines(hook: str, program: str) -> Lines:
    start = {
        "mark": "# Written by `thoughtleaks install`. `thoughtleaks install --undo` removes it.",
        "program": _find_program("thoughtleaks install", program),
        "kept": f'kept="$(dirname "$0")/../hooks.before-thoughtleaks/{hook}"',
    }
    return start | (_PUSH if hook == PUSH else _COMMIT)


def configured_command(hook: str, program: str) -> str:
    find = _find_program("thoughtleaks install --global", program)
    if hook != PUSH:
        return f'{find}; "$program" scan --staged'
    return (
        f'check() {{ ({find}; "$program" history --pre-push "$@") && return; '
        f'if {_USES_LFS}; then kill "$PPID"; fi; exit 1; }}; check'
    )


def _find_program(remedy: str, program: str) -> str:
    complaint = f"thoughtleaks: %s is gone. Install it again, then run `{remedy}`."
    fail = f"""printf '{complaint}\\n' "$program" >&2; exit 2"""
    return f'program={shlex.quote(program)}; [ -x "$program" ] || {{ {fail}; }}'
