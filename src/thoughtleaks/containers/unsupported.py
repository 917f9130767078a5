"""Containers that are recognised, so that they are never taken for clean, and that nothing here opens."""

from __future__ import annotations

from collections.abc import Iterator

from .content import Content, Count, Part, UnopenedError


def parts(content: Content, kind: str, count: Count) -> Iterator[Part]:
    yield from ()
    raise UnopenedError("cannot be opened; repack it as zip or gzip, or exclude it")
