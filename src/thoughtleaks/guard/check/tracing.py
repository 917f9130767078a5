"""Follows git from an event, through the hooks and the tools that they start, to thoughtleaks."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from pathlib import Path

from ...report.shell import quoted_path
from ...report.wording import printable
from ...settings.discovery import shown
from ..git_setup import ConfiguredHook, GitSetup
from ..hook_files import owners
from ..hook_files.additions import is_our_command
from ..hook_files.scripts import PUSH, configured_command
from ..program import NAME, recorded_in, why_the_recorded_one_fails
from ..reading import config_home, named, text_of
from . import lefthook, pre_commit, shell
from .steps import Check, Miss, Step, Upload

INSTALL_GLOBALLY = "Run `thoughtleaks install --global`."
_STARTS_HUSKY = '. "$(dirname "$0")/h"'
_AS_HUSKY_RUNS_IT = "set -e\n"
_TURNS_HUSKY_OFF = re.compile(r"^(export\s+)?HUSKY=0\b", re.MULTILINE)


def steps_for(hook: str, setup: GitSetup) -> list[Step]:
    """git runs every configured hook and then the file, whether or not one has failed."""
    steps: list[Step] = []
    is_ended = False
    for configured in setup.configured_hooks(hook):
        steps += _of_configured(configured, hook, setup)
        is_ended = is_ended or _ends_git_before_an_upload(configured)
    if setup.hooks:
        later = _of_file(setup.hooks / hook, hook, setup)
        steps += (step for step in later if not (is_ended and isinstance(step, Upload)))
    return steps


def _ends_git_before_an_upload(configured: ConfiguredHook) -> bool:
    """Our present push hook does so when it fails. On Windows it cannot find git's process."""
    ours = configured_command(PUSH, recorded_in(configured.command) or NAME)
    return configured.is_enabled and configured.command == ours and os.name == "posix"


def _of_configured(configured: ConfiguredHook, hook: str, setup: GitSetup) -> Iterator[Step]:
    key = printable(f"hook.{configured.name}")
    where = f"{key} in git's config"
    if not configured.is_enabled:
        if "thoughtleaks" in configured.name:
            yield Miss(f"{where} is turned off", f"Unset {key}.enabled and hook.{hook}.enabled in git's config.")
    elif is_our_command(configured.command, hook):
        fault = why_the_recorded_one_fails(configured.command)
        yield Miss(f"{where} {fault}", INSTALL_GLOBALLY) if fault else Check(where)
    elif "hook-impl" in configured.command:
        if pre_commit.is_installed(configured.command):
            yield from pre_commit.steps_of(configured.command, hook, setup.top)
    else:
        yield from shell.steps_of(configured.command, hook, where, setup.top)


def _of_file(path: Path, hook: str, setup: GitSetup, callers: tuple[Path, ...] = ()) -> Iterator[Step]:
    if not path.is_file() or path in callers:
        return
    steps = _of_script(path, hook, setup, (*callers, path))
    if os.access(path, os.X_OK):
        yield from steps
    elif any(isinstance(step, Check) for step in steps):
        remedy = f"Run `chmod +x {quoted_path(shown(str(path)))}`."
        yield Miss(f"{named(path)} is not executable, so git ignores it", remedy)


def _of_script(path: Path, hook: str, setup: GitSetup, callers: tuple[Path, ...]) -> Iterator[Step]:
    script = text_of(path)
    husky = owners.huskys_own_folder(path.parent)
    if husky and _STARTS_HUSKY in script:
        yield from _of_husky(husky / hook, hook, setup)
    elif owners.belongs_to_pre_commit(path):
        yield from _of_pre_commit(path, hook, setup, callers)
    elif owners.belongs_to_lefthook(path) and setup.top:
        yield from lefthook.steps_of(script, hook, setup.top)
    else:
        yield from shell.steps_of(script, hook, named(path), setup.top)
    if owners.belongs_to_entire(path) and hook + owners.BEHIND_ENTIRE in script:
        yield from _of_file(path.with_name(hook + owners.BEHIND_ENTIRE), hook, setup, callers)


def _of_pre_commit(path: Path, hook: str, setup: GitSetup, callers: tuple[Path, ...]) -> Iterator[Step]:
    script = text_of(path)
    if not pre_commit.is_installed(script):
        runner = pre_commit.runner_of(script)
        yield Miss(f"{named(path)} calls {runner}, which is gone", f"Install {runner}, and run `{runner} install`.")
        return
    yield from _of_file(path.with_name(hook + owners.BEHIND_PRE_COMMIT), hook, setup, callers)
    yield from pre_commit.steps_of(script, hook, setup.top)


def _of_husky(path: Path, hook: str, setup: GitSetup) -> Iterator[Step]:
    start_up = config_home() / "husky" / "init.sh"
    if os.environ.get("HUSKY") == "0" or _TURNS_HUSKY_OFF.search(text_of(start_up)):
        yield Miss("HUSKY=0 turns husky off", f"Unset HUSKY, also in {named(start_up)}.")
    else:
        yield from shell.steps_of(_AS_HUSKY_RUNS_IT + text_of(path), hook, named(path), setup.top)
