"""The bounds on what one file may unpack to."""

from __future__ import annotations

from collections.abc import Iterator

from .policy import Policy


class LimitError(Exception):
    def __init__(self, what: str, setting: str, limit: int) -> None:
        super().__init__(f"{what.format(f'{limit:,}')}; to go further, raise `{setting}` in the config")


class Budget:
    def __init__(self, policy: Policy) -> None:
        self._policy = policy
        self._members = 0
        self.unpacked = 0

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
            self.unpacked += len(chunk)
            if self.unpacked > limit:
                raise LimitError("unpacks to more than {} bytes", "max-unpacked-bytes", limit)
            yield chunk
