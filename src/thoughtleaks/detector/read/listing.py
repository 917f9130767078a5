"""Coding agents see a file with a number before each line, which would cut a YAML block of base64 apart."""

from collections.abc import Sequence

from ..search import either, pattern

_OPENS_A_BLOCK = rb" +\|[-+\d]{0,2}"
_NEWLINE = rb"(?:\r?\n|(?:\\+r)?\\+n)"
# As `cat -n`, `grep -n` and the agents' own tools write it.
_NUMBER = rb" {0,9}(?:[\w./-]{1,200}[:-]|L)?\d{1,9}" + either(rb"[\t:|-]", rb"\\+t", rb"\xe2\x86\x92", rb"\\+u2192")
_NUMBERED_LINE = _NEWLINE + b"(" + _NUMBER + rb")  +[\w+/-]+=*(?=" + _NEWLINE + rb'|\\*"|\Z)'


def without_line_numbers(text: bytes, declarations: Sequence[int]) -> bytes:
    """`text` with spaces for the numbers in each block that opens where one of the `declarations` ends."""
    parts: list[bytes] = []
    done = 0
    for at in declarations:
        line = pattern(_OPENS_A_BLOCK).match(text, at) if at > done else None  # Two declarations may end together.
        while line and (line := pattern(_NUMBERED_LINE).match(text, line.end())):
            parts += (text[done : line.start(1)], b" " * len(line[1]))
            done = line.end(1)
    return b"".join((*parts, text[done:])) if parts else text
