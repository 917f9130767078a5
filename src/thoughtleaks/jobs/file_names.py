"""A file's name is published with it, and can hold a blob: a file saved under a tool call's id, for one."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable

from ..containers.content import Content
from ..detector import SHORTEST_BLOB
from ..records import Outcome, Policy
from ..scanner import scan

WITHIN = "file-name"


def scan_names(paths: Iterable[str], policy: Policy) -> Outcome:
    outcome = Outcome()
    long = [path for path in paths if len(path) >= SHORTEST_BLOB]
    if long:
        long = list(filter(re.compile(rf"(?<![\w+/=%-])[\w+/=%-]{{{SHORTEST_BLOB}}}").search, long))
    policy = policy._replace(unpack=False, strict=False)
    # Deep paths are common and blobs in them are not, so one scan of them all usually settles it.
    if not long or not _scanned(" .\n".join(long), policy._replace(allowed=frozenset())).findings:
        return outcome
    from ..scanner.names import without_blobs

    for path in long:
        if without_blobs(path) != path:  # Otherwise it is only a long path, and reports show it as it is.
            its = _scanned(path, policy)
            outcome.findings += (found._replace(path=path, within=(WITHIN,)) for found in its.findings)
            outcome.allowed += its.allowed
    outcome.unscrubbable.update(found.path for found in outcome.findings)
    return outcome


def _scanned(text: str, policy: Policy) -> Outcome:
    outcome = Outcome()
    scan(Content(os.fsencode(text)), "", policy, outcome)
    return outcome
