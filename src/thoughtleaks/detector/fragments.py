"""Values of reasoning fields that are no run: the start of a blob, and raw bytes."""

from __future__ import annotations

import re
from collections.abc import Iterator

from .envelopes import agrees_with_envelope
from .gaps import gap_at
from .judge import Judge
from .keys import Place, lead_of, place_of
from .marks import Mark
from .seeds import FLOOR, LONGEST_RUN
from .spelling import MARKUP, characters, one_alphabet, pattern, plain
from .stretches import Span, stretches
from .support import Verdict, name

_BYTE = rb"(\\+)(?:x[\da-f]{2}|[0-3][0-7]{2})"
_MEMOISED = rb"(?s)(?:h.|j..\0\0)(?:C[%-\xff]|B...\0)"
_OPENING = (
    rb"[\w\s\\\"':=>\[]{0,40}?" + b"(?:" + MARKUP + rb"|[\s\\\"':=\[]|&quot;|&#x27;){0,200}"
    rb"(?:(?<![a-zA-Z_]\w)b" + MARKUP + rb"{0,2}(\\*[\"']|&#x27;|&#39;)|(?<=: )(\\*\"))"
)  # fmt: skip


def truncated(judge: Judge, words: list[Span]) -> Iterator[Mark]:
    """Six or more characters of an envelope under a reasoning key, then an ellipsis."""
    data = judge.data
    for word, end in words:
        *_, piece = (word, word), *stretches(data, word, end, end)
        core = one_alphabet(characters(data[piece[0] : piece[1]]))
        if piece[1] != end or not 6 <= len(core) < FLOOR or not agrees_with_envelope(core):
            continue
        place = place_of(lead_of(data, piece[0]), judge.search.extra_keys)
        mark = Mark([piece], end, core)
        if place.fields and (verdict := judge.verdict(place, mark)):
            name(mark, place, verdict, "truncated-blob")
            yield mark


def literals(judge: Judge, keys: list[int]) -> Iterator[tuple[int, Mark]]:
    """Raw bytes under a reasoning key, as Python or protobuf's text format prints them. Each with its key."""
    data = judge.data
    done = 0
    for key_end in keys:
        if pickled := _pickled(judge, key_end):
            yield key_end, pickled
        opening = key_end >= done and pattern(_OPENING).match(data, key_end)
        if not opening:
            continue
        place = place_of(lead_of(data, opening.end()), judge.search.extra_keys)
        if place.fields and (mark := _literal(judge, place, opening)):
            done = mark.end
            yield key_end, mark


def _pickled(judge: Judge, key_end: int) -> Mark | None:
    """Bytes that follow a key in a pickle: its memo opcode, then a short or a long length."""
    data = judge.data
    header = pattern(rb"(?s)(?:\x94|q.)(?:C(.)|B(...\0))").match(data, key_end)
    place = header and place_of(lead_of(data, key_end) + b"=", judge.search.extra_keys)
    if not header or not place or not place.fields or place.fields[0].otherwise != "nothing":
        return None
    start = header.end()
    written = data[start : start + int.from_bytes(header[1] or header[2], "little")]
    if len(written) < FLOOR * 3 // 4 or written.isascii():
        return None
    mark = Mark([(start, start + len(written))], start + len(written), written)
    name(mark, place, Verdict(place.fields[0], True), place.fields[0].rule)
    mark.verbatim = True
    # A pickle spells a key once. After that it fetches it from its memo, by a number that takes parsing to know.
    next_key = data.find(b"signature", mark.end)
    if pattern(_MEMOISED).search(data, mark.end, next_key if next_key >= 0 else len(data)):
        mark.obstacle = "it is a pickle that may hold more raw blobs under the same key"
    return mark


def _literal(judge: Judge, place: Place, opening: re.Match[bytes]) -> Mark | None:
    data, start = judge.data, opening.end()
    quote = opening[1] or opening[2]
    first = pattern(_BYTE).search(data, start, start + 60)
    if not first:
        return None
    # How a single backslash is written here. An escaped backslash may lengthen any one sample.
    backslash = min((found[1] for found in pattern(_BYTE).finditer(data, start, start + 200)), key=len)
    pieces = list(_pieces(data, start, quote, backslash))
    written = b"".join(data[begin:end] for begin, end in pieces)
    if len(written) < FLOOR or len(pattern(_BYTE).findall(written[:4096])) < 8:
        return None
    mark = Mark(pieces, pieces[-1][1], written)
    verdict = judge.verdict(place, mark)
    if not verdict:
        return None
    name(mark, place, verdict, verdict.field.rule)
    closed = (
        data.startswith(quote, mark.end) and plain(data[mark.end + len(quote) : mark.end + 40])[:1] in b',)}]"\\\r\n'
    )
    if len(pieces) > 1 or not closed or pattern(rb"[\n\x1b]|\\u001b|</span>|&#?\w+;").search(written):
        mark.obstacle = "a bytes literal is wrapped or coloured"
    mark.verbatim = True
    return mark


def _pieces(data: bytes, start: int, quote: bytes, backslash: bytes) -> Iterator[tuple[int, int]]:
    """The insides of a literal and of those adjacent to it."""
    limit = start + LONGEST_RUN
    while True:
        # A pair of backslashes or an escaped quote does not close it. Nor does a colour's own quote.
        skip = re.escape(backslash) + b"(?:" + re.escape(backslash) + b"|" + re.escape(quote) + rb")|<span [^<>]*>"
        tokens = pattern(skip + b"|(" + re.escape(quote) + rb")|(\n\r?\n)").finditer(data, start, limit)
        end = next((found.start() for found in tokens if found.lastindex), min(limit, len(data)))
        yield start, end
        gap = gap_at(data, end, limit)
        if not gap or gap.kind != "literals" or not gap.margin.endswith(b"b"):
            return
        start = gap.end
        quote = pattern(rb"\\*[\"']\Z|&#?\w+;\Z").findall(data[end + len(quote) : start])[0]
