"""Takes each candidate of one window through the stages: key, value, decision."""

from bisect import bisect_right
from collections.abc import Iterator

from .catalog.bodies import NOTICED_STARTS
from .catalog.envelopes import INFIX
from .catalog.lookalikes import PLACEHOLDER
from .catalog.sizes import KEY_REACH, LONGEST_RUN, NARROWEST_LINE, OPAQUE_RUN, SHORTEST_BLOB, SHORTEST_BYTES
from .context.collection import Collection, key_around
from .context.continuation import follows_a_dot
from .context.key import key_before
from .judge.decide import Judge
from .lookup import envelope_after_mark, fields_of, has_envelope, is_id, is_naming, one_alphabet
from .prefilter.values import run_start
from .randomness import changes_case, is_plain_name
from .read import raw
from .read.framing import frame_of, is_in_binary
from .read.gaps import may_go_on
from .read.pieces import pieces, without_first
from .read.wrapping import read_value
from .records import Body, Candidate, Judged, Key, Last, Search, Span, Value
from .search import pattern
from .slices import bytes_after, bytes_before
from .spelling import HEX, characters
from .view import plain

_Read = tuple[list[Key], Value]

_INFIX_KEY = Key(INFIX, fields_of(INFIX), is_real=True)
_VALUE_OPENERS = (b":", b"=", b"(", b"{", b"[")
_WHOLE_STRING = rb'(?<=[:,\[{ ]")[\w+/=-]*"(?:[,:\]]|\s*})'
_WORD = rb"[A-Z]?[a-z]{3,}|[A-Z]{3,}|-[+-]+"  # Or a table's rule.
_RULE_OR_PLACEHOLDER = rb"[+/_-]+(?![\w+/\\%&-])|" + PLACEHOLDER + rb'=*\\*"'  # Of a table, or as a whole string.
_LONGEST_JOINT = 12  # Between two blobs in one string.
_MOST_LINES = 4  # The prefilter seldom passes over more than the first.
_AFTER_A_PIECE = 4  # Its padding, its quote and a comma.


class Reader:
    """Reads in order, since a value ends where the next may begin, and may have the same key."""

    def __init__(
        self, text: bytes, search: Search, places: list[Span], collections: list[Collection], start: int, last: Last
    ) -> None:
        self._text, self._extra_keys = text, search.extra_keys
        self._places, self._collections = places, collections
        self._judge = Judge(text, search)
        self.done = start  # Nothing before this is read again.
        self.last = last
        self._last_escape = 0  # Every literal that opens before this one has been tried.

    def read(self, candidate: Candidate) -> Iterator[Judged | None]:
        """Gives something for each value that begins in `candidate`, or reaches into it from an earlier line."""
        while self.done < candidate[1] and (found := self._next_value(candidate)):
            keys, value = found
            judged = self._judge.decide(keys, value)
            self.done = judged[1].chunks[-1].end if judged and isinstance(judged[1], Body) else value.end
            self.last = keys[0], value.pieces[0][0], value.end
            yield judged

    def _next_value(self, candidate: Candidate) -> _Read | None:
        start, end, form = candidate
        if form == "literal":
            return self._literal(start)
        if form == "numbers":
            return self._numbers(start)
        start = max(start, self.done)
        for piece in pieces(self._text, start, end, start + LONGEST_RUN, is_run=True):
            if _is_worth_reading(self._text, *piece):
                return self._run(piece)
        return None

    def _run(self, piece: Span) -> _Read:
        if not _is_quoted(self._text, piece[0]) and is_in_binary(self._text, piece[0]):
            return self._in_binary(piece)
        keys = self._keys(*piece)
        if not _opens_a_value(keys[0]) and (wrapped := self._from_earlier_line(piece)):
            return wrapped
        return self._value(keys, piece)

    def _keys(self, start: int, end: int) -> list[Key]:
        """The value's own key and, unless that names it as something else, its collection's."""
        if same_key := self._key_of_last_value(start):
            return [same_key]
        key = key_before(self._text, start, self._extra_keys)
        outer = key_around(self._text, self._collections, start, end) if self._collections else None
        if not outer:
            return [key]
        if outer.labels or not _names_its_value(key) or _is_enveloped(self._text[start:end]):
            return [key, outer]
        return [key]

    def _key_of_last_value(self, start: int) -> Key | None:
        """The OpenAI Agents SDK joins several signatures with newlines, and an endless run is read in parts."""
        key, last_start, last_end = self.last
        if not key.fields or not 0 <= start - last_end < _LONGEST_JOINT:
            return None
        between = plain(self._text[last_end:start])
        if between and (key.holder == "nothing" or not between.isspace()):
            return None
        return key._replace(collection=key.collection or (last_start, last_end))

    def _value(self, keys: list[Key], first: Span) -> _Read:
        text = self._text
        value = read_value(text, first, _key_that_holds(text, keys, first), first[0] + LONGEST_RUN)
        infix = value.core.find(INFIX, 0, OPAQUE_RUN)
        if 0 <= infix < len(value.core) - len(INFIX):
            keys, value = [_INFIX_KEY], without_first(text, value, infix + len(INFIX))
        elif value.core.startswith(b"0x") and _is_long_hex(value.core[2:]):
            value = without_first(text, value, len(b"0x"))
        spans, end, core, padding, form, doubt, _ = value
        return keys, Value(spans, end, one_alphabet(core), padding, "hex" if _is_long_hex(core) else form, doubt)

    def _in_binary(self, piece: Span) -> _Read:
        if not (frame := frame_of(self._text, piece)):
            keys, value = self._value(self._keys(*piece), piece)
            return keys, value._replace(framing="unconfirmed")
        header, (start, end) = frame
        before = bytes_before(self._text, header, KEY_REACH) + b"="  # The header stands for a separator.
        core = one_alphabet(self._text[start:end].rstrip(b"="))
        value = Value([(start, start + len(core))], end, core, end - start - len(core), framing="confirmed")
        return [key_before(before, len(before), self._extra_keys)], value

    def _from_earlier_line(self, piece: Span) -> _Read | None:
        """A wrapped value's first line may be too short to be noticed. Then it stands between a key and `piece`."""
        text, start = self._text, piece[0]
        for first in self._pieces_before(start):
            if not _may_be_a_first_line(text, first, piece):
                continue
            keys = self._keys(*first)
            if _may_hold_a_blob(keys, text[first[0] : first[1]]):
                keys, value = self._value(keys, first)
                if value.end > start:
                    return keys, value
        return None

    def _pieces_before(self, stop: int) -> Iterator[Span]:
        """Those in the same place, on the last few lines."""
        index = bisect_right(self._places, (stop, len(self._text))) - 1
        if index < 0 or self._places[index][1] < stop:
            return iter(())
        low = max(self.done, run_start(self._text, self._places[index][0]), stop - 2 * KEY_REACH)
        low = stop - len(b"\n".join(self._text[low:stop].split(b"\n")[-_MOST_LINES:]))
        return pieces(self._text, low, stop, stop + LONGEST_RUN)

    def _literal(self, escape: int) -> _Read | None:
        low = max(self._last_escape, escape - KEY_REACH // 2)
        self._last_escape = escape
        for inside, quote in raw.literal_openings(self._text, low, escape):
            if inside < self.done:
                continue
            keys = self._keys(inside, inside)
            value = raw.read_literal(self._text, inside, quote) if any(key.fields for key in keys) else None
            if value and value.end > escape:
                return keys, value
        return None

    def _numbers(self, start: int) -> _Read | None:
        keys = self._keys(start, start)
        value = raw.read_numbers(self._text, start) if any(key.fields for key in keys) else None
        return (keys, value) if value else None


def _is_worth_reading(text: bytes, start: int, end: int) -> bool:
    written = text[start : min(end, start + OPAQUE_RUN)]
    if follows_a_dot(text, start):  # Only an id may hold a blob there.
        return envelope_after_mark(one_alphabet(written)) is not None
    if pattern(_RULE_OR_PLACEHOLDER).match(text, start):
        return False
    if len(written) >= SHORTEST_BLOB - 2 and not written.islower():  # Its padding may make up the rest.
        return True
    if written.startswith(NOTICED_STARTS) or _is_long_hex(written.removeprefix(b"0x")) or _is_enveloped(written):
        return True
    # It is no whole value, so it must look like a line of one.
    return len(written) >= NARROWEST_LINE and changes_case(written) and not pattern(_WHOLE_STRING).match(text, start)


def _opens_a_value(key: Key) -> bool:
    return bool(key.fields) or key.separator.rstrip(b" \\\"'").endswith(_VALUE_OPENERS)


def _names_its_value(key: Key) -> bool:
    """A map's keys may be random ids, which spell a word such as `tx` by chance."""
    return key.is_real and is_naming(key.name) and is_plain_name(key.name)


def _may_be_a_first_line(text: bytes, first: Span, later: Span) -> bool:
    start, end = first
    if text[start - 1] not in b"\"'`" and pattern(_WORD).fullmatch(text, start, end):
        return False  # `signature: none` may stand before something else on the next line.
    # YAML may fold a line inside an escape, and then the first piece holds the later one.
    return end > later[0] or may_go_on(text, end, later[1] + _AFTER_A_PIECE)


def _may_hold_a_blob(keys: list[Key], written: bytes) -> bool:
    return bool(keys[-1].fields) or is_id(keys[0].name) or INFIX in written or _is_enveloped(written)


def _key_that_holds(text: bytes, keys: list[Key], first: Span) -> Key:
    """What the keys say of how far the value goes."""
    key = keys[0]
    if len(keys) > 1:
        key = key._replace(fields=keys[1].fields, labels=b"" if key.fields else keys[1].labels)
    if key.fields or key.holder != "string":
        return key
    may_hide_a_blob = is_id(key.name) or INFIX in bytes_after(text, first[0], OPAQUE_RUN)
    return key if may_hide_a_blob else Key()  # With no key, the quote before it may be anybody's.


def _is_quoted(text: bytes, start: int) -> bool:
    """In binary data, what looks like a quote may be the second byte of a length."""
    return text[start - 1] in b"\"'" and (start < 2 or ord(" ") <= text[start - 2] <= ord("~"))


def _is_enveloped(written: bytes) -> bool:
    return has_envelope(characters(written[:SHORTEST_BLOB]))


def _is_long_hex(run: bytes) -> bool:
    return len(run) >= 2 * SHORTEST_BYTES and bool(pattern(HEX).fullmatch(run))
