"""What one call of `scrub` or `restore` did."""

from __future__ import annotations

from typing import NamedTuple

from ..records import Outcome


class Change(NamedTuple):
    """A file that lost its blobs or got them back, or would."""

    path: str
    blobs: int
    notes: tuple[str, ...] = ()
    lacking: int = 0  # Placeholders that `restore` left, because the vault lacks their blobs.
    ids: tuple[str, str] = ("", "")  # In the index, the old and the new object.
    outdated: tuple[str, ...] = ()  # For a copy, the companions that no longer fit it.


class Result(NamedTuple):
    outcome: Outcome  # Its findings are those that are left.
    changes: list[Change]
