"""Changes to a text that is read once, from start to end."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import deque
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from .refusal import refusal

_LEAST_PASSED_ON = 256 * 1024


class Patch(NamedTuple):
    start: int
    end: int
    text: bytes

    @property
    def resizes(self) -> bool:
        return len(self.text) != self.end - self.start

    def moved(self, by: int) -> Patch:
        return Patch(self.start + by, self.end + by, self.text)


def applied(text: bytes, offset: int, patches: Iterable[Patch]) -> bytes:
    """`text` stands at `offset`, and holds all of the sorted `patches`."""
    view, pieces, done = memoryview(text), list[bytes | memoryview](), offset
    for start, end, new in patches:
        if start < done:
            raise refusal("two of its changes overlap")
        pieces += (view[done - offset : start - offset], new)
        done = end
    return b"".join((*pieces, view[done - offset :]))


class Window:
    """The part of a text that has been read and not yet passed on. Offsets count from the text's start.

    It keeps the chunks as they came, since joining them would copy a whole file several times over.
    """

    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._source = chunks
        self._chunks: list[bytes] = []
        self._edges = [0]  # Where each chunk starts, and where the last one ends.
        self.start = 0

    def reach(self, end: int) -> int:
        """Reads as far as `end`, and returns that or the end of a shorter text."""
        while self._edges[-1] < end and (chunk := next(self._source, None)) is not None:
            self._chunks.append(chunk)
            self._edges.append(self._edges[-1] + len(chunk))
        return min(end, self._edges[-1])

    def read(self, start: int, end: int) -> bytes:
        end = self.reach(end)
        index, parts = bisect_right(self._edges, start) - 1, []
        while start < end:
            edge = self._edges[index]
            parts.append(self._chunks[index][start - edge : end - edge])
            start, index = self._edges[index + 1], index + 1
        return b"".join(parts)

    def pass_on(self, end: int, patches: deque[Patch]) -> Iterator[bytes]:
        """The text up to `end`, or up to a patch that crosses it. Takes what it applies out of the sorted `patches`."""
        while self.start < end:
            stop, due = min(end, self._next_edge()), []
            while patches and patches[0].start < stop and patches[0].end <= end:
                due.append(patches.popleft())
                stop = max(stop, due[-1].end)
            if patches and patches[0].start < stop:
                stop = end = patches[0].start
            yield applied(self.read(self.start, stop), self.start, due)
            self._drop(stop)

    def _next_edge(self) -> int:
        """A container may give tiny chunks, and these are passed on together."""
        index = bisect_left(self._edges, self.start + _LEAST_PASSED_ON)
        return self._edges[min(index, len(self._chunks))]

    def _drop(self, start: int) -> None:
        done = bisect_right(self._edges, start) - 1
        del self._chunks[:done], self._edges[:done]
        self.start = start
