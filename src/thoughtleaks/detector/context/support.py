"""Support for a common key: the discriminator, sibling or parent that says what its value is."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from itertools import islice, zip_longest

from ..catalog.fields import Field
from ..catalog.sizes import KEY_REACH, SUPPORT_REACH
from ..catalog.words import TYPE_KEYS
from ..lookup import names, normal
from ..read.spelling import last_cell, plain, unwrapped
from ..records import Key, Span
from ..search import pattern
from .outline import Level, bracketed, indented

_RADII = (1024, 8192, SUPPORT_REACH)  # Most objects are small, so the search widens step by step.
_OUTER_LEVELS = 2
_OUTSIDE = (b"", True)

# A key and the word that is its value. In binary data, a length stands for the colon.
_PAIR = rb"([a-z]+)(?:[\\\"'`\]]*\s*(?::|=>?)|[\0-\x08\x80-\xff]+)\s*[\\\"'`:<]*(?=([a-z.]*))"
_PARENT = rb"([a-z]+?)(?:param)?[^a-z]*\Z"
_YAML_LINE = rb"(?:\A|[^,{(\s]\s*?(\n|\\n))([ -]*)[\w.-]+:(?: [^\n]{0,24})?\s*\Z"


def supported_field(text: bytes, key: Key, value: Span) -> Field | None:
    """Of the key's fields, the one with the nearest support. Weak support counts only if there is no other."""
    weak = None
    for field in _supported(text, key, value):
        if not field.weak:
            return field
        weak = weak or field
    return weak


def _supported(text: bytes, key: Key, value: Span) -> Iterator[Field]:
    if key.labels:
        cells = {normal(cell) for cell in pattern(rb"[\w.-]{4,40}").findall(key.labels)}
        yield from (field for field in key.fields if not cells.isdisjoint(names(field.types)))
    if key.parent:
        yield from _fields_in(key.fields, key.parent, b"", _OUTER_LEVELS)
    # The brackets between the key and its value are not yet those of its object.
    opened = sum(map(key.separator.count, (b"{", b"("))) - key.separator.count(b")")
    for levels in _readings(text, key, key.collection or value):
        for depth, (before, after) in enumerate(islice(levels, opened + _OUTER_LEVELS + 1)):
            yield from _fields_in(key.fields, before, after, max(0, depth - opened))


def _readings(text: bytes, key: Key, value: Span) -> Iterator[Iterator[tuple[bytes, bytes]]]:
    """The objects around the value: first as the text stands, and then as a person would see it."""
    start = value[0]
    line = key.separator[:1] == b":" and pattern(_YAML_LINE).search(text[max(0, start - 200) : start])
    if line:
        yield _levels(text, key, value, "escaped YAML" if line[1] == b"\\n" else "YAML", line[2])
    else:
        yield from (_levels(text, key, value, how) for how in ("as written", "as seen", "without strings"))


def _levels(text: bytes, key: Key, value: Span, how: str, margin: bytes = b"") -> Iterator[tuple[bytes, bytes]]:
    start, end = value
    given = 0
    # Undoing spellings is slow, so it goes far only if the key or the value shows one.
    is_spelled = not text.endswith(key.name + key.separator, 0, start) or bool(
        pattern(rb"\n|\\n").search(text, start, end)
    )
    goes_far = how != "without strings" and (how != "as seen" or is_spelled)
    deepest = max(field.depth for field in key.fields) + key.separator.count(b"(")
    for radius in _RADII if goes_far else (KEY_REACH,):
        low, high = max(0, start - radius), min(len(text), end + radius)
        is_last = radius not in _RADII[:-1]
        if radius == SUPPORT_REACH:  # Stopping at the key's other uses keeps the work linear.
            low = max(low, text.rfind(key.name + key.separator, low, max(0, start - _RADII[0])))
            high = min(high, text.find(key.name + key.separator, end + _RADII[0], high) % (len(text) + 1))
        sides = _outlines(text[low:start], text[end:high], key, how, margin)
        for (before, has_start), (after, has_end) in islice(zip_longest(*sides, fillvalue=_OUTSIDE), given, None):
            if not (
                is_last or (given > deepest and before) or ((has_start or low == 0) and (has_end or high == len(text)))
            ):
                break
            given += 1
            yield before, after
        else:
            return


def _outlines(
    before: bytes, after: bytes, key: Key, how: str, margin: bytes
) -> tuple[Iterator[Level], Iterator[Level]]:
    if how not in ("as written", "YAML"):
        before, after = plain(before), plain(after)
    if how.endswith("YAML"):
        after = after[after.find(b"\n") :] if b"\n" in after else b""
        return indented(before, len(margin), backwards=True), indented(after, len(margin), backwards=False)
    if how != "as written":
        before, after = unwrapped(last_cell(before)), unwrapped(after)
    if key.separator.endswith(b'""'):  # CSV doubles every quote.
        before, after = before.replace(b'""', b'"'), after.replace(b'""', b'"')
    if key.holder == "string" and not key.collection:  # Step out of the value's own string.
        quote = key.separator.rstrip()[-1:]
        before, after = before.rpartition(quote)[0].rstrip(b"\\"), after.partition(quote)[2]
    strings = how != "without strings"
    return bracketed(before, backwards=True, strings=strings), bracketed(after, backwards=False, strings=strings)


def _fields_in(fields: tuple[Field, ...], before: bytes, after: bytes, depth: int) -> list[Field]:
    """The fields that an object supports, which is `depth` levels out from the value's own."""
    types, keys, parent = _names_in(before, after)
    return [
        field
        for field in fields
        if (types and depth <= field.depth and not types.isdisjoint(names(field.types)))
        or (parent.endswith(names(field.under)) if depth else not keys.isdisjoint(names(field.beside)))
    ]


@lru_cache(maxsize=256)
def _names_in(before: bytes, after: bytes) -> tuple[set[bytes], set[bytes], bytes]:
    """An object's discriminators, its keys, and the last word before what is nested in it."""
    before = before.lower().translate(None, b"_-")
    pairs = pattern(_PAIR).findall(before + b"," + after.lower().translate(None, b"_-"))
    types = {word for key, word in pairs if key.endswith(names(TYPE_KEYS))}
    parent = pattern(_PARENT).search(before[-200:])
    return types, {key for key, _ in pairs}, parent[1] if parent else b""
