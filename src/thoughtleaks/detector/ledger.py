"""What only the whole file can settle: whether it shows model traffic, and which runs are copies."""

from __future__ import annotations

from collections import deque
from itertools import islice

from .fingerprint import fingerprint_of
from .marks import Mark
from .rules import HIGH_RULES
from .traffic import Traffic

_MOST_KEPT = 32 * 1024 * 1024  # Of runs that wait to be compared with a blob found later.
_MARK_SIZE = 600
_PROBE = slice(24, 40)  # Past the envelope, which many blobs share.
_MOST_GLUED = 64  # Characters before a copy in the same run: a length prefix, a tag or a wrapper.


class Ledger:
    def __init__(self) -> None:
        self._found: list[Mark] = []
        self._undecided: list[tuple[Mark, Traffic]] = []
        self._waiting: deque[Mark] = deque()
        self._waiting_size = 0
        self._blobs: dict[bytes, dict[int, dict[str, Mark]]] = {}  # By probe, size and fingerprint.

    def add(self, mark: Mark, traffic: Traffic) -> None:
        if mark.if_traffic and traffic.so_far():
            mark.rule, mark.if_traffic = mark.if_traffic, None
        is_marker = mark.size < _PROBE.stop  # Which gets its rule once its companion has been seen.
        if mark.rule or mark.if_traffic or is_marker:
            mark.fingerprint = fingerprint_of(mark.core)
            self._found.append(mark)
        if mark.rule in HIGH_RULES:
            traffic.known = True
            self._register(mark)
            if mark.field:  # Without a key, it may yet be a copy with a stray byte on its end.
                mark.core = b""
                return
        if mark.if_traffic:
            self._undecided.append((mark, traffic))
        self._waiting.append(mark)
        self._waiting_size += mark.size + _MARK_SIZE
        while self._waiting_size > _MOST_KEPT:
            oldest = self._waiting.popleft()
            self._waiting_size -= oldest.size + _MARK_SIZE
            self._compare(oldest)

    def close(self) -> list[Mark]:
        """The marks that are findings."""
        for mark, traffic in self._undecided:
            if traffic.at_end() and mark.rule not in HIGH_RULES:
                mark.rule = mark.if_traffic
                if mark.rule in HIGH_RULES:
                    self._register(mark)
        for mark in self._waiting:
            self._compare(mark)
        return [mark for mark in self._found if mark.rule]

    def _register(self, mark: Mark) -> None:
        known = self._blobs.setdefault(mark.core[_PROBE], {}).setdefault(mark.size, {})
        if mark.field or mark.fingerprint not in known:
            known[mark.fingerprint] = mark

    def _compare(self, mark: Mark) -> None:
        """Turns a run that holds known blobs into copies of them."""
        core, mark.core = mark.core, mark.core[: _PROBE.stop]
        if not self._blobs or (mark.field and mark.rule in HIGH_RULES):
            return
        copy, offset, last, skipped = mark, 0, _MOST_GLUED, mark.skip
        while offset <= min(last, len(core) - _PROBE.stop):
            blob = self._blob_at(core, offset)
            if blob is None:
                offset += 1
                continue
            if copy is not mark or not mark.fingerprint:
                self._found.append(copy)
            copy.rule, copy.provider, copy.fingerprint = blob.rule, blob.provider, blob.fingerprint
            copy.skip, copy.size = skipped + offset, blob.size
            offset += blob.size
            last, copy = offset + _MOST_GLUED, Mark(mark.pieces, mark.end, b"", mark.padding)
            copy.line, copy.column, copy.origin = mark.line, mark.column, mark.origin

    def _blob_at(self, core: bytes, offset: int) -> Mark | None:
        sizes = self._blobs.get(core[offset + _PROBE.start : offset + _PROBE.stop])
        if not sizes:
            return None
        found = (known.get(fingerprint_of(core[offset : offset + size])) for size, known in islice(sizes.items(), 16))
        return max(filter(None, found), key=lambda blob: (blob.field is not None, blob.size), default=None)
