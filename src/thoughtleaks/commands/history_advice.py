"""What to do about findings in commits."""

from __future__ import annotations

from ..records import Outcome
from .shell import MOST_NAMED, program


def after_history(outcome: Outcome, *, pre_push: bool) -> tuple[str, ...]:
    fingerprints = [finding.fingerprint for finding in outcome.findings]
    allow = f"  {program()} allow {' '.join(fingerprints) if len(fingerprints) <= MOST_NAMED else 'FINGERPRINT...'}"
    if pre_push:
        first = (
            "A later commit that removes a blob does not keep it from being pushed. Scrub the files in the",
            "commits that added them (`git rebase -i`), and rotate any credential the model saw if they got out.",
        )
    else:
        first = (
            "If this history was ever shared, rotate every credential that the model saw: deleting a blob",
            "does not unpublish it. To purge the history as well, see docs/cleaning-up.md in thoughtleaks.",
        )
    return (*first, "To accept what you know to be harmless:", allow)
