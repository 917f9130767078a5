"""The functions that other programs call. They read no config and keep no state."""

from __future__ import annotations

from . import detector
from .records import Finding, Outcome, Policy, ThoughtleaksError


def detect(content: str | bytes, *, strict: bool = False) -> str | None:
    """A short reason why `content` cannot be reviewed, or None. Opens no container."""
    data = content.encode("utf-8", "surrogatepass") if isinstance(content, str) else bytes(content)
    if detector.is_plainly_clean(data, strict=strict):
        return None
    traffic, search = detector.Traffic(), detector.Search(strict, bare_blobs=not detector.is_binary(data))
    if not (matches := detector.Finder(search, traffic).matches_in(data)):
        return None
    resolver: detector.Resolver[None] = detector.Resolver()
    found = {one.verdict.rule_in_traffic for one in matches if not one.body and resolver.add(one, traffic, None)}
    found.update(one.verdict.rule for one, _ in resolver.close())
    # The rules are listed from the most confident one down.
    return next((f"{rule.id}: {rule.summary}" for rule in detector.RULES if rule.id in found), None)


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


def scrub_bytes(data: bytes, *, name: str = "", remove: bool = False) -> bytes:
    """`data` with a placeholder for each high-confidence blob or, with `remove`, an empty value.

    Raises ThoughtleaksError if it cannot be made clean.
    """
    from .scrubber import scrubbed_bytes

    return scrubbed_bytes(bytes(data), name, Outcome(), remove=remove)
