"""What a pickle has built, as rows of plain values. Its objects can be used twice, hold themselves, or nest deeply."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from .pickle_machine import Machine, Object
from .values import record

_MOST_DEPTH = 50
_LONGEST_NAME = 56  # Every object repeats its keys and its type's name, and these are always given.
_SIZE_OF_A_VALUE = 8  # What a value counts for at least, when the rows' size is estimated.


def rows_of(machine: Machine, size_of_repeats: int) -> Iterator[tuple[object, int]]:
    """Each with its size. A value is given each time that it is used, until the repeats have come to that size."""
    unfolder = _Unfolder(size_of_repeats)
    waiting = machine.held()
    if len(waiting) == 1 and isinstance(waiting[0], list):
        waiting = waiting[0]
    while waiting:
        for value in waiting:
            before = unfolder.size
            yield unfolder.plain(value), unfolder.size - before
        waiting, unfolder.too_deep = unfolder.too_deep, []


class _Unfolder:
    def __init__(self, size_of_repeats: int) -> None:
        self.size = 0
        self.too_deep: list[object] = []  # To be made rows of their own.
        self._left_for_repeats = size_of_repeats
        self._seen: set[int] = set()
        self._path: set[int] = set()

    def plain(self, value: Any) -> object:
        if value is None or isinstance(value, int):
            self.size += _SIZE_OF_A_VALUE
            return value
        if isinstance(value, (str, bytes)):
            size = len(value) + _SIZE_OF_A_VALUE
            if len(value) > _LONGEST_NAME and not self._admits(value, size):
                return None
            self.size += size
            return value
        return self._collection(value)

    def _collection(self, value: list[object] | Object) -> object:
        if len(self._path) >= _MOST_DEPTH:
            self.too_deep.append(value)
            return None
        count = len(value) if isinstance(value, list) else len(value.pairs) + len(value.items)
        size = (count + 1) * _SIZE_OF_A_VALUE
        if id(value) in self._path or not self._admits(value, size):
            return None
        self.size += size
        self._path.add(id(value))
        plain = list(map(self.plain, value)) if isinstance(value, list) else self._fields(value)
        self._path.remove(id(value))
        return plain

    def _admits(self, value: object, size: int) -> bool:
        """Whether the value is new, or there is room to repeat it."""
        if id(value) not in self._seen:
            self._seen.add(id(value))
            return True
        if size > self._left_for_repeats:
            return False
        self._left_for_repeats -= size
        return True

    def _fields(self, value: Object) -> dict[str, object]:
        """An instance's attributes stand directly in it, as they would in its JSON."""
        pairs = [(self.plain(key), self.plain(item)) for key, item in value.pairs]
        if value.name is None and not value.items:
            return record(pairs)
        pairs.append(("class", self.plain(value.name)))
        for item in map(self.plain, value.items):
            pairs += _attributes(item) if isinstance(item, dict) else [("", item)]
        return record(pairs)


def _attributes(state: dict[str, object]) -> Iterator[tuple[object, object]]:
    """pydantic nests them once more."""
    for key, field in state.items():
        if key == "__dict__" and isinstance(field, dict):
            yield from field.items()
        else:
            yield key, field
