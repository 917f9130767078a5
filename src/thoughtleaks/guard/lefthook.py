"""Whether lefthook, once git has started it, would run thoughtleaks. lefthook itself says what its config is."""

from __future__ import annotations

import json
import os
import re
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from . import script_reading
from .hook_scripts import PUSH
from .hook_text import text_of
from .other_programs import output_of
from .steps import LFS, Miss, Step, Upload

_WHERE = "lefthook"
_RECORDED = re.compile(r"^\s*elif (/.+) -h >/dev/null", re.MULTILINE)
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
    for job in _jobs_of(section):
        steps = list(_steps_of_job(job, hook, top / config.get("source_dir", ".lefthook"), top))
        fault = _fault_of(section | job, hook)
        yield from (Miss(f"lefthook {fault}") if fault and not isinstance(step, Upload) else step for step in steps)


def _config(script: str, top: Path) -> Settings | None:
    places = (os.environ.get("LEFTHOOK_BIN", ""), "lefthook", *_RECORDED.findall(script))
    program = next(filter(None, map(shutil.which, (*places, str(top / "node_modules/.bin/lefthook")))), "")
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


def _steps_of_job(job: Settings, hook: str, source: Path, top: Path) -> Iterator[Step]:
    script = text_of(source / hook / job["script"]) if "script" in job else job.get("run", "")
    return script_reading.steps_of(script, hook, _WHERE, top)


def _fault_of(job: Settings, hook: str) -> str:
    if conditions := [name for name in _CONDITIONS if job.get(name)]:
        return f"does not always run thoughtleaks, by `{conditions[0]}` in its config"
    if hook == PUSH and "script" not in job:
        return "skips a command when a push changes no file, so thoughtleaks needs a script"
    if hook == PUSH and not job.get("use_stdin"):
        return "gives thoughtleaks no list of refs without `use_stdin`"
    return ""
