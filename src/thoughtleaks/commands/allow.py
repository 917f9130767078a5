"""`thoughtleaks allow`."""

from __future__ import annotations

import os
import re

from ..parallel.work import problem_for
from ..records import Outcome, ThoughtleaksError
from ..report.wording import counted, printable, problem_line
from ..rewrite import atomic
from ..settings import allowlist
from ..settings.discovery import shown
from ..settings.options import CLEAN, ERROR, Options, settings_for
from . import console
from .finish import print_errors
from .scan import scan_paths


def run(options: Options) -> int:
    named = {word for word in options.paths if re.fullmatch(allowlist.FINGERPRINT, word) and not os.path.lexists(word)}
    options.paths = [word for word in options.paths if word not in named]
    outcome = scan_paths(options, *settings_for(options)) if options.paths else Outcome()
    outcome.sort()
    print_errors(outcome)
    for problem in outcome.not_inspected:
        console.err(problem_line(problem, "not inspected"))
    present = allowlist.load()
    new = {*map(str.lower, named), *(finding.fingerprint for finding in outcome.findings)} - present.entries.keys()
    path = printable(shown(present.path))
    if new:
        text = present.text_with(new, options.reason).encode(errors="backslashreplace")
        try:
            atomic.replace(present.path, [text], present.path if os.path.exists(present.path) else None)
        except (OSError, ThoughtleaksError) as error:
            raise ThoughtleaksError(f"{path}: {problem_for(path, error).reason}") from None
        console.out(f"Added {counted(len(new), 'fingerprint')} to {path}. Commit it with your change.\n")
    elif not outcome.errors:
        console.out("Nothing new to allow.\n")
    return ERROR if outcome.errors else CLEAN
