"""`thoughtleaks filter-process`, which git starts for the files that `track` names."""

from __future__ import annotations

import sys
from contextlib import ExitStack, closing

from ..guard.filter_protocol import Connection, Request
from ..parallel import problem_for
from ..records import Policy, ThoughtleaksError
from ..report.wording import printable
from ..rewrite.filter import Filter
from ..settings.exclusion import Exclusion
from ..settings.options import CLEAN, Options, settings_for
from . import console


def run() -> int:
    git = Connection(sys.stdin.buffer, sys.stdout.buffer)
    with ExitStack() as stack:
        our_filter = Filter(*_settings(), _warn, stack)
        for request in git.requests():
            _answer(request, our_filter, git)
    return CLEAN


def _settings() -> tuple[Policy, Exclusion]:
    """A merge can leave conflict marks in the config, and git must still be able to finish or abort it."""
    try:
        return settings_for(Options())
    except ThoughtleaksError as error:
        console.err(f"thoughtleaks: using the default settings: {printable(str(error))}")
        return Policy(), Exclusion()


def _answer(request: Request, our_filter: Filter, git: Connection) -> None:
    step = our_filter.clean if request.command == "clean" else our_filter.smudge
    try:
        result = step(request.path, request.content) or request.content
    except Exception as error:  # noqa: BLE001 - A traceback might quote the file.
        _warn(request.path, problem_for(request.path, error).reason)
        git.fail()
        return
    with closing(result):
        git.give(result)


def _warn(path: str, sentence: str) -> None:
    console.err(f"thoughtleaks: {printable(path)}: {printable(sentence)}")
