"""The pages of one column chunk, and the strings that they store."""

from __future__ import annotations

import struct
import zlib
from collections.abc import Iterable, Iterator
from typing import IO, NamedTuple

from ...containers.content import Limits
from ..values import bytes_at
from . import encodings, thrift
from .compression import UNPACKED, packed, true_codec, unpacked
from .footer import Details, Leaf, extent
from .thrift import Struct

# The fields of a page's header. The last three each describe one kind of page.
UNPACKED_SIZE, SIZE, CHECKSUM, DATA, DICTIONARY, DATA_V2 = 2, 3, 4, 5, 7, 8
COUNT = 1  # Of the values, in each description.
ENCODING = {DATA: 2, DICTIONARY: 2, DATA_V2: 4}
STATISTICS = {DATA: 5, DATA_V2: 8}
_REPETITION_ENCODING, _DEFINITION_ENCODING = 4, 3  # In DATA.
_REPETITION_SIZE, _DEFINITION_SIZE, _IS_PACKED = 6, 5, 7  # In DATA_V2.
_BIT_PACKED = 4
_LARGEST_PAGE = 2**31


class Page(NamedTuple):
    header: Struct
    start: int  # Of its header.
    body: int
    codec: int
    kind: int  # The field that describes it, or 0 for a page that holds no values.

    @property
    def end(self) -> int:
        return int(self.body + self.header[SIZE])

    @property
    def description(self) -> Struct:
        description: Struct = self.header[self.kind]
        return description

    @property
    def entries(self) -> int:
        """How many values and nulls it has."""
        return int(self.description[COUNT]) if self.kind else 0

    @property
    def encoding(self) -> int:
        return int(self.description[ENCODING[self.kind]])


class Opened(NamedTuple):
    levels: bytes  # They tell where the values stand among nulls and lists.
    data: memoryview  # The encoded values.
    codec: int  # What the page really is packed with.


class _Levels(NamedTuple):
    """Where a page has one of the two kinds."""

    start: int
    end: int
    width: int  # In bits. With none, all levels are 0.
    is_in_runs: bool = True


def pages(file: IO[bytes], details: Struct, limits: Limits) -> Iterator[Page]:
    """Early writers recorded too small a size for a chunk, so its count of values is heeded too."""
    place = extent(details)
    at, entries_left = place.start, details[Details.VALUES]
    while at < place.stop or entries_left > 0:
        file.seek(at)
        header = thrift.read(file, limits)
        kind = next((kind for kind in ENCODING if kind in header), 0)
        page = Page(header, at, file.tell(), details[Details.CODEC], kind)
        if min(header[SIZE], page.entries) < 0 or not 0 <= header[UNPACKED_SIZE] < _LARGEST_PAGE:
            raise ValueError
        yield page
        at = page.end
        if page.kind != DICTIONARY:
            entries_left -= page.entries


def opened(file: IO[bytes], page: Page, leaf: Leaf, limits: Limits) -> Opened:
    stored = bytes_at(file, page.body, page.header[SIZE])
    size = page.header[UNPACKED_SIZE]
    limits.hold(size + size // 4)  # A codec has a window of its own.
    if page.kind == DATA_V2:  # Its levels are never packed, and its values need not be.
        end = _places_of_levels(page, leaf, memoryview(stored))[-1].end
        codec = page.codec if page.description.get(_IS_PACKED, True) else UNPACKED
        codec = true_codec(stored[end:], codec, size - end)
        return Opened(stored[:end], unpacked(stored[end:], codec, size - end), codec)
    codec = true_codec(stored, page.codec, size)
    data = unpacked(stored, codec, size)
    end = 0 if page.kind == DICTIONARY else _places_of_levels(page, leaf, data)[-1].end
    return Opened(bytes(data[:end]), data[end:], codec)


def levels(page: Page, leaf: Leaf, data: bytes) -> Iterator[Iterator[int] | None]:
    """The repetition levels, and then the definition levels. None where all are 0."""
    for start, end, width, is_in_runs in _places_of_levels(page, leaf, memoryview(data)):
        read = encodings.runs if is_in_runs else encodings.high_bits_first
        yield read(data[start:end], width) if width else None


def _places_of_levels(page: Page, leaf: Leaf, data: memoryview) -> tuple[_Levels, _Levels]:
    def place(start: int, highest: int, encoding_field: int, size_field: int) -> _Levels:
        width = highest.bit_length()
        if page.kind == DATA_V2:
            return _Levels(start, start + page.description[size_field], width)
        if not width:
            return _Levels(start, start, width)
        if page.description[encoding_field] == _BIT_PACKED:
            return _Levels(start, start + (page.entries * width + 7) // 8, width, is_in_runs=False)
        runs = start + encodings.SIZE_WIDTH
        return _Levels(runs, runs + int.from_bytes(data[start:runs], "little"), width)

    repetition = place(0, leaf.highest_repetition, _REPETITION_ENCODING, _REPETITION_SIZE)
    definition = place(repetition.end, leaf.highest_definition, _DEFINITION_ENCODING, _DEFINITION_SIZE)
    if not 0 <= repetition.end <= definition.end <= len(data):
        raise ValueError
    return repetition, definition


def strings(page: Page, leaf: Leaf, data: memoryview, limits: Limits) -> Iterable[bytes]:
    """The values of a page that does not point into the dictionary."""
    return encodings.strings(data, page.encoding, page.entries, leaf.fixed_size, limits)


def points_into_dictionary(page: Page) -> bool:
    return page.kind in (DATA, DATA_V2) and page.encoding in encodings.DICTIONARY_ENCODINGS


def closed(page: Page, old: Opened, data: bytes, description: Struct) -> tuple[Struct, bytes]:
    """The header and the stored bytes of a page with new values."""
    is_second_version = page.kind == DATA_V2
    stored = old.levels + packed(data, old.codec) if is_second_version else packed(old.levels + data, old.codec)
    (checksum,) = struct.unpack("<i", struct.pack("<I", zlib.crc32(stored)))  # Thrift's numbers are signed.
    sizes = {UNPACKED_SIZE: len(old.levels) + len(data), SIZE: len(stored), CHECKSUM: checksum}
    return page.header.changed({**sizes, page.kind: description}), stored
