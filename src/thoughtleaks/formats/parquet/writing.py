"""Rewrites the pages whose strings change, one at a time. The schema, the row groups and all other pages stay."""

from __future__ import annotations

import io
from base64 import b64decode, b64encode
from collections.abc import Callable, Generator, Iterator
from typing import IO, NamedTuple

from ...containers.content import Limits, UnopenedError, chunks_between
from ..arrow.schema import new_metadata, refuse_changed_names, with_new_metadata
from ..values import bytes_at
from ..variants import for_column
from . import encodings, pages, thrift
from .footer import (
    MARK,
    Chunk,
    Details,
    File,
    Group,
    Leaf,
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

Applied = Callable[[bytes], bytes]
_NULL_COUNT = 3  # The one field of statistics that stays true.
_IS_SORTED = 3  # A field that describes a dictionary page.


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
    at, written = len(MARK), []
    for group in footer[File.GROUPS]:
        start, changed = at, set()
        for leaf, chunk in zip(leaves, group[Group.CHUNKS], strict=True):
            moved = yield from _chunk(file, chunk, leaf, for_column(leaf.path[-1], applied), at)
            at += chunk[Chunk.DETAILS][Details.SIZE]
            written.append(moved)
            if moved.is_changed:
                changed.add(leaf.number)
        unpacked = sum(chunk[Chunk.DETAILS][Details.UNPACKED_SIZE] for chunk in group[Group.CHUNKS])
        _update(group, {Group.START: start, Group.SIZE: at - start, Group.UNPACKED_SIZE: unpacked})
        if any(column[1] in changed for column in group.get(Group.SORTING, ())):
            del group[Group.SORTING]
    for owner, place, data in _indexes(file, written):
        owner[place], owner[place + 1] = at, len(data)  # Each size is the field after its place.
        at += len(data)
        yield data
    _update_metadata(footer, applied)
    yield ending(footer)


def _update_metadata(footer: Struct, applied: Applied) -> None:
    for pair in metadata_pairs(footer):
        if schema := arrow_schema_in(pair):
            pair[2] = b64encode(with_new_metadata(b64decode(pair[2]), schema.metadata, applied))
        else:
            pair.update({field: new_metadata(text, applied) for field, text in pair.items()})


def _update(fields: Struct, values: dict[int, object]) -> None:
    new = fields.changed(values)
    fields.clear()
    fields.update(new)


def _chunk(file: IO[bytes], chunk: Struct, leaf: Leaf, applied: Applied, start: int) -> Generator[bytes, None, _Moved]:
    details, places = chunk[Chunk.DETAILS], {}
    at, growth, is_changed = start, 0, False
    new_indexes: list[int] = []
    for page in pages.pages(file, details):
        new = _page(file, page, leaf, applied, new_indexes) if leaf.holds_strings and page.kind else None
        # A page that points into the dictionary has statistics that quote it.
        if new or (is_changed and page.kind):
            header, stored = new or (page.header, bytes_at(file, page.body, page.end - page.body))
            data = thrift.written(_without_bounds(header, page))
            growth += len(data) - (page.body - page.start)
            growth += header[pages.UNPACKED_SIZE] - page.header[pages.UNPACKED_SIZE]
            size, is_changed = len(data) + len(stored), True
            yield from (data, stored)
        else:
            size = page.end - page.start
            yield from chunks_between(file, page.start, page.end)
        places[page.start], at = range(at, at + size), at + size
    _update_offsets(chunk, places, range(start, at), growth)
    if is_changed:
        _forget_values(details)
    return _Moved(chunk, places, is_changed)


def _update_offsets(chunk: Struct, places: dict[int, range], new_extent: range, growth: int) -> None:
    details = chunk[Chunk.DETAILS]
    moves = {old: new.start for old, new in places.items()} | {extent(details).start: new_extent.start}
    _update(chunk, {Chunk.START: moves.get(chunk.get(Chunk.START, 0), 0)})
    _update(
        details,
        {
            Details.SIZE: len(new_extent),
            Details.UNPACKED_SIZE: details[Details.UNPACKED_SIZE] + growth,
            Details.DATA_PAGE: moves.get(details[Details.DATA_PAGE], 0),
            Details.DICTIONARY_PAGE: moves.get(details.get(Details.DICTIONARY_PAGE)),
            Details.INDEX_PAGE: moves.get(details.get(Details.INDEX_PAGE)),
        },
    )


def _forget_values(details: Struct) -> None:
    """Drops what a changed chunk says about its values. Some of its pages may have become plain."""
    statistics = _null_count(details.get(Details.STATISTICS))
    _update(details, {Details.STATISTICS: statistics, Details.ENCODING_COUNTS: None, Details.SIZES: None})
    if set(details[Details.ENCODINGS]).isdisjoint((encodings.PLAIN, *encodings.DICTIONARY_ENCODINGS)):
        details[Details.ENCODINGS].append(encodings.PLAIN)


def _page(
    file: IO[bytes], page: Page, leaf: Leaf, applied: Applied, new_indexes: list[int]
) -> tuple[Struct, bytes] | None:
    """None if it stays. Entries of a dictionary that become equal are merged, which fills `new_indexes`."""
    description = page.header[page.kind or pages.DATA]
    if pages.points_into_dictionary(page):
        if not new_indexes:
            return None
        content = pages.opened(file, page, leaf, Limits())
        data = encodings.with_new_indexes(content.data, new_indexes)
        return pages.closed(page, content._replace(data=data), description)
    content = pages.opened(file, page, leaf, Limits())
    old = pages.strings(page, leaf, content.data, Limits())
    if (new := list(map(applied, old))) == old:
        return None
    if page.kind == pages.DICTIONARY:
        index_of = {value: index for index, value in enumerate(dict.fromkeys(new))}
        if len(index_of) < len(new):
            new_indexes += [index_of[value] for value in new]
        new = list(index_of)
        description = description.changed({pages.COUNT: len(new), _IS_SORTED: None})
    else:
        description = description.changed({pages.ENCODING[page.kind or pages.DATA]: encodings.PLAIN})
    data = encodings.plain(new, pages.fixed_size(leaf))
    return pages.closed(page, content._replace(data=data), description)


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
    for place in (Details.BLOOM, Chunk.COLUMN_INDEX, Chunk.OFFSET_INDEX):
        for chunk, places, is_changed in written:
            owner = chunk[Chunk.DETAILS] if place == Details.BLOOM else chunk
            if place not in owner or place + 1 not in owner or (is_changed and place != Chunk.OFFSET_INDEX):
                _update(owner, {place: None, place + 1: None})
                continue
            data = bytes_at(file, owner[place], owner[place + 1])
            if place == Chunk.OFFSET_INDEX:
                index = thrift.read(io.BytesIO(data))
                moved = [page.changed({1: places[page[1]].start, 2: len(places[page[1]])}) for page in index[1]]
                data = thrift.written(index.changed({1: moved, 2: None}))
            yield owner, place, data
