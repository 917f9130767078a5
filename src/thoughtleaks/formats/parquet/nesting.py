"""Puts the entries of a column's leaves together as its structs, lists and maps."""

from __future__ import annotations

from typing import Any, NamedTuple

from ...containers.content import Limits
from ..values import record
from ..variants import structs
from .entries import Entries
from .footer import Element, Node, name_of

_MAP, _MAP_ENTRIES, _LIST = 1, 2, 3  # Converted types.
_LOGICAL_MAP, _LOGICAL_LIST = 2, 3


class Column(NamedTuple):
    """In each method, `floor` is the definition level of the nearest list above the node, or 0."""

    entries: dict[int, Entries]  # By a leaf's number, for those that are wanted.
    limits: Limits

    def values(self, node: Node, floor: int = 0) -> list[Any]:
        """One for each item of the nearest list above, or for each row."""
        if not node.is_repeated:
            return self._items(node, floor)
        return self._lists(node, floor, self._items(node, node.definition))

    def _items(self, node: Node, floor: int) -> list[Any]:
        if not node.children:
            return self._leaf_values(node, floor)
        inner = node.children[0]
        if _is_map(node):
            return self._maps(inner, floor)
        if _is_list(node):
            if not _only_wraps(inner):
                return self.values(inner, floor)
            return self._lists(inner, floor, self.values(inner.children[0], inner.definition))
        fields = [child for child in node.children if self._any_entries(child)]
        columns = [self.values(field, floor) for field in fields]
        return structs([name_of(field.element) for field in fields], columns, self.limits)

    def _leaf_values(self, node: Node, floor: int) -> list[Any]:
        entries = self.entries[node.leaves[0].number]
        if not floor:
            return entries.values
        return [value for value, level in zip(entries.values, entries.definition, strict=True) if level >= floor]

    def _maps(self, pair: Node, floor: int) -> list[Any]:
        """Keys or values that are numbers are not read, and are given as None."""
        keys, values = (self.values(half, pair.definition) if self._any_entries(half) else [] for half in pair.children)
        nothing = [None] * len(keys or values)
        pairs = list(zip(keys or nothing, values or nothing, strict=True))
        return list(map(record, self._lists(pair, floor, pairs)))

    def _lists(self, node: Node, floor: int, items: list[Any]) -> list[list[Any]]:
        """Every leaf below a list has the same levels as far as that list goes, so any one will do."""
        entries = self._any_entries(node)[0]
        depth, defined = node.repetition, node.definition
        lists: list[list[Any]] = []
        taken = 0
        for repetition, definition in zip(entries.repetition, entries.definition, strict=True):
            if repetition < depth and definition >= floor:
                lists.append([])
            if repetition <= depth and definition >= defined:
                lists[-1].append(items[taken])
                taken += 1
        if taken != len(items):
            raise ValueError
        return lists

    def _any_entries(self, node: Node) -> list[Entries]:
        return [self.entries[leaf.number] for leaf in node.leaves if leaf.number in self.entries]


def _is_map(node: Node) -> bool:
    return _is_marked(node, (_MAP, _MAP_ENTRIES), _LOGICAL_MAP) and len(node.children[0].children) == 2


def _is_list(node: Node) -> bool:
    return _is_marked(node, (_LIST,), _LOGICAL_LIST)


def _is_marked(node: Node, converted_types: tuple[int, ...], logical_type: int) -> bool:
    """A list or a map is a group with one repeated field, and a mark in either the old way or the new."""
    if len(node.children) != 1 or not node.children[0].is_repeated:
        return False
    if node.element.get(Element.CONVERTED_TYPE) in converted_types:
        return True
    return logical_type in node.element.get(Element.LOGICAL_TYPE, ())


def _only_wraps(repeated: Node) -> bool:
    """Whether a list's item is the one field of this group. Early writers made the group itself the item."""
    name = name_of(repeated.element)
    return len(repeated.children) == 1 and name != "array" and not name.endswith("_tuple")
