"""Some places of an Arrow array as plain values. Numbers and times cannot hold a blob, and are given as None."""

from __future__ import annotations

from bisect import bisect_right
from functools import lru_cache
from itertools import compress, pairwise
from typing import Any, NamedTuple

from ..values import SIZE_OF_A_VALUE, record, text_of
from ..variants import structs
from .arrays import Array, strings
from .schema import STRING_LAYOUTS, Field, descendants

_VALUES_PER_LOOKUP = 8  # Reading one value by itself takes as long as that many do in a row.
_STRINGS_PER_VALUE = 4
_LONGEST_CATEGORY = 256


class Dictionary(NamedTuple):
    arrays: list[Array]  # Its first entries, and those that were added.
    used: set[int]  # The indexes of the entries that have been looked up.
    categories: dict[int, str]  # Those of them that are short texts, which most rows use again.
    others: Dictionaries  # Which its entries may point into.


Dictionaries = dict[int, Dictionary]  # By id.


@lru_cache(maxsize=4096)
def holds_strings(field: Field) -> bool:
    return any(inner.layout in STRING_LAYOUTS for inner in descendants([field]))


def values(array: Array, places: range, dictionaries: Dictionaries) -> list[Any]:
    if not 0 <= places.start <= places.stop <= array.length:
        raise ValueError
    array.body.limits.hold(SIZE_OF_A_VALUE * len(places))  # A few bytes can declare any number of them.
    layout = array.field.layout
    if not places or not (layout == "bool" or holds_strings(array.field)):
        return [None] * len(places)
    if layout == "runs":
        return _runs(array, places, dictionaries)
    if "union" in layout:
        return _union(array, places, dictionaries)
    if layout == "dictionary":
        return _looked_up(array, places, dictionaries[array.field.dictionary])
    found = _stored(array, places, dictionaries)
    if not array.has_nulls:
        return found
    # A null can stand over bytes that are still in the file, and those are searched too.
    present = _bits(array, array.buffers[0], places)
    return [value if is_present or value else None for value, is_present in zip(found, present, strict=True)]


def _one_value(array: Array, place: int, dictionaries: Dictionaries) -> object:
    array.body.limits.count_values(_VALUES_PER_LOOKUP)
    return values(array, range(place, place + 1), dictionaries)[0]


def _stored(array: Array, places: range, dictionaries: Dictionaries) -> list[Any]:
    layout = array.field.layout
    if layout == "bool":
        return _bits(array, array.buffers[1], places)
    if layout in STRING_LAYOUTS:
        return _strings(array, places)
    if layout == "struct":
        columns = [values(child, places, dictionaries) for child in array.children]
        return structs([child.field.name for child in array.children], columns, array.body.limits)
    return _lists(array, places, dictionaries)


def _bits(array: Array, buffer: int, places: range) -> list[bool]:
    """The first is the lowest of its byte."""
    first_byte, skipped = divmod(places.start, 8)
    data = array.body.read(buffer, first_byte, (places.stop + 7) // 8 - first_byte)
    digits = f"{int.from_bytes(data, 'little'):0{8 * len(data)}b}"[::-1]
    return [digit == "1" for digit in digits[skipped : skipped + len(places)]]


def _strings(array: Array, places: range) -> list[Any]:
    limits = array.body.limits
    limits.count_values(len(places) // _STRINGS_PER_VALUE)
    found = strings(array, places)
    if not array.field.is_text:
        return found
    if array.field.layout != "bytes view":
        return [text_of(string, limits) for string in found]
    texts = {string: text_of(string, limits) for string in set(found)}  # Many views can point to one.
    return [texts[string] for string in found]


def _looked_up(array: Array, places: range, dictionary: Dictionary) -> list[Any]:
    indexes = array.body.numbers(array.buffers[1], array.field.form, places)
    used = set(compress(indexes, _bits(array, array.buffers[0], places)) if array.has_nulls else indexes)
    entries = {index: _entry(dictionary, index) for index in used}
    dictionary.used.update(used)
    return list(map(entries.get, indexes))


def _entry(dictionary: Dictionary, index: int) -> object:
    if index in dictionary.categories:
        return dictionary.categories[index]
    entry = _stored_entry(dictionary, index)
    if isinstance(entry, str) and len(entry) <= _LONGEST_CATEGORY:
        dictionary.categories[index] = entry
    return entry


def _stored_entry(dictionary: Dictionary, index: int) -> object:
    for entries in dictionary.arrays:
        if index < entries.length:
            return _one_value(entries, index, dictionary.others)
        index -= entries.length
    raise ValueError


def _lists(array: Array, places: range, dictionaries: Dictionaries) -> list[Any]:
    (child,) = array.children
    spans = _spans(array, places)
    if any(start > stop for start, stop in spans):
        raise ValueError
    # The lists of views may overlap.
    array.body.limits.hold(SIZE_OF_A_VALUE * sum(stop - start for start, stop in spans))
    inner = range(min(start for start, _ in spans), max(stop for _, stop in spans))
    is_map = array.field.layout == "map"
    if is_map:
        items = list(zip(*(values(half, inner, dictionaries) for half in child.children), strict=True))
    else:
        items = values(child, inner, dictionaries)
    lists = [items[start - inner.start : stop - inner.start] for start, stop in spans]
    return list(map(record, lists)) if is_map else lists


def _spans(array: Array, places: range) -> list[tuple[int, int]]:
    """Where each list starts and stops in the array of their items."""
    field, body = array.field, array.body
    if field.layout == "fixed list":
        return [(place * field.size, (place + 1) * field.size) for place in places]
    if field.layout == "list view":
        starts, sizes = (body.numbers(buffer, field.form, places) for buffer in array.buffers[1:])
        return [(start, start + size) for start, size in zip(starts, sizes, strict=True)]
    return list(pairwise(body.offsets(array.buffers[1], field.form, places)))


def _union(array: Array, places: range, dictionaries: Dictionaries) -> list[Any]:
    children = dict(zip(array.field.type_ids, array.children, strict=True))
    type_ids = array.body.numbers(array.buffers[0], "b", places)
    is_dense = array.field.layout == "dense union"
    inner = array.body.numbers(array.buffers[1], "i", places) if is_dense else places
    return [_one_value(children[kind], place, dictionaries) for kind, place in zip(type_ids, inner, strict=True)]


def _runs(array: Array, places: range, dictionaries: Dictionaries) -> list[Any]:
    run_ends, run_values = array.children

    def ends_of(runs: range) -> tuple[int, ...]:
        return array.body.numbers(run_ends.buffers[1], run_ends.field.form, runs)

    def run_at(place: int) -> int:
        return bisect_right(range(run_ends.length), place, key=lambda run: ends_of(range(run, run + 1))[0])

    runs = range(run_at(places[0]), run_at(places[-1]) + 1)
    found: list[Any] = []
    for value, end in zip(values(run_values, runs, dictionaries), ends_of(runs), strict=True):
        found += [value] * (min(end, places.stop) - places.start - len(found))
    return found
