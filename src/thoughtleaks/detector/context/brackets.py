"""The objects around a value in JSON and in source code, told from brackets without parsing the file.

Once the escapes in them are gone, strings look the same from either end. So one pattern reads outwards
from the value in both directions.
"""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from ..records import Holder
from ..search import either, pattern
from ..spelling import BACKSLASH

Half = tuple[bytes, bool]  # An object's outline on one side of the value, and whether it is all there.

LONGEST_NAME = 64  # A longer string is prose.
_MOST_OWN_TOKENS = 4000  # These two bound the work for one value. Outer objects can be huge.
_MOST_OUTER_TOKENS = 32
_OPEN_REACH = 400  # With no bracket to say where the object ends, only what is near counts.

_STRING = either(rb"'''.*?'''", rb'""".*?"""', rb'"[^"]*"?', rb"'[^']*'?")
_TOKENS = rb"(?s)(?P<bracket>[{}()])|" + _STRING
ONLY_BRACES = rb"(?P<bracket>[{}])"
_LAST_QUOTE = rb"""(?s).*?(\\*["'`])[^"'`]*\Z"""
_KEY_OF_A_STRING = rb"(\w*)\W{0,4}[:\[] ?\Z"
_CLOSES_A_STRING = rb'(?<!\\n)",|"[}\]]'  # A notebook's next string goes on with the same text.
_LONGEST_KEY = 80


class Brackets(NamedTuple):
    """How the objects around one value are written."""

    quote: bytes  # That of the value or of its key, with the backslashes that tell how deep in strings it is.
    is_string: bool  # The value is one, and the objects begin outside it.
    is_csv: bool  # Every quote is doubled.
    tokens: bytes = _TOKENS

    def outlines_before(self, text: bytes, *, is_cut: bool = False) -> Iterator[Half]:
        """`text` ends where the value starts."""
        if self.is_csv:
            text = text.replace(b'""', b'"')
        if self.is_string:
            text = text.rpartition(self.quote[-1:])[0].removesuffix(self.quote[:-1])
        text = self._without_escapes(text)
        if self.quote != b'"':
            text = _from_start_of_string(text)
        for outline, is_whole in _outlines(text[::-1], self.tokens, leaving=b"{("):
            yield outline[::-1], is_whole

    def outlines_after(self, text: bytes) -> Iterator[Half]:
        if self.is_csv:
            text = text.replace(b'""', b'"')
        if self.is_string:
            text = text.partition(self.quote[-1:])[2]
        text = self._without_escapes(text)
        if self.quote != b'"':
            text = _to_end_of_string(text)
        return _outlines(text, self.tokens, leaving=b"})")

    def _without_escapes(self, text: bytes) -> bytes:
        """Without the backslashes and quotes that are part of the strings at this depth."""
        if not self.quote or BACKSLASH not in text:
            return text
        backslash = b"\\" * len(self.quote)
        return text.replace(backslash * 2, b"").replace(backslash + self.quote, b"")


@lru_cache(maxsize=64)
def brackets_around(separator: bytes, holder: Holder) -> Brackets:
    """From what stands between the value and its key."""
    is_csv = separator.endswith(b'""')
    last_quote = pattern(_LAST_QUOTE).match(separator.removesuffix(b'"') if is_csv else separator)
    if not last_quote:
        return Brackets(b"", is_string=False, is_csv=False)
    return Brackets(last_quote[1], holder == "string", is_csv)


def _from_start_of_string(text: bytes) -> bytes:
    """What a string quotes belongs to no object around the string. Only JSON that fills it is under its key."""
    opening = text.replace(b'\\"', b"  ").rfind(b'"')
    key = pattern(_KEY_OF_A_STRING).search(text, max(0, opening - _LONGEST_KEY), max(0, opening))
    if not key:  # There is no bare quote, or it closes another string.
        return text
    inside = text[opening + 1 :]
    parent = key[1] if inside.startswith(b"{") else b""
    return b"{{" + parent + b"{" + inside


def _to_end_of_string(text: bytes) -> bytes:
    closing = text.replace(b'\\"', b"  ").find(b'"')
    if closing >= 0 and pattern(_CLOSES_A_STRING).match(text, closing):
        return text[:closing] + b"}}}"
    return text


def _outlines(text: bytes, tokens: bytes, leaving: bytes) -> Iterator[Half]:
    """`text` starts at the value. The `leaving` brackets lead out of an object."""
    kept: list[bytes] = []
    depth, done, budget = 0, 0, _MOST_OWN_TOKENS
    for token in pattern(tokens).finditer(text):
        start, end = token.span()
        if depth == 0:
            is_name = not token.lastgroup and end - start <= LONGEST_NAME + 2
            kept.append(text[done : end if is_name else start])
        if token.lastgroup:
            depth += -1 if text[start] in leaving else 1
        done, budget = end, budget - 1
        if budget == 0:
            yield b"".join(kept), True
            return
        if depth < 0:
            yield b"".join(kept), True
            kept, depth, budget = [], 0, _MOST_OUTER_TOKENS
    if depth == 0:
        kept.append(text[done : done + _OPEN_REACH])
    yield b"".join(kept)[:_OPEN_REACH], False
