"""Where git looks for hooks, read with three git processes."""

from __future__ import annotations

import re
from pathlib import Path
from typing import NamedTuple

from ..sources.git.run import answer, git, records
from .check import jujutsu

FIRST_WITH_CONFIGURED_HOOKS = (2, 54)
_FALSE = ("false", "no", "off", "0", "")


class ConfiguredHook(NamedTuple):
    name: str
    command: str
    is_enabled: bool


class GitSetup(NamedTuple):
    config: dict[str, list[str]]  # Each key's values, in git's order.
    runs_configured_hooks: bool
    hooks: Path | None  # The folder that git uses.
    top: Path | None = None  # Where hooks run. This and the next are None for the global setup.
    git_folder: Path | None = None

    def value(self, key: str) -> str:
        return self.config.get(key, [""])[-1]

    def configured_hooks(self, event: str) -> list[ConfiguredHook]:
        """They run in this order, and before the hook file."""
        if not self.runs_configured_hooks:
            return []
        hooks = []
        for key, events in self.config.items():
            name = re.fullmatch(r"hook\.(.+)\.event", key)
            if name and event in _after_the_last_reset(events):
                is_enabled = self._is_enabled(name[1]) and self._is_enabled(event)
                hooks.append(ConfiguredHook(name[1], self.value(f"hook.{name[1]}.command"), is_enabled))
        return hooks

    def _is_enabled(self, name: str) -> bool:
        key = f"hook.{name}.enabled"
        return key not in self.config or self.value(key).lower() not in _FALSE

    @property
    def uses_lfs(self) -> bool:
        """Whether there is a store to upload from. The push hook has the same test."""
        store = Path(self.value("lfs.storage") or "lfs", "objects")
        return self.git_folder is not None and (self.git_folder / store).is_dir()


def _after_the_last_reset(events: list[str]) -> list[str]:
    """An empty value clears the ones before it."""
    return _after_the_last_reset(events[events.index("") + 1 :]) if "" in events else events


def of_repository() -> GitSetup:
    """Raises outside a repository."""
    jujutsu.refuse_if_git_is_hidden(Path.cwd())
    output = git("rev-parse", "--git-common-dir", "--git-path", "hooks", "--show-cdup")
    git_folder, hooks, *way_up = records(output, b"\n")
    top = Path(*way_up).resolve()
    return GitSetup(_config(), _runs_configured_hooks(), Path(hooks).resolve(), top, Path(git_folder).resolve())


def of_user() -> GitSetup:
    """What a repository would have that was created now."""
    config = _config("--system", "--includes")
    for key, values in _config("--global", "--includes").items():
        config.setdefault(key, []).extend(values)
    setup = GitSetup(config, _runs_configured_hooks(), None)
    if folder := setup.value("core.hookspath"):
        return setup._replace(hooks=Path(folder).expanduser())
    if template := setup.value("init.templatedir"):
        return setup._replace(hooks=Path(template, "hooks").expanduser())
    return setup


def _config(*scope: str) -> dict[str, list[str]]:
    config: dict[str, list[str]] = {}
    for entry in filter(None, answer("config", *scope, "--list", "-z").split("\0")):
        key, has_value, value = entry.partition("\n")
        config.setdefault(key, []).append(value if has_value else "true")
    return config


def _runs_configured_hooks() -> bool:
    version = re.search(r"(\d+)\.(\d+)", git("version").decode())
    return version is not None and (int(version[1]), int(version[2])) >= FIRST_WITH_CONFIGURED_HOOKS
