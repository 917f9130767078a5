"""What the detector hands back."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from .keys import Place
from .traffic import Traffic


class Mark:
    """One run that is a blob, or may turn out to be once the whole file has been read."""

    __slots__ = (
        "column", "core", "end", "field", "fingerprint", "if_traffic", "lacks_sign", "line", "obstacle", "origin",
        "padding", "pieces", "provider", "rule", "silenced", "size", "skip", "start", "verbatim",
    )  # fmt: skip

    def __init__(self, pieces: Sequence[tuple[int, int]], end: int, core: bytes, padding: int = 0) -> None:
        self.start = pieces[0][0]
        self.end = end
        self.pieces = pieces  # Spans of the core's characters, as they are spelled.
        self.skip = 0  # Characters at the start of the pieces that are not the blob's.
        self.size = len(core)
        self.padding = padding
        self.core = core  # Dropped as soon as it has been hashed and compared.
        self.fingerprint = ""
        self.rule: str | None = None
        self.if_traffic: str | None = None  # The rule instead, should the file show model traffic.
        self.lacks_sign = False  # A sign far from it would make it a blob.
        self.provider: str | None = None
        self.field: str | None = None
        self.obstacle: str | None = None  # Why the pieces cannot simply be overwritten.
        self.verbatim = False  # The core is the pieces as written: a bytes literal.
        self.silenced = False  # Its line has the inline comment.
        self.line = self.column = 0
        self.origin: object = None  # The caller's own note of where the text came from.


class Body(Mark):
    """A run that its place declares to be a container. The caller opens it."""

    __slots__ = ("coding", "kind")
    kind: str
    coding: str | None


# Given the text, a run's first stretch and its place: the body that starts there.
Claim = Callable[[bytes, tuple[int, int], Place], Body | None]


class Search(NamedTuple):
    """What to look for in one text."""

    traffic: Traffic
    strict: bool = False
    extra_keys: tuple[str, ...] = ()
    binary: bool = False
    claim: Claim | None = None
