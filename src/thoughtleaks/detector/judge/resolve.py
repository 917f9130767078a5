"""What only the whole file can settle: whether it shows model traffic, and which runs are copies."""

from collections import deque
from collections.abc import Iterator
from typing import Generic, TypeVar

from ..catalog.rules import HIGH_RULES
from ..catalog.sizes import OPAQUE_RUN
from ..lookup import has_envelope
from ..records import Match
from ..traffic import Traffic
from .copies import KnownBlobs

Place = TypeVar("Place")  # The caller's own note of where a text came from.
Other = TypeVar("Other")

MOST_KEPT = 32 * 1024 * 1024  # Bytes of runs that wait to be compared with a blob found later.
_MATCH_SIZE = 800
_LONGEST_PIECE = 16  # Of letters and digits, which no spelling escapes.


class Resolver(Generic[Place]):
    """Takes the matches of one file, and gives back those that are findings, each with its final rule."""

    def __init__(self) -> None:
        self._waiting: deque[tuple[Match, Traffic, Place]] = deque()
        self._waiting_size = 0
        self._compared: list[tuple[Match, Traffic, Place]] = []
        self._blobs = KnownBlobs()
        # A piece of each blob that is short and has no envelope. Only with these can the prefilter see its copies.
        self.plain_pieces: set[bytes] = set()

    def add(self, match: Match, traffic: Traffic, place: Place) -> bool:
        """True if the match is settled at once, as a blob under its `rule_in_traffic`."""
        if match.verdict.field and _rule(match, traffic) in HIGH_RULES:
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
        self._blobs.absorb(other._blobs)
        other._blobs = KnownBlobs()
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
        self._blobs.add(match)
        core = match.value.core
        if 0 < len(core) < OPAQUE_RUN and match.value.form == "base64" and not has_envelope(core):
            self.plain_pieces.add(max(core.replace(b"+", b"/").split(b"/"), key=len)[:_LONGEST_PIECE])

    def _compare_oldest(self) -> None:
        match, traffic, place = self._waiting.popleft()
        self._waiting_size -= match.length + _MATCH_SIZE
        found = [] if match.verdict.field else list(self._blobs.copies_in(match))
        if not found and match.fingerprint:  # It has a rule of its own, at least in model traffic.
            found = [match]
        for one in found:
            self._compared.append((one._replace(value=one.value._replace(core=b"")), traffic, place))


def _rule(match: Match, traffic: Traffic) -> str | None:
    rule, in_traffic = match.verdict[:2]
    return in_traffic if in_traffic and traffic.is_known else rule
