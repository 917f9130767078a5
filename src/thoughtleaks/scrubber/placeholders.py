"""Reads placeholders, in whatever spelling their blobs had.

Nearly all of a placeholder is known beforehand. So its pieces need no rules for what may stand between them:
they are the runs that spell what has to come next.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from ..detector import placeholder_of
from .escapes import Unit, units
from .originals import KEY_DIGITS

HEAD_REACH = 8192  # Bytes over which colours and margins can spread the characters that show the key.
_MOST_WORDS_IN_A_GAP = 80  # A margin, or the other cells of a table.
_SHORTEST_LINE = 8  # Fewer characters before a space are a word in the margin, unless they end the placeholder.

_EXAMPLE = placeholder_of("0", 0)
_START, _DIGITS = b"SCRUBBED", b"ABEFQRUV"
_HEAD = re.compile(rb"%s([%s]{20})" % (_START, _DIGITS))
_HEX_HEAD = re.compile(_START.hex().encode() + rb"(?:4[1256]|5[1256]){20}")
_TO_OCTAL = bytes.maketrans(_DIGITS, b"01234567")

_BREAK = rb"""[ ]*[\r\n\\\x1b<"'|%&\xe2^]"""  # What starts an escape, a colour or the end of a line.
_BETWEEN_NUMBERS = rb'(?:[,\s-]|\\+[nrt]|\\*"\d+\\*":)+'
_NUMBER = re.compile(rb'"\d+\\*":|(0x[\da-fA-F]+|\d+)')  # An index is none.
# By form: signs of which a text with a placeholder has at least one, and a pattern for where it may start.
_AFTER_S = rb"(?=C|%s)" % _BREAK
_STARTS = (
    ("base64", (b"AAAA", _START), rb"S(?:CRU|(?:(?<![A-Z]S)|(?<=%%..S))(?:CR?)?(?=%s))" % _BREAK),
    ("base64", (b"AAAA",), rb"\\u0053" + _AFTER_S),
    ("base64", (b"AAAA",), rb"%(?:25)*53" + _AFTER_S),
    ("base64", (b"AAAA",), rb"&(?:amp;)*#(?:[xX]0*53|0*83);" + _AFTER_S),
    ("hex", (b"41414141",), rb"5(?:343|(?<!\d5)(?:34?)?(?=%s))" % _BREAK),
    ("numbers", (b"65",), _BETWEEN_NUMBERS.join((b"83", b"67", b"82", b"85"))),
    ("numbers", (b"0x41",), _BETWEEN_NUMBERS.join((b"0x53", b"0x43", b"0x52", b"0x55"))),
)

Fits = Callable[[int, bytes], bool]  # Whether these characters can stand at this position of a placeholder.


class Head(NamedTuple):
    """The start of a placeholder. A bytes literal's looks like one in base64."""

    start: int
    form: str
    key: str


def heads_in(text: bytes) -> Iterator[Head]:
    for form, signs, start in _STARTS:
        if not any(sign in text for sign in signs):
            continue
        for found in re.finditer(start, text):
            if key := _key_at(text, found.start(), form):
                yield Head(found.start(), form, key)


def is_placeholder(characters: bytes) -> bool:
    return bool(_HEAD.match(characters) or _HEX_HEAD.match(characters))


def _key_at(text: bytes, start: int, form: str) -> str | None:
    head = _HEAD.match(text, start) or _HEAD.fullmatch(_head_at(text, start, form))
    return head and f"{int(head[1].translate(_TO_OCTAL), 8):0{KEY_DIGITS}x}"


def _head_at(text: bytes, start: int, form: str) -> bytes:
    if form == "numbers":
        return b"".join(unit.characters for unit in numbers_at(text, start, len(_EXAMPLE)))
    example, pattern = (_EXAMPLE.hex().encode(), _HEX_HEAD) if form == "hex" else (_EXAMPLE, _HEAD)

    def fits(at: int, part: bytes) -> bool:
        return bool(pattern.match(example[:at] + part + example[at + len(part) :]))

    head = b"".join(unit.characters for unit in pieces_at(text, start, len(example), fits))
    return bytes.fromhex(head.decode()) if form == "hex" else head


def numbers_at(text: bytes, start: int, count: int) -> list[Unit]:
    """The next `count` numbers, each as the character that it stands for."""
    found: list[Unit] = []
    for number in _NUMBER.finditer(text, start):
        if not number[1]:
            continue
        if len(found) == count or len(number[1]) > len(b"0xff"):
            break
        code = int(number[1], 16 if b"x" in number[1] else 10)
        found.append(Unit(*number.span(), bytes([min(code, 0xFF)])))
    return found


def pieces_at(text: bytes, start: int, length: int, fits: Fits) -> list[Unit]:
    """Where the `length` characters of the placeholder at `start` stand. Empty if not all of them are there."""
    found: list[Unit] = []
    at, end, passed = 0, start, 0
    for whole in units(text, start):
        follows_gap = whole.start > end
        unit = _without_marker(whole) if follows_gap else whole
        part = unit.characters[: length - at]
        is_last = at + len(part) == length
        is_word = follows_gap and _is_in_margin(text, unit) and not (is_last and length > len(_EXAMPLE))
        if part and not is_word and fits(at, part):
            found.append(unit if unit.is_escape else Unit(unit.start, unit.start + len(part), part))
            at, end, passed = at + len(part), unit.end, 0
            if is_last:
                return found
        elif not follows_gap or part.startswith(_START) or passed == _MOST_WORDS_IN_A_GAP:
            break
        else:
            passed += 1
    return []


def _without_marker(unit: Unit) -> Unit:
    """A patch starts each line with a sign that is also a base64 character."""
    if unit.is_escape or not unit.characters.startswith((b"+", b"-")):
        return unit
    characters = unit.characters.lstrip(b"+-")
    return Unit(unit.end - len(characters), unit.end, characters)


def _is_in_margin(text: bytes, unit: Unit) -> bool:
    return len(unit.characters) < _SHORTEST_LINE and text.startswith((b" ", b":", b"]"), unit.end)
