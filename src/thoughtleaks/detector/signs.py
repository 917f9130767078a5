"""Support for a common key: the discriminator, sibling or parent that says what its value is."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from itertools import accumulate
from typing import NamedTuple

from .fields import Field
from .keys import Place, normal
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
_SWAP = bytes.maketrans(b"{}", b"}{")
_NOT_BRACE = bytes(set(range(256)) - set(b"{}"))


class _Sign(NamedTuple):
    field: Field
    start: int
    end: int
    depth: int  # How many levels above the value it may stand.
    parent: bool


class _Table(NamedTuple):
    types: dict[bytes, Field]
    names: tuple[tuple[bytes, Field, bool], ...]  # Name, field, and whether it is a parent.


@cache
def _table(fields: tuple[Field, ...]) -> _Table:
    types = {normal(name): field for field in reversed(fields) for name in field.types.encode().split()}
    names = [(normal(name), field, False) for field in fields for name in field.beside.encode().split()]
    names += [(normal(name), field, True) for field in fields for name in field.under.encode().split()]
    return _Table(types, tuple(names))


def supported_field(data: bytes, place: Place, value: tuple[int, int], floor: int, *, far: bool) -> Field | None:
    """The first of the place's fields that has a sign in the value's own object or above it.

    The search stops at the neighbouring values of the same key (`floor` is where the last one
    ended), which keeps the whole scan linear.
    """
    start, end = value
    key = normal(place.key)
    for radius in _FAR if far else (_near(data, start),):
        before, after = data[max(floor, start - radius) : start], data[end : end + radius]
        if far:
            before, after = before.lower(), after.lower()
            after = after[: _rival(after, key)]
        is_all = len(after) < radius and start - radius <= floor
        if not far or any(word in before or word in after for word in _FAR_WORDS):
            before = _seen(before)
            field = _supported(before, after, place)
            # Outside YAML, line breaks mean nothing, and one may have split the sign.
            if (not field or field.weak) and not far and _yaml_column(before, None) is None:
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
        if _above(before, sign, normal(place.key), quote):
            found.append(sign.field)
            if sign.field is place.fields[0]:
                return sign.field
    after = _seen(after)
    after = after[: _rival(after, normal(place.key))]
    found += [sign.field for sign in _signs(after, table) if _below(before, after, sign, quote)]
    return next((field for field in place.fields if field in found), None)


def _rival(after: bytes, key: bytes) -> int:
    """Where the next long value of the same key stands in lower-case text."""
    stem = key[-4:]
    found = stem in after and pattern(re.escape(stem) + rb"\W{1,40}(?:!binary\W{1,80})?[\w+/-]{20}").search(after)
    return found.start() if found else len(after)


def _signs(text: bytes, table: _Table) -> Iterator[_Sign]:
    """The signs in `text`: of each kind a few from either end, since only the nearest can count."""
    for word in (b"type", b"kind"):
        typed = [
            _Sign(field, found.start(), found.end(), field.depth, False)
            for found in (pattern(word + _TYPE).finditer(text) if word in text else ())
            if (field := table.types.get(found[1].replace(b"-", b"")))
        ]
        yield from _ends(typed)
    for name, field, parent in table.names:
        if name in text:
            whole_word = name + rb"(?<![a-z]" + name + b")" if not parent else name
            matches = pattern(whole_word + (_OPENS if parent else _SIBLING)).finditer(text)
            yield from _ends([_Sign(field, *found.span(), parent, parent) for found in matches])


def _ends(signs: list[_Sign]) -> list[_Sign]:
    return signs if len(signs) <= 6 else signs[:3] + signs[-3:]


def _above(before: bytes, sign: _Sign, key: bytes, quote: bytes) -> bool:
    """Whether the sign's object is still open at the end of `before`."""
    between = before[sign.end :]
    opener = before[sign.end - 1 : sign.end] if sign.parent else b""
    if opener == b".":
        return between.startswith(key) and len(between) < 64
    if opener == b"(":  # Its strings may be quoted in any way, so only what plainly ends the call counts.
        return not pattern(rb"[\"'],?\s*\)[,\]]").search(between)
    column = _yaml_column(before, sign.end if sign.parent else sign.start)
    if column is not None and not _nested(column, _yaml_column(before, None), between, sign.depth):
        return False
    return _braces_fit(between, sign.depth) or _braces_fit(_outside_strings(between, quote, -2), sign.depth)


def _below(before: bytes, after: bytes, sign: _Sign, quote: bytes) -> bool:
    """Whether the sign belongs to an object that was open at the start of `after`."""
    if sign.parent:
        return False
    between = after[: sign.start]
    column = _yaml_column(after, sign.start, first_line=False)
    if column is not None and not _nested(column, _yaml_column(before, None), between + b".", sign.depth):
        return False
    # Read backwards, with the braces swapped, this is the same question as for a sign above.
    return _braces_fit(between[::-1].translate(_SWAP), sign.depth) or _braces_fit(
        _outside_strings(between, quote, 1)[::-1].translate(_SWAP), sign.depth
    )


def _braces_fit(between: bytes, depth: int) -> bool:
    braces = between.translate(None, _NOT_BRACE)
    if not braces:
        return True
    levels = list(accumulate(1 if brace == ord("{") else -1 for brace in braces))
    return min(levels) >= 0 and levels[-1] <= depth


def _outside_strings(between: bytes, quote: bytes, first: int) -> bytes:
    """`between` without its strings, whose braces are prose. One end of it lies inside the value."""
    if not quote:
        return between
    parts = pattern(rb"(?<!\\)" + re.escape(quote)).split(between)
    return b"".join(parts[first::2] if first > 0 else parts[first::-2][::-1])


def _yaml_column(text: bytes, at: int | None, first_line: bool = True) -> int | None:
    """The column of the YAML key that holds `at`, or of the last key. None if it is not YAML."""
    if at is None:
        at = max(0, text.rfind(b":"))
    line = text.rfind(b"\n", 0, at) + 1
    if line == 0 and not first_line:
        return None
    key = pattern(rb"([ -]*)[a-z][\w.]*:(?:\s|\Z)").match(text, line)
    return len(key[1]) if key and at < key.end() else None


def _nested(column: int, key_column: int | None, between: bytes, depth: int) -> bool:
    """Whether a YAML key at `key_column` lies in the mapping at `column`, given the lines between."""
    if key_column is None:
        return True
    if not column <= key_column <= column + 4 * depth:
        return False
    return column == 0 or not pattern(rb"\n {0,%d}[^ \r\n]" % (column - 1)).search(between)
