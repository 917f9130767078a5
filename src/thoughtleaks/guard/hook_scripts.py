"""The shell code that `install` writes, and the lines that it prints for other tools' hooks."""

from __future__ import annotations

from .program import find_program

HOOKS = ("pre-commit", "pre-merge-commit", "pre-push")
MARK = "# Written by `thoughtleaks install`."
KEPT = "hooks.before-thoughtleaks"  # The folder for the hooks that were there, beside the hooks folder.

_COMMIT_CHECK = "scan --staged"
_PUSH_CHECK = 'history --pre-push "$@"'
_USES_LFS = '[ -d "$(git rev-parse --git-common-dir)/lfs/objects" ] && command -v git-lfs >/dev/null'

# pre-commit on Windows looks the interpreter up by name, and would find no /bin/sh.
_START = """\
#!/usr/bin/env sh
{mark} `thoughtleaks install --undo` removes it.
{find_program}
kept="$(dirname "$0")/../{kept}/{hook}"
"""
_COMMIT = """\
# The earlier hook runs first, since it may change what is staged.
if [ -x "$kept" ]; then "$kept" "$@" || exit; fi
exec "$program" {check}
"""
_PUSH = """\
# The earlier hook runs last, since it may upload. Each needs git's list of refs.
refs=$(cat)
list_refs() {{ [ -z "$refs" ] || printf '%s\\n' "$refs"; }}
list_refs | "$program" {check} || exit
if [ -x "$kept" ]; then
  list_refs | "$kept" "$@"
elif {uses_lfs}; then
  # Git LFS cannot add its own hook while this one is here.
  list_refs | git lfs pre-push "$@"
fi
"""

FOR_HOOK_FILES = f"""\
To pre-commit and pre-merge-commit:

  thoughtleaks {_COMMIT_CHECK} || exit

To pre-push, before anything else:

  refs=$(cat)
  printf '%s\\n' "$refs" | thoughtleaks {_PUSH_CHECK} || exit

Give the same input to a later command that reads it, as Git LFS does:

  printf '%s\\n' "$refs" | git lfs pre-push "$@"
"""
FOR_LEFTHOOK = f"""\
To lefthook.yml:

  skip_lfs: true
  pre-commit:
    commands:
      thoughtleaks:
        run: thoughtleaks {_COMMIT_CHECK}
  pre-push:
    scripts:
      thoughtleaks.sh:
        runner: sh
        use_stdin: true

To .lefthook/pre-push/thoughtleaks.sh, with the last line only if the repository uses Git LFS:

  refs=$(cat)
  printf '%s\\n' "$refs" | thoughtleaks {_PUSH_CHECK} || exit
  printf '%s\\n' "$refs" | git lfs pre-push "$@"
"""


def hook_file(hook: str) -> str:
    start = _START.format(mark=MARK, find_program=find_program("thoughtleaks install"), kept=KEPT, hook=hook)
    if hook == "pre-push":
        return start + _PUSH.format(check=_PUSH_CHECK, uses_lfs=_USES_LFS)
    return start + _COMMIT.format(check=_COMMIT_CHECK)


def configured_command(hook: str) -> str:
    """A line for git's config. git appends the hook's arguments to it, so it ends by calling a function."""
    find = find_program("thoughtleaks install --global")
    if hook != "pre-push":
        return f'{find}; "$program" {_COMMIT_CHECK}'
    # git runs the repository's own hook even after this one has failed, and that of Git LFS would upload.
    return (
        f'check() {{ ({find}; "$program" {_PUSH_CHECK}) && return; '
        f'if {_USES_LFS}; then kill "$PPID"; fi; exit 1; }}; check'
    )
