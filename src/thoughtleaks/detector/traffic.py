"""Whether a file shows model traffic. Few files are ever asked, so the search waits until one is."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from .rules import TRAFFIC_WORDS
from .seeds import pages

_MOST_KEPT = 16 * 1024 * 1024


def shows_traffic(text: bytes) -> bool:
    return any(word.encode() in lower for lower in map(bytes.lower, pages(text, 32)) for word in TRAFFIC_WORDS)


class Traffic:
    """The answer for one file and the bodies in it. With `reread`, a large file is not kept."""

    def __init__(self, reread: Callable[[], Iterable[bytes]] | None = None) -> None:
        self.known = False
        self._reread = reread
        self._unread: list[bytes] = []
        self._size = 0
        self._dropped = self._asked = False

    def add(self, text: bytes) -> None:
        if self.known:
            return
        self._unread.append(text)
        self._size += len(text)
        if self._size > _MOST_KEPT:
            if self._reread:
                self._unread, self._size, self._dropped = [], 0, True
            else:
                self.so_far()

    def so_far(self) -> bool:
        self._asked = True
        self.known = self.known or any(map(shows_traffic, self._unread))
        self._unread, self._size = [], 0
        return self.known

    def release(self) -> None:
        """After the last text. Unless somebody has asked, nobody will, and the texts can go."""
        if self._asked:
            self.so_far()
        self._unread = []

    def at_end(self) -> bool:
        if not self.so_far() and self._dropped and self._reread:
            self._dropped, tail = False, b""
            for chunk in self._reread():
                if shows_traffic(tail + chunk):
                    self.known = True
                    break
                tail = chunk[-32:]
        return self.known
