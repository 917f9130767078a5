"""Decides what each run is: a field's blob, a body, a blob without a key, or none of these."""

from __future__ import annotations

from typing import NamedTuple

from . import lookalikes, signs
from .columns import Columns
from .envelopes import agrees_with_envelope, provider_of
from .fields import Field
from .gaps import QUOTE
from .heads import true_start
from .keys import LOOKBACK, THOUGHT_INFIX, Place, fields_of, lead_of, normal, place_of
from .marks import Mark, Search
from .runs import Run, Span, follow
from .seeds import BASE64, DIGITS, FLOOR, LONGEST_RUN, OPAQUE_RUN, SEED, looks_random
from .spelling import CHAR, characters, one_alphabet, pattern, plain

_SEGMENT_END = BASE64 + b"="
_PRINTABLE = bytes(range(32, 127)) + b"\t\r\n"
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
        self.columns: Columns | None = None
        if earlier:
            self.columns = earlier.columns or Columns(earlier.data, search.extra_keys)
            self.previous = earlier.previous and earlier.previous._replace(end=earlier.previous.end - shift)
            self.last_of_key = {key: end - shift for key, end in earlier.last_of_key.items() if end > shift}

    def read(self, stretch: Span, stop: int) -> tuple[int, list[Mark]]:
        """Where the run that holds `stretch` ends, and its marks. None yet if it ends past `stop`."""
        data = self.data
        start, end = stretch
        if data[start - 1 : start] == b"." and data[start - 2 : start - 1] in _SEGMENT_END and start > 1:
            return end, []  # A later segment of a token, a cookie or a URL.
        place, verdict = self._place(start)
        if not place.fields and data[start - 1 : start] in b',;\t\n"' and b":" not in place.separator:
            self.columns = self.columns or Columns(data, self.search.extra_keys)
            place = self.columns.place_of(data, start, end) or place
        if not place.fields and (earlier := true_start(data, start, place, self._floor(), self.search.extra_keys)):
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
        if fallback and self.search.traffic.so_far():  # Then a sign can only pick an earlier entry.
            earlier = place.fields[: place.fields.index(fallback)]
            if not signs.may_be_near(self.data, earlier, span):
                return Verdict(fallback, True)
            field = signs.supported_field(self.data, place._replace(fields=earlier), span, floor, far=False)
            return Verdict(field or fallback, True)
        field = signs.supported_field(self.data, place, span, floor, far=False)
        if not field and key != b"id":
            field = signs.supported_field(self.data, place, span, floor, far=True)
        if field:
            return Verdict(field, enveloped or not field.weak or place.vouched)
        if place.vouched:
            return Verdict(
                fallback or next((f for f in place.fields if f.otherwise != "never"), place.fields[-1]), True
            )
        # Any Fernet token starts as OpenAI's blobs do. The other envelopes are as good as traffic for a rare key.
        is_rare = fallback is not None and fallback.otherwise == "traffic"
        return fallback and Verdict(fallback, is_rare and provider_of(mark.core) not in (None, "openai"))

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

    def _floor(self) -> int:
        return max(0, self.previous.end) if self.previous else 0

    def _remember(self, place: Place, verdict: Verdict | None, end: int) -> None:
        self.previous = _Previous(end, place, verdict)
        if place.fields:
            self.last_of_key[normal(place.key)] = end

    def _body(self, stretch: Span, place: Place) -> Mark | None:
        return self.search.claim(self.data, stretch, place) if self.search.claim else None

    def _goes_on(self, end: int) -> bool:
        """Whether an open string breaks off at `end`, with more opaque text on the next line."""
        after = self.data[end : end + 600]
        if after[:1] in (b'"', b"'", b".", b"") or pattern(QUOTE).match(plain(after[:200])):
            return False
        rest = plain(after).partition(b"\n")[2].partition(b"\n")[0].partition(b'"')[0]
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
    before = data[max(0, start - 2) : start]
    return bool(before.translate(None, _PRINTABLE))


def _framed_length(data: bytes, start: int, length: int) -> int | None:
    """The length that the run's first byte declares, if that byte is really a length prefix."""
    last, before = data[start], data[start - 1]
    declared = {
        last if before in (0x8C, 0xD9, 0xC4, 0x78, 0x00) else -1,  # Pickle, MessagePack and CBOR.
        before << 8 | last,
        last << 7 | before & 0x7F if before > 0x7F else -1,  # A protobuf varint.
    }
    return next((size for size in declared if 0 <= length - 1 - size <= 1), None)
