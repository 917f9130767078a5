"""One file's walk: opens its containers and hands each text in them to the detector."""

from __future__ import annotations

import errno
from collections import deque
from collections.abc import Iterator
from functools import partial
from typing import TypeVar

from ..containers import bodies
from ..containers.content import Content, UnopenedError
from ..containers.kinds import KINDS, kind_of, module_for
from ..detector.ledger import Ledger
from ..detector.marks import Body, Search
from ..detector.seeds import is_binary
from ..detector.traffic import Traffic
from ..detector.windows import find_marks
from ..records import Outcome, Policy, Problem
from .limits import Budget, LimitError, SuspectError
from .sites import Located, Site, Step, Unopened, report
from .triage import needs_no_walk

_T = TypeVar("_T")


def walk(content: Content, kind: str | None, path: str, policy: Policy, outcome: Outcome) -> list[Located]:
    """Searching is far slower than unpacking, so a file that may be a bomb is first only unpacked."""
    if kind and not KINDS[kind].encoding and not content.repeatable:
        content.seekable()
    walked = _Walk(path, policy, Budget(policy, content.consumed if content.repeatable else None))
    try:
        try:
            walked.run(content, kind)
        except SuspectError:
            _Walk(path, policy, Budget(policy), search=False).run(content, kind)
            walked = _Walk(path, policy, Budget(policy))
            walked.run(content, kind)
    except LimitError as error:
        outcome.errors.append(Problem(path, str(error)))
    return report(path, policy, walked.ledger.close(), walked.unopened, outcome)


def is_inert(text: bytes, policy: Policy, *, is_part: bool) -> bool:
    """Whether a plain text holds no finding, no body, and no run that words elsewhere could make one.

    In a part of a text that is any run, since its heading or the key of its list may lie outside.
    """
    search = Search(Traffic(), extra_keys=policy.extra_keys, claim=partial(bodies.claim, in_event=False))
    marks = find_marks((text,), search)
    return not any(is_part or one.rule or one.if_traffic or one.lacks_sign or isinstance(one, Body) for one in marks)


class _Walk:
    def __init__(self, path: str, policy: Policy, budget: Budget, *, search: bool = True) -> None:
        self._path = path
        self._policy = policy
        self._budget = budget
        self._search = search
        self.ledger = Ledger()
        self.unopened: list[Unopened] = []

    def run(self, content: Content, kind: str | None) -> None:
        traffic = Traffic(content.chunks if content.repeatable and not kind else None)
        self._enter(content, kind, Site(self._path, traffic))

    def _visit(self, content: Content, site: Site, coding: str | None = None) -> None:
        kind = None if site.remains else kind_of(content.head, site.name, coding)
        if self._search and needs_no_walk(content, site.name, kind, self._policy):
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
        problems = len(self.unopened)
        if self._policy.unpack or KINDS[kind].encoding:
            self._open(content, kind, site)
        else:
            self.unopened.append(Unopened(site, kind, None))
        opened = not any(len(failure.site.route) <= len(site.route) + 1 for failure in self.unopened[problems:])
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
            chunks = self._guarded(part.chunks, inner, kind)
            problems = len(self.unopened)
            self._visit(Content.of(self._budget.metered(chunks) if part.unpacked else chunks), inner)
            if container.archive:
                if len(self.unopened) > problems:
                    inner.traffic.so_far()
                inner.traffic.release()

    @staticmethod
    def _layers(site: Site) -> int:
        return sum(step.kind not in KINDS or not KINDS[step.kind].encoding for step in site.route)

    def _guarded(self, items: Iterator[_T], site: Site, kind: str) -> Iterator[_T]:
        """What a container yields before it fails. A library's message may quote data, so it is dropped."""
        try:
            yield from items
        except (LimitError, SuspectError, MemoryError):
            raise
        except UnopenedError as error:
            self.unopened.append(Unopened(site, kind, error))
        except Exception as error:
            if isinstance(error, OSError) and error.errno not in (None, errno.EINVAL, errno.EOVERFLOW):
                raise
            self.unopened.append(Unopened(site, kind, UnopenedError("is damaged or cut short")))

    def _read_text(self, content: Content, site: Site) -> None:
        if not self._search:
            deque(content.chunks(), maxlen=0)
            return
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
                self.ledger.add(mark, site.traffic)

    def _open_body(self, body: Body, site: Site) -> None:
        if not self._policy.unpack:
            self.unopened.append(Unopened(site, body.kind, None))
            return
        self._budget.enter(self._layers(site) + 1)
        anchor = site.anchor or (body.line, body.column)
        inner = site._replace(name="", route=(*site.route, Step(body.kind, body)), anchor=anchor, line=0)
        self._visit(Content(bodies.opened(body.core)), inner._replace(remains=False), body.coding)
        body.core = b""
