"""A range of an Arrow array as plain values. Numbers and times cannot hold a blob, and are given as None."""

from __future__ import annotations

from bisect import bisect_right
from functools import lru_cache
from itertools import compress, pairwise
from typing import Any

from ..values import SIZE_OF_A_VALUE, record
from ..variants import structs
from .arrays import Array, strings
from .schema import STRING_LAYOUTS, Field, descendants

Dictionaries = dict[int, tuple[Array, ...]]  # By id: the first batch of its values, and those that were added.


@lru_cache(maxsize=4096)
def holds_strings(field: Field) -> bool:
    return any(inner.layout in STRING_LAYOUTS for inner in descendants([field]))


def values(array: Array, start: int, stop: int, dictionaries: Dictionaries) -> list[Any]:
    if not 0 <= start <= stop <= array.length:
        raise ValueError
    array.body.limits.hold(SIZE_OF_A_VALUE * (stop - start))  # A few bytes can declare any number of them.
    layout = array.field.layout
    if start == stop or not (layout == "bool" or holds_strings(array.field)):
        return [None] * (stop - start)
    if layout == "runs":
        return _runs(array, start, stop, dictionaries)
    if "union" in layout:
        return _union(array, start, stop, dictionaries)
    present = _bits(array, array.buffers[0], start, stop) if array.has_nulls else [True] * (stop - start)
    if layout == "dictionary":
        return _looked_up(array, start, present, dictionaries)
    found = _stored(array, start, stop, dictionaries)
    # A null can stand over bytes that are still in the file, and those are searched too.
    return [value if is_present or value else None for value, is_present in zip(found, present, strict=True)]


def _stored(array: Array, start: int, stop: int, dictionaries: Dictionaries) -> list[Any]:
    layout = array.field.layout
    if layout == "bool":
        return _bits(array, array.buffers[1], start, stop)
    if layout == "struct":
        columns = [values(child, start, stop, dictionaries) for child in array.children]
        return structs([child.field.name for child in array.children], columns)
    if layout not in STRING_LAYOUTS:
        return _lists(array, start, stop, dictionaries)
    found = strings(array, start, stop)
    if not array.field.is_text:
        return found
    if layout != "bytes view":
        return [string.decode(errors="replace") for string in found]
    texts = {string: string.decode(errors="replace") for string in set(found)}  # Many views can point to one.
    return [texts[string] for string in found]


def _looked_up(array: Array, start: int, present: list[bool], dictionaries: Dictionaries) -> list[Any]:
    indexes = array.body.numbers(array.buffers[1], array.field.form, start, start + len(present))
    used = set(compress(indexes, present))
    entries = {index: _entry(dictionaries, array.field.dictionary, index) for index in used}
    return list(map(entries.get, indexes))


def _bits(array: Array, buffer: int, start: int, stop: int) -> list[bool]:
    data = array.body.read(buffer, start // 8, (stop + 7) // 8 - start // 8)
    return [bool(data[at // 8 - start // 8] >> at % 8 & 1) for at in range(start, stop)]


def _entry(dictionaries: Dictionaries, dictionary: int, index: int) -> object:
    for entries in dictionaries[dictionary]:
        if index < entries.length:
            # Only an earlier dictionary can stand inside one, so that none can hold itself.
            others = {key: other for key, other in dictionaries.items() if key != dictionary}
            return values(entries, index, index + 1, others)[0]
        index -= entries.length
    raise ValueError


def _lists(array: Array, start: int, stop: int, dictionaries: Dictionaries) -> list[Any]:
    field, (child,) = array.field, array.children
    if field.layout == "fixed list":
        spans = [(at * field.size, (at + 1) * field.size) for at in range(start, stop)]
    elif field.layout == "list view":
        offsets, sizes = (array.body.numbers(buffer, field.form, start, stop) for buffer in array.buffers[1:])
        spans = [(offset, offset + size) for offset, size in zip(offsets, sizes, strict=True)]
    else:
        spans = list(pairwise(array.body.numbers(array.buffers[1], field.form, start, stop + 1)))
    first, last = min(begin for begin, _ in spans), max(end for _, end in spans)
    if field.layout == "list view":  # Its lists may overlap.
        array.body.limits.hold(SIZE_OF_A_VALUE * sum(abs(end - begin) for begin, end in spans))
    elif any(begin > end for begin, end in spans):
        raise ValueError
    if field.layout == "map":
        pairs = list(zip(*(values(half, first, last, dictionaries) for half in child.children), strict=True))
        return [record(pairs[begin - first : end - first]) for begin, end in spans]
    items = values(child, first, last, dictionaries)
    return [items[begin - first : end - first] for begin, end in spans]


def _union(array: Array, start: int, stop: int, dictionaries: Dictionaries) -> list[Any]:
    children = dict(zip(array.field.type_ids, array.children, strict=True))
    type_ids = array.body.numbers(array.buffers[0], "b", start, stop)
    is_dense = array.field.layout == "dense union"
    places = array.body.numbers(array.buffers[1], "i", start, stop) if is_dense else range(start, stop)
    return [values(children[kind], at, at + 1, dictionaries)[0] for kind, at in zip(type_ids, places, strict=True)]


def _runs(array: Array, start: int, stop: int, dictionaries: Dictionaries) -> list[Any]:
    run_ends, run_values = array.children

    def end_of(run: int) -> int:
        return run_ends.body.numbers(run_ends.buffers[1], run_ends.field.form, run, run + 1)[0]

    first, last = (bisect_right(range(run_ends.length), at, key=end_of) for at in (start, stop - 1))
    ends = run_ends.body.numbers(run_ends.buffers[1], run_ends.field.form, first, last + 1)
    found = values(run_values, first, last + 1, dictionaries)
    return [found[bisect_right(ends, at)] for at in range(start, stop)]
