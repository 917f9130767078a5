"""A scan's walk through a file that also shows each text in it to a search of our own."""

from __future__ import annotations

from collections.abc import Iterator

from ..containers.content import CHUNK, Content
from ..containers.kinds import is_media, kind_of
from ..records import Policy
from ..scanner.findings import Place
from ..scanner.limits import Budget, LimitError
from ..scanner.sections import SectionWalk
from .refusal import refusal


class TextWalk(SectionWalk):
    overlap = 0  # Bytes that a search needs to see past the start of what it finds.

    def __init__(self, name: str, policy: Policy) -> None:
        super().__init__(name, policy, locate=True)

    def search(self, text: bytes, offset: int, stop: int, place: Place) -> None:
        """`text` stands at `offset` in the text at `place`. What starts after `stop` is shown again."""
        raise NotImplementedError

    def run(self, content: Content, coding: str | None = None) -> None:
        kind, place = kind_of(content.head, self.path, coding), self.top(content)
        if not kind and place.is_binary and is_media(self.path):
            return
        self.budget = Budget(self.policy, content.size())
        try:
            self.enter(content, kind, place)
        except LimitError as error:
            raise refusal(f"it {error}") from None

    def enter(self, content: Content, kind: str | None, place: Place) -> None:
        if not kind:
            content = Content.of(self.watched(content.chunks(), place, 0))
        super().enter(content, kind, place)

    def watched(self, chunks: Iterator[bytes], place: Place, offset: int) -> Iterator[bytes]:
        """A container may give chunks of any size, and those that are searched are of about one."""
        rest = b""
        while chunk := Content.of(chunks).head:
            for at in range(0, len(chunk), 2 * CHUNK):
                text = rest + chunk[at : at + 2 * CHUNK]
                stop = len(text) - self.overlap if len(text) >= CHUNK else 0
                if stop:
                    self.search(text, offset, stop, place)
                rest, offset = text[stop:], offset + stop
            yield chunk
        self.search(rest, offset, len(rest), place)
