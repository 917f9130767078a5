"""A Parquet file's footer: its schema, its row groups and its metadata. The numbers are those of parquet.thrift."""

from __future__ import annotations

import io
from base64 import b64decode
from collections.abc import Iterator
from itertools import count
from typing import IO, NamedTuple

from ...containers.content import UnopenedError
from ..arrow.messages import message_at
from ..arrow.schema import Schema, schema_of
from ..values import bytes_at, damage_ignored
from . import thrift
from .thrift import Struct

MARK = b"PAR1"
ARROW_SCHEMA = b"ARROW:schema"  # The key of a copy of the schema, with the metadata once more, in base64.
BOOLEAN, BYTE_ARRAY, FIXED_BYTE_ARRAY = 0, 6, 7
_TAIL = 8  # The footer's size, and the mark again.
_OPTIONAL, _REPEATED = 1, 2
_SHORTEST_FIXED = 32  # Shorter values of a fixed size are ids and decimals.
_TEXT_CONVERTED_TYPES, _TEXT_LOGICAL_TYPES = (0, 4, 19), {1, 4, 12}  # A string, an enum and JSON.


class File:
    SCHEMA, ROWS, GROUPS, METADATA, ORDERS, ENCRYPTION = 2, 3, 4, 5, 7, 8


class Element:
    TYPE, SIZE, REPETITION, NAME, CHILDREN, CONVERTED_TYPE, SCALE, PRECISION, ID, LOGICAL_TYPE = range(1, 11)


class Group:
    CHUNKS, UNPACKED_SIZE, ROWS, SORTING, START, SIZE = range(1, 7)


class Chunk:
    OTHER_FILE, START, DETAILS, OFFSET_INDEX, OFFSET_INDEX_SIZE, COLUMN_INDEX, COLUMN_INDEX_SIZE, ENCRYPTION = range(
        1, 9
    )


class Details:
    TYPE, ENCODINGS, PATH, CODEC, VALUES, UNPACKED_SIZE, SIZE, METADATA = range(1, 9)
    DATA_PAGE, INDEX_PAGE, DICTIONARY_PAGE, STATISTICS, ENCODING_COUNTS, BLOOM, BLOOM_SIZE, SIZES = range(9, 17)


class Leaf(NamedTuple):
    """A column as it is stored: one chunk in each row group."""

    number: int
    element: Struct
    path: tuple[str, ...]
    levels: tuple[int, int]  # The highest repetition level and definition level.

    @property
    def holds_strings(self) -> bool:
        kind = self.element[Element.TYPE]
        return bool(kind == BYTE_ARRAY or (kind == FIXED_BYTE_ARRAY and self.element[Element.SIZE] >= _SHORTEST_FIXED))


class Node(NamedTuple):
    """A column as a user sees it, or a field somewhere inside one."""

    element: Struct
    levels: tuple[int, int]
    children: list[Node]
    leaves: list[Leaf]

    @property
    def is_repeated(self) -> bool:
        return self.element.get(Element.REPETITION) == _REPEATED


def footer_of(file: IO[bytes]) -> Struct:
    end = file.seek(0, io.SEEK_END) - _TAIL
    tail = bytes_at(file, end, _TAIL)
    if bytes_at(file, 0, len(MARK)) == b"PARE":
        raise UnopenedError("is encrypted")
    if not tail.endswith(MARK):
        raise EOFError
    size = int.from_bytes(tail[:4], "little")
    return thrift.read(io.BytesIO(bytes_at(file, end - size, size)))


def is_summary(file: IO[bytes], footer: Struct) -> bool:
    """Whether the row groups are those of other files, as in the `_metadata` of a data set, which is only a footer."""
    chunks = [chunk for group in footer[File.GROUPS] for chunk in group[Group.CHUNKS]]
    end = file.seek(0, io.SEEK_END) - _TAIL
    start = end - int.from_bytes(bytes_at(file, end, 4), "little")
    has_no_pages = start == len(MARK) and any(group[Group.ROWS] for group in footer[File.GROUPS])
    return has_no_pages or any(chunk.get(Chunk.OTHER_FILE) for chunk in chunks)


def ending(footer: Struct) -> bytes:
    data = thrift.written(footer)
    return data + len(data).to_bytes(4, "little") + MARK


def columns_of(footer: Struct) -> list[Node]:
    """The footer lists the schema depth first."""
    waiting, numbers = footer[File.SCHEMA][::-1], count()

    def node(path: tuple[str, ...], repeated: int, defined: int) -> Node:
        element = waiting.pop()
        repetition, path = element.get(Element.REPETITION), (*path, name_of(element))
        levels = (repeated + (repetition == _REPEATED), defined + (repetition in (_OPTIONAL, _REPEATED)))
        children = [node(path, *levels) for _ in range(element.get(Element.CHILDREN, 0))]
        if children or Element.TYPE not in element:
            return Node(element, levels, children, [leaf for child in children for leaf in child.leaves])
        return Node(element, levels, [], [Leaf(next(numbers), element, path, levels)])

    return [node((), 0, 0) for _ in range(waiting.pop().get(Element.CHILDREN, 0))]


def is_text(element: Struct) -> bool:
    is_marked = element.get(Element.CONVERTED_TYPE) in _TEXT_CONVERTED_TYPES
    is_marked = is_marked or not _TEXT_LOGICAL_TYPES.isdisjoint(element.get(Element.LOGICAL_TYPE, ()))
    return is_marked and element.get(Element.TYPE) == BYTE_ARRAY


def name_of(element: Struct) -> str:
    return str(element[Element.NAME].decode(errors="replace"))


def extent(details: Struct) -> range:
    """Where a chunk's pages are. Some writers record a page that they did not write as starting at 0."""
    starts = (details.get(page, 0) for page in (Details.DATA_PAGE, Details.DICTIONARY_PAGE))
    start = min((start for start in starts if start > 0), default=0)
    return range(start, start + details[Details.SIZE])


def metadata_pairs(footer: Struct) -> Iterator[Struct]:
    """Of the file and of each chunk. A pair's key is its field 1, and its value its field 2."""
    yield from footer.get(File.METADATA, ())
    for group in footer[File.GROUPS]:
        for chunk in group[Group.CHUNKS]:
            yield from chunk.get(Chunk.DETAILS, {}).get(Details.METADATA, ())


def arrow_schema_in(pair: Struct) -> Schema | None:
    """None if it is not there or cannot be read. The pair is then searched as the text that it is."""
    if pair[1] == ARROW_SCHEMA:
        with damage_ignored():
            return schema_of(message_at(io.BytesIO(b64decode(pair[2])), 0).content)
    return None
