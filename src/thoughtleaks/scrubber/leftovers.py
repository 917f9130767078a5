"""The scan of a result, which also searches each text in it for pieces of the replaced blobs."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import accumulate

from ..containers.content import CHUNK, Content
from ..containers.kinds import kind_of
from ..detector import HIGH_RULES, Match, Traffic
from ..records import Finding, Policy
from ..scanner.findings import Place
from ..scanner.limits import LimitError
from ..scanner.names import without_blobs
from ..scanner.walk import Walk
from .pieces import Pieces, letters
from .refusal import refusal

_OVERLAP = 1024  # Of one chunk with the next, so that a piece across both is seen.
_MOST_PLACED = 100  # Pieces of one chunk whose line is worked out.


def refuse_leftovers(clean: Content, name: str, policy: Policy, coding: str | None, pieces: Pieces) -> list[Finding]:
    walk = _Search(name, policy, pieces)
    try:
        walk.enter(clean, kind_of(clean.head, name, coding), walk.top(clean))
    except LimitError as error:
        raise refusal(f"the result {error}") from None
    outcome = walk.close().outcome
    if outcome.errors or outcome.not_inspected:
        raise refusal("it could not be read again after rewriting")
    if any(finding.confidence == "high" for finding in outcome.findings):
        raise refusal("a blob is still there after rewriting")
    if walk.found:
        place = next(iter(walk.found.values()))
        raise refusal(f"a piece of a blob would be left in {place}; delete that piece, and scrub again")
    return outcome.findings


class _Search(Walk):
    def __init__(self, path: str, policy: Policy, pieces: Pieces) -> None:
        super().__init__(path, policy, Traffic())
        self._pieces = pieces
        self.found: dict[bytes, str] = {}  # Each piece, and the words for its place.

    def enter(self, content: Content, kind: str | None, place: Place) -> None:
        if place.member:
            in_name = self._pieces.within(letters(place.member.encode(errors="replace")))
            self.found.update(dict.fromkeys(in_name, "the name of a member"))
        super().enter(content if kind else Content.of(self._searched(content.chunks(), place)), kind, place)

    def take(self, matches: Iterable[Match], place: Place) -> None:
        super().take(map(self._excusing, matches), place)

    def _excusing(self, match: Match) -> Match:
        """What a blob shares with a value that may stay is no leftover."""
        rules = {match.verdict.rule, match.verdict.rule_in_traffic}
        if match.body:
            # A blob may hold the model's name in the clear, and so share some base64 with a body that names it.
            values = match.body.chunks if self.found else []
        else:
            may_stay = match.fingerprint in self.policy.allowed or rules & self.policy.disable & set(HIGH_RULES)
            values = [match.value] if may_stay else []
        for piece in self._pieces.drop(letters(b"".join(value.core for value in values))) if values else ():
            self.found.pop(piece, None)
        return match

    def _searched(self, chunks: Iterator[bytes], place: Place) -> Iterator[bytes]:
        """A container may give chunks of any size, and these are of about one."""
        overlap, line = b"", place.line + 1
        while chunk := Content.of(chunks).head:
            for at in range(0, len(chunk), 2 * CHUNK):
                text = overlap + chunk[at : at + 2 * CHUNK]
                self._search(text, line, place)
                overlap = text[-_OVERLAP:]
                line += text.count(b"\n") - overlap.count(b"\n")
            yield chunk

    def _search(self, text: bytes, first_line: int, place: Place) -> None:
        text_letters = letters(text)
        if not (new := [piece for piece in self._pieces.within(text_letters) if piece not in self.found]):
            return
        line_ends = list(accumulate(len(letters(line)) for line in text.split(b"\n")))
        member = without_blobs(place.member) if place.member else ""
        for piece in new[:_MOST_PLACED]:
            line = (
                place.anchors[0][1] if place.anchors else first_line + bisect_right(line_ends, text_letters.find(piece))
            )
            self.found[piece] = f"line {line}" + (member and f" of {member}")
        self.found.update(dict.fromkeys(new[_MOST_PLACED:], member or "the file"))
