"""The blobs that a file is known to hold, and their copies in its other runs."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from ..catalog.sizes import MOST_GLUED
from ..placeholder import fingerprint_of
from ..records import Match, Value, Verdict

_PROBE = slice(24, 40)  # These characters of a blob lie past the envelope, which is the same in many.
_CELL = 16  # Bytes for each of a blob's probe, fingerprint and size.
_MOST_ALIKE = 16  # Blobs with one probe that are worth comparing.


class _Blob(NamedTuple):
    size: int
    fingerprint: str
    verdict: Verdict
    is_sure: bool  # Of where it ends. Only then does it tell where a copy ends.


class KnownBlobs:
    def __init__(self) -> None:
        # Few files have a run to compare, and some have a million blobs. So each blob waits as three cells of bytes.
        self._records: dict[tuple[Verdict, bool], bytearray] = defaultdict(bytearray)
        self._by_probe: dict[bytes, list[_Blob]] = {}

    def add(self, match: Match) -> None:
        value = match.value
        is_sure = value.framing != "unconfirmed" and not value.doubt
        record = b"%-16s%s%16d" % (value.core[_PROBE], match.fingerprint.encode(), len(value.core))
        self._records[match.verdict, is_sure] += record

    def absorb(self, other: "KnownBlobs") -> None:
        for kind, records in other._records.items():
            self._records[kind] += records
        for probe, blobs in other._by_probe.items():
            self._by_probe.setdefault(probe, []).extend(blobs)

    def copies_in(self, match: Match) -> Iterator[Match]:
        """A run may hold several known blobs, with a few other characters around each."""
        self._index()
        core, at, last = match.value.core, 0, MOST_GLUED
        while self._by_probe and at <= min(last, len(core) - _PROBE.stop):
            if blob := self._blob_at(core, at):
                verdict = Verdict(blob.verdict.rule_in_traffic, None, blob.verdict.provider)
                yield _narrowed(match, at, blob)._replace(verdict=verdict, fingerprint=blob.fingerprint)
                at, last = at + blob.size, at + blob.size + MOST_GLUED
            else:
                at += 1

    def _blob_at(self, core: bytes, at: int) -> _Blob | None:
        alike = self._by_probe.get(core[at + _PROBE.start : at + _PROBE.stop])
        if not alike:
            return None
        same = [one for one in alike if fingerprint_of(core[at : at + one.size]) == one.fingerprint]
        return max(same, key=lambda one: (one.verdict.field is not None, one.size, one.is_sure), default=None)

    def _index(self) -> None:
        for kind, records in self._records.items():
            cells = (bytes(records[at : at + _CELL]) for at in range(0, len(records), _CELL))
            for probe, fingerprint, size in zip(cells, cells, cells, strict=True):
                blob, alike = _Blob(int(size), fingerprint.decode(), *kind), self._by_probe.setdefault(probe, [])
                if len(alike) < _MOST_ALIKE and blob not in alike:
                    alike.append(blob)
        self._records.clear()


def _narrowed(match: Match, skip: int, blob: _Blob) -> Match:
    """The match of a copy, which may be only a part of its run."""
    value, (start, end), size = match.value, match.value.pieces[0], blob.size
    framing = "confirmed" if blob.is_sure and value.framing != "text" else value.framing
    if size == len(value.core):
        return match._replace(value=value._replace(doubt=None if blob.is_sure else value.doubt, framing=framing))
    if end - start != len(value.core):
        return match._replace(value=value._replace(doubt="a copy of a blob is joined to other text"))
    first, last = start + skip, start + skip + size
    padded_end, padding = (value.end, value.padding) if last == end else (last, 0)
    inner = Value([(first, last)], padded_end, b"", framing=framing)
    place = match._replace(start=match.base + first, end=match.base + padded_end, column=match.column + skip)
    return place._replace(value=inner, length=size + padding)
