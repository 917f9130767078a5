"""Whether a file shows model traffic. Few files are ever asked, so the search waits until one is."""

from .catalog.words import TRAFFIC_WORDS
from .search import Pattern, Searcher

_MOST_KEPT = 8 * 1024 * 1024
_WORDS = Searcher([Pattern(tuple(TRAFFIC_WORDS.encode().split()))], once=True)


def shows_traffic(text: bytes) -> bool:
    return bool(_WORDS.ends(text))


class Traffic:
    """The answer for one file and the bodies in it."""

    def __init__(self) -> None:
        self.is_known = False
        self._unread: list[bytes] = []
        self._size = 0

    def add(self, text: bytes) -> None:
        if not self.is_known:
            self._unread.append(text)
            self._size += len(text)
            if self._size > _MOST_KEPT:
                self.so_far()

    def so_far(self) -> bool:
        self.is_known = self.is_known or any(map(shows_traffic, self._unread))
        self._unread, self._size = [], 0
        return self.is_known
