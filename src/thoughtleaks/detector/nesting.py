"""Whether a sign and a value belong to one object, told from braces and indentation without parsing."""

from __future__ import annotations

import re
from itertools import accumulate
from typing import NamedTuple

from .fields import Field
from .spelling import pattern

_SWAP = bytes.maketrans(b"{}", b"}{")
_NOT_BRACE = bytes(set(range(256)) - set(b"{}"))


class Sign(NamedTuple):
    field: Field
    start: int
    end: int
    depth: int  # How many levels above the value it may stand.
    parent: bool


def holds_from_before(before: bytes, sign: Sign, key: bytes, quote: bytes) -> bool:
    """Whether the sign's object is still open at the end of `before`."""
    between = before[sign.end :]
    opener = before[sign.end - 1 : sign.end] if sign.parent else b""
    if opener == b".":
        return between.startswith(key) and len(between.replace(b"\\", b"")) < 64
    if opener == b"(":  # Its strings may be quoted in any way, so only what plainly ends the call counts.
        return not pattern(rb"[\"'],?\s*\)[,\]]").search(between)
    column = yaml_column(before, sign.end if sign.parent else sign.start)
    if column is not None and not _nested(column, yaml_column(before, None), between, sign.depth):
        return False
    return _braces_fit(between, sign.depth) or _braces_fit(_outside_strings(between, quote, -2), sign.depth)


def holds_from_after(before: bytes, after: bytes, sign: Sign, quote: bytes) -> bool:
    """Whether the sign belongs to an object that was open at the start of `after`."""
    if sign.parent:
        return False
    between = after[: sign.start]
    column = yaml_column(after, sign.start, first_line=False)
    if column is not None and not _nested(column, yaml_column(before, None), between + b".", sign.depth):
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


def yaml_column(text: bytes, at: int | None, first_line: bool = True) -> int | None:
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
