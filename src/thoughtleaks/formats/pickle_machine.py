"""Follows a pickle's stack, to learn which value stands under which key. Objects are only described."""

from __future__ import annotations

import pickletools
from collections.abc import Iterable
from typing import Any

from .pickle_opcodes import BY_NAME
from .values import record

_SEQUENCES = {"EMPTY_LIST", "EMPTY_TUPLE", "EMPTY_SET", "LIST", "TUPLE", "TUPLE1", "TUPLE2", "TUPLE3", "FROZENSET"}
_CONSTANTS = {"NEWTRUE": True, "NEWFALSE": False}
# These keep many values in one run of bytes, whose sizes are recorded elsewhere.
_ARRAY_MODULES = ("numpy.", "pyarrow.", "array.", "torch.")
_LARGEST_NUMBER = 2**64  # Turning a larger one into text is slow, or is refused.
_MOST_DEPTH = 50
_LONGEST_NAME = 64  # Keys and type names are shared by every object, and are always given.
_SIZE_OF_A_VALUE = 8  # What a value counts for at least, when the rows' size is estimated.


class _Object:
    """A dict, or an instance of a class."""

    __slots__ = ("items", "name", "pairs")

    def __init__(self, name: object = None, items: Iterable[object] = ()) -> None:
        self.name = name
        self.items = list(items)  # Its arguments, its members and any state that is no dict.
        self.pairs: list[tuple[object, object]] = []


class Machine:
    def __init__(self) -> None:
        self.stack: list[Any] = []
        self.array_data: set[bytes] = set()
        self.raw_data_follows = False  # joblib writes an array's bytes between two instructions.
        self._marks: list[int] = []
        self._memo: dict[int, object] = {}
        self._dropped: list[object] = []

    def held(self) -> list[object]:
        """The result, and all else that the pickle has stored."""
        return [*self.stack, *self._dropped]

    def step(self, name: str, argument: Any) -> None:
        stack = self.stack
        if name in ("MEMOIZE", "BINPUT", "LONG_BINPUT", "PUT"):
            self._memo[len(self._memo) if argument is None else argument] = stack[-1]
        elif name in ("BINGET", "LONG_BINGET", "GET"):
            stack.append(self._memo[argument])
        elif name == "MARK":
            self._marks.append(len(stack))
        elif name == "DUP":
            stack.append(stack[-1])
        elif name == "POP" and self._marks and self._marks[-1] == len(stack):
            self._marks.pop()
        elif name not in ("PROTO", "FRAME", "STOP", "READONLY_BUFFER"):
            taken = self._take(BY_NAME[name].stack_before)
            if name in ("POP", "POP_MARK"):
                self._dropped += taken
            else:
                stack.append(self._made(name, argument, taken))

    def _take(self, wanted: list[pickletools.StackObject]) -> list[Any]:
        if not wanted:
            return []
        if pickletools.markobject in wanted:
            start = self._marks.pop() - wanted.index(pickletools.markobject)
        else:
            start = len(self.stack) - len(wanted)
        if start < 0:
            raise ValueError
        taken, self.stack[start:] = self.stack[start:], []
        return taken

    def _made(self, name: str, argument: Any, taken: list[Any]) -> object:
        if name in _SEQUENCES:
            return taken
        if name in ("EMPTY_DICT", "DICT", "SETITEM", "SETITEMS"):
            target = _Object() if "DICT" in name else taken.pop(0)
            target.pairs.extend(zip(taken[::2], taken[1::2], strict=True))
            return target
        if name in ("APPEND", "APPENDS", "ADDITEMS"):
            (taken[0] if isinstance(taken[0], list) else taken[0].items).extend(taken[1:])
            return taken[0]
        if name == "BUILD":
            return self._built(*taken)
        if name == "STACK_GLOBAL":
            return ".".join(taken)
        if name in ("REDUCE", "NEWOBJ", "NEWOBJ_EX"):
            return self._called(taken[0], [*taken[1], *taken[2:]])
        if name in ("INST", "OBJ", "BINPERSID"):
            return _Object(argument, taken)
        if isinstance(argument, float) or (isinstance(argument, int) and abs(argument) >= _LARGEST_NUMBER):
            return None
        return _CONSTANTS.get(name, argument)

    def _called(self, function: object, arguments: list[Any]) -> object:
        if function == "_codecs.encode" and arguments[1:] == ["latin1"]:  # Bytes, before protocol 3.
            return arguments[0].encode("latin-1")
        if function in ("builtins.bytearray", "__builtin__.bytearray") and len(arguments) == 1:
            return arguments[0]
        self._note_array_data(function, arguments)
        return _Object(function, arguments)

    def _built(self, target: Any, state: object) -> object:
        """The state is a dict of attributes, a pair of such dicts for a class with slots, or anything else."""
        pieces = state if isinstance(state, list) else [state]
        self._note_array_data(target.name, pieces)
        self.raw_data_follows = isinstance(target.name, str) and target.name.endswith("NumpyArrayWrapper")
        target.items.append(state)
        return target

    def _note_array_data(self, function: object, values: list[object]) -> None:
        if isinstance(function, str) and function.startswith(_ARRAY_MODULES):
            self.array_data.update(value for value in values if isinstance(value, bytes))


class Unfolder:
    """Turns what the machine holds into plain values. Objects can be shared, hold themselves, or nest deeply."""

    def __init__(self, size_of_repeats: int) -> None:
        self.size = 0
        self.too_deep: list[object] = []  # To be made rows of their own.
        self._left_for_repeats = size_of_repeats
        self._seen: set[int] = set()
        self._path: set[int] = set()

    def plain(self, value: object) -> object:
        if not isinstance(value, (str, bytes, list, _Object)):
            self.size += _SIZE_OF_A_VALUE
            return value
        if len(self._path) >= _MOST_DEPTH and isinstance(value, (list, _Object)):
            self.too_deep.append(value)
            return None
        if not self._admits(value):
            return None
        if isinstance(value, (str, bytes)):
            return value
        self._path.add(id(value))
        plain = [self.plain(item) for item in value] if isinstance(value, list) else self._fields(value)
        self._path.remove(id(value))
        return plain

    def _admits(self, value: str | bytes | list[object] | _Object) -> bool:
        """A shared value is given under each of its keys, until the repeats have grown past their bound."""
        size = len(value.pairs) + len(value.items) if isinstance(value, _Object) else len(value)
        is_text = isinstance(value, (str, bytes))
        size = size + _SIZE_OF_A_VALUE if is_text else (size + 1) * _SIZE_OF_A_VALUE
        if not (is_text and size <= _LONGEST_NAME):
            if id(value) in self._seen:
                if id(value) in self._path or size > self._left_for_repeats:
                    return False
                self._left_for_repeats -= size
            self._seen.add(id(value))
        self.size += size
        return True

    def _fields(self, value: _Object) -> dict[str, object]:
        """An instance's attributes stand directly in it, as they would in its JSON. pydantic nests them once more."""
        pairs = [(self.plain(key), self.plain(item)) for key, item in value.pairs]
        if value.name is None and not value.items:
            return record(pairs)
        pairs.append(("class", self.plain(value.name)))
        for item in map(self.plain, value.items):
            for key, field in item.items() if isinstance(item, dict) else [("", item)]:
                pairs += field.items() if key == "__dict__" and isinstance(field, dict) else [(key, field)]
        return record(pairs)
