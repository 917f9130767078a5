"""One file's walk: opens its containers and hands each text in them to the detector."""

from __future__ import annotations

import errno
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple, TypeVar, cast

from .containers import bodies
from .containers.content import Content, UnopenedError
from .containers.kinds import KINDS, kind_of, module_for
from .detector.keys import fields_of
from .detector.ledger import Ledger
from .detector.marks import Body, Mark, Search
from .detector.rules import RULES_BY_ID
from .detector.seeds import is_binary
from .detector.traffic import Traffic, shows_traffic
from .detector.windows import find_marks
from .findings import Finding, Outcome, Problem
from .limits import Budget, LimitError
from .names import without_blobs
from .policy import Policy
from .triage import needs_no_walk

_T = TypeVar("_T")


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


class Walk:
    def __init__(self, path: str, policy: Policy, outcome: Outcome) -> None:
        self._path = path
        self._policy = policy
        self._outcome = outcome
        self._budget = Budget(policy)
        self._ledger = Ledger()
        self._unopened: list[tuple[Site, str, UnopenedError]] = []

    def run(self, content: Content, coding: str | None) -> list[Located]:
        kind = kind_of(content.head, self._path, coding)
        traffic = Traffic(content.chunks if content.repeatable and not kind else None)
        try:
            self._enter(content, kind, Site(self._path, traffic))
        except LimitError as error:
            self._outcome.errors.append(Problem(self._path, str(error)))
        located = self._findings()
        self._report_unopened()
        return located

    def _visit(self, content: Content, site: Site, coding: str | None = None) -> None:
        kind = None if site.remains else kind_of(content.head, site.name, coding)
        if needs_no_walk(content, site.name, kind, self._policy):
            site.traffic.add(content.head)
            return
        try:
            self._enter(content, kind, site)
        finally:
            content.close()

    def _enter(self, content: Content, kind: str | None, site: Site) -> None:
        if not kind:
            self._read_text(content, site)
            return
        problems = len(self._unopened)
        if self._policy.unpack or KINDS[kind].encoding:
            self._open(content, kind, site)
        else:
            self._not_unpacked(kind)
        opened = self._policy.unpack and len(self._unopened) == problems
        # A tool that appends to a UTF-16 log may well write UTF-8.
        if not opened or KINDS[kind].encoding:
            readable = content if content.repeatable else Content(content.head)
            self._read_text(readable, site._replace(remains=True, obstacle=f"its {kind} data could not be opened"))

    def _open(self, content: Content, kind: str, site: Site) -> None:
        container = KINDS[kind]
        if not container.encoding:
            self._budget.enter(self._layers(site) + 1)
        obstacle = site.obstacle or (None if container.rewritable else f"{kind} files cannot be rewritten safely")
        parts = module_for(kind).parts(content, kind, self._budget.count)
        for part in self._guarded(parts, site, kind):
            inner = site._replace(
                name=(part.member or "") if container.archive else site.name.rpartition(".")[0],
                traffic=Traffic() if container.archive else site.traffic,
                route=(*site.route, Step(kind, part.index)),
                member=part.member or site.member,
                line=part.line,
                remains=part.remains,
                obstacle=obstacle,
            )
            chunks = self._guarded(part.chunks, inner._replace(name=f"{site.name} {inner.name}"), kind)
            self._visit(Content.of(self._budget.metered(chunks) if part.unpacked else chunks), inner)

    @staticmethod
    def _layers(site: Site) -> int:
        return sum(step.kind not in KINDS or not KINDS[step.kind].encoding for step in site.route)

    def _guarded(self, items: Iterator[_T], site: Site, kind: str) -> Iterator[_T]:
        """What a container yields before it fails. A library's message may quote data, so it is dropped."""
        try:
            yield from items
        except (LimitError, MemoryError):
            raise
        except UnopenedError as error:
            self._unopened.append((site, kind, error))
        except Exception as error:
            if isinstance(error, OSError) and error.errno not in (None, errno.EINVAL, errno.EOVERFLOW):
                raise
            self._unopened.append((site, kind, UnopenedError("is damaged or cut short")))

    def _read_text(self, content: Content, site: Site) -> None:
        in_event = bool(site.route) and site.route[-1].kind == "event-stream"
        search = Search(
            site.traffic,
            self._policy.strict,
            self._policy.extra_keys,
            binary=site.remains or is_binary(content.head),
            claim=partial(bodies.claim, in_event=in_event),
        )
        for mark in find_marks(content.chunks(), search):
            mark.line += site.line
            if isinstance(mark, Body):
                self._open_body(mark, site)
            else:
                mark.origin = site
                self._ledger.add(mark, site.traffic)

    def _open_body(self, body: Body, site: Site) -> None:
        if not self._policy.unpack:
            self._not_unpacked(body.kind)
            return
        self._budget.enter(self._layers(site) + 1)
        anchor = site.anchor or (body.line, body.column)
        inner = site._replace(name="", route=(*site.route, Step(body.kind, body)), anchor=anchor, line=0)
        self._visit(Content(bodies.opened(body.core)), inner._replace(remains=False), body.coding)
        body.core = b""

    def _not_unpacked(self, kind: str) -> None:
        self._outcome.not_inspected.append(Problem(self._path, f"{kind} data was not opened (--no-unpack)"))

    def _findings(self) -> list[Located]:
        marks = self._ledger.close()
        sites = [cast("Site", mark.origin) for mark in marks]
        intact = {mark.fingerprint for mark, site in zip(marks, sites, strict=True) if not site.remains}
        located = []
        for mark, site in zip(marks, sites, strict=True):
            rule = RULES_BY_ID[mark.rule or ""]
            if rule.id in self._policy.disable or (site.remains and mark.fingerprint in intact):
                continue
            if mark.fingerprint in self._policy.allowed or (mark.silenced and rule.confidence == "low"):
                self._outcome.allowed += 1
                continue
            line, column = site.anchor or (mark.line, mark.column + mark.skip)
            finding = Finding(
                self._path,
                line,
                column,
                rule.id,
                rule.confidence,
                mark.provider,
                mark.field,
                mark.size + mark.padding,
                mark.fingerprint,
                tuple([step.kind for step in site.route]),
                site.member and without_blobs(site.member),
            )
            located.append(Located(finding, mark, site.route, site.obstacle or mark.obstacle))
            self._outcome.findings.append(finding)
            if located[-1].obstacle and rule.confidence == "high":
                self._outcome.unscrubbable.add(self._path)
        return located

    def _report_unopened(self) -> None:
        for site, kind, error in self._unopened:
            where = f"member {without_blobs(site.member)}" if site.member else f"{kind} data"
            problem = Problem(self._path, f"{where} {error}")
            if _names_show_traffic(f"{self._path.rpartition('/')[2]} {site.name} {error.readable}") or (
                site.traffic.at_end()
            ):
                self._outcome.errors.append(problem)
            else:
                self._outcome.not_inspected.append(problem)


def _names_show_traffic(names: str) -> bool:
    words = names.encode(errors="replace").split()
    return shows_traffic(b" ".join(words)) or any(
        word.lower().endswith(b".eval")  # Inspect's logs.
        or any(field.otherwise in ("nothing", "traffic") for field in fields_of(word))
        for word in words
    )
