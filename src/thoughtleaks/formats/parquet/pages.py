"""The pages of one column chunk, and the strings that they store."""

from __future__ import annotations

import struct
import zlib
from collections.abc import Iterator
from typing import IO, NamedTuple

from ...containers.content import Limits
from ..values import SIZE_OF_A_VALUE, bytes_at
from . import encodings, thrift
from .compression import UNPACKED, packed, true_codec, unpacked
from .footer import FIXED_BYTE_ARRAY, Details, Element, Leaf, extent
from .thrift import Struct

# The fields of a page's header. The last three each describe one kind of page.
UNPACKED_SIZE, SIZE, CHECKSUM, DATA, DICTIONARY, DATA_V2 = 2, 3, 4, 5, 7, 8
COUNT = 1  # Of the values, in each description.
ENCODING = {DATA: 2, DICTIONARY: 2, DATA_V2: 4}
STATISTICS = {DATA: 5, DATA_V2: 8}
_LEVEL_ENCODINGS, _LEVEL_SIZES, _IS_PACKED = (4, 3), (6, 5), 7
_BIT_PACKED = 4
_LARGEST_PAGE = 2**31


class Page(NamedTuple):
    header: Struct
    start: int  # Of its header.
    body: int
    codec: int

    @property
    def end(self) -> int:
        return int(self.body + self.header[SIZE])

    @property
    def kind(self) -> int | None:
        return next((kind for kind in ENCODING if kind in self.header), None)

    @property
    def entries(self) -> int:
        """How many values and nulls it has."""
        return int(self.header[self.kind][COUNT]) if self.kind else 0

    @property
    def encoding(self) -> int | None:
        return self.header[self.kind][ENCODING[self.kind]] if self.kind else None


class Opened(NamedTuple):
    levels: bytes  # They tell where the values stand among nulls and lists.
    data: bytes  # The encoded values.
    codec: int  # What the page really is packed with.


def pages(file: IO[bytes], details: Struct) -> Iterator[Page]:
    """Early writers recorded too small a size for a chunk, so its count of values is heeded too."""
    at, entries_left = extent(details).start, details[Details.VALUES]
    while at < extent(details).stop or entries_left > 0:
        file.seek(at)
        header = thrift.read(file)
        page = Page(header, at, file.tell(), details[Details.CODEC])
        if min(header[SIZE], page.entries) < 0 or not 0 <= header[UNPACKED_SIZE] < _LARGEST_PAGE:
            raise ValueError
        yield page
        at = page.end
        if page.kind != DICTIONARY:
            entries_left -= page.entries


def opened(file: IO[bytes], page: Page, leaf: Leaf, limits: Limits) -> Opened:
    stored, size = bytes_at(file, page.body, page.header[SIZE]), page.header[UNPACKED_SIZE]
    limits.hold(size)
    if page.kind == DATA_V2:  # Its levels are never packed, and its values need not be.
        end = _end_of_levels(page, leaf, stored)
        codec = page.codec if page.header[DATA_V2].get(_IS_PACKED, True) else UNPACKED
        codec = true_codec(stored[end:], codec, size - end)
        return Opened(stored[:end], unpacked(stored[end:], codec, size - end), codec)
    codec = true_codec(stored, page.codec, size)
    data = unpacked(stored, codec, size)
    end = 0 if page.kind == DICTIONARY else _end_of_levels(page, leaf, data)
    return Opened(data[:end], data[end:], codec)


def _end_of_levels(page: Page, leaf: Leaf, data: bytes) -> int:
    _, (definition_levels, _) = level_places(page, leaf, data)
    return int(definition_levels.stop)


def level_places(page: Page, leaf: Leaf, data: bytes) -> list[tuple[slice, bool]]:
    """Where the repetition levels and the definition levels are, and whether each is stored in runs."""
    places, end = [], 0
    for highest, encoding, size_field in zip(leaf.levels, _LEVEL_ENCODINGS, _LEVEL_SIZES, strict=True):
        start, size, is_in_runs = end, 0, True
        if page.kind == DATA_V2:
            size = page.header[DATA_V2][size_field]
        elif highest and page.header[DATA][encoding] == _BIT_PACKED:
            size, is_in_runs = (page.entries * highest.bit_length() + 7) // 8, False
        elif highest:
            start, size = end + 4, int.from_bytes(data[end : end + 4], "little")
        if not start <= (end := start + size) <= len(data):
            raise ValueError
        places.append((slice(start, end), is_in_runs))
    return places


def strings(page: Page, leaf: Leaf, data: bytes, limits: Limits) -> list[bytes]:
    """The values of a page that does not point into the dictionary."""
    limits.hold(SIZE_OF_A_VALUE * page.entries)
    return encodings.strings(data, page.encoding, page.entries, fixed_size(leaf), limits)


def points_into_dictionary(page: Page) -> bool:
    return page.kind != DICTIONARY and page.encoding in encodings.DICTIONARY_ENCODINGS


def fixed_size(leaf: Leaf) -> int | None:
    return leaf.element[Element.SIZE] if leaf.element[Element.TYPE] == FIXED_BYTE_ARRAY else None


def closed(page: Page, content: Opened, description: Struct) -> tuple[Struct, bytes]:
    """The header and the stored bytes of a page with new content."""
    levels, data, codec = content
    stored = levels + packed(data, codec) if page.kind == DATA_V2 else packed(levels + data, codec)
    (checksum,) = struct.unpack("<i", struct.pack("<I", zlib.crc32(stored)))
    sizes = {UNPACKED_SIZE: len(levels) + len(data), SIZE: len(stored), CHECKSUM: checksum}
    return page.header.changed({**sizes, page.kind or DATA: description}), stored
