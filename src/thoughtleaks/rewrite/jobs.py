"""Which files to scrub, and where each one's copy goes."""

from __future__ import annotations

import os
from collections.abc import Iterator

from ..records import Outcome, Problem
from ..settings.exclusion import Exclusion
from ..settings.options import Options
from ..sources import files
from .databases import database_of
from .records import Job

# By a file's path: its size, and the path that the user named to get it.
_Listed = dict[str, tuple[int, str]]


def jobs_for(options: Options, exclusion: Exclusion, outcome: Outcome) -> list[Job]:
    listed: _Listed = {}
    for named in dict.fromkeys(options.paths):
        for path, size in files.list_files([named], exclusion, outcome, ignore=not options.no_ignore):
            # A journal is scrubbed as a part of its database.
            if (database := database_of(path)) and not exclusion.covers(database):
                listed.setdefault(database, (os.path.getsize(database), named))
            else:
                listed.setdefault(path, (size, named))
    if options.output is None:
        return list({_identity(path): Job(path, size) for path, (size, _) in reversed(listed.items())}.values())
    return list(_copies(listed, options.output, outcome))


def _identity(path: str) -> object:
    """Two workers must never rewrite one file under two of its names."""
    try:
        status = os.lstat(path)
    except OSError:
        return path
    return (status.st_dev, status.st_ino) if status.st_nlink > 1 else os.path.abspath(path)


def _copies(listed: _Listed, output: str, outcome: Outcome) -> Iterator[Job]:
    below = os.path.join(os.path.realpath(output), "")
    # The copies of an earlier run, in a folder below the one named, are no input.
    inputs = {
        path: (size, named)
        for path, (size, named) in listed.items()
        if not os.path.realpath(path).startswith(below) or os.path.join(os.path.realpath(named), "").startswith(below)
    }
    taken = {os.path.realpath(path) for path in inputs}
    for path, (size, named) in sorted(inputs.items()):
        target = os.path.join(output, _relative(path, named))
        if os.path.realpath(target) in taken:
            reason = "its copy would overwrite an input or another copy; choose another --output"
            outcome.errors.append(Problem(path, reason))
        else:
            taken.add(os.path.realpath(target))
            yield Job(path, size, target)


def _relative(path: str, named: str) -> str:
    """The path below the current folder or, from elsewhere, starting with the name that was given."""
    full, here = os.path.abspath(path), os.path.join(os.getcwd(), "")
    if full.startswith(here):
        return full[len(here) :]
    return os.path.relpath(full, os.path.dirname(os.path.abspath(named)))
