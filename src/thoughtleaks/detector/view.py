"""The text around a value as a person would see it, with its spellings undone.

The readers in `context` ask a `View`, and so need only plain patterns. A view has no offsets, since nothing
in it is ever reported or replaced: the value itself is read where it stands, in `read`.
"""

from functools import lru_cache
from typing import NamedTuple

from . import spelling
from .search import pattern
from .slices import bytes_after, bytes_before
from .spelling import BACKSLASH, BORDER, PERCENT

_BLANKS = b" \t\r|\xe2" + bytes(range(0x80, 0xC0))  # With every byte of a border.
_MAY_BE_MARKUP = rb"<[/a-z]|\[[\d;:]*[mK]|\]8;"
_FOLD = rb"\\(?<!\\\\)((?:\\\\)*)" + spelling.YAML_FOLD  # Only an odd backslash folds its line.
_NEXT_CHUNK = rb'"(?<!\\"),\s*"(?![\w-]+":)'  # A stream may be kept as a list of strings, cut anywhere.
_NEXT_LITERAL = rb"(\\\\*[\"']|\"|') *[+.\\]?\n[+ ]*\1"
_LEFT_MARGIN = b"\n" + spelling.LINE_MARGIN + b"[" + _BLANKS + b"]*"
_RIGHT_MARGIN = b"(?m)(?:^| )" + spelling.SOURCE_MARGIN + b"\n"

_REACHES = (200, 800, 3200, 12800)  # Colours and a table's padding can be most of a text.
_ENOUGH_FOR_A_KEY = 80
_FEW = 16  # Texts to keep, which may be large.


class View(NamedTuple):
    """What stands on either side of the bytes from `start` to `end`. A `reach` counts bytes as they are written."""

    text: bytes
    start: int
    end: int

    def lead(self) -> bytes:
        """Enough of the text before the value to hold its key, however noisy its spelling is."""
        for reach in _REACHES:
            before = self.before(reach)
            if self.start <= reach or len(before.translate(None, _BLANKS + b"\\")) >= _ENOUGH_FOR_A_KEY:
                break
        return before

    def before(self, reach: int) -> bytes:
        return _plain_once(bytes_before(self.text, self.start, reach))

    def after(self, reach: int) -> bytes:
        return plain(bytes_after(self.text, self.end, reach))

    def unwrapped_before(self, reach: int) -> bytes:
        return _unwrapped_before(bytes_before(self.text, self.start, reach))

    def unwrapped_after(self, reach: int) -> bytes:
        return _unwrapped_after(bytes_after(self.text, self.end, reach))


def plain(text: bytes) -> bytes:
    """Without colours, folds and escapes. Quotes keep their backslashes, which tell how deep they are."""
    if pattern(_MAY_BE_MARKUP).search(text):
        text = pattern(spelling.MARKUP).sub(b"", text)
    if BACKSLASH in text:
        text = _unfolded(text)
    if PERCENT in text and b"%22" in text:  # In a form's body, a plus is a space.
        text = text.replace(b"+", b" ")
    text = spelling.unescaped(text)
    if BACKSLASH in text:
        text = pattern(spelling.ESCAPED_NEWLINE).sub(b"\n", text.replace(b"\\t", b" "))
    if b'\\"' in text:
        text = pattern(_NEXT_CHUNK).sub(b"\n", text)
    return text


# Several readers ask for the same text, and the versions of a file repeat most of theirs.
_plain_once = lru_cache(maxsize=512)(plain)


@lru_cache(maxsize=_FEW)
def _unwrapped_before(text: bytes) -> bytes:
    return unwrapped(own_column(plain(text)))


@lru_cache(maxsize=_FEW)
def _unwrapped_after(text: bytes) -> bytes:
    return unwrapped(plain(text))


def _unfolded(text: bytes) -> bytes:
    if b"\\\n" in text or b"\\\r" in text:
        text = pattern(_FOLD).sub(rb"\1", text)
    if b" \\ " in text:
        text = pattern(spelling.FOLD_AT_SPACES).sub(b" ", text)
    return text


def unwrapped(text: bytes) -> bytes:
    """Plain text with its lines and adjacent literals joined, to mend a word that was broken in two."""
    if b"\n" not in text:
        return text
    text = _without_borders(pattern(_NEXT_LITERAL).sub(b"", text))
    text = pattern(_LEFT_MARGIN).sub(b"\n", text)
    if pattern(rb":\d+\n").search(text):
        text = _without_borders(pattern(_RIGHT_MARGIN).sub(b"\n", text))
    return text.replace(b"\n", b"")


def _without_borders(text: bytes) -> bytes:
    """Without the blanks and borders on either side of each line break."""
    first, *others = text.split(b"\n")
    if not others:
        return text
    middle = [line.strip(_BLANKS) for line in others[:-1]]
    return b"\n".join([first.rstrip(_BLANKS), *middle, others[-1].lstrip(_BLANKS)])


def own_column(text: bytes) -> bytes:
    """If plain text ends inside a drawn table, only the column that it ends in."""
    column = len(pattern(BORDER).findall(text, text.rfind(b"\n") + 1))
    if not column:
        return text
    rows = map(pattern(BORDER).split, text.split(b"\n"))
    return b"\n".join(row[column] for row in rows if len(row) > column)
