"""Named bytes to bytes: scan, rewrite, and scan the result."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import closing
from typing import TYPE_CHECKING

from ..containers.content import Content
from ..records import Outcome, Policy, ThoughtleaksError
from ..scanner import scan

if TYPE_CHECKING:
    from ..scanner.findings import Located


def scrub(data: bytes, name: str, policy: Policy, outcome: Outcome, coding: str | None = None) -> bytes:
    """`data` without its high-confidence blobs. What the scan of `data` found is added to `outcome`."""
    return without(data, blobs_in(Content(data), name, policy, outcome, coding), name, policy, coding)


def blobs_in(content: Content, name: str, policy: Policy, outcome: Outcome, coding: str | None = None) -> list[Located]:
    """What is to be replaced. Raises if the file cannot be made clean."""
    found = Outcome()
    blobs = [
        blob for blob in scan(content, name, policy, found, coding, locate=True) if blob.finding.confidence == "high"
    ]
    reasons = [problem.reason for problem in found.errors]
    reasons += [f"cannot be scrubbed: {blob.obstacle}" for blob in blobs if blob.obstacle]
    found.errors = []
    outcome.add(found)
    if reasons:
        raise ThoughtleaksError(reasons[0])
    return blobs


def scrubbed(
    content: Content,
    blobs: list[Located],
    name: str,
    policy: Policy,
    *,
    remove: bool = False,
    coding: str | None = None,
    progress: Callable[[float], None] | None = None,
) -> Content:
    """The repeatable `content` without `blobs`: checked, repeatable, and for the caller to close.

    Raises ThoughtleaksError to refuse. `progress` is called now and then with a fraction from 0 to 1.
    """
    from .edits import rewritten

    clean = Content.kept(rewritten(content, blobs, remove=remove))
    try:
        if blobs and blobs_in(clean, name, policy, Outcome(), coding):
            raise ThoughtleaksError("cannot be scrubbed: a blob is still there after rewriting")
    except BaseException:
        clean.close()
        raise
    if progress:
        progress(1)
    return clean


def without(data: bytes, blobs: list[Located], name: str, policy: Policy, coding: str | None = None) -> bytes:
    with closing(scrubbed(Content(data), blobs, name, policy, coding=coding)) as clean:
        return b"".join(clean.chunks())
