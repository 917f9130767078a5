"""The strings of JSON and YAML in which recorders keep a body, and how many bytes one stands for."""

from __future__ import annotations

import re
import sys
from bisect import bisect_right
from collections.abc import Callable, Iterator
from typing import NamedTuple

from .patches import Patch

_BREAKS = rb"[ \t]{0,200}\r?\n\s*"
_IN_DOUBLE_QUOTES = re.compile(rb"(?s)\\(?:\r?\n[ \t]*|u[\da-fA-F]{4}|U[\da-fA-F]{8}|x[\da-fA-F]{2}|.)|" + _BREAKS)
_IN_SINGLE_QUOTES = re.compile(rb"''|" + _BREAKS)
_WIDE_ESCAPES = {b"N": 2, b"_": 2, b"L": 3, b"P": 3}  # YAML's names for characters beyond ASCII.
_SURROGATES = range(0xD800, 0xE000)
_OPENINGS = (
    re.compile(rb':\s{0,200}(")'),
    re.compile(rb":\s{0,200}b?(')(?!')"),
    re.compile(rb": [|>](?P<chomping>[-+]?)\r?\n(?=( +))"),
)
_CLOSINGS = {b'"': re.compile(rb'(?<!\\)(?:\\\\)*(")'), b"'": re.compile(rb"(?<!')(?:'')*(')(?!')")}


class String(NamedTuple):
    start: int
    end: int
    length: Callable[[bytes], int]  # From what is written between `start` and `end` to its size in UTF-8.


def strings_around(text: bytes, patches: list[Patch]) -> Iterator[String]:
    """The values that hold one of the sorted `patches`, and more than that patch."""
    for pattern in _OPENINGS:
        openings = [found.start() for found in pattern.finditer(text)]
        # A string's own quotes are escaped inside it, so the last opening before a place is that of its string.
        first_patches = {bisect_right(openings, patch.start) - 1: patch for patch in reversed(patches)}
        for index, patch in first_patches.items():
            opening = index >= 0 and pattern.match(text, openings[index])
            string = opening and _string_after(text, opening)
            if string and _holds_more_than(string, patch):
                yield string


def _holds_more_than(string: String, patch: Patch) -> bool:
    is_inside = string.start <= patch.start and patch.end <= string.end
    return is_inside and patch.end - patch.start < string.end - string.start


def _string_after(text: bytes, opening: re.Match[bytes]) -> String | None:
    start = opening.end()
    if opening[1] in _CLOSINGS:
        closing = _CLOSINGS[opening[1]].search(text, start)
        escapes = _IN_DOUBLE_QUOTES if opening[1] == b'"' else _IN_SINGLE_QUOTES
        return closing and String(start, closing.start(1), lambda written: _quoted_length(written, escapes))
    indent = len(opening[2])
    outdent = re.compile(rb"\n(?= {0,%d}\S)" % (indent - 1)).search(text, start)
    end = outdent.end() if outdent else len(text)
    return String(start, end, lambda written: _block_length(written, indent, opening["chomping"]))


def _quoted_length(written: bytes, escapes: re.Pattern[bytes]) -> int:
    return len(written) + sum(_width(found[0]) - len(found[0]) for found in escapes.finditer(written))


def _width(escape: bytes) -> int:
    if not escape.startswith(b"\\"):  # One line break stands for a space, and several for one fewer.
        return max(1, escape.count(b"\n") - 1)
    if b"\n" in escape:
        return 0
    if len(escape) == 2:
        return _WIDE_ESCAPES.get(escape[1:], 1)
    code = int(escape[2:], 16)
    if code in _SURROGATES:  # Two of them stand for four bytes.
        return 2
    return len(chr(min(code, sys.maxunicode)).encode())


def _block_length(written: bytes, indent: int, chomping: bytes) -> int:
    value = b"".join(line[indent:] + b"\n" for line in written.splitlines())
    if chomping == b"+":
        return len(value)
    ending = b"" if chomping == b"-" else b"\n"
    return len(value.rstrip(b"\n") + ending)
