"""Changes to a text that is read once, from start to end."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from .refusal import refusal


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
    """The part of a text that has been read and not yet passed on. Offsets count from the text's start."""

    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks = chunks
        self._held = bytearray()
        self.start = 0

    def reach(self, end: int) -> int:
        """Reads as far as `end`, and returns that or the end of a shorter text."""
        while self.start + len(self._held) < end and (chunk := next(self._chunks, None)) is not None:
            self._held += chunk
        return min(end, self.start + len(self._held))

    def read(self, start: int, end: int) -> bytes:
        self.reach(end)
        return bytes(memoryview(self._held)[start - self.start : end - self.start])

    def pass_on(self, end: int, patches: list[Patch]) -> bytes:
        """The text up to `end`, or up to a patch that crosses it. Takes what it applies out of the sorted `patches`."""
        due = next((count for count, patch in enumerate(patches) if patch.end > end), len(patches))
        if due < len(patches):
            end = min(end, patches[due].start)
        text = applied(self.read(self.start, end), self.start, patches[:due])
        del patches[:due], self._held[: end - self.start]
        self.start = end
        return text
