"""How far the passes over a file have come."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from ..containers.content import Content


class Followed(Content):
    """The same repeatable content, which reports a fraction from `first` to `last` as its chunks are read."""

    __slots__ = ("_first", "_furthest", "_last", "_progress", "_size")

    def __init__(self, content: Content, progress: Callable[[float], None], first: float, last: float) -> None:
        super().__init__(content.head, content.rest, content.file)
        self._progress, self._first, self._last, self._furthest = progress, first, last, 0
        self._size = content.size()
        progress(first)

    def chunks(self) -> Iterator[bytes]:
        return self.following(super().chunks())

    def following(self, chunks: Iterator[bytes]) -> Iterator[bytes]:
        """Reports after each of `chunks`, which are made from this content in any way."""
        for chunk in chunks:
            if (consumed := min(self._size, self.consumed())) > self._furthest:
                self._furthest = consumed
                self._progress(self._first + (self._last - self._first) * consumed / self._size)
            yield chunk
