"""One file's walk: opens its containers and hands each text in them to the detector."""

from __future__ import annotations

import errno
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import accumulate
from typing import TypeVar

from ..containers import bodies
from ..containers.content import Content, UnopenedError
from ..containers.kinds import KINDS, is_media, kind_of, module_for
from ..detector import Body, Finder, Match, Resolver, Search, Traffic, is_binary
from ..records import Policy, Problem
from .findings import Findings, Place, Step, Unopened
from .limits import Budget, LimitError, SuspectError

_Item = TypeVar("_Item")
_MOST_PIECES = 1000  # With more, it is quicker to read every run than to search for each piece.
_STREAM_MODULES = ("compressed", "events")  # These give all that stands before a cut.


def finished(walk: Walk, content: Content, kind: str | None, matches: list[Match] | None = None) -> Findings:
    """Takes `walk` through a file. `matches` are those of a plain text that has been read already."""
    if kind and not KINDS[kind].encoding and not content.repeatable:
        content.seekable()
    walk.budget = Budget(walk.policy, content.consumed if content.repeatable else None)
    try:
        try:
            walk.take(matches, walk.top(content)) if matches else walk.enter(content, kind, walk.top(content))
        except SuspectError:  # Searching is slower than unpacking, so a likely bomb is first only unpacked.
            walk.anew(searches=False).enter(content, kind, walk.top(content))
            walk = walk.anew()
            walk.enter(content, kind, walk.top(content))
        if walk.resolver.plain_pieces and content.repeatable:
            walk = walk.anew(pieces=tuple(walk.resolver.plain_pieces))
            walk.enter(content, kind, walk.top(content))
    except LimitError as error:
        walk.findings.outcome.errors.append(Problem(walk.path, str(error)))
    return walk.close()


class Walk:
    def __init__(self, path: str, policy: Policy, traffic: Traffic, *, locate: bool = False) -> None:
        self.path, self.policy, self.traffic = path, policy, traffic
        self.budget = Budget(policy)
        self.findings = Findings(path, policy, locate=locate)
        self.resolver: Resolver[Place] = Resolver()
        self.unopened: list[Unopened] = []
        self._searches = True
        self._plain_pieces: tuple[bytes, ...] = ()

    def anew(self, *, searches: bool = True, pieces: tuple[bytes, ...] = ()) -> Walk:
        walk = Walk(self.path, self.policy, self.traffic, locate=self.findings.located is not None)
        walk._searches, walk._plain_pieces = searches, pieces
        return walk

    def top(self, content: Content) -> Place:
        return Place(self.path, self.traffic, is_binary=is_binary(content.head))

    def close(self) -> Findings:
        for match, place in self.resolver.close():
            self.findings.add(match, place, match.verdict.rule or "")
        self.findings.close(self.unopened)
        return self.findings

    def search_at(self, place: Place) -> Search:
        bare_blobs = not (place.is_binary or place.is_leftover or place.is_guessed)
        search = Search(self.policy.strict, self.policy.extra_keys, place.name, bare_blobs)
        search = search._replace(pieces=self._plain_pieces) if self._plain_pieces else search
        return search if len(search.pieces) <= _MOST_PIECES else search._replace(prefilter=False, pieces=())

    def enter(self, content: Content, kind: str | None, place: Place) -> None:
        if not kind:
            self._read_text(content, place)
            return
        problems = len(self.unopened)
        if self.policy.unpack or KINDS[kind].encoding:
            self.open(content, kind, place)
        else:
            self.unopened.append(Unopened(place, kind, None))
        is_opened = not any(len(failure.place.route) <= len(place.route) + 1 for failure in self.unopened[problems:])
        # A tool that appends to a UTF-16 log may well write UTF-8.
        if not is_opened or KINDS[kind].encoding:
            readable = content if content.repeatable else Content(content.head)
            self._read_text(
                readable, place._replace(is_leftover=True, why_unscrubbable=f"its {kind} data could not be opened")
            )

    def open(self, content: Content, kind: str, place: Place, share: tuple[int, int] = (0, 1)) -> None:
        """Visits the container's parts: all of them, or with a `share` of (k, n) every n-th from the k-th on."""
        container = KINDS[kind]
        if not container.encoding:
            self.budget.enter(_layers(place) + 1)
        why_unscrubbable = place.why_unscrubbable or (
            None if container.rewritable else f"{kind} files cannot be rewritten safely"
        )
        parts = module_for(kind).parts(content, kind, self.budget.count)
        for number, part in enumerate(self._guarded(parts, place, kind)):
            if number % share[1] != share[0]:
                continue
            inner = place._replace(
                name=(part.member or "") if container.archive else place.name.rpartition(".")[0],
                traffic=Traffic() if container.archive else place.traffic,
                route=(*place.route, Step(kind, part.index)),
                member=part.member or place.member,
                anchors=place.anchors[:1],
                line=part.line,
                is_leftover=part.is_leftover,
                why_unscrubbable=why_unscrubbable,
            )
            chunks = self._guarded(part.chunks, inner, kind)
            inside = Content.of(self.budget.metered(chunks) if part.unpacked else chunks)
            if kind == "pickle" and self.policy.allowed:
                self.findings.allow_raw_bytes(inside.head)
            self._visit(inside, inner)

    def take(self, matches: Iterable[Match], place: Place) -> None:
        for match in matches:
            if match.body:
                self._open_body(match, match.body, place)
                continue
            if self.resolver.add(match, place.traffic, place):
                self.findings.add(match, place, match.verdict.rule_in_traffic or "")

    def _visit(self, content: Content, place: Place, coding: str | None = None) -> None:
        kind, binary = None if place.is_leftover else kind_of(content.head, place.name, coding), is_binary(content.head)
        try:
            if kind or not (binary and is_media(place.name)):
                self.enter(content, kind, place if place.is_binary == binary else place._replace(is_binary=binary))
        finally:
            content.close()

    def _guarded(self, items: Iterator[_Item], place: Place, kind: str) -> Iterator[_Item]:
        """What a container yields before it fails. A library's message may quote data, so it is dropped."""
        try:
            yield from items
        except (LimitError, SuspectError):
            raise
        except MemoryError:  # A damaged size has the same effect.
            self.unopened.append(
                Unopened(place, kind, UnopenedError("is damaged, or too large for memory", sound=True))
            )
        except UnopenedError as error:
            self.unopened.append(Unopened(place, kind, error))
        except Exception as error:
            if isinstance(error, OSError) and error.errno not in (None, errno.EINVAL, errno.EOVERFLOW):
                raise
            is_cut = isinstance(error, EOFError) and KINDS[kind].module in _STREAM_MODULES
            self.unopened.append(Unopened(place, kind, UnopenedError("is damaged or cut short"), is_cut))

    def _read_text(self, content: Content, place: Place) -> None:
        if self._searches:
            self.take(Finder(self.search_at(place), place.traffic).matches(content.chunks()), place)
        else:
            deque(content.chunks(), maxlen=0)

    def _open_body(self, match: Match, body: Body, place: Place) -> None:
        if not self.policy.unpack:
            self.unopened.append(Unopened(place, body.kind, None))
            return
        self.budget.enter(_layers(place) + 1)
        # Only scrubbing needs the body again, and a finding that waits must not keep it in memory.
        step = Step(body.kind, match.start, match if self.findings.located is not None else None)
        chunks = bodies.opened(body)
        starts = accumulate(map(len, chunks), initial=0)
        anchors = [(at, place.line + line, column) for at, (line, column) in zip(starts, body.places, strict=False)]
        inner = place._replace(
            name="",
            route=(*place.route, step),
            anchors=((0, *place.position_of(match)),) if place.anchors else tuple(anchors),
            line=0,
            is_leftover=False,
            is_guessed=place.is_guessed or not body.is_declared,
        )
        problems = len(self.unopened)
        self._visit(Content(b"".join(chunks)), inner, body.coding)
        if not body.is_declared:  # So it was no container after all, or a log has cut it.
            del self.unopened[problems:]
        elif body.is_excerpt:
            self.unopened[problems:] = [failure for failure in self.unopened[problems:] if not failure.is_read_to_a_cut]


def _layers(place: Place) -> int:
    return sum(step.kind not in KINDS or not KINDS[step.kind].encoding for step in place.route)
