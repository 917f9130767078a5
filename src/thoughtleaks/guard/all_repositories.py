"""Installs and removes hooks for all of a user's repositories: in git's config, or with an older git in a template."""

from __future__ import annotations

import filecmp
import shutil
from pathlib import Path

from ..records import ThoughtleaksError
from ..sources.git.run import answer, git
from .git_setup import GitSetup
from .hook_files.additions import is_our_command
from .hook_files.folder import add_hooks, has_hooks, remove_hooks
from .hook_files.scripts import HOOKS, configured_command
from .managers import manager_of
from .program import this_program
from .reading import config_home, named

_TEMPLATE_SETTING = "init.templateDir"


def install(setup: GitSetup) -> list[str]:
    """Returns the lines to print."""
    if setup.runs_configured_hooks:
        return _add_to_config(setup)
    if manager := manager_of(setup):
        return [f"Nothing was installed, since {manager.statement}."]
    return _add_to_template()


def remove() -> list[str]:
    """Both kinds, since git may have been upgraded in between. Returns the lines to print."""
    commands = {hook: command for hook in HOOKS if (command := _command_for(hook))}
    for hook, command in commands.items():
        if not is_our_command(command, hook):
            raise ThoughtleaksError(f"{_section(hook)}.command has been changed by hand; remove it yourself")
    said = _remove_from_template()
    for hook in commands:
        git("config", "--global", "--remove-section", _section(hook))
    return [*said, "Removed the hooks from git's global config."] if commands else said


def _add_to_config(setup: GitSetup) -> list[str]:
    said = [
        "Installed the hooks in git's global config. Each repository's own hooks still run.",
        "A git before 2.54, as in some editors, does not run ours.",
    ]
    for hook in HOOKS:
        section = _section(hook)
        present = setup.value(f"{section}.command")
        if present and not is_our_command(present, hook):
            said.append(f"{section}.command has been changed by hand, so it was left as it is.")
        else:
            git("config", "--global", "--replace-all", f"{section}.command", configured_command(hook, this_program()))
        if hook not in setup.config.get(f"{section}.event", ()):
            git("config", "--global", "--add", f"{section}.event", hook)
    template = _users_template()
    if template and has_hooks(template / "hooks"):  # From an older git, which an editor may still use.
        said += add_hooks(template / "hooks")
    return said


def _add_to_template() -> list[str]:
    chosen = _users_template()
    template = chosen or _own_template()
    # A template replaces git's default one, so it starts as a copy of that.
    if template == _own_template() and not template.exists() and _default_template().is_dir():
        shutil.copytree(_default_template(), template)
    said = add_hooks(template / "hooks")
    if not chosen:
        git("config", "--global", _TEMPLATE_SETTING, str(template))
    return [f"Installed the hooks in the template {named(template)}, for repositories that you clone or create.", *said]


def _remove_from_template() -> list[str]:
    template = _users_template()
    if not template or not (said := remove_hooks(template / "hooks")):
        return []
    if template == _own_template():
        if _is_like_the_default(template):
            git("config", "--global", "--unset", _TEMPLATE_SETTING)
            shutil.rmtree(template)
        else:
            said.append(f"{named(template)} stays git's template, since it has files that are not ours.")
    return [*said, "Repositories that got the hooks from the template keep them, until you run `--undo` in each."]


def _is_like_the_default(template: Path) -> bool:
    files = [str(path.relative_to(template)) for path in template.rglob("*") if path.is_symlink() or path.is_file()]
    same, _, _ = filecmp.cmpfiles(template, _default_template(), files, shallow=False)
    return len(same) == len(files)


def _section(hook: str) -> str:
    return f"hook.thoughtleaks-{hook}"


def _command_for(hook: str) -> str:
    return answer("config", "--global", f"{_section(hook)}.command")


def _users_template() -> Path | None:
    chosen = answer("config", "--global", "--includes", "--path", _TEMPLATE_SETTING)
    return Path(chosen) if chosen else None


def _own_template() -> Path:
    return config_home() / "thoughtleaks" / "git-template"


def _default_template() -> Path:
    return Path(answer("--man-path")).parent / "git-core" / "templates"
