"""What only the whole file can settle: whether it shows model traffic, and which runs are copies."""

from collections import deque
from collections.abc import Iterator
from typing import Generic, NamedTuple, TypeVar

from .catalog.rules import HIGH_RULES
from .catalog.sizes import MOST_GLUED, OPAQUE_RUN
from .lookup import provider_of
from .placeholder import fingerprint_of
from .records import Match, Value, Verdict
from .traffic import Traffic

Place = TypeVar("Place")  # The caller's own note of where a text came from.
Other = TypeVar("Other")

MOST_KEPT = 32 * 1024 * 1024  # Bytes of runs that wait to be compared with a blob found later.
_MATCH_SIZE = 800
_PROBE = slice(24, 40)  # Past the envelope, which many blobs share.
_LONGEST_PIECE = 16  # Of letters and digits, which no spelling escapes.
_MOST_ALIKE = 16  # Blobs with one probe that are worth comparing.


class _Blob(NamedTuple):
    probe: bytes
    size: int
    fingerprint: str
    verdict: Verdict
    is_sure: bool  # Of where it ends. Only then does it tell where a copy ends.


class Resolver(Generic[Place]):
    """Takes the matches of one file, and gives back those that are findings, each with its final rule."""

    def __init__(self) -> None:
        self._waiting: deque[tuple[Match, Traffic, Place]] = deque()
        self._waiting_size = 0
        self._compared: list[tuple[Match, Traffic, Place]] = []
        self._new_blobs: list[_Blob] = []  # Most files have no run to compare, so the index waits too.
        self._blobs: dict[bytes, dict[str, _Blob]] = {}
        # A piece of each blob that is short and has no envelope. Only with these can the prefilter see its copies.
        self.plain_pieces: set[bytes] = set()

    def add(self, match: Match, traffic: Traffic, place: Place) -> bool:
        """True if the match is settled at once, as a blob under its `rule_in_traffic`."""
        verdict = match.verdict
        if verdict.field and verdict.rule_in_traffic in HIGH_RULES and (verdict.rule in HIGH_RULES or traffic.so_far()):
            traffic.is_known = True
            self._remember(match)
            return True
        self._waiting.append((match, traffic, place))
        self._waiting_size += match.length + _MATCH_SIZE
        while self._waiting_size > MOST_KEPT:
            self._compare_oldest()
        return False

    def absorb(self, other: "Resolver[Other]") -> Iterator[tuple[Match, Traffic, Other]]:
        """Learns the blobs of another section of the file. Gives what is unsettled there, to be added here."""
        self._new_blobs += (*other._new_blobs, *(blob for alike in other._blobs.values() for blob in alike.values()))
        other._new_blobs, other._blobs = [], {}
        yield from (*other._compared, *other._waiting)

    def close(self) -> Iterator[tuple[Match, Place]]:
        """The matches that had to wait."""
        for match, traffic, _ in self._waiting:
            if _rule(match, traffic) in HIGH_RULES:
                self._remember(match)
        while self._waiting:
            self._compare_oldest()
        compared, self._compared = self._compared, []
        for match, traffic, place in compared:
            if rule := _rule(match, traffic):
                yield match._replace(verdict=match.verdict._replace(rule=rule)), place

    def _remember(self, match: Match) -> None:
        core = match.value.core
        is_sure = match.value.framing != "unconfirmed" and not match.value.doubt
        self._new_blobs.append(_Blob(core[_PROBE], len(core), match.fingerprint, match.verdict, is_sure))
        if 0 < len(core) < OPAQUE_RUN and match.value.form == "base64" and not provider_of(core):
            self.plain_pieces.add(max(core.replace(b"+", b"/").split(b"/"), key=len)[:_LONGEST_PIECE])

    def _compare_oldest(self) -> None:
        match, traffic, place = self._waiting.popleft()
        self._waiting_size -= match.length + _MATCH_SIZE
        for blob in self._new_blobs:
            alike = self._blobs.setdefault(blob.probe, {})
            known = alike.get(blob.fingerprint)
            if len(alike) < _MOST_ALIKE and (not known or (blob.verdict.field and blob.is_sure >= known.is_sure)):
                alike[blob.fingerprint] = blob
        self._new_blobs = []
        copies = [] if match.verdict.field else list(self._copies_in(match))
        for one in copies or [match] * bool(match.verdict.rule or match.verdict.rule_in_traffic):
            self._compared.append((one._replace(value=one.value._replace(core=b"")), traffic, place))

    def _copies_in(self, match: Match) -> Iterator[Match]:
        """A run may hold several known blobs, with a few other characters around each."""
        core, at, last = match.value.core, 0, MOST_GLUED
        while self._blobs and at <= min(last, len(core) - _PROBE.stop):
            alike = self._blobs.get(core[at + _PROBE.start : at + _PROBE.stop])
            same = alike and [
                one for one in alike.values() if fingerprint_of(core[at : at + one.size]) == one.fingerprint
            ]
            if not same:
                at += 1
                continue
            blob = max(same, key=lambda one: (one.verdict.field is not None, one.size))
            verdict = Verdict(blob.verdict.rule_in_traffic, None, blob.verdict.provider)
            yield _narrowed(match, at, blob)._replace(verdict=verdict, fingerprint=blob.fingerprint)
            at += blob.size
            last = at + MOST_GLUED


def _rule(match: Match, traffic: Traffic) -> str | None:
    rule, in_traffic = match.verdict[:2]
    return in_traffic if in_traffic and in_traffic != rule and traffic.so_far() else rule


def _narrowed(match: Match, skip: int, blob: _Blob) -> Match:
    """The match of a copy, which may be only a part of its run."""
    value, (start, end), size = match.value, match.value.pieces[0], blob.size
    framing = "confirmed" if blob.is_sure and value.framing != "text" else value.framing
    if size == len(value.core):
        return match._replace(value=value._replace(doubt=None if blob.is_sure else value.doubt, framing=framing))
    if end - start != len(value.core):
        return match._replace(value=value._replace(doubt="a copy of a blob is joined to other text"))
    is_tail = skip + size == len(value.core)
    first, last = start + skip, start + skip + size
    inner = Value([(first, last)], value.end if is_tail else last, b"", framing=framing)
    place = match._replace(start=match.base + first, end=match.base + inner.end, column=match.column + skip)
    return place._replace(value=inner, length=size + value.padding * is_tail)
