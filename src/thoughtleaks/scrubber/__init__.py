"""Named bytes to the same bytes without their blobs, and back."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import closing
from functools import partial
from typing import NamedTuple

from ..containers.content import Content
from ..records import Finding, Outcome, Policy, ThoughtleaksError
from ..scanner import scan
from ..scanner.findings import Located
from ..scanner.sections import Divide, SectionWalk
from .cleaning import Cleaning
from .edits import rewritten
from .originals import KEY_DIGITS, Keep, Load, Original
from .refusal import refusal, worded_for_restoring
from .restoring import Restoration

__all__ = ["KEY_DIGITS", "Keep", "Load", "Original", "Restored", "blobs_in", "restored", "scrubbed", "scrubbed_bytes"]

_MARKER_RULE = "reasoning-marker"  # It finds words, which no placeholder can stand for.


class Restored(NamedTuple):
    content: Content  # Repeatable, and for the caller to close.
    blobs: int  # Placeholders that have their blobs again.
    lacking: int  # Placeholders that are left, because the vault lacks their blobs.


def blobs_in(
    content: Content,
    name: str,
    policy: Policy,
    outcome: Outcome,
    coding: str | None = None,
    *,
    low_too: bool = False,
    divide: Divide | None = None,
) -> list[Located]:
    """What is to be replaced. Adds the scan's results to `outcome`, and raises if the file cannot be made clean.

    `divide`, here and in `scrubbed`, puts all cores to work on a large file.
    """
    found, located = _located(content, name, policy, coding, divide)
    blobs = [blob for blob in located if _is_replaced(blob.finding, low_too=low_too)]
    errors, found.errors = found.errors, []
    outcome.add(found)
    if errors:
        raise ThoughtleaksError(errors[0].reason)
    if reason := next(filter(None, map(_why_unscrubbable, blobs)), None):
        raise refusal(reason)
    if blobs and found.not_inspected:  # That part may hold a copy.
        raise refusal(f"its {found.not_inspected[0].reason}")
    return blobs


def _located(
    content: Content, name: str, policy: Policy, coding: str | None, divide: Divide | None
) -> tuple[Outcome, list[Located]]:
    if divide and (findings := divide(content, partial(SectionWalk, name, policy, locate=True))):
        findings.outcome.files = 1
        return findings.outcome, findings.located or []
    found = Outcome()
    return found, scan(content, name, policy, found, coding, locate=True)


def _is_replaced(finding: Finding, *, low_too: bool) -> bool:
    return finding.confidence == "high" or (low_too and finding.rule != _MARKER_RULE)


def _why_unscrubbable(blob: Located) -> str | None:
    """A doubt about where a blob ends in a text is settled later, since the blob may only quote another."""
    value = blob.match.value
    is_settled_later = blob.why_unscrubbable == value.doubt and (value.form, value.framing) == ("base64", "text")
    return None if is_settled_later else blob.why_unscrubbable


def scrubbed(
    content: Content,
    blobs: list[Located],
    name: str,
    policy: Policy,
    *,
    remove: bool = False,
    coding: str | None = None,
    progress: Callable[[float], None] | None = None,
    keep: Keep | None = None,
    left: Outcome | None = None,
    divide: Divide | None = None,
) -> Content:
    """The repeatable `content` without `blobs`: checked, repeatable, and for the caller to close.

    Raises ThoughtleaksError to refuse. `progress` is called now and then with a fraction from 0 to 1.
    `keep` is given every replaced blob once the result has passed its check, and `left` the result's findings.
    """
    if not blobs:
        return Content.kept(content.chunks())
    cleaning = Cleaning(name, policy, remove, coding, progress or _unreported, keep, divide)
    clean, findings = cleaning.run(content, blobs)
    if left is not None:
        left.findings += findings
    return clean


def _unreported(fraction: float) -> None:
    pass


def scrubbed_bytes(
    data: bytes, name: str, outcome: Outcome, *, remove: bool = False, coding: str | None = None
) -> bytes:
    """Both steps for data in memory, with the default settings."""
    content = Content(data)
    if not (blobs := blobs_in(content, name, Policy(), outcome, coding)):
        return data
    with closing(scrubbed(content, blobs, name, Policy(), remove=remove, coding=coding)) as clean:
        return b"".join(clean.chunks())


def restored(content: Content, name: str, policy: Policy, load: Load) -> Restored:
    """The repeatable `content` with the blobs that `load` has for its placeholders.

    If none comes back, the result only borrows the bytes of `content`. Raises ThoughtleaksError to refuse.
    """
    restoration = Restoration(load)
    with worded_for_restoring():
        if targets := restoration.targets_in(content, name, policy):
            new = Content.kept(rewritten(content, targets))
            if restoration.blobs:
                return Restored(new, restoration.blobs, restoration.lacking)
            new.close()  # Packing a container again may have changed its bytes for nothing.
    return Restored(_Borrowed(content.head, content.rest, content.file), 0, restoration.lacking)


class _Borrowed(Content):
    __slots__ = ()

    def close(self) -> None:
        """Its owner closes the file."""
