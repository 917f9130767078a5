"""`thoughtleaks install`: for one repository, or for all of a user's."""

from __future__ import annotations

from ..guard import all_repositories, git_setup, repository
from ..guard.check.ways import OLDER_REPOSITORIES, report, ways_of
from ..guard.managers import manager_of
from ..records import ThoughtleaksError, reason_of
from ..settings.discovery import shown
from ..settings.options import CLEAN, ERROR, FINDINGS, Options
from . import console


def run(options: Options) -> int:
    if options.check and options.undo:
        raise ThoughtleaksError("--check and --undo do not go together")
    try:
        if options.check:
            return _check(options)
        return _undo(options) if options.undo else _install(options)
    except OSError as error:
        raise ThoughtleaksError(f"{shown(str(error.filename))}: {reason_of(error)}") from None


def _check(options: Options) -> int:
    ways = ways_of(_setup(options))
    console.lines(report(ways))
    return FINDINGS if any(way.is_open for way in ways) else CLEAN


def _install(options: Options) -> int:
    scope = all_repositories if options.globally else repository
    console.lines([*scope.install(_setup(options)), ""])
    setup = _setup(options)
    ways = ways_of(setup)
    console.lines(report(ways))
    if not any(way.is_open for way in ways):
        console.lines(["", "Commits and pushes are now checked."])
        return CLEAN
    # With an older git, that is as much as a global install can do.
    if all(way.name == OLDER_REPOSITORIES for way in ways if way.is_open):
        return CLEAN
    return ERROR if manager_of(setup) else FINDINGS


def _undo(options: Options) -> int:
    said = all_repositories.remove() if options.globally else repository.remove(_setup(options))
    console.lines(said or ["There were no hooks to remove."])
    return CLEAN


def _setup(options: Options) -> git_setup.GitSetup:
    return git_setup.of_user() if options.globally else git_setup.of_repository()
