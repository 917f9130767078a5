"""UTF-16 and UTF-32, by their byte-order mark or, without one, by a start of UTF-16 ASCII."""

from __future__ import annotations

import codecs
from collections.abc import Iterator

from .content import Content, Count, Edits, Part


def _codec(head: bytes, kind: str) -> str:
    # Naming the order keeps the mark as a character, so that it is written back as it was.
    return kind + ("-le" if head[0] not in (0, 0xFE) else "-be")


def parts(content: Content, kind: str, count: Count) -> Iterator[Part]:
    text = codecs.iterdecode(content.chunks(), _codec(content.head, kind), "replace")
    yield Part(0, (chunk.encode() for chunk in text), unpacked=False)


def rebuild(data: bytes, kind: str, edits: Edits) -> bytes:
    codec = _codec(data, kind)
    return edits[0](data.decode(codec).encode()).decode().encode(codec)
