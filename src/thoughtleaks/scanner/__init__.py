"""Named bytes to findings."""

from __future__ import annotations

from typing import TYPE_CHECKING

from .. import detector
from ..containers.content import Content
from ..containers.kinds import is_media, kind_of
from ..records import Outcome, Policy, Problem

if TYPE_CHECKING:
    from .findings import Located

_LFS_POINTER, _LONGEST_POINTER = b"version https://git-lfs.github.com/spec/", 1024


def scan(
    content: Content, path: str, policy: Policy, outcome: Outcome, coding: str | None = None, *, locate: bool = False
) -> list[Located]:
    """Adds one file's results to `outcome`. With `locate`, returns each finding with its place, for scrubbing."""
    outcome.files += 1
    head = content.head
    if head.startswith(_LFS_POINTER) and len(head) < _LONGEST_POINTER:
        outcome.not_inspected.append(Problem(path, "is a Git LFS pointer; its content is stored elsewhere"))
    kind, binary = kind_of(head, path, coding), detector.is_binary(head)
    if not kind and binary and is_media(path):
        return []
    is_one_text = not kind and content.rest is None  # Most files are, and end before the walk.
    if is_one_text and detector.is_plainly_clean(head, strict=policy.strict):
        return []
    traffic, matches = detector.Traffic(), None
    if is_one_text:
        search = detector.Search(policy.strict, policy.extra_keys, path, not binary)
        if not (matches := detector.Finder(search, traffic).matches_in(head)):
            return []
    from .walk import Walk, finished  # A clean commit never gets here, and so never loads the rules.

    findings = finished(Walk(path, policy, traffic, locate=locate), content, kind, matches)
    outcome.add(findings.outcome)
    return findings.located or []
