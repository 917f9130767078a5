"""GitLab's Code Quality report. It merges entries with equal fingerprints, so each gets its own."""

from __future__ import annotations

import json
from collections.abc import Iterator

from ..records import Outcome
from ..scanner.names import without_blobs
from . import Context
from .json_report import listed
from .wording import CAVEAT, identities, location, message, region


def render(outcome: Outcome, context: Context) -> Iterator[str]:
    entries = (
        {
            "description": f"{message(finding)}. {CAVEAT}",
            "check_name": finding.rule,
            "fingerprint": identity,
            "severity": "critical" if finding.confidence == "high" else "minor",
            "location": {"path": without_blobs(location(finding)), "lines": {"begin": region(finding)[0]}},
        }
        for finding, identity in zip(outcome.findings, identities(outcome.findings), strict=True)
    )
    yield from listed(map(json.dumps, entries))
    yield "\n"
