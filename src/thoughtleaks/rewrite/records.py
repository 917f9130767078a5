"""What one call of `scrub` is to do, and what it did."""

from __future__ import annotations

import os
import time
from typing import NamedTuple

from ..records import Outcome, Policy
from ..settings.options import Options
from ..sources.git.restore import Index


class Call(NamedTuple):
    """What all files of one call share."""

    options: Options
    policy: Policy
    git: Index
    name: str  # Of the folder for the originals that it keeps.

    @classmethod
    def of(cls, options: Options, policy: Policy) -> Call:
        return cls(options, policy, Index(), f"{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(3).hex()}")


class Job(NamedTuple):
    path: str
    size: int
    target: str | None = None  # Where its copy goes under `--output`.


class Change(NamedTuple):
    """A file that lost its blobs, or would."""

    path: str
    blobs: int
    notes: tuple[str, ...] = ()


class Result(NamedTuple):
    outcome: Outcome
    changes: list[Change]
