"""Tells git in this clone to run the filter, and which files would get it."""

from __future__ import annotations

import os
from collections.abc import Sequence

from ..records import ThoughtleaksError
from ..sources.git import filters
from ..sources.git.run import answer, git, records
from .program import find_program

_SECTION = f"filter.{filters.OURS}"


def configure() -> None:
    """A filter that is required stops git if it cannot run, where any other would let the file in as it is."""
    command = f'{find_program("thoughtleaks track")}; exec "$program" filter-process'
    git("config", "--local", "--replace-all", f"{_SECTION}.process", command)
    git("config", "--local", "--replace-all", f"{_SECTION}.required", "true")


def unconfigure() -> None:
    answer("config", "--local", "--remove-section", _SECTION)


def refuse_to_overrule(patterns: Sequence[str], top: str) -> None:
    """Raises if a pattern would take a file from another filter. A pattern stands in for the files yet to come."""
    matching = ("--cached", "--others", "--ignored", *(f"--exclude={pattern}" for pattern in patterns))
    paths = [*records(git("ls-files", "-z", *matching, root=top)), *(pattern.lstrip("/") for pattern in patterns)]
    for path, name in filters.of([os.path.relpath(os.path.join(top, path)) for path in paths]).items():
        if name != filters.OURS:
            raise ThoughtleaksError(
                f"nothing was tracked, because {path} belongs to the filter `{name}`; "
                "name other files, and use `thoughtleaks scrub --staged` for that one"
            )
