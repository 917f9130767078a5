"""Whether lefthook, once git has started it, would run thoughtleaks. lefthook itself says what its config is."""

from __future__ import annotations

import json
import os
import re
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..hook_files.scripts import PUSH
from ..reading import output_of, text_of
from . import shell
from .steps import LFS, Check, Miss, Step, Upload

_WHERE = "lefthook"
_RECORDED = re.compile(r"^\s*elif (/.+) -h >/dev/null", re.MULTILINE)
_FROM_NPM = "node_modules/.bin/lefthook"
_CONDITIONS = ("skip", "only", "glob", "exclude", "exclude_tags", "files", "file_types", "root")

Settings = dict[str, Any]


def steps_of(script: str, hook: str, top: Path) -> Iterator[Step]:
    """`script` is the hook file that starts lefthook. It lets everything through if it finds none."""
    if os.environ.get("LEFTHOOK") in ("0", "false"):
        yield Miss("LEFTHOOK turns lefthook off", "Unset LEFTHOOK.")
        return
    config = _config(script, top)
    if config is None:
        yield Miss("lefthook is not on PATH, or cannot read its config", "Make `lefthook dump` work.")
        return
    if hook == PUSH and not config.get("skip_lfs"):
        yield Upload(LFS, _WHERE)
    section = config.get(hook) or {}
    scripts = top / config.get("source_dir", ".lefthook") / hook
    for job in _jobs_of(section):
        code = text_of(scripts / job["script"]) if "script" in job else job.get("run", "")
        fault = _fault_of(section | job, hook)
        for step in shell.steps_of(code, hook, _WHERE, top):
            yield Miss(f"lefthook {fault}") if fault and isinstance(step, Check) else step


def _config(script: str, top: Path) -> Settings | None:
    places = (os.environ.get("LEFTHOOK_BIN", ""), "lefthook", *_RECORDED.findall(script), f"{top}/{_FROM_NPM}")
    program = next(filter(None, map(shutil.which, places)), "")
    try:
        config: Settings = json.loads(output_of(program, "dump", "--format", "json", folder=top))
    except ValueError:
        return None
    return config


def _jobs_of(section: Settings) -> Iterator[Settings]:
    """The three ways to write a job, in the form of the newest."""
    for name, script in (section.get("scripts") or {}).items():
        yield {**script, "script": name}
    yield from (section.get("commands") or {}).values()
    for job in section.get("jobs") or ():
        if "group" in job:
            yield from (job | member for member in _jobs_of(job["group"]))
        else:
            yield job


def _fault_of(job: Settings, hook: str) -> str:
    if conditions := [name for name in _CONDITIONS if job.get(name)]:
        return f"does not always run thoughtleaks, by `{conditions[0]}` in its config"
    if hook == PUSH and "script" not in job:
        return "skips a command when a push changes no file, so thoughtleaks needs a script"
    if hook == PUSH and not job.get("use_stdin"):
        return "gives thoughtleaks no list of refs without `use_stdin`"
    return ""
