"""Reads a text of any size through a window that moves along it."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from .catalog.sizes import HEAD, LONGEST_RUN, SUPPORT_REACH
from .position import Cursor
from .prefilter.words import runs_and_words
from .records import Key, Last, Match, Search, Span
from .search import expect
from .traffic import Traffic

WINDOW = 4 * 1024 * 1024
_NONE_YET: Last = Key(), 0, 0


class Section(NamedTuple):
    """The part of a text to read, when the chunks hold only that part and its context."""

    base: int = 0  # The offset of the first chunk.
    start: int = 0
    stop: int | None = None
    line: int = 1  # Those of `start`.
    column: int = 1
    head: bytes = b""  # The first bytes of the text, where a table has its headings.


_WHOLE_TEXT = Section()


class Finder:
    """Finds the matches of one text. They do not depend on the size of its chunks or windows."""

    def __init__(self, search: Search, traffic: Traffic, section: Section = _WHOLE_TEXT) -> None:
        self._search, self._traffic, self._section = search, traffic, section
        self._last = _NONE_YET
        self._is_whole_file = False
        # In the end, this stands at the section's stop, unless a value or a collection crosses that.
        self.cursor = Cursor(section.start, section.line, section.column)

    def matches_in(self, file: bytes) -> list[Match]:
        """Those of a whole file that is in memory, which needs no moving window unless it is large."""
        if len(file) > WINDOW:
            return list(self.matches((file,)))
        self._is_whole_file = True
        return self._read(file, 0, (0, len(file)), file)[0]

    def matches(self, chunks: Iterable[bytes]) -> Iterator[Match]:
        source, section = _Source(chunks), self._section
        text, base, start, head = b"", section.base, section.start - section.base, section.head
        while True:
            text = source.added_to(text, start + _window_size(len(text) - start) + SUPPORT_REACH)
            expect(len(text))
            head = head or text[:HEAD]
            stop, is_last = self._stop(base, len(text), source.is_spent)
            matches, stop = self._read(text, base, (start, stop), head)
            yield from matches
            if not is_last or section.stop is not None:
                self.cursor.advance(text, base, stop)
            if is_last:
                return
            dropped = max(0, stop - SUPPORT_REACH)
            text, base, start = text[dropped:], base + dropped, stop - dropped

    def _stop(self, base: int, size: int, is_end_of_text: bool) -> tuple[int, bool]:
        """How far to read a window, and whether it is the last."""
        stop = size if is_end_of_text else size - SUPPORT_REACH
        if self._section.stop is not None and base + stop >= self._section.stop:
            return self._section.stop - base, True
        return stop, is_end_of_text

    def _read(self, text: bytes, base: int, span: Span, head: bytes) -> tuple[list[Match], int]:
        search = self._search
        runs, words = runs_and_words(text, search, self._traffic, is_whole_file=self._is_whole_file)
        may_be_in_a_table = base > 0
        if not (runs or any(words) or may_be_in_a_table or search.strict or not search.prefilter):
            return [], span[1]
        from .window import Window, read_window  # Most files never get here, and so never load the stages.

        matches, window = read_window(Window(text, base, *span, head, self._last), runs, words, search, self.cursor)
        self._last = window.last
        return matches, window.stop


class _Source:
    """Chunks, of which the next is always in hand, so that the last one is known as such."""

    def __init__(self, chunks: Iterable[bytes]) -> None:
        self._chunks = iter(chunks)
        self._next = next(self._chunks, None)

    @property
    def is_spent(self) -> bool:
        return self._next is None

    def added_to(self, text: bytes, wanted: int) -> bytes:
        """`text` with at least one more chunk, and with as many as it takes to be `wanted` bytes long."""
        parts, size = [text] if text else [], len(text)
        while self._next is not None and (size < wanted or size == len(text)):
            parts.append(self._next)
            size += len(self._next)
            self._next = next(self._chunks, None)
        return b"".join(parts)


def _window_size(unread: int) -> int:
    """If a value did not fit into the last window, the next is twice as large, but first just fits the longest run."""
    enough = LONGEST_RUN + SUPPORT_REACH
    return 2 * unread if unread > enough else max(WINDOW, min(2 * unread, enough))
