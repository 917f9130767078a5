"""Who manages the hooks that git uses, and so what would add thoughtleaks to them."""

from __future__ import annotations

from typing import NamedTuple

from .git_setup import GitSetup
from .hook_files.owners import belongs_to_lefthook, huskys_own_folder
from .hook_files.scripts import COMMIT_CHECK, HOOKS, PUSH_CHECK
from .reading import named

# The manual gives the same lines.
_FOR_HOOK_FILES = f"""\
To pre-commit and pre-merge-commit:

  thoughtleaks {COMMIT_CHECK} || exit

To pre-push, before anything else:

  refs=$(cat)
  printf '%s\\n' "$refs" | thoughtleaks {PUSH_CHECK} || exit

Give the same input to a later command that reads it, as Git LFS does:

  printf '%s\\n' "$refs" | git lfs pre-push "$@"
"""

_FOR_LEFTHOOK = f"""\
To lefthook.yml:

  skip_lfs: true
  pre-commit:
    commands:
      thoughtleaks:
        run: thoughtleaks {COMMIT_CHECK}
  pre-merge-commit:
    commands:
      thoughtleaks:
        run: thoughtleaks {COMMIT_CHECK}
  pre-push:
    scripts:
      thoughtleaks.sh:
        runner: sh
        use_stdin: true

To .lefthook/pre-push/thoughtleaks.sh, with the last line only if the repository uses Git LFS:

  refs=$(cat)
  printf '%s\\n' "$refs" | thoughtleaks {PUSH_CHECK} || exit
  printf '%s\\n' "$refs" | git lfs pre-push "$@"

Then run `lefthook install`.
"""


class Manager(NamedTuple):
    """Another tool, or a person, whose files `install` does not change."""

    statement: str
    remedy: str


def manager_of(setup: GitSetup) -> Manager | None:
    hooks = setup.hooks
    if not hooks:
        return None
    if setup.git_folder and any(belongs_to_lefthook(hooks / hook) for hook in (*HOOKS, "prepare-commit-msg")):
        return Manager("lefthook manages the hooks", f"Add these lines.\n\n{_FOR_LEFTHOOK}")
    if _is_gits_own_folder(setup):
        return None
    if husky := huskys_own_folder(hooks):
        return Manager("husky manages the hooks", f"Add these lines in {named(husky)}.\n\n{_FOR_HOOK_FILES}")
    if not hooks.is_dir():
        remedy = "Run the tool that makes that folder, such as husky, or else unset core.hooksPath."
        return Manager(f"git looks for hooks in {named(hooks)}, which does not exist", remedy)
    remedy = f"Add these lines in {named(hooks)}, to executable files that start with #!/bin/sh.\n\n{_FOR_HOOK_FILES}"
    return Manager(f"the hooks are managed in {named(hooks)}", remedy)


def _is_gits_own_folder(setup: GitSetup) -> bool:
    if setup.git_folder:
        return setup.hooks == setup.git_folder / "hooks"
    return not setup.value("core.hookspath")
