"""`thoughtleaks allow`."""

from __future__ import annotations

import os
import re

from ..jobs.paths import scan_paths
from ..parallel import problem_for
from ..records import Outcome, ThoughtleaksError
from ..report.text import finding_lines
from ..report.wording import counted, printable, problem_line
from ..rewrite import atomic
from ..settings import allowlist
from ..settings.discovery import shown
from ..settings.options import CLEAN, ERROR, FINDINGS, Options, settings_for
from . import console
from .finish import print_errors


def run(options: Options) -> int:
    named = {word for word in options.paths if re.fullmatch(allowlist.FINGERPRINT, word) and not os.path.lexists(word)}
    options.paths = [word for word in options.paths if word not in named]
    outcome = scan_paths(options, *settings_for(options)) if options.paths else Outcome()
    outcome.sort()
    print_errors(outcome)
    for problem in outcome.not_inspected:
        console.err(problem_line(problem, "not inspected"))
    accepted = {*map(str.lower, named), *_acceptable(outcome, force=options.force)}
    refused = [finding for finding in outcome.findings if finding.fingerprint not in accepted]
    if not _add(accepted, options.reason) and not (outcome.errors or refused):
        console.lines(["Nothing new to allow."])
    if refused:
        console.lines(finding_lines(refused, colour=console.wants_colour()))
        count = counted(len(refused), "finding")
        console.lines([f"Did not allow {count} of high confidence: a real blob would then be published."])
        console.lines(["`thoughtleaks scan` offers the fix. A value that a person made up takes --force."])
    if outcome.errors:
        return ERROR
    return FINDINGS if refused else CLEAN


def _acceptable(outcome: Outcome, *, force: bool) -> set[str]:
    """An entry holds in every file, so a run that is a blob in one of them is not acceptable in another."""
    found = {finding.fingerprint for finding in outcome.findings}
    if force:
        return found
    return found - {finding.fingerprint for finding in outcome.findings if finding.confidence == "high"}


def _add(fingerprints: set[str], reason: str | None) -> bool:
    """Returns whether any was new."""
    present = allowlist.load()
    new = fingerprints - present.entries.keys()
    if not new:
        return False
    path = printable(shown(present.path))
    text = present.text_with(new, reason).encode(errors="backslashreplace")
    try:
        atomic.replace(present.path, [text], present.path if os.path.exists(present.path) else None)
    except (OSError, ThoughtleaksError) as error:
        raise ThoughtleaksError(f"{path}: {problem_for(path, error).reason}") from None
    console.lines([f"Added {counted(len(new), 'fingerprint')} to {path}. Commit it with your change."])
    return True
