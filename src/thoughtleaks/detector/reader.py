"""Takes each candidate of one window through the stages: key, value, decision."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator
from itertools import islice

from .catalog.bodies import GZIP_STARTS, TEXT_STARTS
from .catalog.envelopes import INFIX
from .catalog.sizes import (
    KEY_REACH,
    LONGEST_RUN,
    OPAQUE_RUN,
    SHORTEST_BLOB,
    SHORTEST_BYTES,
    SHORTEST_CUT,
    SHORTEST_PIECE,
)
from .context.body import HEX
from .context.collection import Collection, key_around
from .context.key import key_before
from .decide import decide
from .lookup import fields_of, is_naming, provider_of
from .randomness import looks_random
from .read import raw
from .read.framing import frame_of, is_in_binary
from .read.gaps import gap_at, margin_at
from .read.pieces import BASE64, after_characters, pieces
from .read.spelling import characters, one_alphabet, plain
from .read.wrapping import read_value
from .records import Body, Candidate, Key, Search, Span, Value, Verdict
from .search import pattern

_INFIX_KEY = Key(INFIX, fields_of(INFIX), is_real=True)
_LONG_HEX = rb"[\da-f]{%d,}" % (2 * SHORTEST_BYTES)
_PIECES_AFTER_KEY = 8  # The rest of the key, some fillers, and the value's first piece.
_VALUE_OPENERS = (b":", b"=", b"(", b",", b"{", b"[")
_WHOLE_STRING = rb'(?<=[:,\[{ ]")[\w+/=-]*"[,:}\]]'


class Reader:
    """Reads in order, since a value ends where the next may begin, and may share its key."""

    def __init__(self, text: bytes, search: Search, key_words: list[int], collections: list[Collection]) -> None:
        self._text, self._search = text, search
        self._key_words, self._collections = key_words, collections
        self.done = 0  # Where the last value ended.
        self.last_key = Key()

    def read(self, candidate: Candidate) -> Iterator[tuple[Value, Verdict | Body | None]]:
        """The values that begin in `candidate`, or that reach into it from an earlier line."""
        start, end, form = candidate
        while (start := max(start, self.done)) < end:
            found = self._next_run(start, end) if form == "base64" else self._raw_bytes(candidate)
            if not found:
                return
            keys, value = found
            decision = decide(self._text, keys, value, self._search)
            self.done = decision.chunks[-1].end if isinstance(decision, Body) else value.end
            self.last_key = keys[0]
            yield value, decision

    def _next_run(self, start: int, end: int) -> tuple[list[Key], Value] | None:
        for piece in pieces(self._text, start, end, start + LONGEST_RUN, is_run=True):
            if self._is_worth_reading(piece):
                return self._run(piece)
        return None

    def _is_worth_reading(self, piece: Span) -> bool:
        text, (start, end) = self._text, piece
        if start > 1 and text[start - 1] == ord(".") and text[start - 2] in BASE64 + b"=":
            return False  # A later segment of a token, a cookie or a URL.
        written = text[start : min(end, start + OPAQUE_RUN)]
        if written.islower() and len(written) < OPAQUE_RUN:  # A name or an id, unless it is hex.
            return written.startswith(GZIP_STARTS) or bool(pattern(_LONG_HEX).fullmatch(written))
        if len(written) >= SHORTEST_BLOB - 2 or written.startswith((*GZIP_STARTS, *TEXT_STARTS)):
            return True
        # It is too short for a blob, so it must look like the start of one, or like one of its lines.
        if len(written) >= SHORTEST_CUT and _is_enveloped(written):
            return True
        return (
            len(written) >= SHORTEST_PIECE and not pattern(_WHOLE_STRING).match(text, start) and looks_random(written)
        )

    def _run(self, piece: Span) -> tuple[list[Key], Value]:
        text = self._text
        in_binary = text[piece[0] - 1] not in b"\"'" and is_in_binary(text, piece[0])
        if in_binary and (frame := frame_of(text, piece)):
            return self._framed(*frame)
        keys = self._keys(*piece)
        starts_value = keys[0].fields or keys[0].separator.rstrip(b" \\\"'").endswith(_VALUE_OPENERS)
        if not starts_value and (earlier := self._from_earlier_line(piece, keys[-1])):
            return earlier
        keys, value = self._value(keys, piece)
        return keys, value._replace(framing="unconfirmed") if in_binary else value

    def _keys(self, start: int, end: int) -> list[Key]:
        """The value's own key and, unless that names it as something else, its collection's."""
        text, last = self._text, self.last_key
        if last.fields and start - self.done < SHORTEST_CUT * 2 and self._shares_string(start):
            return [last]
        key = key_before(text, start, self._search.extra_keys)
        outer = key_around(text, self._collections, start, end) if self._collections else None
        if not outer or pattern(rb"""=*\\*["']:""").match(text, end):  # The keys of a map are not its values.
            return [key]
        if key.is_real and not outer.labels and is_naming(key.name) and not _is_enveloped(text[start : start + 8]):
            return [key]
        return [key, outer._replace(holder=key.holder)]

    def _shares_string(self, start: int) -> bool:
        """The OpenAI Agents SDK joins several signatures with newlines, and an endless run is read in parts."""
        between = plain(self._text[self.done : start])
        return not between or (between.isspace() and self.last_key.holder != "nothing")

    def _value(self, keys: list[Key], piece: Span) -> tuple[list[Key], Value]:
        text, key = self._text, keys[0] if keys[0].fields else keys[-1]
        if not key.fields and key.holder == "string" and INFIX not in text[piece[0] : piece[0] + OPAQUE_RUN]:
            key = Key()  # With no key, the quote before it may be anybody's.
        value = read_value(text, piece, key, piece[0] + LONGEST_RUN)
        core, spans = value.core, value.pieces
        if (infix := core.find(INFIX, 0, OPAQUE_RUN)) >= 0 and len(core) > infix + len(INFIX):
            keys, core = [_INFIX_KEY], core[infix + len(INFIX) :]
            spans = after_characters(text, spans, infix + len(INFIX))
        is_hex = len(core) >= 2 * SHORTEST_BYTES and pattern(HEX).fullmatch(core)
        return keys, Value(
            spans, value.end, one_alphabet(core), value.padding, "hex" if is_hex else "base64", value.doubt
        )

    def _framed(self, header: int, span: Span) -> tuple[list[Key], Value]:
        start, end = span
        core = self._text[start:end].rstrip(b"=")
        key = key_before(
            self._text[max(0, header - KEY_REACH) : header] + b"=", min(header, KEY_REACH) + 1, self._search.extra_keys
        )
        return [key], Value(
            [(start, start + len(core))], end, one_alphabet(core), end - start - len(core), framing="confirmed"
        )

    def _from_earlier_line(self, piece: Span, key: Key) -> tuple[list[Key], Value] | None:
        """A wrapped value's first line may be too short to be noticed. Then it stands between a key and `piece`."""
        text, start = self._text, piece[0]
        low = max(self.done, start - 2 * KEY_REACH)
        words = self._key_words[bisect_right(self._key_words, low) : bisect_right(self._key_words, start)]
        # A word may end inside the value, if it is the tail of a key.
        after_words = (pieces(text, max(low, word - SHORTEST_BLOB), start, start + LONGEST_RUN) for word in words[-2:])
        firsts = [first for after in after_words for first in islice(after, _PIECES_AFTER_KEY + SHORTEST_BLOB // 4)]
        for first in pieces(text, low, start, start + LONGEST_RUN) if key.collection else sorted(set(firsts)):
            # YAML may fold a line inside an escape, and then the first piece holds this one.
            if (
                first[1] <= start
                and not gap_at(text, first[1], start + 1)
                and not margin_at(text, first[1], piece[1] + 4)
            ):
                continue
            keys = self._keys(*first)
            if not keys[-1].fields and INFIX not in text[first[0] : first[1]]:
                continue
            keys, value = self._value(keys, first)
            # `signature: none` may stand before something else on the next line.
            is_word = keys[0].holder == "nothing" and pattern(rb"[A-Z]?[a-z]{3,}|[A-Z]{4,}").fullmatch(text, *first)
            if value.end > start and not is_word:
                return keys, value
        return None

    def _raw_bytes(self, candidate: Candidate) -> tuple[list[Key], Value] | None:
        text, start = self._text, candidate.start
        if candidate.form == "numbers":
            openings = [(start, b"")]
        else:
            openings = [*raw.literal_openings(text, max(self.done, start - KEY_REACH // 2), start)]
        for inside, quote in openings:
            keys = self._keys(inside, inside)
            if any(key.fields for key in keys):
                value = raw.read_literal(text, inside, quote) if quote else raw.read_numbers(text, inside)
                if value and value.end > start:
                    return keys, value
        return None


def _is_enveloped(written: bytes) -> bool:
    return provider_of(one_alphabet(characters(written))) is not None
