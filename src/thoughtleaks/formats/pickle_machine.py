"""Follows a pickle's stack, to learn which value stands under which key. Objects are only described."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any

from ..containers.content import Limits
from .values import SIZE_OF_A_COLLECTION

# These keep many values in one run of bytes, whose sizes are recorded elsewhere.
_ARRAY_MODULES = ("numpy.", "pyarrow.", "array.", "torch.")
_LARGEST_NUMBER = 2**64  # Turning a larger one into text is slow, or is refused.


class Object:
    """A dict, or an instance of a class."""

    __slots__ = ("items", "name", "pairs")

    def __init__(self, name: object = None, items: Iterable[object] = ()) -> None:
        self.name = name
        self.items = list(items)  # Its arguments, its members and any state that is no dict.
        self.pairs: list[tuple[object, object]] = []


class Machine:
    def __init__(self, limits: Limits) -> None:
        self.stack: list[Any] = []
        self.array_data: set[bytes] = set()
        self.raw_data_follows = False  # joblib writes an array's bytes between two instructions.
        self._limits = limits
        self._marks: list[int] = []
        self._memo: dict[int, object] = {}
        self._dropped: list[object] = []

    def held(self) -> list[object]:
        """The result, and all else that the pickle has stored."""
        return [*self.stack, *self._dropped]

    def step(self, name: str, argument: Any) -> None:
        """The most frequent instructions come first."""
        if name in _PLAIN_VALUES:
            self.stack.append(argument)
        elif name == "MEMOIZE":
            self._memo[len(self._memo)] = self.stack[-1]
        elif name in _PUTS:
            self._memo[argument] = self.stack[-1]
        elif name in _GETS:
            self.stack.append(self._memo[argument])
        elif name == "MARK":
            self._marks.append(len(self.stack))
        elif name in _OPERATIONS:
            count, operation = _OPERATIONS[name]
            operation(self, self._take(count))
        elif name == "INST":
            self._push_collection(Object(argument, self._take(_TO_THE_MARK)))
        elif name not in _WITHOUT_EFFECT:
            self.stack.append(_constant(name, argument))

    def _take(self, count: int | None) -> list[Any]:
        """So many values from the top of the stack, or with None all of those above the last mark."""
        start = self._marks.pop() if count is None else len(self.stack) - count
        if start < 0:
            raise ValueError
        taken = self.stack[start:]
        del self.stack[start:]
        return taken

    def _push_collection(self, collection: list[Any] | Object) -> None:
        self._limits.hold(SIZE_OF_A_COLLECTION)
        self.stack.append(collection)

    def _push_dict(self, taken: list[Any]) -> None:
        self._push_collection(Object())
        if taken:
            self._set_items(taken)

    def _push_unnamed(self, taken: list[Any]) -> None:
        self._push_collection(Object(None, taken))

    def _push_name(self, taken: list[Any]) -> None:
        name = ".".join(taken)
        self._limits.hold(len(name))
        self.stack.append(name)

    def _set_items(self, taken: list[Any]) -> None:
        self.stack[-1].pairs.extend(zip(taken[::2], taken[1::2], strict=True))

    def _append(self, taken: list[Any]) -> None:
        target = self.stack[-1]
        items = target if isinstance(target, list) else target.items
        items.extend(taken)

    def _duplicate(self, taken: list[Any]) -> None:
        self.stack += [*taken, *taken]

    def _drop(self, taken: list[Any]) -> None:
        self._dropped += taken

    def _pop(self, _: list[Any]) -> None:
        is_at_a_mark = self._marks[-1:] == [len(self.stack)]
        self._drop(self._take(_TO_THE_MARK if is_at_a_mark else 1))

    def _call(self, taken: list[Any]) -> None:
        function, positional, *keywords = taken
        arguments = [*positional, *keywords]
        self._limits.count_values(len(arguments))
        if function == "_codecs.encode" and arguments[1:] == ["latin1"]:  # Bytes, before protocol 3.
            self._limits.hold(len(arguments[0]))
            self.stack.append(arguments[0].encode("latin-1"))
        elif function in ("builtins.bytearray", "__builtin__.bytearray") and len(arguments) == 1:
            self.stack.append(arguments[0])
        else:
            self._note_array_data(function, arguments)
            self._push_collection(Object(function, arguments))

    def _build(self, taken: list[Any]) -> None:
        """The state is a dict of attributes, a pair of such dicts for a class with slots, or anything else."""
        target, state = self.stack[-1], taken[0]
        self._note_array_data(target.name, state if isinstance(state, list) else [state])
        self.raw_data_follows = isinstance(target.name, str) and target.name.endswith("NumpyArrayWrapper")
        target.items.append(state)

    def _note_array_data(self, function: object, values: list[object]) -> None:
        if isinstance(function, str) and function.startswith(_ARRAY_MODULES):
            self.array_data.update(value for value in values if isinstance(value, bytes))


def _constant(name: str, argument: object) -> object:
    if isinstance(argument, float):  # No blob is made of those.
        return None
    if isinstance(argument, int) and abs(argument) >= _LARGEST_NUMBER:
        return None
    return _BOOLEANS.get(name, argument)


_PLAIN_VALUES = {"SHORT_BINUNICODE", "BINUNICODE", "NONE", "BININT", "BININT1", "BININT2"}
_PUTS = {"BINPUT", "LONG_BINPUT", "PUT"}
_GETS = {"BINGET", "LONG_BINGET", "GET"}
_WITHOUT_EFFECT = {"PROTO", "FRAME", "STOP", "READONLY_BUFFER"}
_BOOLEANS = {"NEWTRUE": True, "NEWFALSE": False}
_TO_THE_MARK = None
# By an instruction's name: how many values it takes from the stack, and what it does with them.
_OPERATIONS: dict[str, tuple[int | None, Callable[[Machine, list[Any]], None]]] = {
    **dict.fromkeys(("EMPTY_LIST", "EMPTY_TUPLE", "EMPTY_SET"), (0, Machine._push_collection)),
    **dict.fromkeys(("LIST", "TUPLE", "FROZENSET"), (_TO_THE_MARK, Machine._push_collection)),
    "TUPLE1": (1, Machine._push_collection),
    "TUPLE2": (2, Machine._push_collection),
    "TUPLE3": (3, Machine._push_collection),
    "EMPTY_DICT": (0, Machine._push_dict),
    "DICT": (_TO_THE_MARK, Machine._push_dict),
    "SETITEM": (2, Machine._set_items),
    "SETITEMS": (_TO_THE_MARK, Machine._set_items),
    "APPEND": (1, Machine._append),
    "APPENDS": (_TO_THE_MARK, Machine._append),
    "ADDITEMS": (_TO_THE_MARK, Machine._append),
    "BUILD": (1, Machine._build),
    "STACK_GLOBAL": (2, Machine._push_name),
    "REDUCE": (2, Machine._call),
    "NEWOBJ": (2, Machine._call),
    "NEWOBJ_EX": (3, Machine._call),
    "OBJ": (_TO_THE_MARK, Machine._push_unnamed),
    "BINPERSID": (1, Machine._push_unnamed),
    "DUP": (1, Machine._duplicate),
    "POP": (0, Machine._pop),
    "POP_MARK": (_TO_THE_MARK, Machine._drop),
}
