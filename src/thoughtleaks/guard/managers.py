"""Who manages the hooks that git uses, and so what would add thoughtleaks to them."""

from __future__ import annotations

from typing import NamedTuple

from .git_setup import GitSetup
from .hook_folder import named
from .hook_scripts import HOOKS
from .hook_text import belongs_to_lefthook
from .recipes import FOR_HOOK_FILES, FOR_LEFTHOOK
from .tracing import huskys_own_folder


class Manager(NamedTuple):
    """Another tool, or a person, whose files `install` does not change."""

    statement: str
    remedy: str


def manager_of(setup: GitSetup) -> Manager | None:
    hooks = setup.hooks
    if not hooks:
        return None
    if setup.git_folder and any(belongs_to_lefthook(hooks / hook) for hook in (*HOOKS, "prepare-commit-msg")):
        return Manager("lefthook manages the hooks", f"Add these lines.\n\n{FOR_LEFTHOOK}")
    is_gits_own = hooks == setup.git_folder / "hooks" if setup.git_folder else not setup.value("core.hookspath")
    if is_gits_own:
        return None
    if husky := huskys_own_folder(hooks):
        return Manager("husky manages the hooks", f"Add these lines in {named(husky)}.\n\n{FOR_HOOK_FILES}")
    if not hooks.is_dir():
        remedy = "Run the tool that makes that folder, such as husky, or else unset core.hooksPath."
        return Manager(f"git looks for hooks in {named(hooks)}, which does not exist", remedy)
    remedy = f"Add these lines in {named(hooks)}, to executable files that start with #!/bin/sh.\n\n{FOR_HOOK_FILES}"
    return Manager(f"the hooks are managed in {named(hooks)}", remedy)
