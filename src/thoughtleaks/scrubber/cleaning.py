"""The steps of a scrub: replace the blobs, overwrite their pieces, and check the result."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from functools import partial
from typing import NamedTuple

from ..containers.content import Content
from ..records import Finding, Policy
from ..scanner.findings import Located
from ..scanner.sections import Divide
from .blobs import Replacing
from .check import Check, low_findings
from .edits import rewritten
from .originals import KEY_DIGITS, Keep, Original, Originals
from .pieces import Pieces
from .progress import Followed

_REWRITTEN = 0.3  # About the part of the time that rewriting takes. The check takes the rest.
_MOST_ROUNDS = 3  # One round of overwriting can show which blobs to look for more closely in the next.
_DELETED = "deleted"  # In place of a form: the blob stood in a deleted row, which is dropped and never put back.


class Cleaning(NamedTuple):
    name: str
    policy: Policy
    remove: bool
    coding: str | None
    progress: Callable[[float], None]
    keep: Keep | None
    divide: Divide | None

    def run(self, content: Content, blobs: list[Located]) -> tuple[Content, list[Finding]]:
        """The clean content, and its findings."""
        with closing(Originals()) as originals, ExitStack() as on_failure:
            clean = on_failure.enter_context(closing(self._replaced(content, blobs, originals)))
            findings = self._checked_on_all_cores(clean, originals)
            if findings is None:
                clean, findings = self._without_pieces(clean, Pieces(originals), on_failure)
            if self.keep:
                self.keep(original for original in originals if original.form != _DELETED)
            self.progress(1)
            on_failure.pop_all()
            return clean, findings

    def _replaced(self, content: Content, blobs: list[Located], originals: Originals) -> Content:
        replacing = Replacing(originals, remove=self.remove)
        old = Followed(content, self.progress, 0, _REWRITTEN)

        def chunks() -> Iterator[bytes]:
            yield from old.following(rewritten(old, replacing.targets(blobs), is_replayed=not self.remove))
            replacing.refuse_doubts()
            _add_deleted(blobs, originals)

        return Content.kept(chunks())

    def _checked_on_all_cores(self, clean: Content, originals: Originals) -> list[Finding] | None:
        """None if that cannot be done, or if there are pieces to overwrite."""
        if not self.divide or not (readable := originals.for_workers()):
            return None
        found = self.divide(clean, partial(Check, self.name, self.policy, Pieces(readable)))
        return low_findings(found.outcome) if found else None

    def _without_pieces(self, clean: Content, pieces: Pieces, on_failure: ExitStack) -> tuple[Content, list[Finding]]:
        check = self._checked(Followed(clean, self.progress, _REWRITTEN, 1), pieces)
        for _ in range(_MOST_ROUNDS):
            if not (targets := check.targets()):
                break
            with closing(clean):
                chunks = rewritten(clean, targets, is_replayed=not self.remove)
                clean = on_failure.enter_context(closing(Content.kept(chunks)))
            check = self._checked(clean, pieces)
        return clean, check.findings_left()

    def _checked(self, clean: Content, pieces: Pieces) -> Check:
        check = Check(self.name, self.policy, pieces)
        check.run(clean, self.coding)
        return check


def _add_deleted(blobs: list[Located], originals: Originals) -> None:
    """No edit comes to these blobs, so the scan has kept their characters."""
    for blob in blobs:
        if core := blob.match.value.core:
            originals.add(Original(blob.match.fingerprint[:KEY_DIGITS], _DELETED, core))
