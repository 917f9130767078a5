"""The bounds on what one file may expand to."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator

from ..containers.content import CHUNK, Limits
from ..records import Policy, ThoughtleaksError

_BYTES_SETTING = "max-unpacked-bytes"
# A few bytes can stand for one huge row, or for millions of tiny values, and stay far below the limit on bytes.
# So that limit also sets two smaller ones. Each grows with the file, so that no file is refused for being large.
_HELD_DIVISOR, _HELD_PER_STORED_BYTE = 8, 150
_VALUES_DIVISOR, _VALUES_PER_STORED_BYTE = 512, 10
# A file is a likely bomb once it has unpacked to more than both of these.
_SUSPECT_BYTES, _SUSPECT_PER_STORED_BYTE = 64 * CHUNK, 20


class LimitError(ThoughtleaksError):
    def __init__(self, what: str, setting: str, limit: int) -> None:
        super().__init__(f"{what.format(f'{limit:,}')}; to go further, raise `{setting}` in the config")


class Budget(Limits):
    """Counts what one walk through a file takes, and raises LimitError past a limit."""

    def __init__(self, policy: Policy, stored_size: int | None = None, measure: Callable[[], None] | None = None):
        """`stored_size` is the file's own. Without it, rows and values have no bound but the bytes that they come to.

        Searching is slower than unpacking. So for a likely bomb `measure` is called once, to unpack all of the
        file under a budget of its own, and to raise if that is past a limit.
        """
        self._policy = policy
        self._measure = measure
        self._members = self._unpacked = self._held = 0
        self._suspect_size = max(_SUSPECT_BYTES, _SUSPECT_PER_STORED_BYTE * (stored_size or 0))
        self._most_held = self._most_values = sys.maxsize
        if stored_size is not None:
            limit = max(policy.max_unpacked_bytes, Policy().max_unpacked_bytes)
            self._most_held = limit // _HELD_DIVISOR + _HELD_PER_STORED_BYTE * stored_size
            self._most_values = self.values_left = limit // _VALUES_DIVISOR + _VALUES_PER_STORED_BYTE * stored_size

    def enter(self, layers: int) -> None:
        if layers > self._policy.max_layers:
            raise LimitError("has more than {} layers of containers", "max-layers", self._policy.max_layers)

    def count_members(self, members: int) -> None:
        self._members += members
        if self._members > self._policy.max_members:
            raise LimitError("has more than {} members", "max-members", self._policy.max_members)

    def count_values(self, values: int) -> None:
        self.values_left -= values
        if self.values_left < 0:
            raise LimitError("expands to more than {} values", _BYTES_SETTING, self._most_values)

    def hold(self, size: int) -> None:
        self._held += size
        if self._held > self._most_held:
            raise LimitError("expands to more than {} bytes at once", _BYTES_SETTING, self._most_held)

    def count_row(self, values: int, memory: int) -> None:
        self._held = memory
        self.values_left -= values
        if self.values_left < 0 or memory > self._most_held:  # A call for each row would be slow.
            self.count_values(0)
            self.hold(0)

    def has_room_for(self, size: int) -> bool:
        return size <= self._most_held

    def release(self) -> None:
        self._held = 0

    def metered(self, chunks: Iterator[bytes]) -> Iterator[bytes]:
        limit = self._policy.max_unpacked_bytes
        for chunk in chunks:
            self._unpacked += len(chunk)
            if self._unpacked > limit:
                raise LimitError("unpacks to more than {} bytes", _BYTES_SETTING, limit)
            if self._measure and self._unpacked > self._suspect_size:
                measure, self._measure = self._measure, None
                measure()
            yield chunk
