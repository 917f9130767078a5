"""Asks `scrub` itself which files it would refuse, so that the advice never offers one of those."""

from __future__ import annotations

import os
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from ..records import Outcome, ThoughtleaksError
from ..settings.options import Options, settings_for
from ..sources.git.restore import Index
from .in_index import scrub_staged
from .on_disk import scrub_paths
from .snapshot import opened

# A trial takes about three scans' time. A blocked commit is worth more of that than a survey is.
MOST_TRIED_IN_A_HOOK, MOST_TRIED = 128 * 1024 * 1024, 8 * 1024 * 1024


class Trial(NamedTuple):
    refused: dict[str, str]  # The reason, by path.
    untried: bool = False  # The files are too large, so only what the scan saw is known.


def trial(paths: Sequence[str], scanned: Outcome, scan: Options, *, most_bytes: int, staged: bool = False) -> Trial:
    """A dry run of `scrub --force` or of `scrub --staged`, with the settings that the advice would give it."""
    if not paths:
        return Trial({})
    if sum(os.path.getsize(path) for path in paths if os.path.isfile(path)) > most_bytes:
        return Trial(dict.fromkeys(scanned.unscrubbable & set(paths), "cannot be rewritten safely"), untried=True)
    options = Options()
    options.paths, options.config, options.jobs = paths, scan.config, scan.jobs
    options.dry_run = options.force = True
    try:
        result = (scrub_staged if staged else scrub_paths)(options, *settings_for(options))
    except ThoughtleaksError as error:
        return Trial(dict.fromkeys(paths, str(error)))
    return Trial(dict(result.outcome.errors))


def restorable(paths: Sequence[str]) -> set[str]:
    """The files that `scrub` rewrites without --force."""
    index, found = Index(), set()
    for path in paths:
        with suppress(OSError), opened(path) as (content, _):
            if index.matching(path, content):
                found.add(path)
    return found
