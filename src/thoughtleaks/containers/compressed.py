"""One compressed stream: a file, an HTTP body or a zip member."""

from __future__ import annotations

from collections.abc import Iterator

from .content import Content, Edits, Limits, Part
from .packing import packed
from .unpacking import unpacked


def parts(content: Content, kind: str, limits: Limits) -> Iterator[Part]:
    yield Part(0, unpacked(content, kind))


def rebuild(content: Content, kind: str, edits: Edits) -> Iterator[bytes]:
    return packed(edits[0](Content.of(unpacked(content, kind))), kind, like=content.head)
