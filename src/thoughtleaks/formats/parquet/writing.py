"""Rewrites the pages whose strings change, one at a time. The schema, the row groups and all other pages stay."""

from __future__ import annotations

import io
from base64 import b64decode, b64encode
from collections.abc import Generator, Iterator
from typing import IO, NamedTuple

from ...containers.content import Limits, UnopenedError
from ..arrow.schema import new_metadata, refuse_changed_names, with_new_metadata
from ..values import Applied, bytes_at
from ..variants import for_column
from . import encodings, pages, thrift
from .footer import (
    MARK,
    Chunk,
    Details,
    File,
    Group,
    Leaf,
    Pair,
    arrow_schema_in,
    columns_of,
    ending,
    extent,
    is_summary,
    metadata_pairs,
    name_of,
)
from .pages import Page
from .thrift import Struct

_NULL_COUNT = 3  # The one field of statistics that stays true.
_IS_SORTED = 3  # A field that describes a dictionary page.
_SORTED_COLUMN = 1  # A field of each entry of a group's sorting.
_PAGES, _STRING_SIZES = 1, 2  # The fields of an offset index.
_PAGE_START, _PAGE_SIZE = 1, 2  # And those of each of its pages.


class _Moved(NamedTuple):
    """A chunk that has been written."""

    chunk: Struct
    pages: dict[int, range]  # By each page's old start, its new place.
    is_changed: bool


def rewritten(file: IO[bytes], footer: Struct, applied: Applied) -> Iterator[bytes]:
    """Updates `footer` as it goes."""
    if File.ENCRYPTION in footer:
        raise UnopenedError("is signed")
    if is_summary(file, footer):
        raise UnopenedError("is a summary of other files; delete it, since readers do without it")
    refuse_changed_names(map(name_of, footer[File.SCHEMA]), applied)
    leaves = [leaf for column in columns_of(footer) for leaf in column.leaves]
    yield MARK
    at = len(MARK)
    written: list[_Moved] = []
    for group in footer[File.GROUPS]:
        start = at
        chunks = []
        for leaf, chunk in zip(leaves, group[Group.CHUNKS], strict=True):
            chunks.append((yield from _chunk(file, chunk, leaf, for_column(leaf.path[-1], applied), at)))
            at += chunk[Chunk.DETAILS][Details.SIZE]
        _update_group(group, chunks, range(start, at))
        written += chunks
    for owner, field, data in _indexes(file, written):
        owner.change({field: at, field + 1: len(data)})  # Each size is the field after its place.
        at += len(data)
        yield data
    _update_metadata(footer, applied)
    yield ending(footer)


def _update_group(group: Struct, chunks: list[_Moved], place: range) -> None:
    unpacked = sum(chunk[Chunk.DETAILS][Details.UNPACKED_SIZE] for chunk in group[Group.CHUNKS])
    group.change({Group.START: place.start, Group.SIZE: len(place), Group.UNPACKED_SIZE: unpacked})
    changed = {number for number, chunk in enumerate(chunks) if chunk.is_changed}
    if any(column[_SORTED_COLUMN] in changed for column in group.get(Group.SORTING, ())):
        del group[Group.SORTING]


def _update_metadata(footer: Struct, applied: Applied) -> None:
    for pair in metadata_pairs(footer):
        if schema := arrow_schema_in(pair):
            pair[Pair.VALUE] = b64encode(with_new_metadata(b64decode(pair[Pair.VALUE]), schema.metadata, applied))
        else:
            pair.change({field: new_metadata(text, applied) for field, text in pair.items()})


def _chunk(file: IO[bytes], chunk: Struct, leaf: Leaf, applied: Applied, start: int) -> Generator[bytes, None, _Moved]:
    """Gives its new bytes, which will stand at `start`."""
    details = chunk[Chunk.DETAILS]
    places = {}
    at, growth, is_changed = start, 0, False
    new_indexes: list[int] = []
    for page in pages.pages(file, details, Limits()):
        new = _page(file, page, leaf, applied, new_indexes)
        is_changed = is_changed or new is not None
        header, stored = new or (page.header, bytes_at(file, page.body, page.end - page.body))
        old_header = bytes_at(file, page.start, page.body - page.start)
        # Even a page that stays has statistics, which may quote the dictionary.
        new_header = thrift.written(_without_bounds(header, page)) if is_changed else old_header
        yield from (new_header, stored)
        growth += len(new_header) - len(old_header)
        growth += header[pages.UNPACKED_SIZE] - page.header[pages.UNPACKED_SIZE]
        places[page.start] = range(at, at + len(new_header) + len(stored))
        at = places[page.start].stop
    _update_offsets(chunk, places, range(start, at), growth)
    if is_changed:
        _forget_values(details)
    return _Moved(chunk, places, is_changed)


def _update_offsets(chunk: Struct, places: dict[int, range], new_extent: range, growth: int) -> None:
    details = chunk[Chunk.DETAILS]
    moves = {old: new.start for old, new in places.items()} | {extent(details).start: new_extent.start}
    chunk.change({Chunk.START: moves.get(chunk.get(Chunk.START, 0), 0)})
    details.change(
        {
            Details.SIZE: len(new_extent),
            Details.UNPACKED_SIZE: details[Details.UNPACKED_SIZE] + growth,
            Details.DATA_PAGE: moves.get(details[Details.DATA_PAGE], 0),
            Details.DICTIONARY_PAGE: moves.get(details.get(Details.DICTIONARY_PAGE)),
            Details.INDEX_PAGE: moves.get(details.get(Details.INDEX_PAGE)),
        }
    )


def _forget_values(details: Struct) -> None:
    """Drops what a changed chunk says about its values. Some of its pages may have become plain."""
    statistics = _null_count(details.get(Details.STATISTICS))
    details.change({Details.STATISTICS: statistics, Details.ENCODING_COUNTS: None, Details.SIZES: None})
    if set(details[Details.ENCODINGS]).isdisjoint((encodings.PLAIN, *encodings.DICTIONARY_ENCODINGS)):
        details[Details.ENCODINGS].append(encodings.PLAIN)


def _page(
    file: IO[bytes], page: Page, leaf: Leaf, applied: Applied, new_indexes: list[int]
) -> tuple[Struct, bytes] | None:
    """None if it stays. Entries of a dictionary that become equal are merged, which fills `new_indexes`."""
    if not (leaf.holds_strings and page.kind):
        return None
    if pages.points_into_dictionary(page):
        return _with_new_indexes(file, page, leaf, new_indexes) if new_indexes else None
    content = pages.opened(file, page, leaf, Limits())
    old = list(pages.strings(page, leaf, content.data, Limits()))
    new = list(map(applied, old))
    if new == old:
        return None
    if page.kind == pages.DICTIONARY:
        index_of = {value: index for index, value in enumerate(dict.fromkeys(new))}
        if len(index_of) < len(new):
            new_indexes += [index_of[value] for value in new]
        new = list(index_of)
        description = page.description.changed({pages.COUNT: len(new), _IS_SORTED: None})
    else:
        description = page.description.changed({pages.ENCODING[page.kind]: encodings.PLAIN})
    return pages.closed(page, content, encodings.plain(new, leaf.fixed_size), description)


def _with_new_indexes(file: IO[bytes], page: Page, leaf: Leaf, new_indexes: list[int]) -> tuple[Struct, bytes]:
    content = pages.opened(file, page, leaf, Limits())
    return pages.closed(page, content, encodings.with_new_indexes(bytes(content.data), new_indexes), page.description)


def _without_bounds(header: Struct, page: Page) -> Struct:
    if page.kind not in pages.STATISTICS:
        return header
    description, field = header[page.kind], pages.STATISTICS[page.kind]
    return header.changed({page.kind: description.changed({field: _null_count(description.get(field))})})


def _null_count(statistics: Struct | None) -> Struct | None:
    """The least and the greatest value may be blobs."""
    return statistics and statistics.changed({field: None for field in statistics if field != _NULL_COUNT})


def _indexes(file: IO[bytes], written: list[_Moved]) -> Iterator[tuple[Struct, int, bytes]]:
    """Each chunk's Bloom filter and its two indexes of pages. Those that describe changed values are dropped."""
    for field in (Details.BLOOM, Chunk.COLUMN_INDEX, Chunk.OFFSET_INDEX):
        for chunk, places, is_changed in written:
            owner = chunk[Chunk.DETAILS] if field == Details.BLOOM else chunk
            is_stale = is_changed and field != Chunk.OFFSET_INDEX
            if is_stale or not owner.keys() >= {field, field + 1}:
                owner.change({field: None, field + 1: None})
                continue
            data = bytes_at(file, owner[field], owner[field + 1])
            yield owner, field, _moved_offset_index(data, places) if field == Chunk.OFFSET_INDEX else data


def _moved_offset_index(data: bytes, places: dict[int, range]) -> bytes:
    index = thrift.read(io.BytesIO(data), Limits())
    for page in index[_PAGES]:
        place = places[page[_PAGE_START]]
        page.change({_PAGE_START: place.start, _PAGE_SIZE: len(place)})
    index.change({_STRING_SIZES: None})
    return thrift.written(index)
