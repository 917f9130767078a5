"""In CSV and TSV a value's key is its column's heading."""

from __future__ import annotations

from .keys import Place, fields_of
from .spelling import pattern

_LONGEST_ROW = 64 * 1024


class Columns:
    """The headings of a text whose first line names a field that needs no discriminator."""

    def __init__(self, data: bytes, extra_keys: tuple[str, ...]) -> None:
        line = data[:4096].partition(b"\n")[0]
        self._delimiter = max((b",", b"\t", b";"), key=line.count)
        self._places: dict[int, Place] = {}
        if b"{" in line or b":" in line or b"=" in line:
            return
        names = [name.strip(b'\xef\xbb\xbf\r" ').rpartition(b".")[2] for name in line.split(self._delimiter)]
        for index, name in enumerate(names):
            fields = fields_of(name, extra_keys) if len(name) <= 64 else ()
            if any(field.otherwise in ("nothing", "traffic") for field in fields):
                self._places[index] = self._places[index - len(names)] = Place(name, fields, b"", b",")

    def place_of(self, data: bytes, start: int, end: int) -> Place | None:
        """The place of a value that is a whole cell."""
        if not self._places or data[max(0, start - 2) : start].rstrip(b'"')[-1:] not in (self._delimiter, b"\n"):
            return None
        before = data[max(0, start - _LONGEST_ROW) : start].rpartition(b"\n")[2].removesuffix(b'"')
        if before.count(b'"') % 2 == 0:
            return self._places.get(self._cells(before))
        # The row began on an earlier line, inside a quoted cell, so it is counted from its end.
        after = data[end : end + _LONGEST_ROW].partition(b"\n")[0].lstrip(b"=").removeprefix(b'"')
        return self._places.get(-1 - self._cells(after))

    def _cells(self, text: bytes) -> int:
        return pattern(rb'"[^"]*"').sub(b"", text).count(self._delimiter)
