"""The bounds on what one file may unpack to."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from ..containers.content import CHUNK
from ..records import Policy

_SUSPECT_RATIO = 20


class LimitError(Exception):
    def __init__(self, what: str, setting: str, limit: int) -> None:
        super().__init__(f"{what.format(f'{limit:,}')}; to go further, raise `{setting}` in the config")


class SuspectError(Exception):
    """The file unpacks so fast that it should be measured before any more of it is searched."""


class Budget:
    def __init__(self, policy: Policy, consumed: Callable[[], int] | None = None) -> None:
        """`consumed` tells how much of the file itself has been read. Without it, none is suspect."""
        self._policy = policy
        self._consumed = consumed
        self._members = 0
        self._unpacked = 0
        self._unsuspected = 0  # So much may be unpacked before `consumed`, a system call, is asked again.

    def enter(self, layers: int) -> None:
        if layers > self._policy.max_layers:
            raise LimitError("has more than {} layers of containers", "max-layers", self._policy.max_layers)

    def count(self, members: int) -> None:
        self._members += members
        if self._members > self._policy.max_members:
            raise LimitError("has more than {} members", "max-members", self._policy.max_members)

    def metered(self, chunks: Iterator[bytes]) -> Iterator[bytes]:
        limit = self._policy.max_unpacked_bytes
        for chunk in chunks:
            self._unpacked += len(chunk)
            if self._unpacked > limit:
                raise LimitError("unpacks to more than {} bytes", "max-unpacked-bytes", limit)
            if self._consumed and self._unpacked > self._unsuspected:
                self._unsuspected = _SUSPECT_RATIO * max(self._consumed(), CHUNK)
                if self._unpacked > self._unsuspected:
                    raise SuspectError
            yield chunk
