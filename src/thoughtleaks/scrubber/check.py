"""The check of a result: it is scanned again, and each text in it is searched for pieces of the replaced blobs."""

from __future__ import annotations

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property, partial

from ..detector import HIGH_RULES, Match
from ..records import Finding, Outcome, Policy
from ..scanner.findings import Place
from ..scanner.names import without_blobs
from .blobs import overwritten
from .edits import Room, Target
from .patches import Patch, Window
from .pieces import Pieces
from .refusal import refusal
from .stretches import Span
from .texts import TextWalk

_BODY = "body"  # In place of a fingerprint. An encoded body is searched when it is opened, and not as it stands.
_Text = tuple[object, ...]  # Tells one text of a file from the others.


class Check(TextWalk):
    overlap = 1024

    def __init__(self, name: str, policy: Policy, pieces: Pieces) -> None:
        super().__init__(name, policy)
        self._pieces = pieces
        self._places: dict[_Text, Place] = {}
        self._found: dict[_Text, list[Patch]] = defaultdict(list)
        self._values: dict[_Text, list[tuple[int, int, str]]] = defaultdict(list)  # With their fingerprints.
        self._accepted = {_BODY}
        self._names: set[str] = set()  # Of the members that have been searched.
        self._searched = 0
        self._is_in_a_name = False

    def targets(self) -> list[Target]:
        """What overwrites the pieces, as far as that is safe."""
        return [
            Target(place.route, patch.start, partial(_as_it_is, patch))
            for place, patches in self._patches_by_text()
            if not (place.is_binary or place.is_leftover or place.why_unscrubbable)
            for patch in patches
        ]

    def needs_the_whole(self) -> bool:
        return super().needs_the_whole() or self._is_in_a_name or any(self._patches_by_text())

    def findings_left(self) -> list[Finding]:
        """Those of low confidence. Raises if the result is not clean."""
        findings = low_findings(self.close().outcome)
        if self._is_in_a_name:
            raise refusal("a piece of a blob would be left in the name of a member; rename that, and scrub again")
        for place, _ in self._patches_by_text():
            where = without_blobs(place.member) if place.member else "binary data"
            raise refusal(f"a piece of a blob would be left in {where}, which cannot be changed safely")
        return findings

    def search(self, text: bytes, offset: int, stop: int, place: Place) -> None:
        if place.member and place.member not in self._names:
            self._names.add(place.member)
            self._is_in_a_name |= bool(self._pieces.within(place.member.encode(errors="replace")))
        pieces = self._pieces.within(text, max(offset, self._searched))
        self._searched += stop
        if not pieces and any(step.kind == "sqlite" for step in place.route):  # A full-text index has no capitals.
            pieces = self._folded_pieces.within(text)
            place = place._replace(why_unscrubbable="an index that is changed no longer works")
        for piece in pieces:
            self._places[_text_at(place)] = place
            self._found[_text_at(place)] += (patch.moved(offset) for patch in overwritten(text, piece))

    def take(self, matches: Iterable[Match], place: Place) -> None:
        super().take(map(partial(self._noted, place), matches), place)

    @cached_property
    def _folded_pieces(self) -> Pieces:
        return Pieces(self._pieces.originals, ignores_case=True)

    def _noted(self, place: Place, match: Match) -> Match:
        """What a blob has in common with an accepted blob is no piece. An accepted bare run may yet be a piece."""
        rules = {match.verdict.rule, match.verdict.rule_in_traffic}.intersection(HIGH_RULES)
        if rules and (match.fingerprint in self.policy.allowed or rules & self.policy.disable):
            self._accepted.add(match.fingerprint)
        if match.body or match.fingerprint:
            self._values[_text_at(place)].append((match.start, match.end, match.fingerprint or _BODY))
        return match

    def _patches_by_text(self) -> Iterator[tuple[Place, list[Patch]]]:
        for text, found in self._found.items():
            spans = sorted((start, end) for start, end, value in self._values[text] if value in self._accepted)
            if patches := [patch for patch in _apart(found) if not _touches(patch, spans)]:
                yield self._places[text], patches


def low_findings(outcome: Outcome) -> list[Finding]:
    """Raises if the scan of a result has found anything worse."""
    if outcome.errors or outcome.not_inspected:
        raise refusal("it could not be read again after rewriting")
    if any(finding.confidence == "high" for finding in outcome.findings):
        raise refusal("a blob is still there after rewriting")
    return outcome.findings


def _text_at(place: Place) -> _Text:
    return place.is_leftover, *((step.kind, step.part) for step in place.route)


def _as_it_is(patch: Patch, window: Window, room: Room) -> list[Patch]:
    return [patch]


def _apart(patches: list[Patch]) -> Iterator[Patch]:
    """Two pieces may overlap, and so do the chunks in which they were found. Both patches then write the same."""
    done = 0
    for start, end, text in sorted(patches):
        if end > done:
            yield Patch(max(start, done), end, text[max(0, done - start) :])
            done = end


def _touches(patch: Patch, spans: list[Span]) -> bool:
    index = bisect_right(spans, (patch.end,))
    return index > 0 and spans[index - 1][1] > patch.start
