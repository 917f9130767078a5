"""The objects around a value in YAML, told from indentation without parsing the file."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ..search import pattern
from ..slices import bytes_before
from ..view import plain
from .brackets import LONGEST_NAME, Half

_LONGEST_LINE = 200  # Up to its key, with the end of the line before it.
_BEFORE_A_KEY = rb"(?:\A|\n|(?P<escaped>\\n))(?P<margin>[ -]*)(?:[\w.-]*\.)?\Z"
_LINE = rb"\n([ -]{0,%d})([^ \r\n-][^\n]{0,%d})"
_IS_YAML = rb"[\w$.-]+:|[\"'#]"  # A key, the end of a quoted text, or a comment.


class Indentation(NamedTuple):
    """How the objects around one value are written."""

    column: int  # Of its key.
    is_in_string: bool

    def outlines_before(self, text: bytes, *, is_cut: bool) -> Iterator[Half]:
        text = plain(text) if self.is_in_string else text
        if is_cut:  # Its first line would seem to have no indentation.
            text = text.partition(b"\n")[2]
        for lines, is_whole in _objects(reversed(self._lines(b"\n" + text)), self.column, backwards=True):
            yield b"\n".join(reversed(lines)), is_whole

    def outlines_after(self, text: bytes) -> Iterator[Half]:
        text = plain(text) if self.is_in_string else text
        for lines, is_whole in _objects(self._lines(text), self.column, backwards=False):
            yield b"\n".join(lines), is_whole

    def _lines(self, text: bytes) -> list[tuple[bytes, bytes]]:
        """The margin and the start of each line that is indented no further than the key."""
        return pattern(_LINE % (self.column, LONGEST_NAME)).findall(text)


def indentation_at(text: bytes, start: int) -> Indentation | None:
    """If the key at `start` begins a line. In JavaScript, that line would follow a comma or a bracket."""
    before = bytes_before(text, start, _LONGEST_LINE)
    last_break = max(0, before.rfind(b"\n"), before.rfind(b"\\n"))
    line = pattern(_BEFORE_A_KEY).match(before, last_break)
    if not line or before[: line.start()].rstrip().endswith((b",", b"{", b"(")):
        return None
    return Indentation(len(line["margin"]), bool(line["escaped"]))


def _objects(
    lines: Iterable[tuple[bytes, bytes]], column: int, *, backwards: bool
) -> Iterator[tuple[list[bytes], bool]]:
    """The own lines of each object, from the value outwards."""
    kept: list[bytes] = []
    is_open = True  # An item's mapping begins at its dash, and ends at the next one.
    for margin, line in lines:
        if len(margin) > column or (len(margin) == column and not is_open):
            continue
        if not pattern(_IS_YAML).match(line):
            yield kept, True
            return
        if len(margin) < column:
            yield kept, True
            kept, column = [], len(margin)
        is_open = b"-" not in margin
        if is_open or backwards:
            kept.append(line)
    yield kept, False
