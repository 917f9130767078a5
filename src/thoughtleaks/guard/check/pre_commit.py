"""Whether pre-commit or prek, once git has started it, would run thoughtleaks."""

from __future__ import annotations

import os
import re
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from ..hook_files.scripts import COMMIT, MERGE, PUSH
from ..reading import named
from .steps import Check, Miss, Step

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

# As in .pre-commit-hooks.yaml.
_STAGES = {"thoughtleaks": (COMMIT, MERGE), "thoughtleaks-push": (PUSH,)}
_OLD_STAGES = {"commit": COMMIT, "merge-commit": MERGE, "push": PUSH}
_USUAL_CONFIGS = (".pre-commit-config.yaml", ".pre-commit-config.yml")
_FILTERS = ("files", "exclude", "types", "types_or", "exclude_types")
_NAMED_CONFIG = re.compile(r"""--config=["']?([^\s"')]+)""")
_RECORDED_RUNNER = re.compile(r"""\b(?:INSTALL_PYTHON|PREK)=(?:'([^']*)'|"([^"]*)"|([^\s;]*))""")


def runner_of(script: str) -> str:
    return "prek" if "PREK=" in script or "prek hook-impl" in script else "pre-commit"


def steps_of(script: str, hook: str, top: Path | None) -> Iterator[Step]:
    """`script` is the hook file or the configured command that starts the runner."""
    runner = runner_of(script)
    path = _config_for(script, top) if top else None
    if not path:
        return
    try:
        config = _load(path)
        entries = [entry for repo in config["repos"] for entry in repo["hooks"] if _runs(entry, hook, config)]
        faults = [_fault_of(entry, hook, config) for entry in entries]
    except (yaml.YAMLError, ValueError, TypeError, KeyError, AttributeError):
        yield Miss(f"{named(path)} is not a config that {runner} can read")
        return
    for fault in faults:
        yield Miss(f"{runner} {fault}") if fault else Check(f"{runner}, by {named(path)}")


def is_installed(script: str) -> bool:
    recorded = _RECORDED_RUNNER.search(script)
    path = "".join(filter(None, recorded.groups())) if recorded else ""
    return bool(shutil.which(path) or shutil.which(runner_of(script)))


def _config_for(script: str, top: Path) -> Path | None:
    names: tuple[str, ...] = _USUAL_CONFIGS
    if option := _NAMED_CONFIG.search(script):
        names = (option[1],)
    elif runner_of(script) == "prek":
        names = ("prek.toml", *names)
    return next((top / name for name in names if (top / name).is_file()), None)


def _load(path: Path) -> Any:
    text = path.read_bytes()
    return tomllib.loads(text.decode()) if path.suffix == ".toml" else yaml.safe_load(text)


def _runs(entry: dict[str, Any], hook: str, config: dict[str, Any]) -> bool:
    """A local hook counts by its `entry`."""
    stages = _STAGES.get(entry["id"])
    if "entry" in entry:
        command = "history --pre-push" if hook == PUSH else "scan"
        if f"thoughtleaks {command}" not in " ".join((entry["entry"], *map(str, entry.get("args", ())))):
            return False
        stages = config.get("default_stages", (hook,))
    if stages is None:
        return False
    return hook in (_OLD_STAGES.get(stage, stage) for stage in entry.get("stages") or stages)


def _fault_of(entry: dict[str, Any], hook: str, config: dict[str, Any]) -> str:
    skipped = {name.strip() for variable in ("SKIP", "PREK_SKIP") for name in os.environ.get(variable, "").split(",")}
    if entry["id"] in skipped:
        return "skips thoughtleaks, since SKIP names it"
    if "--warn-only" in (*entry.get("args", ()), *entry.get("entry", "").split()):
        return "calls thoughtleaks with --warn-only"
    if hook == PUSH:
        return "shows thoughtleaks only the first ref of a push"
    if filters := [name for name in _FILTERS if entry.get(name) or config.get(name)]:
        return f"keeps some files from thoughtleaks, by `{filters[0]}` in its config"
    return ""
