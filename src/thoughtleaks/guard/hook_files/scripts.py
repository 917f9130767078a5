"""The shell code that `install` writes.

Each line of a hook file has a name, so that a line which a person adds keeps its place through an upgrade.
Installed hooks are a stored format: before you change a line, copy its present form to released.py.
"""

from __future__ import annotations

from ..program import find_program

COMMIT, MERGE, PUSH = HOOKS = ("pre-commit", "pre-merge-commit", "pre-push")
# pre-commit on Windows looks the interpreter up by name, and would find no /bin/sh.
SHEBANG = "#!/usr/bin/env sh"
MARK = "# Written by `thoughtleaks install`."
KEPT = "hooks.before-thoughtleaks"  # The folder for the hooks that were there, beside the hooks folder.

COMMIT_CHECK = "scan --staged"
PUSH_CHECK = 'history --pre-push "$@"'

ENTIRE_CALL = "hooks git pre-push"
# At every prompt, entire puts its own push hook in front of any that lacks these words.
_ENTIRE_MARK = "Entire CLI hooks"
_USES_ENTIRE = '[ -n "$(git for-each-ref refs/heads/entire)" ]'
_USES_LFS = (
    "command -v git-lfs >/dev/null && "
    '(CDPATH= cd "$(git rev-parse --git-common-dir)" && [ -d "$(git config lfs.storage || echo lfs)/objects" ])'
)
_PARENTS_NAME = '$(cat "/proc/$PPID/comm" 2>/dev/null || ps -o comm= -p "$PPID" 2>/dev/null)'
_END_GIT = f'case "{_PARENTS_NAME}" in git | */git) kill "$PPID" ;; esac'

Lines = dict[str, str]

# Without these, a hook still runs the one that was there before it.
_ONLY_FOR_THE_CHECK = ("mark", "program", "why reinstall", "reinstall", "check")


def hook_lines(hook: str, program: str, *, runs_entire: bool = False) -> Lines:
    """A hook file's lines after the first."""
    mark = f"{MARK} `thoughtleaks install --undo` removes it."
    start = {
        "mark": f"{mark} It runs the {_ENTIRE_MARK}." if runs_entire else mark,
        "program": find_program("thoughtleaks install", program),
        "kept": f'kept="$(dirname "$0")/../{KEPT}/{hook}"',
    }
    return start | (_push_lines() if hook == PUSH else _commit_lines())


def _commit_lines() -> Lines:
    return {
        "why reinstall": "# entire puts its push hook in front of ours, and would then send its transcripts unchecked.",
        "reinstall": f"""if grep -qs '{ENTIRE_CALL}' "$(dirname "$0")/{PUSH}"; then "$program" install >&2; fi""",
        "order": "# The earlier hook runs first, since it may change what is staged.",
        "run kept": 'if [ -x "$kept" ]; then "$kept" "$@" || exit; fi',
        "check": f'"$program" {COMMIT_CHECK} || exit',
    }


def _push_lines() -> Lines:
    return {
        "order": "# The earlier hook runs last, since it may upload. Each needs git's list of refs.",
        "read refs": "refs=$(cat)",
        "list refs": """list_refs() { [ -z "$refs" ] || printf '%s\\n' "$refs"; }""",
        "check": f'list_refs | "$program" {PUSH_CHECK} || exit',
        "if kept": 'if [ -x "$kept" ]; then',
        "run kept": '  list_refs | "$kept" "$@" || exit',
        "if lfs": f"elif {_USES_LFS}; then",
        "why lfs": "  # Git LFS cannot add its own hook while this one is here.",
        "run lfs": '  list_refs | git lfs pre-push "$@" || exit',
        "end": "fi",
    }


def without_the_check(lines: Lines) -> Lines:
    return {name: line for name, line in lines.items() if name not in _ONLY_FOR_THE_CHECK}


def configured_command(hook: str, program: str) -> str:
    """A line for git's config. git appends the hook's arguments to it, so it ends by calling a function."""
    find = find_program("thoughtleaks install --global", program)
    if hook != PUSH:
        return f'{find}; "$program" {COMMIT_CHECK}'
    # git runs the repository's own hook even after this one has failed, and that of Git LFS or entire would upload.
    return (
        f'check() {{ ({find}; "$program" {PUSH_CHECK}) && return; '
        f"if {_USES_LFS} || {_USES_ENTIRE}; then {_END_GIT}; fi; exit 1; }}; check"
    )
