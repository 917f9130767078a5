"""Named bytes to findings."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ..containers.content import Content
from ..containers.kinds import kind_of
from ..records import Outcome, Policy, Problem
from .triage import needs_no_walk

if TYPE_CHECKING:
    from .sites import Located

_LFS_POINTER = b"version https://git-lfs.github.com/spec/"


def scan(content: Content, path: str, policy: Policy, outcome: Outcome, coding: str | None = None) -> list[Located]:
    """Adds one file's results to `outcome`. Also returns each finding with its mark, for scrubbing."""
    outcome.files += 1
    if content.head.startswith(_LFS_POINTER) and len(content.head) < 1024:
        outcome.not_inspected.append(Problem(path, "is a Git LFS pointer; its content is stored elsewhere"))
    kind = kind_of(content.head, path, coding)
    if needs_no_walk(content, path, kind, policy):
        return []
    from .walk import walk  # A clean commit never gets here, and so never imports the rules.

    return walk(content, kind, path, policy, outcome)
