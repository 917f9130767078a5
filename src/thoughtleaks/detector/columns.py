"""In CSV and TSV a value's key is its column's heading."""

from __future__ import annotations

from .keys import Place, fields_of
from .spelling import pattern

_LONGEST_ROW = 64 * 1024
_LINES_BEFORE = 8  # A title or a spreadsheet's own notes may precede the headings.
_HEADINGS = rb'(?:\xef\xbb\xbf)?[\w .,;\t"\x80-\xff-]+'


class Columns:
    """The headings of a text that starts with a row naming a field that needs no discriminator."""

    def __init__(self, data: bytes, extra_keys: tuple[str, ...]) -> None:
        self._places: dict[int, Place] = {}
        self._delimiter = b","
        for line in filter(pattern(_HEADINGS).fullmatch, data[:4096].splitlines()[:_LINES_BEFORE]):
            self._delimiter = max((b",", b"\t", b";"), key=line.count)
            names = [
                name.translate(None, b'\xef\xbb\xbf" ').rpartition(b".")[2] for name in line.split(self._delimiter)
            ]
            for index, name in enumerate(names):
                fields = fields_of(name, extra_keys) if len(name) <= 48 else ()
                if any(field.otherwise in ("nothing", "traffic") for field in fields):
                    self._places[index] = self._places[index - len(names)] = Place(name, fields, b"", b",")
            if self._places:
                return

    @property
    def name_a_field(self) -> bool:
        return bool(self._places)

    def place_of(self, data: bytes, start: int, end: int) -> Place | None:
        """The place of a value that is a whole cell."""
        if not self._places or not data[max(0, start - 4) : start].rstrip(b'" ').endswith(
            (self._delimiter, b"\n", b"\r")
        ):
            return None
        low = max(0, start - _LONGEST_ROW)
        row = data.rfind(b"\n", low, start) + 1 or data.rfind(b"\r", low, start) + 1
        before = data[max(low, row) : start].removesuffix(b'"')
        if before.count(b'"') % 2 == 0:
            return self._places.get(self._cells(before))
        # The row began on an earlier line, inside a quoted cell, so it is counted from its end.
        after = data[end : end + _LONGEST_ROW].partition(b"\n")[0].lstrip(b"=").removeprefix(b'"')
        return self._places.get(-1 - self._cells(after))

    def _cells(self, text: bytes) -> int:
        return pattern(rb'"[^"]*"').sub(b"", text).count(self._delimiter)
