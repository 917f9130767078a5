"""Reads a text of any size through a window that moves along it."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from .catalog.sizes import HEAD, LONGEST_RUN, SUPPORT_REACH
from .position import Cursor
from .prefilter.words import runs_and_words
from .records import Key, Last, Match, Search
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


def _window_size(unread: int) -> int:
    """If a value did not fit into the last window, the next is twice as large, but first just fits the longest run."""
    enough = LONGEST_RUN + SUPPORT_REACH
    return 2 * unread if unread > enough else max(WINDOW, min(2 * unread, enough))


class Finder:
    """Finds the matches of one text. They do not depend on the size of its chunks or windows."""

    def __init__(self, search: Search, traffic: Traffic, section: Section = Section()) -> None:  # noqa: B008
        self._search, self._traffic, self._section = search, traffic, section
        self._last = _NONE_YET
        # In the end, this stands at the section's stop, unless a value or a collection crosses that.
        self.cursor = Cursor(section.start, section.line, section.column)

    def matches_in(self, text: bytes) -> list[Match]:
        """Those of a text that is all in memory, which needs no moving window unless it is large."""
        return list(self.matches((text,))) if len(text) > WINDOW else self._read(text, 0, (0, len(text)), text)[0]

    def matches(self, chunks: Iterable[bytes]) -> Iterator[Match]:
        source, section = iter(chunks), self._section
        text, ahead = b"", next(source, None)
        base, start, head = section.base, section.start - section.base, section.head
        while True:
            parts, size, wanted = [text], len(text), start + _window_size(len(text) - start) + SUPPORT_REACH
            while ahead is not None and (size < wanted or size == len(text)):
                parts.append(ahead)
                size, ahead = size + len(ahead), next(source, None)
            text = parts[1] if len(parts) == 2 and not text else b"".join(parts)
            del parts
            expect(len(text))
            head = head or text[:HEAD]
            stop = len(text) if ahead is None else len(text) - SUPPORT_REACH
            is_last = ahead is None or (section.stop is not None and base + stop >= section.stop)
            stop = stop if section.stop is None else min(stop, section.stop - base)
            matches, stop = self._read(text, base, (start, stop), head)
            yield from matches
            if not is_last or section.stop is not None:
                self.cursor.advance(text, base, stop)
            if is_last:
                return
            dropped = max(0, stop - SUPPORT_REACH)
            text, base, start = text[dropped:], base + dropped, stop - dropped

    def _read(self, text: bytes, base: int, span: tuple[int, int], head: bytes) -> tuple[list[Match], int]:
        search = self._search
        runs, words = runs_and_words(text, search, self._traffic)
        if not (runs or any(words) or base or search.strict or not search.prefilter):
            return [], span[1]
        from .window import Window, read_window  # A clean commit never gets here, and so never loads the stages.

        window = Window(text, base, *span, head, self._last)
        matches, window = read_window(window, runs, words, search, self.cursor)
        self._last = window.last
        return matches, window.stop
