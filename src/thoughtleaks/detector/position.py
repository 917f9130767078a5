"""Lines and columns, and the inline comment that speaks for its line."""

from bisect import bisect_right
from functools import cached_property

from .records import Span
from .search import Pattern, Searcher, pattern
from .slices import find_or_end

_CONTINUATION_BYTES = bytes(range(0x80, 0xC0))
_BOM = b"\xef\xbb\xbf"
_ALLOW = Searcher([Pattern((b"thoughtleaks",), rb" ?: *allow\b")])
_LONGEST_COMMENT = 200
_COMMENT = rb"(?:#|//|/\*|<!--|--|;|%)[^\n\"]*\Z"


class Cursor:
    """Counts forward through a text, so that each byte is counted once. Columns are code points."""

    def __init__(self, at: int = 0, line: int = 1, column: int = 1) -> None:
        self.at, self.line, self.column = at, line, column

    def advance(self, text: bytes, base: int, to: int) -> tuple[int, int]:
        """`text` holds the bytes from the offset `base` on, and `to` counts within it."""
        at = self.at - base
        if self.at == 0 and text.startswith(_BOM):
            at = len(_BOM)
        if to <= at:
            return self.line, self.column
        newline = text.rfind(b"\n", at, to)
        if newline >= 0:
            lines = text[at:newline]  # `replace` crosses long lines five times as fast as `count`.
            self.line += len(lines) - len(lines.replace(b"\n", b"")) + 1
            self.column, at = 1, newline + 1
        passed = text[at:to]
        self.column += len(passed if passed.isascii() else passed.translate(None, _CONTINUATION_BYTES))
        self.at = base + to
        return self.line, self.column


class SilencedLines:
    """The lines of a text that have `thoughtleaks: allow` in a comment. Few texts are ever asked."""

    def __init__(self, text: bytes) -> None:
        self._text = text

    def hold(self, offset: int) -> bool:
        index = bisect_right(self._lines, (offset, len(self._text))) - 1
        return index >= 0 and offset < self._lines[index][1]

    @cached_property
    def _lines(self) -> list[Span]:
        text = self._text
        lines: list[Span] = []
        for at, _ in _ALLOW.ends(text):
            is_new_line = not lines or at > lines[-1][1]
            if is_new_line and pattern(_COMMENT).search(text, at - _LONGEST_COMMENT, at):
                lines.append((text.rfind(b"\n", 0, at) + 1, find_or_end(text, b"\n", at)))
        return lines
