"""`thoughtleaks install`: for one repository, or for all of a user's."""

from __future__ import annotations

import os
import re
import shutil
from pathlib import Path

from ..guard.hook_folder import add_hooks, remove_hooks, text_of
from ..guard.hook_scripts import FOR_HOOK_FILES, FOR_LEFTHOOK, HOOKS, configured_command
from ..records import ThoughtleaksError, reason_of
from ..report.wording import printable
from ..settings.discovery import shown
from ..settings.options import CLEAN, ERROR, Options
from ..sources.git.run import answer, common_folder, git
from . import console

_HAS_CONFIGURED_HOOKS = (2, 54)
_TEMPLATE_SETTING = "init.templateDir"
_REMOVED, _NOT_INSTALLED = "Removed the hooks, and restored what was there.\n", "There were no hooks to remove.\n"


def run(options: Options) -> int:
    try:
        if not options.undo:
            return _install_globally() if options.globally else _install_here()
        removed = _remove_globally() if options.globally else remove_hooks(Path(common_folder(), "hooks"))
    except OSError as error:
        raise ThoughtleaksError(f"{shown(str(error.filename))}: {reason_of(error)}") from None
    console.out(_REMOVED if removed else _NOT_INSTALLED)
    return CLEAN


def _install_here() -> int:
    folder = Path(common_folder(), "hooks")
    used = Path(answer("rev-parse", "--git-path", "hooks")).resolve()
    if any(re.search(r"\bcall_lefthook\b", text_of(used / hook)) for hook in (*HOOKS, "prepare-commit-msg")):
        return _explain("lefthook manages this repository's hooks", FOR_LEFTHOOK)
    if used != folder.parent.resolve() / folder.name:
        # husky generates the folder `_`, and runs the files above it.
        files = used.parent if (used / "h").is_file() and used.name == "_" else used
        return _explain(f"This repository's hooks are managed in {_shown(files)}", FOR_HOOK_FILES)
    kept = add_hooks(folder)
    console.out(f"Commits and pushes are now checked, by hooks in {_shown(folder)}.\n")
    if kept:
        console.out(f"The hooks that were there still run: {', '.join(kept)}.\n")
    return CLEAN


def _explain(owner: str, lines: str) -> int:
    console.out(f"{owner}, so nothing was installed. Add these lines there.\n\n{lines}")
    return ERROR


def _install_globally() -> int:
    version = re.search(r"(\d+)\.(\d+)", git("version").decode())
    if version and (int(version[1]), int(version[2])) >= _HAS_CONFIGURED_HOOKS:
        for hook in HOOKS:
            git("config", "--global", "--replace-all", f"{_section(hook)}.command", configured_command(hook))
            git("config", "--global", "--replace-all", f"{_section(hook)}.event", hook)
        console.out(
            "Commits and pushes are now checked in all of your repositories, by hooks in git's global config.\n"
            "Each repository's own hooks still run. A git before 2.54, as in some editors, does not run ours.\n"
        )
        return CLEAN
    if shared := answer("config", "--global", "--includes", "--path", "core.hooksPath"):
        return _explain(f"Your repositories' hooks are managed in {printable(shared)}", FOR_HOOK_FILES)
    template = _users_template() or _own_template()
    if template == _own_template():
        # A template replaces git's default one, so it starts as a copy of that.
        default = Path(answer("--man-path")).parent / "git-core" / "templates"
        if default.is_dir() and not template.exists():
            shutil.copytree(default, template)
    add_hooks(template / "hooks")
    if not _users_template():
        git("config", "--global", _TEMPLATE_SETTING, str(template))
    console.out(
        f"Repositories that you clone or create from now on get the hooks, from the template {_shown(template)}.\n"
        "Those that exist are NOT covered, nor those that set core.hooksPath: run `thoughtleaks install` in each.\n"
        "With git 2.54 or later, this command covers them all.\n"
    )
    return CLEAN


def _remove_globally() -> bool:
    """Both kinds, since git may have been upgraded in between."""
    sections = [name for name in map(_section, HOOKS) if answer("config", "--global", f"{name}.command")]
    for name in sections:
        git("config", "--global", "--remove-section", name)
    template = _users_template()
    if not template or not remove_hooks(template / "hooks"):
        return bool(sections)
    if template == _own_template():
        git("config", "--global", "--unset", _TEMPLATE_SETTING)
        shutil.rmtree(template)
    console.out("Repositories that got the hooks from the template keep them, until you run `--undo` in each.\n")
    return True


def _section(hook: str) -> str:
    return f"hook.thoughtleaks-{hook}"


def _users_template() -> Path | None:
    named = answer("config", "--global", "--includes", "--path", _TEMPLATE_SETTING)
    return Path(named) if named else None


def _own_template() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "thoughtleaks", "git-template")


def _shown(path: Path) -> str:
    return printable(shown(str(path)))
