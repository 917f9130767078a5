"""Where in a file a walk saw something, and the findings and problems that follow from it."""

from __future__ import annotations

from typing import NamedTuple, cast

from ..containers.content import UnopenedError
from ..detector.keys import fields_of
from ..detector.marks import Body, Mark
from ..detector.rules import HIGH_RULES
from ..detector.traffic import Traffic, shows_traffic
from ..records import Finding, Outcome, Policy, Problem
from .names import without_blobs


class Step(NamedTuple):
    """One container on the way to a text, and which of its parts leads there."""

    kind: str
    part: int | Body


class Site(NamedTuple):
    """Where in the file a text is."""

    name: str
    traffic: Traffic
    route: tuple[Step, ...] = ()
    member: str | None = None
    anchor: tuple[int, int] | None = None  # The line and column of the outermost body.
    line: int = 0
    remains: bool = False
    obstacle: str | None = None


class Located(NamedTuple):
    finding: Finding
    mark: Mark
    route: tuple[Step, ...]
    obstacle: str | None  # Why it cannot be scrubbed.


class Unopened(NamedTuple):
    site: Site
    kind: str
    error: UnopenedError | None  # None if the user asked for it not to be opened.


def report(path: str, policy: Policy, marks: list[Mark], unopened: list[Unopened], outcome: Outcome) -> list[Located]:
    if unopened:
        _report_unopened(path, unopened, outcome)
    sites = [cast("Site", mark.origin) for mark in marks]
    intact = {mark.fingerprint for mark, site in zip(marks, sites, strict=True) if not site.remains}
    located = []
    for mark, site in zip(marks, sites, strict=True):
        is_high = mark.rule in HIGH_RULES
        if mark.rule in policy.disable or (site.remains and mark.fingerprint in intact):
            continue
        if mark.fingerprint in policy.allowed or (mark.silenced and not is_high):
            outcome.allowed += 1
            continue
        finding = Finding(
            path,
            *(site.anchor or (mark.line, mark.column + mark.skip)),
            mark.rule or "",
            "high" if is_high else "low",
            mark.provider,
            mark.field,
            mark.size + mark.padding,
            mark.fingerprint,
            tuple([step.kind for step in site.route]) if site.route else (),
            site.member and without_blobs(site.member),
        )
        obstacle = site.obstacle or mark.obstacle
        located.append(Located(finding, mark, site.route, obstacle))
        outcome.findings.append(finding)
        if obstacle and is_high:
            outcome.unscrubbable.add(path)
    return located


def _report_unopened(path: str, unopened: list[Unopened], outcome: Outcome) -> None:
    """One problem for each kind of container and reason, however many members share it."""
    alike: dict[tuple[str, str], list[Unopened]] = {}
    for failure in unopened:
        alike.setdefault((failure.kind, str(failure.error or "was not opened (--no-unpack)")), []).append(failure)
    for (kind, reason), failures in alike.items():
        members = list(dict.fromkeys(failure.site.member for failure in failures if failure.site.member))
        where = f" in {without_blobs(members[0])}" if members else ""
        where += f" and {len(members) - 1:,} more" if len(members) > 1 else ""
        matters = any(error and (error.sound or _shows_traffic(path, site, error)) for site, _, error in failures)
        (outcome.errors if matters else outcome.not_inspected).append(Problem(path, f"{kind} data{where} {reason}"))


def _shows_traffic(path: str, site: Site, error: UnopenedError) -> bool:
    """By the file's own name, not its folder's; by the names inside it; or by what could be read."""
    names = f"{path.rpartition('/')[2]} {site.member or ''} {error.readable}".encode(errors="replace")
    return (
        shows_traffic(names)
        or any(name.lower().endswith(b".eval") for name in names.split())  # Inspect's logs.
        or any(field.otherwise in ("nothing", "traffic") for name in names.split() for field in fields_of(name))
        or (not error.readable and site.traffic.at_end())
    )
