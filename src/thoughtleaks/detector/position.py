"""Lines and columns, and the inline comment that speaks for its line."""

from __future__ import annotations

from .marks import Mark
from .rules import HIGH_RULES
from .spelling import pattern

_CONTINUATION = bytes(range(0x80, 0xC0))
_BOM = b"\xef\xbb\xbf"
_COMMENT = rb"(?:#|//|/\*|<!--|--|;|%)[^\n\"]{0,200}\Z"


class Cursor:
    """Counts forward through a text, so that each byte is counted once. Columns are code points."""

    def __init__(self) -> None:
        self._at = 0
        self._line = self._column = 1

    def advance(self, data: bytes, to: int) -> tuple[int, int]:
        at = self._at
        if (at, self._line, self._column) == (0, 1, 1) and data.startswith(_BOM):
            at = len(_BOM)
        if to > at:
            newline = data.rfind(b"\n", at, to)
            if newline >= 0:
                lines = data[at:newline]  # `replace` crosses long lines ten times as fast as `count`.
                self._line += len(lines) - len(lines.replace(b"\n", b"")) + 1
                self._column, at = 1, newline + 1
            passed = data[at:to]
            self._column += len(passed if passed.isascii() else passed.translate(None, _CONTINUATION))
            self._at = to
        return self._line, self._column

    def drop(self, data: bytes, size: int) -> None:
        """Prepares for a window that lacks the first `size` bytes of `data`."""
        self.advance(data, size)
        self._at -= size


def silence(data: bytes, marks: list[Mark]) -> None:
    """Notes which of the sorted marks share a line with `thoughtleaks: allow` in a comment."""
    doubtful = [mark for mark in marks if (mark.rule or mark.if_traffic) and mark.rule not in HIGH_RULES]
    if not doubtful or b"thoughtleaks" not in data.lower():
        return
    lines: list[tuple[int, int]] = []
    for found in pattern(rb"(?i)thoughtleaks ?: *allow\b").finditer(data):
        if lines and found.start() < lines[-1][1]:
            continue
        if pattern(_COMMENT).search(data, max(0, found.start() - 200), found.start()):
            end = data.find(b"\n", found.end())
            lines.append((data.rfind(b"\n", 0, found.start()), end if end >= 0 else len(data)))
    index = 0
    for mark in doubtful:
        while index < len(lines) and lines[index][1] < mark.start:
            index += 1
        mark.silenced = index < len(lines) and lines[index][0] < mark.start
