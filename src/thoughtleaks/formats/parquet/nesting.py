"""Puts the entries of a column's leaves together as its structs, lists and maps."""

from __future__ import annotations

from typing import Any

from ..values import record
from ..variants import structs
from .entries import Entries
from .footer import Element, Node, name_of

_MAP, _MAP_ENTRIES, _LIST = 1, 2, 3  # Converted types.
_LOGICAL_MAP, _LOGICAL_LIST = 2, 3


def values(node: Node, entries: dict[int, Entries], floor: int = 0) -> list[Any]:
    """One value for each item of the nearest list above, or each row. `floor` is that list's definition level.

    `entries` are by a leaf's number, and only those of the leaves that are wanted.
    """
    if not node.is_repeated:
        return _items(node, entries, floor)
    return _lists(node, entries, floor, _items(node, entries, node.levels[1]))


def _items(node: Node, entries: dict[int, Entries], floor: int) -> list[Any]:
    if not node.children:
        _, definition, found = entries[node.leaves[0].number]
        return [value for value, level in zip(found, definition, strict=True) if level >= floor] if floor else found
    inner, converted = node.children[0], node.element.get(Element.CONVERTED_TYPE)
    logical = node.element.get(Element.LOGICAL_TYPE, ())
    if len(node.children) == 1 and inner.is_repeated:
        if (converted in (_MAP, _MAP_ENTRIES) or _LOGICAL_MAP in logical) and len(inner.children) == 2:
            return _maps(inner, entries, floor)
        if converted == _LIST or _LOGICAL_LIST in logical:
            if not _only_wraps(inner):
                return values(inner, entries, floor)
            return _lists(inner, entries, floor, values(inner.children[0], entries, inner.levels[1]))
    fields = [child for child in node.children if _any_entries(child, entries)]
    return structs([name_of(field.element) for field in fields], [values(field, entries, floor) for field in fields])


def _only_wraps(repeated: Node) -> bool:
    """Whether a list's item is the one field of this group. Early writers made the group itself the item."""
    name = name_of(repeated.element)
    return len(repeated.children) == 1 and name != "array" and not name.endswith("_tuple")


def _maps(pair: Node, entries: dict[int, Entries], floor: int) -> list[Any]:
    halves = [values(half, entries, pair.levels[1]) if _any_entries(half, entries) else None for half in pair.children]
    nothing = [None] * len(halves[0] or halves[1] or ())
    pairs = list(zip(*(half or nothing for half in halves), strict=True))
    return list(map(record, _lists(pair, entries, floor, pairs)))


def _lists(node: Node, entries: dict[int, Entries], floor: int, items: list[Any]) -> list[list[Any]]:
    """Every leaf below a list has the same levels as far as that list goes, so any one will do."""
    (repetition, definition, _), *_ = _any_entries(node, entries)
    depth, defined = node.levels
    lists: list[list[Any]] = []
    taken = 0
    for repeated_at, level in zip(repetition, definition, strict=True):
        if repeated_at < depth and level >= floor:
            lists.append([])
        if repeated_at <= depth and level >= defined:
            lists[-1].append(items[taken])
            taken += 1
    if taken != len(items):
        raise ValueError
    return lists


def _any_entries(node: Node, entries: dict[int, Entries]) -> list[Entries]:
    return [entries[leaf.number] for leaf in node.leaves if leaf.number in entries]
