"""Decides what each run is: a field's blob, a body, a blob without a key, or none of these."""

from __future__ import annotations

from typing import NamedTuple

from . import lookalikes, signs
from .envelopes import agrees_with_envelope, holds_envelope, provider_of
from .fields import Field
from .gaps import QUOTE, gap_at, margin_at
from .keys import LOOKBACK, THOUGHT_INFIX, Place, fields_of, lead_of, may_hold_key, normal, place_of
from .marks import OPAQUE_RUN, Mark, Search
from .runs import Run, Span, follow, stretch_end, stretches
from .seeds import DIGITS, FLOOR, SEED, looks_random
from .spelling import CHAR, characters, one_alphabet, pattern, plain, unwrapped

LONGEST_RUN = 16 * 1024 * 1024  # A longer one is judged as several, so that memory stays bounded.
_CONTROL = rb"[\x00-\x06\x0e-\x1a\x1c\x1d\x1f]"


class Verdict(NamedTuple):
    field: Field
    certain: bool  # Otherwise it holds only if the file shows model traffic.


class _Previous(NamedTuple):
    end: int
    place: Place
    verdict: Verdict | None


class Judge:
    """Reads the runs of one window in order, since a value may depend on the one before it."""

    def __init__(self, data: bytes, search: Search, earlier: Judge | None = None, shift: int = 0) -> None:
        self.data = data
        self.search = search
        self.previous: _Previous | None = None
        self.last_of_key: dict[bytes, int] = {}
        if earlier:
            self.previous = earlier.previous and earlier.previous._replace(end=earlier.previous.end - shift)
            self.last_of_key = {key: end - shift for key, end in earlier.last_of_key.items() if end > shift}

    def read(self, stretch: Span, stop: int) -> tuple[int, list[Mark]]:
        """Where the run that holds `stretch` ends, and its marks. None yet if it ends past `stop`."""
        data = self.data
        start, end = stretch
        if end - start < FLOOR and data[end : end + 1] in b"(:,;)" and not self._after_break(start):
            return end, []
        place, verdict = self._place(start)
        if not place.fields and (earlier := self._earlier_start(start, place)):
            stretch, place = earlier
        if not place.fields and (body := self._body(stretch, place)):
            return body.end, [body]
        hold = (
            place.hold
            if place.fields or place.hold == "block" or THOUGHT_INFIX in data[start : start + 200]
            else "nothing"
        )
        run = follow(data, stretch, stretch[0] + LONGEST_RUN, hold, masks=bool(place.fields))
        if run.end > stop:
            return run.end, []
        if len(run.text) + run.padding < FLOOR:
            return max(run.end, end), []
        mark = Mark(run.pieces, run.end, one_alphabet(run.text), run.padding)
        if (infix := run.text.find(THOUGHT_INFIX, 0, 256)) >= 0:
            place = Place(THOUGHT_INFIX, fields_of(THOUGHT_INFIX), place.lead, place.separator)
            _trim(mark, infix + len(THOUGHT_INFIX))
        elif _is_binary(data, mark.start) and (framed := _framed_length(data, mark.start, mark.size + run.padding)):
            _trim(mark, 1, framed)
        if place.fields and not verdict:
            verdict = self.verdict(place, mark)
            if not (verdict and verdict.certain) and (body := self._body(stretch, place)):
                return body.end, [body]
        self._remember(place, verdict, run.end)
        return max(run.end, end), self._marks(mark, run, place, verdict)

    def _marks(self, mark: Mark, run: Run, place: Place, verdict: Verdict | None) -> list[Mark]:
        if mark.size + mark.padding < FLOOR or lookalikes.is_stand_in(run.text[mark.skip :], mark.core, mark.padding):
            return []
        if verdict:
            name(mark, place, verdict, verdict.field.rule)
            if not run.padding and place.hold == "string" and self._goes_on(run.end):
                mark.obstacle = "a blob is wrapped in a way that hides where it ends"
            return [mark]
        provider = provider_of(mark.core)
        if not provider and lookalikes.is_known_format(mark.core):
            return []
        # Under `data` or `content` an envelope is support enough, at any length.
        floor = FLOOR if place.fields and provider else OPAQUE_RUN
        if mark.size + mark.padding < floor or not (provider or self._is_bare(run)):
            return [mark]
        if lookalikes.is_accounted_for(self.data, mark.start, run.end, place):
            return [mark]
        bare = "bare-blob" if self._is_bare(run) and not self._in_binary(mark.start) else None
        mark.provider = provider
        mark.if_traffic = "unkeyed-blob" if provider else bare
        mark.rule = None if lookalikes.names_signature(place) else bare
        return [mark]

    def _is_bare(self, run: Run) -> bool:
        """Whether the run is opaque without joining any lines."""
        whole = len(run.pieces) == 1
        text = run.text + b"=" * run.padding if whole else characters(self.data[slice(*run.pieces[0])])
        if len(text) < OPAQUE_RUN or not any(digit in text for digit in DIGITS):
            return False
        return bool(provider_of(one_alphabet(text[:16]))) or not lookalikes.is_not_random(text)

    def _in_binary(self, start: int) -> bool:
        return self.search.binary or bool(pattern(_CONTROL).search(self.data, max(0, start - 32), start))

    def verdict(self, place: Place, mark: Mark) -> Verdict | None:
        """Which of its key's fields the value is, if it has the support that one needs."""
        first = place.fields[0]
        if first.otherwise == "nothing":
            return Verdict(first, True)
        key = normal(place.key)
        enveloped = agrees_with_envelope(mark.core[:16])
        if not enveloped and lookalikes.is_known_format(mark.core) and key in (b"data", b"content"):
            return None
        usable = ("traffic", "envelope and traffic") if enveloped else ("traffic",)
        fallback = next((field for field in place.fields if field.otherwise in usable), None)
        span, floor = (mark.start, mark.end), self.last_of_key.get(key, 0)
        field = signs.supported_field(self.data, place, span, floor, far=False)
        if not field and not (fallback and self.search.traffic.so_far()) and key != b"id":
            field = signs.supported_field(self.data, place, span, floor, far=True)
        if field and not (field.weak and fallback):
            return Verdict(field, enveloped or not field.weak)
        if place.vouched:
            return Verdict(
                fallback or next((f for f in place.fields if f.otherwise != "never"), place.fields[-1]), True
            )
        if field:
            return Verdict(field, enveloped)
        return Verdict(fallback, False) if fallback else None

    def _place(self, start: int) -> tuple[Place, Verdict | None]:
        """The value's place, and its verdict if it shares that of the value before."""
        data, previous = self.data, self.previous
        if previous and 0 <= start - previous.end < LOOKBACK:
            between = plain(data[previous.end : start])
            # The OpenAI Agents SDK joins several signatures with newlines in one value.
            if previous.verdict and not between.strip() and (not between or previous.place.hold != "nothing"):
                return previous.place, previous.verdict
            if previous.place.listed:
                place = place_of(previous.place.lead + b"0" + between, self.search.extra_keys)
                if place.listed and place.key == previous.place.key:
                    return place._replace(lead=previous.place.lead), previous.verdict
        return place_of(lead_of(data, start), self.search.extra_keys), None

    def _remember(self, place: Place, verdict: Verdict | None, end: int) -> None:
        self.previous = _Previous(end, place, verdict)
        if place.fields:
            self.last_of_key[normal(place.key)] = end

    def _body(self, stretch: Span, place: Place) -> Mark | None:
        return self.search.claim(self.data, stretch, place) if self.search.claim else None

    def _after_break(self, start: int) -> bool:
        before = self.data[max(0, start - 80) : start].rstrip(b" ")
        return before[-1:] in (b"\n", b"m", b">", b"\x82") or before.endswith((b"\\n", b"..."))

    def _earlier_start(self, start: int, place: Place) -> tuple[Span, Place] | None:
        """The true start of a blob whose first line was too short to be noticed."""
        data = self.data
        since_piece = pattern(rb"[+/-]").split(place.separator)[-1]
        if pattern(rb"[:={(,]|\[(?![\w .:*-]*\])").search(since_piece):
            return None
        if not (
            may_hold_key(place.lead, self.search.extra_keys) or holds_envelope(place.lead + data[start : start + 8])
        ):
            return None
        low = max(0, start - 1500, self.previous.end if self.previous else 0)
        for first in reversed(list(stretches(data, low, start, start + SEED))[-24:]):
            if first[1] > start:  # YAML has folded the line inside an escape.
                first = first[0], stretch_end(data, first[0], first[0] + LONGEST_RUN)
            elif not gap_at(data, first[1], start + 1) and not margin_at(data, first[1], start + SEED):
                continue
            found = place_of(lead_of(data, first[0]), self.search.extra_keys)
            hold = found.hold if found.fields else "string"
            run = follow(data, first, start + 4 * FLOOR, hold, masks=bool(found.fields))
            if run.end <= start:
                continue
            head = run.text[:256]
            if found.fields and hold == "nothing" and first[1] - first[0] > 3 and not looks_random(head[:12]):
                continue
            if found.fields or provider_of(one_alphabet(head)) or THOUGHT_INFIX in head:
                return first, found if found.fields else found._replace(separator=found.separator + b":|\n")
        return None

    def _goes_on(self, end: int) -> bool:
        """Whether an open string breaks off at `end`, with more opaque text on the next lines."""
        after = self.data[end : end + 600]
        if after[:1] in (b'"', b"'", b".", b"") or pattern(QUOTE).match(plain(after[:200])):
            return False
        rest = unwrapped(plain(after)).partition(b'"')[0] if b"\n" in plain(after) else b""
        pieces = pattern(CHAR + b"{%d,}" % SEED).findall(rest)
        return any(looks_random(piece) and not provider_of(one_alphabet(piece)) for piece in pieces)


def name(mark: Mark, place: Place, verdict: Verdict, rule: str) -> None:
    """Gives the mark its rule, provider and field."""
    if verdict.certain:
        mark.rule = rule
    else:
        mark.if_traffic = rule
    from_envelope = "openai" if mark.core.startswith(b"gAAAAA") else provider_of(mark.core)
    mark.provider = from_envelope if from_envelope == "openai" else verdict.field.provider or from_envelope
    # A key is printed, so it must be a name and not the end of some run.
    key = place.key
    if len(key) > 48 or (len(key) > 20 and any(digit in key for digit in DIGITS)):
        key = verdict.field.keys.encode().split()[0].lstrip(b"*")
    mark.field = key.decode("ascii")


def _trim(mark: Mark, skip: int, length: int | None = None) -> None:
    mark.skip = skip
    mark.core = mark.core[skip:][:length]
    mark.size = len(mark.core)


def _is_binary(data: bytes, start: int) -> bool:
    return start > 0 and not 9 <= data[start - 1] < 127


def _framed_length(data: bytes, start: int, length: int) -> int | None:
    """The length that the run's first byte declares, if that byte is really a length prefix."""
    last, before = data[start], data[start - 1]
    declared = {
        last if before in (0x8C, 0xD9, 0xC4, 0x78, 0x00) else -1,  # Pickle, MessagePack and CBOR.
        before << 8 | last,
        last << 7 | before & 0x7F if before > 0x7F else -1,  # A protobuf varint.
    }
    return next((size for size in declared if 0 <= length - 1 - size <= 1), None)
