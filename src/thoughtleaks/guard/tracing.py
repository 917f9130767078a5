"""Follows git from an event, through the hooks and the tools that they start, to thoughtleaks."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from pathlib import Path

from ..report.shell import quoted_path
from ..report.wording import printable
from ..settings.discovery import shown
from . import lefthook, pre_commit, script_reading
from .git_setup import ConfiguredHook, GitSetup
from .hook_folder import BEFORE_ENTIRE, LEGACY, named
from .hook_text import belongs_to_entire, belongs_to_lefthook, belongs_to_pre_commit, is_our_command, text_of
from .steps import ENTIRE, LFS, Check, Miss, Step, Upload

INSTALL_GLOBALLY = "Run `thoughtleaks install --global`."
_STARTS_HUSKY = '. "$(dirname "$0")/h"'
_TURNS_HUSKY_OFF = re.compile(r"^(export\s+)?HUSKY=0\b", re.MULTILINE)


def steps_for(hook: str, setup: GitSetup) -> list[Step]:
    """git runs every configured hook and then the file, whether or not one has failed."""
    steps: list[Step] = []
    prevented: set[str] = set()
    for configured in setup.configured_hooks(hook):
        its_steps = list(_of_configured(configured, hook, setup))
        steps += its_steps
        if any(isinstance(step, Check) for step in its_steps):
            prevented |= _uploads_prevented_by(configured.command, setup)
    if setup.hooks:
        later = _of_file(setup.hooks / hook, hook, setup)
        steps += (step for step in later if not (isinstance(step, Upload) and step.tool in prevented))
    return steps


def huskys_own_folder(hooks: Path) -> Path | None:
    """husky generates the folder `_`, and runs the files above it."""
    return hooks.parent if hooks.name == "_" and (hooks / "h").is_file() else None


def _of_configured(configured: ConfiguredHook, hook: str, setup: GitSetup) -> Iterator[Step]:
    key = printable(f"hook.{configured.name}")
    where = f"{key} in git's config"
    if not configured.is_enabled:
        if "thoughtleaks" in configured.name:
            yield Miss(f"{where} is turned off", f"Unset {key}.enabled and hook.{hook}.enabled in git's config.")
    elif is_our_command(configured.command, hook):
        fault = script_reading.why_recorded_program_fails(configured.command)
        yield Miss(f"{where} {fault}", INSTALL_GLOBALLY) if fault else Check(where)
    elif "hook-impl" in configured.command:
        if pre_commit.is_installed(configured.command):
            yield from pre_commit.steps_of(configured.command, hook, setup.top)
    else:
        yield from script_reading.steps_of(configured.command, hook, where, setup.top)


def _uploads_prevented_by(command: str, setup: GitSetup) -> set[str]:
    """Our configured hook ends git where a later one would upload. On Windows it cannot find git's process."""
    if os.name != "posix" or "kill" not in command:
        return set()
    if "lfs.storage" in command:
        return {LFS, ENTIRE}
    return set() if setup.value("lfs.storage") else {LFS}  # As version 0.2 wrote it.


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
    husky = huskys_own_folder(path.parent)
    if husky and _STARTS_HUSKY in script:
        yield from _of_husky(husky / hook, hook, setup)
    elif belongs_to_pre_commit(path):
        yield from _of_pre_commit(path, hook, setup, callers)
    elif belongs_to_lefthook(path) and setup.top:
        yield from lefthook.steps_of(script, hook, setup.top)
    else:
        yield from script_reading.steps_of(script, hook, named(path), setup.top)
    if belongs_to_entire(path) and hook + BEFORE_ENTIRE in script:
        yield from _of_file(path.with_name(hook + BEFORE_ENTIRE), hook, setup, callers)


def _of_pre_commit(path: Path, hook: str, setup: GitSetup, callers: tuple[Path, ...]) -> Iterator[Step]:
    script = text_of(path)
    if not pre_commit.is_installed(script):
        runner = pre_commit.runner_of(script)
        yield Miss(f"{named(path)} calls {runner}, which is gone", f"Install {runner}, and run `{runner} install`.")
        return
    yield from _of_file(path.with_name(hook + LEGACY), hook, setup, callers)
    yield from pre_commit.steps_of(script, hook, setup.top)


def _of_husky(path: Path, hook: str, setup: GitSetup) -> Iterator[Step]:
    start_up = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "husky", "init.sh")
    if os.environ.get("HUSKY") == "0" or _TURNS_HUSKY_OFF.search(text_of(start_up)):
        yield Miss("HUSKY=0 turns husky off", f"Unset HUSKY, also in {named(start_up)}.")
    else:
        yield from script_reading.steps_of(text_of(path), hook, named(path), setup.top, stops_at_failure=True)
