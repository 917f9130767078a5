"""UTF-16 and UTF-32, by their byte-order mark or, without one, by a start of UTF-16 ASCII."""

from __future__ import annotations

import codecs
from collections.abc import Iterator

from .content import Content, Edits, Limits, Part


def _codec(head: bytes, kind: str) -> str:
    # Naming the order keeps the mark as a character, so that it is written back as it was.
    return kind + ("-le" if head[0] not in (0, 0xFE) else "-be")


def parts(content: Content, kind: str, limits: Limits) -> Iterator[Part]:
    text = codecs.iterdecode(content.chunks(), _codec(content.head, kind), "replace")
    yield Part(0, (chunk.encode() for chunk in text), unpacked=False)


def rebuild(content: Content, kind: str, edits: Edits) -> Iterator[bytes]:
    codec = _codec(content.head, kind)
    old = Content.of(text.encode() for text in codecs.iterdecode(content.chunks(), codec))
    return codecs.iterencode(codecs.iterdecode(edits[0](old), "utf-8"), codec)
