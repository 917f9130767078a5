"""A Parquet file's footer: its schema, its row groups and its metadata. The numbers are those of parquet.thrift."""

from __future__ import annotations

import io
from base64 import b64decode
from collections.abc import Iterator
from itertools import count, islice
from typing import IO, NamedTuple

from ...containers.content import Limits, UnopenedError
from ..arrow.messages import message_at
from ..arrow.schema import Schema, schema_of
from ..values import SHORTEST_BINARY, bytes_at, damage_ignored
from . import thrift
from .thrift import Struct

MARK = b"PAR1"
ARROW_SCHEMA = b"ARROW:schema"  # The key of a copy of the schema, with the metadata once more, in base64.
BOOLEAN, BYTE_ARRAY, _FIXED_BYTE_ARRAY = 0, 6, 7
_TAIL = 8  # The footer's size, and the mark again.
_OPTIONAL, _REPEATED = 1, 2
_TEXT_CONVERTED_TYPES, _TEXT_LOGICAL_TYPES = (0, 4, 19), {1, 4, 12}  # A string, an enum and JSON.


class File:
    SCHEMA, ROWS, GROUPS, METADATA, ORDERS, ENCRYPTION = 2, 3, 4, 5, 7, 8


class Element:
    TYPE, SIZE, REPETITION, NAME, CHILDREN, CONVERTED_TYPE, SCALE, PRECISION, ID, LOGICAL_TYPE = range(1, 11)


class Group:
    CHUNKS, UNPACKED_SIZE, ROWS, SORTING, START, SIZE = range(1, 7)


class Chunk:
    OTHER_FILE, START, DETAILS = range(1, 4)
    OFFSET_INDEX, OFFSET_INDEX_SIZE, COLUMN_INDEX, COLUMN_INDEX_SIZE, ENCRYPTION = range(4, 9)


class Details:
    TYPE, ENCODINGS, PATH, CODEC, VALUES, UNPACKED_SIZE, SIZE, METADATA = range(1, 9)
    DATA_PAGE, INDEX_PAGE, DICTIONARY_PAGE, STATISTICS, ENCODING_COUNTS, BLOOM, BLOOM_SIZE, SIZES = range(9, 17)


class Pair:
    KEY, VALUE = 1, 2


class Leaf(NamedTuple):
    """A column as it is stored: one chunk in each row group."""

    number: int
    element: Struct
    path: tuple[str, ...]
    highest_repetition: int
    highest_definition: int

    @property
    def holds_strings(self) -> bool:
        """Shorter values of a fixed size are ids and decimals."""
        return self.element[Element.TYPE] == BYTE_ARRAY or (self.fixed_size or 0) >= SHORTEST_BINARY

    @property
    def fixed_size(self) -> int | None:
        return self.element[Element.SIZE] if self.element[Element.TYPE] == _FIXED_BYTE_ARRAY else None


class Node(NamedTuple):
    """A column as a user sees it, or a field somewhere inside one."""

    element: Struct
    repetition: int  # The levels of an entry that starts an item of it.
    definition: int
    children: list[Node]
    leaves: list[Leaf]

    @property
    def is_repeated(self) -> bool:
        return self.element.get(Element.REPETITION) == _REPEATED


def footer_of(file: IO[bytes], limits: Limits) -> Struct:
    if bytes_at(file, 0, len(MARK)) == b"PARE":
        raise UnopenedError("is encrypted")
    place = _place_of_footer(file)
    footer = thrift.read(io.BytesIO(bytes_at(file, place.start, len(place))), limits)
    limits.release()
    return footer


def _place_of_footer(file: IO[bytes]) -> range:
    end = file.seek(0, io.SEEK_END) - _TAIL
    tail = bytes_at(file, end, _TAIL)
    if not tail.endswith(MARK):
        raise EOFError
    return range(end - int.from_bytes(tail.removesuffix(MARK), "little"), end)


def is_summary(file: IO[bytes], footer: Struct) -> bool:
    """Whether the row groups are those of other files, as in the `_metadata` of a data set, which is only a footer."""
    groups = footer[File.GROUPS]
    has_pages = _place_of_footer(file).start > len(MARK)
    if not has_pages and any(group[Group.ROWS] for group in groups):
        return True
    return any(chunk.get(Chunk.OTHER_FILE) for group in groups for chunk in group[Group.CHUNKS])


def ending(footer: Struct) -> bytes:
    data = thrift.written(footer)
    return data + len(data).to_bytes(4, "little") + MARK


def columns_of(footer: Struct) -> list[Node]:
    """The footer lists the schema depth first."""
    elements = iter(footer[File.SCHEMA])
    numbers = count()

    def children_of(parent: Struct, path: tuple[str, ...], repetition: int, definition: int) -> list[Node]:
        wanted = parent.get(Element.CHILDREN, 0)
        children = [node(element, path, repetition, definition) for element in islice(elements, wanted)]
        if len(children) < wanted:
            raise ValueError
        return children

    def node(element: Struct, path: tuple[str, ...], repetition: int, definition: int) -> Node:
        path = (*path, name_of(element))
        if element.get(Element.REPETITION) == _REPEATED:
            repetition += 1
        if element.get(Element.REPETITION) in (_OPTIONAL, _REPEATED):
            definition += 1
        children = children_of(element, path, repetition, definition)
        leaves = [leaf for child in children for leaf in child.leaves]
        if not children and Element.TYPE in element:
            leaves = [Leaf(next(numbers), element, path, repetition, definition)]
        return Node(element, repetition, definition, children, leaves)

    (root,) = islice(elements, 1)
    return children_of(root, (), 0, 0)


def is_text(element: Struct) -> bool:
    if element.get(Element.TYPE) != BYTE_ARRAY:
        return False
    if element.get(Element.CONVERTED_TYPE) in _TEXT_CONVERTED_TYPES:
        return True
    return not _TEXT_LOGICAL_TYPES.isdisjoint(element.get(Element.LOGICAL_TYPE, ()))


def name_of(element: Struct) -> str:
    return str(element[Element.NAME].decode(errors="replace"))


def extent(details: Struct) -> range:
    """Where a chunk's pages are. Some writers record a page that they did not write as starting at 0."""
    starts = (details.get(page, 0) for page in (Details.DATA_PAGE, Details.DICTIONARY_PAGE))
    start = min((start for start in starts if start > 0), default=0)
    return range(start, start + details[Details.SIZE])


def metadata_pairs(footer: Struct) -> Iterator[Struct]:
    """Of the file and of each chunk."""
    yield from footer.get(File.METADATA, ())
    for group in footer[File.GROUPS]:
        for chunk in group[Group.CHUNKS]:
            yield from chunk.get(Chunk.DETAILS, {}).get(Details.METADATA, ())


def arrow_schema_in(pair: Struct) -> Schema | None:
    """None if it is not there or cannot be read. The pair is then searched as the text that it is."""
    if pair[Pair.KEY] == ARROW_SCHEMA:
        with damage_ignored():
            return schema_of(message_at(io.BytesIO(b64decode(pair[Pair.VALUE])), 0).content)
    return None
