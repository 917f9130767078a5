"""One compressed stream: a file, an HTTP body or a zip member."""

from __future__ import annotations

import re
from collections.abc import Iterator

from .content import Content, Count, Edits, Part, UnopenedError
from .packing import packed
from .unpacking import unpacked

_GIT_OBJECT = rb"(?:blob|commit|tag|tree) \d+\0"


def parts(content: Content, kind: str, count: Count) -> Iterator[Part]:
    yield Part(0, unpacked(content, kind))


def rebuild(content: Content, kind: str, edits: Edits) -> Iterator[bytes]:
    old = Content.of(unpacked(content, kind))
    if kind == "deflate" and re.match(_GIT_OBJECT, old.head):
        raise UnopenedError("is a git object, which is named by a hash of its content")
    return packed(edits[0](old), kind, like=content.head)
