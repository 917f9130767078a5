"""Decides what each run is: a field's blob, a body, a blob without a key, or none of these."""

from __future__ import annotations

from typing import NamedTuple

from .columns import Columns
from .envelopes import provider_of
from .heads import true_start
from .keys import LOOKBACK, THOUGHT_INFIX, Place, fields_of, lead_of, normal, place_of, plain_place
from .lookalikes import is_stand_in
from .marks import Mark, Search
from .runs import Hold, Run, breaks_off, follow
from .seeds import BASE64, FLOOR, LONGEST_RUN
from .signs import Bounds
from .spelling import one_alphabet, plain
from .stretches import Span
from .support import Verdict, name, verdict_on
from .unkeyed import judge_unkeyed

_SEGMENT_END = BASE64 + b"="
_PRINTABLE = bytes(range(32, 127)) + b"\t\r\n"


class _Previous(NamedTuple):
    end: int
    place: Place
    verdict: Verdict | None


class Judge:
    """Reads the runs of one window in order, since a value may depend on the one before it."""

    def __init__(self, data: bytes, search: Search, earlier: Judge | None = None, shift: int = 0) -> None:
        self.data = data
        self.search = search
        self._previous: _Previous | None = None
        self._bounds: Bounds = earlier._bounds.shifted(shift) if earlier else Bounds()
        self._columns: Columns | None = None
        if earlier:
            self._columns = earlier._columns or Columns(earlier.data, search.extra_keys)
            self._previous = earlier._previous and earlier._previous._replace(end=earlier._previous.end - shift)

    def read(self, stretch: Span, stop: int) -> tuple[int, Mark | None]:
        """Where the run that holds `stretch` ends, and its mark. It has none yet if it ends past `stop`."""
        data = self.data
        start, end = stretch
        if start > 1 and data[start - 1] == ord(".") and data[start - 2] in _SEGMENT_END:
            return end, None  # A later segment of a token, a cookie or a URL.
        place, verdict = self._place(start)
        if not place.fields or (place.separator.isspace() and not verdict):
            stretch, place = self._hidden_place(stretch, place)
        if not place.fields and (body := self._body(stretch, place)):
            return body.end, body
        hold = self._hold(stretch[0], place)
        run = follow(data, stretch, stretch[0] + LONGEST_RUN, hold, masks=bool(place.fields))
        end = max(end, run.end)
        if run.end > stop or len(run.text) + run.padding < FLOOR:
            return end, None
        mark = Mark(run.pieces, run.end, one_alphabet(run.text), run.padding)
        if (infix := run.text.find(THOUGHT_INFIX, 0, 256)) >= 0:
            place = place._replace(key=THOUGHT_INFIX, fields=fields_of(THOUGHT_INFIX), listed=False)
            _trim(mark, infix + len(THOUGHT_INFIX))
        elif hold != "string" and (frame := _frame(data, mark.start, mark.size + run.padding)):
            _trim(mark, *frame)
        is_real = mark.size + mark.padding >= FLOOR and not is_stand_in(run.text[mark.skip :], mark.core, mark.padding)
        if place.fields and not verdict:
            # A stand-in is worth no search for signs, unless real blobs may follow it in a list.
            is_wanted = is_real or place.listed or place.fields[0].otherwise == "nothing"
            verdict = self.verdict(place, mark) if is_wanted else None
            if not (verdict and verdict.certain):
                place = place._replace(lead=lead_of(data, mark.start))
                if body := self._body(stretch, place):
                    return body.end, body
        self._previous = _Previous(run.end, place, verdict)
        return end, mark if is_real and self._settle(mark, run, place, verdict) else None

    def verdict(self, place: Place, mark: Mark) -> Verdict | None:
        verdict = verdict_on(self.data, place, mark, self.search, self._bounds)
        self._bounds.ends[normal(place.key)] = mark.end
        return verdict

    def _settle(self, mark: Mark, run: Run, place: Place, verdict: Verdict | None) -> bool:
        """Gives the mark its rule, if any. False if it is not worth keeping."""
        if not verdict:
            return judge_unkeyed(self.data, mark, run, place, binary=self.search.binary)
        name(mark, place, verdict, verdict.field.rule)
        if not run.padding and place.hold == "string" and breaks_off(self.data, run.end):
            mark.obstacle = "a blob is wrapped in a way that hides where it ends"
        return True

    def _place(self, start: int) -> tuple[Place, Verdict | None]:
        """The value's place, and its verdict if it shares that of the value before."""
        data, previous, extra_keys = self.data, self._previous, self.search.extra_keys
        if previous and previous.verdict and 0 <= start - previous.end < LOOKBACK:
            between = plain(data[previous.end : start])
            # The OpenAI Agents SDK joins several signatures with newlines in one value.
            if not between or (between.isspace() and previous.place.hold != "nothing"):
                return previous.place, previous.verdict
            if previous.place.listed:
                place = place_of(previous.place.lead + b"0" + between, extra_keys)
                if place.listed and place.key == previous.place.key:
                    return previous.place, previous.verdict
        return plain_place(data, start, extra_keys) or place_of(lead_of(data, start), extra_keys), None

    def _hidden_place(self, stretch: Span, place: Place) -> tuple[Span, Place]:
        """The key may head the value's column, or stand before an earlier line of the value."""
        data, start = self.data, stretch[0]
        if data[start - 1 : start] in b',;\t\r\n "' and b":" not in place.separator:
            self._columns = self._columns or Columns(data, self.search.extra_keys)
            if cell := self._columns.place_of(data, *stretch):
                return stretch, cell
        if place.fields:
            return stretch, place
        floor = max(0, self._previous.end) if self._previous else 0
        return true_start(data, start, place, floor, self.search.extra_keys) or (stretch, place)

    def _hold(self, start: int, place: Place) -> Hold:
        if place.fields or place.hold == "block" or THOUGHT_INFIX in self.data[start : start + 200]:
            return place.hold
        return "nothing" if provider_of(one_alphabet(self.data[start : start + 8])) else "no key"

    def _body(self, stretch: Span, place: Place) -> Mark | None:
        return self.search.claim(self.data, stretch, place) if self.search.claim else None


def _trim(mark: Mark, skip: int, length: int | None = None) -> None:
    mark.skip = skip
    mark.core = mark.core[skip:][:length]
    mark.size = len(mark.core)


def _frame(data: bytes, start: int, length: int) -> tuple[int, int] | None:
    """In a binary format, a length's last byte or the next tag may look like base64. What to skip, and keep."""
    if start < 2 or not data[start - 2 : start].translate(None, _PRINTABLE):
        return None
    for skip in (1, 0):
        before, last = data[start - 2 + skip : start + skip]
        declared = (
            last if before in (0x8C, 0xD9, 0xC4, 0x78, 0x00) else -1,  # Pickle, MessagePack and CBOR.
            before << 8 | last,
            last << 7 | before & 0x7F if before > 0x7F else -1,  # A protobuf varint.
        )
        for size in declared:
            if size >= FLOOR and 0 <= length - skip - size <= 2:
                return skip, size
    return None
