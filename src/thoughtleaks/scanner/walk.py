"""One file's walk: opens its containers and hands each text in them to the detector."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import closing
from functools import partial
from itertools import accumulate, islice
from typing import TypeVar

from ..containers import bodies
from ..containers.content import Content, Part, UnopenedError
from ..containers.kinds import KINDS, is_media, kind_of, module_for
from ..detector import Body, Finder, Match, Resolver, Search, Traffic, is_binary
from ..formats.sqlite_pairs import WithLog
from ..formats.values import is_damage
from ..records import Policy, Problem
from .findings import Findings, Place, Step, Unopened
from .limits import Budget, LimitError
from .set_aside import SetAside, may_be_half_of_a_pair

_Item = TypeVar("_Item")
_MOST_PIECES = 1000  # With more, it is quicker to read every run than to search for each piece.


def finished(walk: Walk, content: Content, kind: str | None, matches: list[Match] | None = None) -> Findings:
    """Takes `walk` through a file. `matches` are those of a plain text that has been read already."""
    if kind and not KINDS[kind].encoding:
        content.seekable()  # What comes from a pipe is kept, since a container may have to be read again.
    size = content.size() if content.repeatable else len(content.head)
    # A budget that held its walk would keep the file in memory until the next search for cycles.
    measure = partial(_measure, content, kind, walk.path, walk.policy) if content.repeatable else None
    walk.budget = Budget(walk.policy, size, measure)
    try:
        if matches:
            walk.take(matches, walk.top(content))
        else:
            walk.enter(content, kind, walk.top(content))
        # The keyless copies of a short blob can only be found once that blob is known.
        if walk.resolver.plain_pieces and content.repeatable:
            walk = walk.anew(pieces=tuple(walk.resolver.plain_pieces))
            walk.enter(content, kind, walk.top(content))
    except LimitError as error:
        walk.findings.outcome.errors.append(Problem(walk.path, str(error)))
    return walk.close()


def _measure(content: Content, kind: str | None, path: str, policy: Policy) -> None:
    """Unpacks the whole file in the middle of its walk, which then goes on where it was. Raises past a limit."""
    position = content.consumed()
    unpacking = _Unpacking(path, policy, Traffic())
    unpacking.budget = Budget(policy, content.size())
    unpacking.enter(content, kind, unpacking.top(content))
    content.seekable().seek(position)


class Walk:
    """The scrubber's check overrides `enter` and `take`, to see each text and each match."""

    def __init__(self, path: str, policy: Policy, traffic: Traffic, *, locate: bool = False) -> None:
        self.path, self.policy, self.traffic = path, policy, traffic
        self.budget = Budget(policy)
        self.findings = Findings(path, policy, locate=locate)
        self.resolver: Resolver[Place] = Resolver()
        self.unopened: list[Unopened] = []
        self._plain_pieces: tuple[bytes, ...] = ()

    def anew(self, *, pieces: tuple[bytes, ...] = ()) -> Walk:
        """A fresh walk through the same file, which also looks for these pieces of its blobs."""
        walk = Walk(self.path, self.policy, self.traffic, locate=self.findings.located is not None)
        walk._plain_pieces = pieces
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
        if len(self._plain_pieces) > _MOST_PIECES:
            return search._replace(prefilter=False)
        return search._replace(pieces=self._plain_pieces)

    def enter(self, content: Content, kind: str | None, place: Place) -> None:
        """Reads a text, or a container of that kind."""
        if not kind:
            self._read_text(content, place)
            return
        earlier = len(self.unopened)
        is_encoding = KINDS[kind].encoding
        if self.policy.unpack or is_encoding:
            self.open(content, kind, place)
        else:
            self.unopened.append(Unopened(place, kind, None))
        # The failure of a container further inside is no failure of this one.
        has_failed = any(len(failure.place.route) <= len(place.route) + 1 for failure in self.unopened[earlier:])
        if has_failed or is_encoding:  # A tool that appends to a UTF-16 log may well write UTF-8.
            self._read_unopened(content, kind, place)

    def open(self, content: Content, kind: str, place: Place, portion: tuple[int, int] = (0, 1)) -> None:
        """Visits the container's parts: all of them, or with a `portion` of (k, n) every n-th from the k-th on."""
        if not KINDS[kind].encoding:
            self.budget.enter(_layers(place) + 1)
        if KINDS[kind].may_be_one_value:
            self.budget.hold(content.size())
            self.budget.release()
        first, step = portion
        parts = self._guarded(module_for(kind).parts(content, kind, self.budget), place, kind)
        with closing(SetAside()) as set_aside:
            for part in islice(parts, first, None, step):
                self._open_part(part, kind, _place_of_part(part, kind, place), set_aside)
            for database, inner in set_aside.contents():
                self._visit_database(database, inner)
                if step > 1:  # Its other half may be in another portion, so the archive must be read whole.
                    self.unopened.append(Unopened(inner, kind, None))

    def _open_part(self, part: Part, kind: str, place: Place, set_aside: SetAside) -> None:
        chunks = self._guarded(part.chunks, place, kind)
        content = Content.of(self.budget.metered(chunks) if part.unpacked else chunks)
        if KINDS[kind].archive and may_be_half_of_a_pair(content.head):
            set_aside.add(content, place)
            return
        if kind == "pickle" and self.policy.allowed:
            self.findings.allow_raw_bytes(content.head)
        earlier = len(self.unopened)
        self._visit(content, place, part.coding, opens=part.is_cell or not part.is_leftover)
        if part.is_cell and part.is_leftover:  # Some of a deleted value may be gone, which is no damage.
            del self.unopened[earlier:]

    def _visit_database(self, content: Content, place: Place) -> None:
        with closing(content):
            earlier = len(self.unopened)
            place = place._replace(is_binary=True)
            self.enter(content, kind_of(content.head, "", None), place)
            if isinstance(content, WithLog) and len(self.unopened) > earlier:  # The log may not have been reached.
                self.enter(content.log, "sqlite-wal", place._replace(is_leftover=True))

    def take(self, matches: Iterable[Match], place: Place) -> None:
        for match in matches:
            if match.body:
                self._open_body(match, match.body, place)
                continue
            if self.resolver.add(match, place.traffic, place):
                self.findings.add(match, place, match.verdict.rule_in_traffic or "")

    def _visit(self, content: Content, place: Place, coding: str | None, *, opens: bool = True) -> None:
        """Enters a part or a body, unless it is a picture or the like, and closes it."""
        with closing(content):
            kind = kind_of(content.head, place.name, coding) if opens else None
            binary = is_binary(content.head)
            if not kind and binary and is_media(place.name):
                return
            self.enter(content, kind, place._replace(is_binary=binary))

    def _guarded(self, items: Iterator[_Item], place: Place, kind: str) -> Iterator[_Item]:
        """What a container yields before it fails. A library's message may quote data, so it is dropped."""
        try:
            yield from items
        except MemoryError:  # A damaged size has the same effect.
            failure = UnopenedError("is damaged, or too large for memory", sound=True)
            self.unopened.append(Unopened(place, kind, failure))
        except UnopenedError as error:
            self.unopened.append(Unopened(place, kind, error))
        except Exception as error:
            if not is_damage(error):
                raise
            is_cut = isinstance(error, EOFError) and KINDS[kind].stream
            self.unopened.append(Unopened(place, kind, UnopenedError("is damaged or cut short"), is_cut))

    def _read_text(self, content: Content, place: Place) -> None:
        finder = Finder(self.search_at(place), place.traffic)
        self.take(finder.matches(content.chunks()), place)

    def _read_unopened(self, content: Content, kind: str, place: Place) -> None:
        """Searches a container's bytes as they are stored, or its first ones if the others have gone by."""
        readable = content if content.repeatable else Content(content.head)
        reason = f"its {kind} data could not be opened"
        self._read_text(readable, place._replace(is_leftover=True, why_unscrubbable=reason))

    def _open_body(self, match: Match, body: Body, place: Place) -> None:
        if not self.policy.unpack:
            self.unopened.append(Unopened(place, body.kind, None))
            return
        self.budget.enter(_layers(place) + 1)
        # Only scrubbing needs the body again, and a finding that waits must not keep it in memory.
        step = Step(body.kind, match.start, match if self.findings.located is not None else None)
        chunks = bodies.opened(body)
        earlier = len(self.unopened)
        inner = _place_of_body(match, body, chunks, place)._replace(route=(*place.route, step))
        self._visit(Content(b"".join(chunks)), inner, body.coding)
        if not body.is_declared:  # So it was no container after all, or a log has cut it.
            del self.unopened[earlier:]
        elif body.is_excerpt:
            self.unopened[earlier:] = [failure for failure in self.unopened[earlier:] if not failure.is_read_to_a_cut]


class _Unpacking(Walk):
    """A walk that unpacks every container and searches nothing."""

    def _read_text(self, content: Content, place: Place) -> None:
        deque(content.chunks(), maxlen=0)


def _place_of_part(part: Part, kind: str, outer: Place) -> Place:
    container = KINDS[kind]
    if container.archive:  # Its member is a file of its own.
        name, traffic = part.member or "", Traffic()
    else:
        name, traffic = outer.name.rpartition(".")[0], outer.traffic
    why_unscrubbable = outer.why_unscrubbable
    if not why_unscrubbable and not container.rewritable:
        why_unscrubbable = f"{kind} files cannot be rewritten safely"
    return outer._replace(
        name=name,
        traffic=traffic,
        route=(*outer.route, Step(kind, part.index)),
        member=part.member or outer.member,
        anchors=outer.anchors[:1],
        line=part.line,
        is_leftover=part.is_leftover or outer.is_leftover,
        why_unscrubbable=why_unscrubbable,
    )


def _place_of_body(match: Match, body: Body, chunks: list[bytes], outer: Place) -> Place:
    """A finding in a body is reported where that body stands in the outermost text."""
    if outer.anchors:
        anchors = [(0, *outer.position_of(match))]
    else:
        starts = accumulate(map(len, chunks), initial=0)
        anchors = [(at, outer.line + line, column) for at, (line, column) in zip(starts, body.places, strict=False)]
    is_guessed = outer.is_guessed or not body.is_declared
    return outer._replace(name="", anchors=tuple(anchors), line=0, is_leftover=False, is_guessed=is_guessed)


def _layers(place: Place) -> int:
    encodings = sum(KINDS[step.kind].encoding for step in place.route if step.kind in KINDS)
    return len(place.route) - encodings
