"""Rewrites the pages whose strings change, one at a time. The schema, the row groups and all other pages stay."""

from __future__ import annotations

import io
from base64 import b64decode, b64encode
from collections.abc import Callable, Generator, Iterator
from typing import IO, NamedTuple

from ...containers.content import UnopenedError, chunks_between
from ..arrow.schema import with_new_metadata
from ..values import bytes_at
from ..variants import for_column
from . import encodings, pages, thrift
from .footer import MARK, Chunk, Details, File, Group, Leaf, arrow_schema_in, columns_of, ending, extent, metadata_pairs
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
    chunks = [chunk for group in footer[File.GROUPS] for chunk in group[Group.CHUNKS]]
    if File.ENCRYPTION in footer or any(chunk.get(Chunk.OTHER_FILE) for chunk in chunks):
        raise UnopenedError("is signed, or describes other files")
    leaves = [leaf for column in columns_of(footer) for leaf in column.leaves]
    yield MARK
    at, written = len(MARK), []
    for group in footer[File.GROUPS]:
        start, changed = at, set()
        for leaf, chunk in zip(leaves, group[Group.CHUNKS], strict=True):
            moved = yield from _chunk(file, chunk, leaf, for_column(leaf.path[-1], applied), at)
            at += chunk[Chunk.DETAILS][Details.SIZE]
            written.append(moved)
            changed |= {leaf.number} if moved.is_changed else set()
        unpacked = sum(chunk[Chunk.DETAILS][Details.UNPACKED_SIZE] for chunk in group[Group.CHUNKS])
        _update(group, {Group.START: start, Group.SIZE: at - start, Group.UNPACKED_SIZE: unpacked})
        if any(column[1] in changed for column in group.get(Group.SORTING, ())):
            del group[Group.SORTING]
    for owner, place, data in _indexes(file, written):
        owner[place], owner[place + 1] = at, len(data)  # Each size is the field after its place.
        at += len(data)
        yield data
    for pair in metadata_pairs(footer):
        if schema := arrow_schema_in(pair):
            pair[2] = b64encode(with_new_metadata(b64decode(pair[2]), schema.metadata, applied))
        else:
            pair.update({field: applied(text) for field, text in pair.items()})
    yield ending(footer)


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
            growth += (
                len(data) + header[pages.UNPACKED_SIZE] - page.body + page.start - page.header[pages.UNPACKED_SIZE]
            )
            size, is_changed = len(data) + len(stored), True
            yield from (data, stored)
        else:
            size = page.end - page.start
            yield from chunks_between(file, page.start, page.end)
        places[page.start], at = range(at, at + size), at + size
    old_start = extent(details).start
    moves = {old: new.start for old, new in places.items()} | {old_start: start}
    _update(chunk, {Chunk.START: moves.get(chunk.get(Chunk.START, 0), 0)})
    _update(
        details,
        {
            Details.SIZE: at - start,
            Details.UNPACKED_SIZE: details[Details.UNPACKED_SIZE] + growth,
            Details.DATA_PAGE: moves.get(details[Details.DATA_PAGE], 0),
            Details.DICTIONARY_PAGE: moves.get(details.get(Details.DICTIONARY_PAGE)),
            Details.INDEX_PAGE: moves.get(details.get(Details.INDEX_PAGE)),
        },
    )
    if is_changed:
        statistics = _null_count(details.get(Details.STATISTICS))
        _update(details, {Details.STATISTICS: statistics, Details.ENCODING_COUNTS: None, Details.SIZES: None})
        if set(details[Details.ENCODINGS]).isdisjoint((encodings.PLAIN, *encodings.DICTIONARY_ENCODINGS)):
            details[Details.ENCODINGS].append(encodings.PLAIN)
    return _Moved(chunk, places, is_changed)


def _page(
    file: IO[bytes], page: Page, leaf: Leaf, applied: Applied, new_indexes: list[int]
) -> tuple[Struct, bytes] | None:
    """None if it stays. Entries of a dictionary that become equal are merged, which fills `new_indexes`."""
    description = page.header[page.kind or pages.DATA]
    if pages.points_into_dictionary(page):
        if not new_indexes:
            return None
        levels, data = pages.opened(file, page, leaf)
        return pages.closed(page, levels, encodings.with_new_indexes(data, new_indexes), description)
    levels, data = pages.opened(file, page, leaf)
    old = pages.strings(page, leaf, data)
    if (new := list(map(applied, old))) == old:
        return None
    if page.kind == pages.DICTIONARY:
        index_of = {value: index for index, value in enumerate(dict.fromkeys(new))}
        new_indexes += [index_of[value] for value in new] if len(index_of) < len(new) else []
        new = list(index_of)
        description = description.changed({pages.COUNT: len(new), _IS_SORTED: None})
    else:
        description = description.changed({pages.ENCODING[page.kind or pages.DATA]: encodings.PLAIN})
    return pages.closed(page, levels, encodings.plain(new, pages.fixed_size(leaf)), description)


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
