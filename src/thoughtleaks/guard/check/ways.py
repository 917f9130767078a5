"""The ways in which a blob can get into a commit or out to a remote, and whether each is guarded."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from ..git_setup import GitSetup
from ..hook_files.folder import has_changes_by_hand, has_hooks
from ..hook_files.owners import belongs_to_entire, is_ours
from ..hook_files.scripts import COMMIT, KEPT, MERGE, PUSH
from ..managers import manager_of
from ..reading import named, text_of
from . import jujutsu
from .steps import ENTIRE, LFS, Check, Miss, Step, Upload
from .tracing import INSTALL_GLOBALLY, steps_for

OLDER_REPOSITORIES = "older repositories"
_NAMES = {COMMIT: "commit", MERGE: "merge", PUSH: "push"}
_INSTALL = "Run `thoughtleaks install`."


class Way(NamedTuple):
    name: str
    detail: str  # What guards it, or why it is open.
    remedy: str = ""  # Only an open way has one.

    @property
    def is_open(self) -> bool:
        return bool(self.remedy)


def ways_of(setup: GitSetup) -> list[Way]:
    push_steps = steps_for(PUSH, setup)
    push = _way(PUSH, push_steps, setup)
    ways = [way_of(COMMIT, setup), way_of(MERGE, setup), push]
    ways += (_upload(tool, push_steps, push, setup) for tool in _uploaders(push_steps, setup))
    if setup.top and jujutsu.is_used_in(setup.top):
        ways.append(_by_jujutsu(setup.top, push))
    if not setup.top and not push.is_open and not _reaches_older_repositories(setup):
        remedy = "Run `thoughtleaks install` in each, or upgrade git to 2.54 and run `thoughtleaks install --global`."
        ways.append(Way(OLDER_REPOSITORIES, "a template reaches only those that you clone or create later", remedy))
    return ways


def way_of(hook: str, setup: GitSetup) -> Way:
    return _way(hook, steps_for(hook, setup), setup)


def _way(hook: str, steps: Sequence[Step], setup: GitSetup) -> Way:
    name = _NAMES[hook]
    if checks := [step for step in steps if isinstance(step, Check)]:
        return Way(name, checks[0].where)
    if misses := [step for step in steps if isinstance(step, Miss)]:
        return Way(name, misses[0].why, misses[0].remedy or _usual_remedy(hook, setup))
    return Way(name, _why_nothing_is_called(hook, setup), _usual_remedy(hook, setup))


def _why_nothing_is_called(hook: str, setup: GitSetup) -> str:
    if manager := manager_of(setup):
        return f"{manager.statement}; no {hook} hook calls thoughtleaks"
    if not setup.hooks or not (setup.hooks / hook).exists():
        return f"no {hook} hook calls thoughtleaks"
    path = setup.hooks / hook
    if "git lfs pre-push" in text_of(path) and has_hooks(setup.hooks) and not is_ours(path):
        return f"Git LFS has replaced {named(path)}"
    return f"{named(path)} does not lead to thoughtleaks"


def _usual_remedy(hook: str, setup: GitSetup) -> str:
    if manager := manager_of(setup):
        return manager.remedy
    if setup.hooks and has_changes_by_hand(setup.hooks, hook):
        return "Take back the change by hand that causes this, and run `thoughtleaks install`."
    return _INSTALL if setup.top else INSTALL_GLOBALLY


def _uploaders(steps: Sequence[Step], setup: GitSetup) -> Iterator[str]:
    if setup.uses_lfs:
        yield LFS
    folders = (setup.hooks, setup.hooks.with_name(KEPT)) if setup.hooks else ()
    uploads = any(isinstance(step, Upload) and step.tool == ENTIRE for step in steps)
    if uploads or any(belongs_to_entire(folder / PUSH) for folder in folders):
        yield ENTIRE


def _upload(tool: str, steps: Sequence[Step], push: Way, setup: GitSetup) -> Way:
    if push.is_open:
        return Way(tool, "it uploads with a push, and that is open", push.remedy)
    if uploads := [step for step in steps if isinstance(step, Upload) and step.tool == tool]:
        return Way(tool, f"{uploads[0].where} uploads even when the push is refused", _usual_remedy(PUSH, setup))
    return Way(tool, "it uploads only after the push is checked")


def _by_jujutsu(top: Path, push: Way) -> Way:
    name = "jj git push"
    if not jujutsu.runs_the_push_hook(top):
        return Way(name, "Jujutsu runs no git hooks", jujutsu.REMEDY)
    if push.is_open:
        return Way(name, "it runs the push hook, and that is open", push.remedy)
    return Way(name, "it runs the push hook")


def _reaches_older_repositories(setup: GitSetup) -> bool:
    without_a_template = setup if setup.value("core.hookspath") else setup._replace(hooks=None)
    return not way_of(PUSH, without_a_template).is_open


def report(ways: Sequence[Way]) -> list[str]:
    """A line for each way, and then each remedy once."""
    width = max(len(way.name) for way in ways)
    lines = [f"{way.name:{width}}  {'OPEN' if way.is_open else 'guarded':7}  {way.detail}" for way in ways]
    for remedy in dict.fromkeys(way.remedy for way in ways if way.is_open):
        names = ", ".join(way.name for way in ways if way.remedy == remedy)
        lines += ["", f"To close {names}: {remedy.rstrip()}"]
    return lines
