"""Where in a file a walk saw something, and the findings and problems that follow from it."""

from binascii import b2a_base64
from bisect import bisect_right
from typing import NamedTuple

from ..containers.content import UnopenedError
from ..containers.kinds import KINDS
from ..detector import HIGH_RULES, Match, Traffic, fingerprint_of, is_rare_key, shows_traffic
from ..records import Finding, Outcome, Policy, Problem
from .names import without_blobs

_TELLING_START = 48  # Two values that have so many first characters in common are copies of one blob.


class Step(NamedTuple):
    """One container on the way to a text, and which of its parts leads there."""

    kind: str
    part: int  # A part's index, or the offset of an encoded body.
    body: Match | None = None


class Place(NamedTuple):
    """Where in the file a text is."""

    name: str
    traffic: Traffic
    route: tuple[Step, ...] = ()
    member: str | None = None
    # In a body, where each chunk starts, with its line and column in the text around the outermost body.
    anchors: tuple[tuple[int, int, int], ...] = ()
    line: int = 0  # Lines before the text, for a table's later rows.
    is_leftover: bool = False
    why_unscrubbable: str | None = None
    is_binary: bool = False
    is_guessed: bool = False  # It lies in a body that only its shape has declared.

    @property
    def is_whole_file(self) -> bool:
        """As opposed to one message in a body or a cell. It may be packed, or a member of an archive."""
        kinds = [KINDS.get(step.kind) for step in self.route]
        return all(kind and (kind.archive or kind.compression) for kind in kinds)

    def position_of(self, match: Match) -> tuple[int, int]:
        if not self.anchors:
            return self.line + match.line, match.column
        return self.anchors[bisect_right(self.anchors, match.start, key=lambda anchor: anchor[0]) - 1][1:]


class Located(NamedTuple):
    """A finding, with what it takes to replace its blob."""

    finding: Finding
    match: Match
    route: tuple[Step, ...]
    why_unscrubbable: str | None


class Unopened(NamedTuple):
    place: Place
    kind: str
    error: UnopenedError | None  # None if the user asked for it not to be opened.
    is_read_to_a_cut: bool = False  # It only ends too soon, and all that there is of it has been read.


class Findings:
    """Gathers the findings of one file. With `locate`, it also keeps what scrubbing needs."""

    def __init__(self, path: str, policy: Policy, *, locate: bool) -> None:
        self._path, self._policy = path, policy
        self.outcome = Outcome()
        self.located: list[Located] | None = [] if locate else None
        self._in_leftovers: list[tuple[Match, Place, str]] = []
        self._starts: set[bytes] = set()  # Of the blobs in containers, which leftover bytes may repeat.

    def add(self, match: Match, place: Place, rule: str) -> None:
        if place.is_leftover:
            self._in_leftovers.append((match, place, rule))
        else:
            self._add(match, place, rule)

    def allow_raw_bytes(self, cell: bytes) -> None:
        """An allowlist of version 1 names a pickle's raw bytes by their own hash, and not by that of their base64."""
        if fingerprint_of(cell) not in self._policy.allowed:
            return
        fingerprint = fingerprint_of(b2a_base64(cell).rstrip(b"=\n"))
        self._policy = self._policy._replace(allowed=self._policy.allowed | {fingerprint})
        kept = [finding for finding in self.outcome.findings if finding.fingerprint != fingerprint]
        self.outcome.allowed += len(self.outcome.findings) - len(kept)
        self.outcome.findings = kept
        self.located = self.located and [one for one in self.located if one.finding.fingerprint != fingerprint]

    def close(self, unopened: list[Unopened]) -> None:
        if self._in_leftovers:
            self._add_leftovers()
        if unopened:
            _add_problems(self._path, unopened, self.outcome)

    def _add_leftovers(self) -> None:
        """Leftover bytes often repeat a blob, whole or cut short. Only a blob that is new is reported, and once."""
        intact = {finding.fingerprint for finding in self.outcome.findings}
        new: dict[str, Finding] = {}
        for match, place, rule in sorted(self._in_leftovers, key=lambda leftover: -leftover[0].length):
            is_known = match.fingerprint in intact or match.value.core[:_TELLING_START] in self._starts
            if match.fingerprint in new:  # A scrub must still replace each copy.
                self._locate(new[match.fingerprint], match, place)
            elif not is_known and (finding := self._add(match, place, rule)):
                new[match.fingerprint] = finding

    def _add(self, match: Match, place: Place, rule: str) -> Finding | None:
        """None if the settings let it pass."""
        is_high = rule in HIGH_RULES
        if rule in self._policy.disable:
            return None
        if is_high and place.route and len(match.value.core) >= _TELLING_START:
            self._starts.add(match.value.core[:_TELLING_START])
        if match.fingerprint in self._policy.allowed or (match.silenced and not is_high):
            self.outcome.allowed += 1
            return None
        finding = Finding(
            self._path,
            *place.position_of(match),
            rule,
            "high" if is_high else "low",
            match.verdict.provider,
            match.verdict.field,
            match.length,
            match.fingerprint,
            tuple([step.kind for step in place.route]) if place.route else (),
            place.member and without_blobs(place.member),
        )
        self.outcome.findings.append(finding)
        self._locate(finding, match, place)
        return finding

    def _locate(self, finding: Finding, match: Match, place: Place) -> None:
        why_unscrubbable = _why_unscrubbable(match, place)
        # A doubt about a blob's end does not count, since `scrub` settles most of those.
        if why_unscrubbable not in (None, match.value.doubt) and finding.confidence == "high":
            self.outcome.unscrubbable.add(self._path)
        if self.located is None:
            return
        if not place.is_leftover:  # A scrub reads such a blob again as it replaces it, so it need not be held.
            match = match._replace(value=match.value._replace(core=b""))
        self.located.append(Located(finding, match, place.route, why_unscrubbable))


def _why_unscrubbable(match: Match, place: Place) -> str | None:
    # A container that is put together again drops its leftover bytes.
    if place.why_unscrubbable or place.is_leftover:
        return place.why_unscrubbable
    if not place.is_binary and match.value.framing == "text":
        return match.value.doubt
    if place.is_whole_file:
        return "it is a binary file, which may have checksums or offsets"
    if match.value.framing != "confirmed":
        return "nothing in its binary data confirms where a blob ends"
    return None


def _add_problems(path: str, unopened: list[Unopened], outcome: Outcome) -> None:
    """One problem for each kind of container and reason, however many members have it."""
    alike: dict[tuple[str, str], list[Unopened]] = {}
    for failure in unopened:
        alike.setdefault((failure.kind, str(failure.error or "was not opened (--no-unpack)")), []).append(failure)
    for (kind, reason), failures in alike.items():
        problem = Problem(path, f"{kind} data{_where(failures)} {reason}")
        if any(_is_an_error(path, failure) for failure in failures):
            outcome.errors.append(problem)
        else:
            outcome.not_inspected.append(problem)


def _where(failures: list[Unopened]) -> str:
    members = list(dict.fromkeys(failure.place.member for failure in failures if failure.place.member))
    words = ""
    if members:
        words += f" in {without_blobs(members[0])}"
    if len(members) > 1:
        words += f" and {len(members) - 1:,} more"
    if anchors := failures[0].place.anchors:
        _, line, _ = anchors[0]
        words += f" at line {line}"
    return words


def _is_an_error(path: str, failure: Unopened) -> bool:
    if failure.error is None:
        return False
    return failure.error.sound or _shows_traffic(path, failure.place, failure.error)


def _shows_traffic(path: str, place: Place, error: UnopenedError) -> bool:
    """By the file's own name, not its folder's; by the names inside it; or by what could be read."""
    names = f"{path.rpartition('/')[2]} {place.member or ''} {error.readable}"
    return (
        shows_traffic(names.encode(errors="replace"))
        or any(name.lower().endswith(".eval") or is_rare_key(name) for name in names.split())  # Inspect's logs.
        or (not error.readable and place.traffic.is_known)
    )
