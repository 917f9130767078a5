"""Enough of FlatBuffers to read Arrow's headers, and to find where in them a number or a text stands."""

from __future__ import annotations

import struct
from typing import NamedTuple

_OFFSET_SIZE = 4


class Table(NamedTuple):
    """A table's fields are known by their numbers, which Arrow's Message.fbs, Schema.fbs and File.fbs give."""

    data: bytes
    at: int

    def place(self, field: int) -> int | None:
        """None if the field is left out."""
        directory = self.at - self._read("i", self.at)
        slot = 4 + 2 * field
        offset = self._read("H", directory + slot) if slot < self._read("H", directory) else 0
        return self.at + offset if offset else None

    def number(self, field: int, form: str) -> int:
        place = self.place(field)
        return 0 if place is None else self._read(form, place)

    def table(self, field: int) -> Table | None:
        place = self.place(field)
        return None if place is None else Table(self.data, self._followed(place))

    def vector(self, field: int, item_size: int) -> range:
        """The places of its items."""
        if (place := self.place(field)) is None:
            return range(0)
        start = self._followed(place) + _OFFSET_SIZE
        end = start + item_size * self._read("I", start - _OFFSET_SIZE)
        if end > len(self.data):
            raise ValueError
        return range(start, end, item_size)

    def structs(self, field: int, form: str) -> list[tuple[int, ...]]:
        layout = struct.Struct("<" + form)
        return [layout.unpack_from(self.data, place) for place in self.vector(field, layout.size)]

    def tables(self, field: int) -> list[Table]:
        return [Table(self.data, self._followed(place)) for place in self.vector(field, _OFFSET_SIZE)]

    def text(self, field: int) -> bytes:
        places = self.vector(field, 1)
        return self.data[places.start : places.stop]

    def _followed(self, place: int) -> int:
        return place + self._read("I", place)

    def _read(self, form: str, place: int) -> int:
        if place < 0:
            raise ValueError
        return int(struct.unpack_from("<" + form, self.data, place)[0])


def root(data: bytes) -> Table:
    return Table(data, int.from_bytes(data[:_OFFSET_SIZE], "little"))


def starts_an_arrow_stream(head: bytes) -> bool:
    """After a mark and a size comes a message of version 4 or 5, which are stored as 3 and 4, that is a schema."""
    message = root(head[8:])
    try:
        return message.number(0, "h") in (3, 4) and message.number(1, "B") == 1
    except (ValueError, struct.error):
        return False
