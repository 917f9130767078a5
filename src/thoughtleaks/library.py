"""The functions that other programs call. They read no config and keep no state."""

from __future__ import annotations

from .detector.seeds import deserves_a_look
from .records import Finding, Outcome, Policy, ThoughtleaksError


def detect(content: str | bytes, *, strict: bool = False) -> str | None:
    """A short reason why `content` cannot be reviewed, or None. Opens no container."""
    data = content.encode("utf-8", "surrogatepass") if isinstance(content, str) else bytes(content)
    if not strict and not deserves_a_look(data):
        return None
    from .detector.verdict import reason_for

    return reason_for(data, strict=strict)


def scan_bytes(data: bytes, *, name: str = "") -> list[Finding]:
    """The findings in a file's content, containers opened. `name` becomes their `path`.

    Raises ThoughtleaksError if part of it could not be scanned.
    """
    from .containers.content import Content
    from .scanner import scan

    outcome = Outcome()
    scan(Content(bytes(data)), name, Policy(), outcome)
    if outcome.errors:
        raise ThoughtleaksError("; ".join(problem.reason for problem in outcome.errors))
    outcome.sort()
    return outcome.findings


def scrub_bytes(data: bytes, *, name: str = "") -> bytes:
    """`data` with a placeholder for each high-confidence blob.

    Raises ThoughtleaksError if it cannot be made clean.
    """
    from .scrubber import scrub

    return scrub(bytes(data), name, Policy(), Outcome())
