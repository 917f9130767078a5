"""Takes each candidate of one window through the stages: key, value, decision."""

from bisect import bisect_right
from collections.abc import Iterator

from .catalog import sizes
from .catalog.bodies import NOTICED_STARTS
from .catalog.envelopes import INFIX
from .catalog.sizes import KEY_REACH, LONGEST_RUN, OPAQUE_RUN, SHORTEST_BLOB
from .context.collection import Collection, key_around
from .context.key import key_before
from .context.support import Support
from .judge.decide import decide
from .lookup import fields_of, has_envelope, is_naming, one_alphabet
from .prefilter.values import run_start
from .randomness import BASE64, changes_case
from .read import raw
from .read.framing import frame_of, is_in_binary
from .read.gaps import gap_at, margin_at, next_chunk_at
from .read.pieces import after_characters, pieces
from .read.wrapping import read_value
from .records import Body, Candidate, Form, Key, Last, Search, Span, Value, Verdict
from .search import pattern
from .slices import bytes_after, bytes_before
from .spelling import HEX, characters, plain

_Read = tuple[list[Key], Value]

_INFIX_KEY = Key(INFIX, fields_of(INFIX), is_real=True)
_VALUE_OPENERS = (b":", b"=", b"(", b"{", b"[")
_WHOLE_STRING = rb'(?<=[:,\[{ ]")[\w+/=-]*"(?:[,:\]]|\s*})'
_WORD = rb"[A-Z]?[a-z]{3,}|[A-Z]{3,}|-[+-]+"  # Or a table's rule.
_LONGEST_JOINT = 12  # Between two blobs in one string.
_AFTER_A_PIECE = 4  # Its padding, its quote and a comma.


class Reader:
    """Reads in order, since a value ends where the next may begin, and may share its key."""

    def __init__(
        self, text: bytes, search: Search, places: list[Span], collections: list[Collection], start: int, last: Last
    ) -> None:
        self._text, self._search = text, search
        self._places, self._collections = places, collections
        self._support = Support(text)
        self.done = start  # Nothing before this is read again.
        self.last = last
        self._last_escape = 0  # Every literal that opens before this one has been tried.

    def read(self, candidate: Candidate) -> Iterator[tuple[Value, Verdict | Body | None]]:
        """The values that begin in `candidate`, or that reach into it from an earlier line."""
        start, end, form = candidate
        while (start := max(start, self.done)) < end:
            found = self._next_run(start, end) if form == "base64" else self._raw_bytes(candidate[0], form)
            if not found:
                return
            keys, value = found
            decision = decide(self._text, keys, value, self._search, self._support)
            self.done = decision.chunks[-1].end if isinstance(decision, Body) else value.end
            self.last = keys[0], value.pieces[0][0], value.end
            yield value, decision

    def _next_run(self, start: int, end: int) -> _Read | None:
        text = self._text
        for piece in pieces(text, start, end, start + LONGEST_RUN, is_run=True):
            if not _is_worth_reading(text, *piece):
                continue
            if not _is_quoted(text, piece[0]) and is_in_binary(text, piece[0]):
                return self._in_binary(piece)
            keys = self._keys(*piece)
            starts_value = keys[0].fields or keys[0].separator.rstrip(b" \\\"'").endswith(_VALUE_OPENERS)
            return (not starts_value and self._from_earlier_line(piece)) or self._value(keys, piece)
        return None

    def _keys(self, start: int, end: int) -> list[Key]:
        """The value's own key and, unless that names it as something else, its collection's."""
        text, (last_key, last_start, last_end) = self._text, self.last
        # The OpenAI Agents SDK joins several signatures with newlines, and an endless run is read in parts.
        if last_key.fields and 0 <= start - last_end < _LONGEST_JOINT:
            between = plain(text[last_end:start])
            if not between or (between.isspace() and last_key.holder != "nothing"):
                return [last_key._replace(collection=last_key.collection or (last_start, last_end))]
        key = key_before(text, start, self._search.extra_keys)
        outer = self._collections and key_around(text, self._collections, start, end)
        if not outer or (key.is_real and is_naming(key.name) and not (outer.labels or _is_enveloped(text[start:end]))):
            return [key]
        return [key, outer]

    def _value(self, keys: list[Key], first: Span) -> _Read:
        text, key = self._text, keys[0]
        if len(keys) > 1:
            key = key._replace(fields=keys[1].fields, labels=b"" if key.fields else keys[1].labels)
        if not key.fields and key.holder == "string" and INFIX not in bytes_after(text, first[0], OPAQUE_RUN):
            key = Key()  # With no key, the quote before it may be anybody's.
        spans, end, core, padding, form, doubt, _ = read_value(text, first, key, first[0] + LONGEST_RUN)
        if 0 <= (infix := core.find(INFIX, 0, OPAQUE_RUN)) < len(core) - len(INFIX):
            keys, core = [_INFIX_KEY], core[infix + len(INFIX) :]
            spans = after_characters(text, spans, infix + len(INFIX))
        elif core.startswith(b"0x") and _is_long_hex(core[2:]):
            core, spans = core[2:], after_characters(text, spans, 2)
        form = "hex" if _is_long_hex(core) else form
        return keys, Value(spans, end, one_alphabet(core), padding, form, doubt)

    def _in_binary(self, piece: Span) -> _Read:
        if not (frame := frame_of(self._text, piece)):
            keys, value = self._value(self._keys(*piece), piece)
            return keys, value._replace(framing="unconfirmed")
        header, (start, end) = frame
        before = bytes_before(self._text, header, KEY_REACH) + b"="  # The header stands for a separator.
        core = one_alphabet(self._text[start:end].rstrip(b"="))
        value = Value([(start, start + len(core))], end, core, end - start - len(core), framing="confirmed")
        return [key_before(before, len(before), self._search.extra_keys)], value

    def _from_earlier_line(self, piece: Span) -> _Read | None:
        """A wrapped value's first line may be too short to be noticed. Then it stands between a key and `piece`."""
        text, start, limit = self._text, piece[0], piece[1] + _AFTER_A_PIECE
        for first in self._pieces_before(start):
            # YAML may fold a line inside an escape, and then the first piece holds this one.
            if first[1] > start or any(gap(text, first[1], limit) for gap in (gap_at, margin_at, next_chunk_at)):
                keys = self._keys(*first)
                # `signature: none` may stand before something else on the next line.
                is_word = keys[0].holder == "nothing" and pattern(_WORD).fullmatch(text, *first)
                if (keys[-1].fields or INFIX in text[first[0] : first[1]]) and not is_word:
                    keys, value = self._value(keys, first)
                    if value.end > start:
                        return keys, value
        return None

    def _pieces_before(self, stop: int) -> Iterator[Span]:
        """Those in the same place, with which the value could begin."""
        index = bisect_right(self._places, (stop, len(self._text))) - 1
        if index < 0 or self._places[index][1] < stop:
            return iter(())
        low = max(self.done, run_start(self._text, self._places[index][0]), stop - 2 * KEY_REACH)
        return pieces(self._text, low, stop, stop + LONGEST_RUN)

    def _raw_bytes(self, start: int, form: Form) -> _Read | None:
        text = self._text
        literals = raw.literal_openings(text, max(self.done, self._last_escape, start - KEY_REACH // 2), start)
        self._last_escape = start if form == "literal" else self._last_escape
        for inside, quote in literals if form == "literal" else [(start, b"")]:
            keys = self._keys(inside, inside)
            if any(key.fields for key in keys):
                value = raw.read_literal(text, inside, quote) if quote else raw.read_numbers(text, inside)
                if value and value.end > start:
                    return keys, value
        return None


def _is_worth_reading(text: bytes, start: int, end: int) -> bool:
    if start > 1 and text[start - 1] == ord(".") and text[start - 2] in BASE64 + b"=":
        return False  # A later segment of a token, a cookie or a URL.
    written = text[start : min(end, start + OPAQUE_RUN)]
    if not written.strip(b"+-_/"):
        return False  # A table's rule.
    if len(written) >= SHORTEST_BLOB - 2:  # Its padding may make up the rest.
        return not written.islower() or _is_long_hex(written.removeprefix(b"0x")) or written.startswith(NOTICED_STARTS)
    # It is too short for a blob, so it must look like the start of one, or like one of its lines.
    if len(written) >= sizes.SHORTEST_CUT and (written.startswith(NOTICED_STARTS) or _is_enveloped(written)):
        return True
    if len(written) < sizes.NARROWEST_LINE or pattern(_WHOLE_STRING).match(text, start):
        return False
    return changes_case(written)


def _is_quoted(text: bytes, start: int) -> bool:
    """In binary data, what looks like a quote may be the second byte of a length."""
    return text[start - 1] in b"\"'" and (start < 2 or ord(" ") <= text[start - 2] <= ord("~"))


def _is_enveloped(written: bytes) -> bool:
    return has_envelope(characters(written[:SHORTEST_BLOB]))


def _is_long_hex(run: bytes) -> bool:
    return len(run) >= 2 * sizes.SHORTEST_BYTES and bool(pattern(HEX).fullmatch(run))
