"""Lines and columns, and the inline comment that speaks for its line."""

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


def silenced_lines(text: bytes) -> list[Span]:
    """The lines that have `thoughtleaks: allow` in a comment."""
    lines: list[Span] = []
    for at, _ in _ALLOW.ends(text):
        if (not lines or at > lines[-1][1]) and pattern(_COMMENT).search(text, at - _LONGEST_COMMENT, at):
            lines.append((text.rfind(b"\n", 0, at) + 1, find_or_end(text, b"\n", at)))
    return lines
