"""Named bytes to the same bytes without their blobs: scan, rewrite, and check the result."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import closing
from typing import TYPE_CHECKING

from ..containers.content import Content
from ..records import Outcome, Policy, ThoughtleaksError
from ..scanner import scan
from .refusal import refusal

if TYPE_CHECKING:
    from ..scanner.findings import Located

_REWRITTEN = 0.4  # About the share of the time that rewriting takes. The check takes the rest.


def blobs_in(content: Content, name: str, policy: Policy, outcome: Outcome, coding: str | None = None) -> list[Located]:
    """What is to be replaced. Adds the scan's results to `outcome`, and raises if the file cannot be made clean."""
    found = Outcome()
    located = scan(content, name, policy, found, coding, locate=True)
    blobs = [blob for blob in located if blob.finding.confidence == "high"]
    errors, found.errors = found.errors, []
    outcome.add(found)
    if errors:
        raise ThoughtleaksError(errors[0].reason)
    if reason := next((blob.why_unscrubbable for blob in blobs if blob.why_unscrubbable), None):
        raise refusal(reason)
    if blobs and found.not_inspected:  # That part may hold a copy.
        raise refusal(f"its {found.not_inspected[0].reason}")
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
    if not blobs:
        return Content.kept(content.chunks())
    # A clean commit never gets here, and so never loads these.
    from .edits import Job, rewritten
    from .leftovers import refuse_leftovers
    from .pieces import Pieces
    from .progress import Followed

    progress = progress or (lambda _: None)
    pieces = Pieces(sum({blob.finding.fingerprint: blob.finding.length for blob in blobs}.values()))
    old = Followed(content, progress, 0, _REWRITTEN)
    clean = Content.kept(old.following(rewritten(old, blobs, Job(remove, pieces))))
    try:
        refuse_leftovers(Followed(clean, progress, _REWRITTEN, 1), name, policy, coding, pieces)
        progress(1)
    except BaseException:
        clean.close()
        raise
    return clean


def scrubbed_bytes(
    data: bytes, name: str, outcome: Outcome, *, remove: bool = False, coding: str | None = None
) -> bytes:
    """Both steps for data in memory, with the default settings."""
    content = Content(data)
    if not (blobs := blobs_in(content, name, Policy(), outcome, coding)):
        return data
    with closing(scrubbed(content, blobs, name, Policy(), remove=remove, coding=coding)) as clean:
        return b"".join(clean.chunks())
