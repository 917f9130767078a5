"""MessagePack, read with the place of each value, so that a rewrite can leave all other bytes as they are."""

from __future__ import annotations

import io
from collections.abc import Callable, Iterator
from typing import IO, NamedTuple

from .values import Splice, exactly, record, spliced, text_or_bytes

# For each family, the first bytes that a size follows, and that size's width.
_SIZED = {
    "bin": {0xC4: 1, 0xC5: 2, 0xC6: 4},
    "ext": {0xC7: 1, 0xC8: 2, 0xC9: 4},
    "str": {0xD9: 1, 0xDA: 2, 0xDB: 4},
    "array": {0xDC: 2, 0xDD: 4},
    "map": {0xDE: 2, 0xDF: 4},
}
_SHORT_STR = 0xA0
# By a value's first byte: its family, the width of the size that follows, and the size if none follows.
_FORMS = {
    **{first: (family, width, 0) for family, widths in _SIZED.items() for first, width in widths.items()},
    **{0x80 + size: ("map", 0, size) for size in range(16)},
    **{0x90 + size: ("array", 0, size) for size in range(16)},
    **{_SHORT_STR + size: ("str", 0, size) for size in range(32)},
    **{0xD4 + power: ("ext", 0, 2**power) for power in range(5)},
    **{0xCC + power: ("unsigned", 0, 2**power) for power in range(4)},
    **{0xD0 + power: ("signed", 0, 2**power) for power in range(4)},
    **dict.fromkeys((*range(128), *range(224, 256)), ("small", 0, 0)),
    0xC0: ("other", 0, 0),
    0xC2: ("other", 0, 0),
    0xC3: ("true", 0, 0),
    0xCA: ("other", 0, 4),
    0xCB: ("other", 0, 8),
}
_ITEMS_PER_ENTRY = {"array": 1, "map": 2}
_NOT_MESSAGEPACK = (EOFError, ValueError, RecursionError)


class Token(NamedTuple):
    family: str
    size: int  # How many items an array or a map has.
    data: bytes  # An extension's data begins with its type.


def token(file: IO[bytes]) -> Token:
    first = exactly(file, 1)
    if first[0] not in _FORMS:
        raise ValueError
    family, width, size = _FORMS[first[0]]
    if width:
        size = int.from_bytes(exactly(file, width), "big")
    if family in ("array", "map", "small"):
        return Token(family, size, first)
    return Token(family, size, exactly(file, size + (family == "ext")))


def value(file: IO[bytes], first: Token) -> object:
    family, size, data = first
    if family == "str":
        return text_or_bytes(data)
    if family == "map":
        return record((value(file, token(file)), value(file, token(file))) for _ in range(size))
    if family == "array":
        return [value(file, token(file)) for _ in range(size)]
    if family == "ext":
        inner = _inner_value(data[1:])
        return data[1:] if inner is None else inner
    if family in ("small", "signed", "unsigned"):
        return int.from_bytes(data, "big", signed=family != "unsigned")
    return data if family == "bin" else family == "true" or None


def _inner_value(data: bytes) -> object:
    """LangGraph packs an object as an extension whose data is MessagePack again. None if this is not."""
    file = io.BytesIO(data)
    try:
        first = token(file)
        inner = value(file, first) if first.family in ("array", "map") else None
    except _NOT_MESSAGEPACK:
        return None
    return inner if file.tell() == len(data) else None


def is_messagepack(head: bytes, *, is_whole: bool) -> bool:
    """Nearly any bytes are a row of values. A document is arrays and maps to its end, and has a name as a key."""
    file = io.BytesIO(head)
    has_a_map = has_a_key = False
    items_left = 0
    try:
        while items_left or file.tell() < len(head):
            family, size, data = token(file)
            if not items_left and family not in ("array", "map", "ext"):
                return False
            items_left = max(items_left - 1, 0) + size * _ITEMS_PER_ENTRY.get(family, 0)
            has_a_map = has_a_map or family == "map"
            if not has_a_key and family in ("str", "bin", "ext"):
                has_a_key = bool(_inner_value(data[1:])) if family == "ext" else has_a_map and _is_a_name(data)
    except EOFError:
        return has_a_key and not is_whole
    except ValueError:
        return False
    return has_a_key


def _is_a_name(data: bytes) -> bool:
    return len(data) > 0 and isinstance(text := text_or_bytes(data), str) and text.isprintable()


def splices(file: IO[bytes], applied: Callable[[bytes], bytes]) -> Iterator[Splice]:
    """Arrays and maps count items and not bytes, so only a changed value's own size must be corrected."""
    start, end = 0, file.seek(0, io.SEEK_END)
    while start < end:
        file.seek(start)
        family, _, data = token(file)
        following = file.tell()
        if family in ("str", "bin", "ext"):
            kind, old = (data[:1], data[1:]) if family == "ext" else (b"", data)
            new = applied(old)
            if family == "ext" and new == old and _inner_value(old) is not None:
                new = _rewritten(old, applied)
            if new != old:
                yield Splice(start, following, _header(family, len(new)) + kind + new)
        start = following


def _rewritten(data: bytes, applied: Callable[[bytes], bytes]) -> bytes:
    file = io.BytesIO(data)
    return b"".join(spliced(file, splices(file, applied)))


def _header(family: str, size: int) -> bytes:
    if family == "str" and size < 32:
        return bytes([_SHORT_STR + size])
    first, width = next((first, width) for first, width in _SIZED[family].items() if size < 256**width)
    return bytes([first]) + size.to_bytes(width, "big")
