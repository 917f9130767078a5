"""Support for a common key: the discriminator, sibling or parent that says what its value is."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from .fields import Field
from .keys import Place, normal
from .nesting import Sign, holds_from_after, holds_from_before, yaml_column
from .seeds import LOWER
from .spelling import either, last_cell, pattern, plain, unwrapped

REACH = 256 * 1024  # How far from its value a sign may stand.
_NEAR = 240
_FAR = (2048, 32 * 1024, REACH)

_Q = rb"[\\\"'`]*"
# Then its value: in text, in a pickle or in MessagePack.
_TYPE = either(_Q + rb"\s*(?::|=>?)\s*" + _Q, rb"\x94\x8c[\0-\x1f]|[\xa0-\xbf]") + rb"([a-z][a-z.-]*)"
_SIBLING = _Q + rb"\s*[:=]"
# A brace, a call, a dotted path, a YAML mapping on the next line, or an XML attribute.
_OPENS = b"(?:param)?" + _Q + rb"(?:\s*(?::|=>?)?\s*" + _Q + rb"\[?\s*[{(]|\.|:\r?\n *(?:- )?|(?<=<think) )"
# Every sign that can stand far from its value, beyond a long text, holds one of these.
_FAR_WORDS = (b"think", b"thought", b"reasoning", b"redacted", b"compaction", b"tool", b"search")
_NOISY = re.compile(rb"[\x1b>;%]|u001b|\\{7}")
_BORDER_BYTE = 0x82
_WORDS = bytes(byte if byte in LOWER else ord('"') for byte in bytes(range(256)).lower())


class _Table(NamedTuple):
    types: dict[bytes, Field]
    names: tuple[tuple[bytes, Field, bool], ...]  # Name, field, and whether it is a parent.


@cache
def _table(fields: tuple[Field, ...]) -> _Table:
    types = {normal(name): field for field in reversed(fields) for name in field.types.encode().split()}
    names = [(normal(name), field, False) for field in fields for name in field.beside.encode().split()]
    names += [(normal(name), field, True) for field in fields for name in field.under.encode().split()]
    return _Table(types, tuple(names))


class Bounds:
    """Keeps the searches of one text linear: each stops at the neighbouring values of its key."""

    def __init__(self) -> None:
        self.ends: dict[bytes, int] = {}  # Of each key's last value.
        self.spent = 0

    def shifted(self, shift: int) -> Bounds:
        moved = Bounds()
        moved.ends = {key: end - shift for key, end in self.ends.items() if end > shift}
        return moved

    def can_afford(self, position: int) -> bool:
        """Only a text full of neighbours that are spelled past recognition ever runs out."""
        return self.spent <= 16 * position + 4 * REACH


def supported_field(data: bytes, place: Place, value: tuple[int, int], bounds: Bounds, *, far: bool) -> Field | None:
    """The first of the place's fields that has a sign in the value's own object or above it."""
    start, end = value
    key = normal(place.key)
    floor = bounds.ends.get(key, 0)
    for radius in _FAR if far else (_near(data, start),):
        if radius > _FAR[0] and not bounds.can_afford(start):
            break
        before, after = data[max(floor, start - radius) : start], data[end : end + radius]
        if far:
            before, after = before.lower(), after.lower()
            after = after[: _rival(after, key)]
            bounds.spent += len(before) + len(after) if radius > _FAR[0] else 0
        is_all = len(after) < radius and start - radius <= floor
        if not far or any(word in before or word in after for word in _FAR_WORDS):
            before = _seen(before)
            field = _supported(before, after, place)
            # Outside YAML, line breaks mean nothing, and one may have split the sign.
            if (not field or field.weak) and not far and yaml_column(before, None) is None:
                field = _supported(unwrapped(last_cell(before)), unwrapped(plain(after)), place) or field
            if field:
                return field
        if is_all:
            break
    return None


def hint_for(fields: tuple[Field, ...]) -> tuple[re.Pattern[bytes], ...]:
    """One of these matches wherever a sign of the fields stands. Each starts with a literal, for speed."""
    table = _table(fields)
    types = b"|".join(sorted({name[:5] for name in table.types}))
    return (re.compile(b'type"*(?:' + types + b")"), *(re.compile(name[:6]) for name, _, _ in table.names))


def may_be_near(data: bytes, hint: tuple[re.Pattern[bytes], ...], value: tuple[int, int]) -> bool:
    """False if no such sign can be near, at a fraction of the cost of looking."""
    start, end = value
    if _near(data, start) > _NEAR:
        return True
    around = data[max(0, start - _NEAR) : start] + data[end : end + _NEAR].partition(b"}")[0]
    words = around.translate(_WORDS, b"_-\\")
    return any(sign.search(words) for sign in hint)


def _near(data: bytes, start: int) -> int:
    """Colours, borders and deep escapes take room."""
    before = data[max(0, start - _NEAR) : start]
    return 8 * _NEAR if _NOISY.search(before, len(before) - 12) or _BORDER_BYTE in before else _NEAR


def _seen(text: bytes) -> bytes:
    return plain(text).lower().replace(b"_", b"")


def _supported(before: bytes, after: bytes, place: Place) -> Field | None:
    """`before` has been through `_seen`. `after` goes through it only if it is needed."""
    table = _table(place.fields)
    quote = place.separator[len(place.separator.rstrip(b"\"'").rstrip(b"\\")) :]
    found = []
    for sign in _signs(before, table):
        if holds_from_before(before, sign, normal(place.key), quote):
            found.append(sign.field)
            if sign.field is place.fields[0]:
                return sign.field
    after = _seen(after)
    after = after[: _rival(after, normal(place.key))]
    found += [sign.field for sign in _signs(after, table) if holds_from_after(before, after, sign, quote)]
    return next((field for field in place.fields if field in found), None)


def _rival(after: bytes, key: bytes) -> int:
    """Where the next long value of the same key stands in lower-case text."""
    stem = key[-4:]
    value = rb"\W{1,200}(?:!binary\W{1,80})?(?:[\w+/-]{20}|[\w+/-]{6,}\.\.\.)"
    found = stem in after and pattern(re.escape(stem) + rb"(?=[\\\"']*\s*[:=])" + value).search(after)
    return found.start() if found else len(after)


def _signs(text: bytes, table: _Table) -> Iterator[Sign]:
    """The signs in `text`: of each kind a few from either end, since only the nearest can count."""
    for word in (b"type", b"kind"):
        typed = [
            Sign(field, found.start(), found.end(), field.depth, False)
            for found in (pattern(word + _TYPE).finditer(text) if word in text else ())
            if (field := table.types.get(found[1].replace(b"-", b"")))
        ]
        yield from _ends(typed)
    for name, field, parent in table.names:
        if name in text:
            whole_word = name + rb"(?<![a-z]" + name + b")" if not parent else name
            matches = pattern(whole_word + (_OPENS if parent else _SIBLING)).finditer(text)
            yield from _ends([Sign(field, *found.span(), parent, parent) for found in matches])


def _ends(signs: list[Sign]) -> list[Sign]:
    return signs if len(signs) <= 6 else signs[:3] + signs[-3:]
