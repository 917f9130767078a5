"""How the readers make plain values: None, booleans, numbers, text, bytes, lists and dicts."""

from __future__ import annotations

import errno
import io
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import IO, NamedTuple

from ..containers.content import Limits, UnopenedError, chunks_between
from ..records import ThoughtleaksError

# The memory that a value takes on its way into a row, without its text or its items.
SIZE_OF_A_VALUE = 96
SIZE_OF_A_COLLECTION = 384
SHORTEST_BINARY = 32  # Fewer raw bytes can neither be a blob nor hold one.
# So many numbers are not a blob's bytes if they are floats, or if they are less varied than this.
LONG_LIST, FEWEST_DIFFERENT_BYTES = 64, 8
_FOUR_BYTE_START = 0xF0  # In UTF-8.

# From a stored text or bytes to what takes its place, which for most is the same.
Applied = Callable[[bytes], bytes]


class _RepeatedKey(str):
    """A key that is equal to no other, so that a dict can hold the same name twice."""

    __slots__ = ()
    __hash__ = object.__hash__
    __eq__ = object.__eq__


class HttpBody(bytes):
    """Bytes that are a file of their own, whatever they hold."""

    coding: str | None = None  # Its Content-Encoding.


def record(pairs: Iterable[tuple[object, object]]) -> dict[str, object]:
    """A dict that loses no pair, although keys may repeat or be no text."""
    fields: dict[str, object] = {}
    for key, value in pairs:
        if isinstance(key, str) and key not in fields:
            fields[key] = value
            continue
        name = text_or_bytes(key) if isinstance(key, bytes) else key
        if isinstance(name, (bytes, list, dict)):  # Such a key may hold a blob itself.
            value = [key, value]
        if not isinstance(name, str):
            name = ""
        fields[_RepeatedKey(name) if name in fields else name] = value
    return fields


def keys_for(names: list[str]) -> list[str]:
    """The names, as keys of which no two are equal."""
    return list(record((name, None) for name in names))


def records(names: list[str], rows: Iterable[Iterable[object]]) -> list[dict[str, object]]:
    """Each row's values under the names of their columns."""
    keys = keys_for(names)
    return [dict(zip(keys, row, strict=True)) for row in rows]


def text_or_bytes(data: bytes) -> str | bytes:
    try:
        return data.decode()
    except UnicodeDecodeError:
        return data


def text_of(data: bytes, limits: Limits, errors: str = "replace") -> str:
    if _FOUR_BYTE_START in data:  # With one emoji, Python takes four bytes for every character of a text.
        limits.hold(4 * len(data))
    return data.decode("utf-8", errors)


def exactly(file: IO[bytes], size: int) -> bytes:
    """Raises EOFError if the file has fewer bytes. A damaged size may be too large even to make room for."""
    try:
        data = file.read(size) if size > 0 else b""
    except (MemoryError, OverflowError):
        raise EOFError from None
    if len(data) != size:
        raise EOFError
    return data


def bytes_at(file: IO[bytes], start: int, size: int) -> bytes:
    file.seek(start)
    return exactly(file, size)


def is_damage(error: Exception) -> bool:
    """Whether an error in reading came from the data, and neither from the machine nor from a refusal or a limit."""
    if isinstance(error, OSError):
        return error.errno in (None, errno.EINVAL, errno.EOVERFLOW)
    return not isinstance(error, (UnopenedError, ThoughtleaksError, MemoryError))


@contextmanager
def damage_ignored() -> Iterator[None]:
    """Around a second look at data whose damage the first one reports."""
    try:
        yield
    except Exception as error:
        if not (is_damage(error) or isinstance(error, UnopenedError)):
            raise


class Splice(NamedTuple):
    """New bytes for a range of a file."""

    start: int
    end: int
    data: bytes


def spliced(file: IO[bytes], splices: Iterable[Splice]) -> Iterator[bytes]:
    """The file with those ranges replaced. They come in order."""
    at = 0
    for splice in splices:
        yield from chunks_between(file, at, splice.start)
        yield splice.data
        at = splice.end
    yield from chunks_between(file, at, file.seek(0, io.SEEK_END))
