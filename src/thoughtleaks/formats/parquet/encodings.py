"""How a Parquet page spells its strings and its levels (parquet.apache.org/docs/file-format/data-pages/encodings)."""

from __future__ import annotations

import io
from collections.abc import Iterable, Iterator
from itertools import chain, repeat
from typing import IO

from ...containers.content import Limits, UnopenedError
from ..values import exactly
from .thrift import varint, zigzag

PLAIN, _RUNS, _DELTA_LENGTHS, _DELTA_STRINGS, _SPLIT_STREAMS = 0, 3, 6, 7, 9
DICTIONARY_ENCODINGS = (2, 8)  # In the dictionary's own page, the first of them means plain.
_MOST_IN_A_BLOCK = 2**20
_WIDEST = 64


def strings(data: bytes, encoding: int | None, count: int, fixed_size: int | None, limits: Limits) -> list[bytes]:
    """`count` includes the nulls, which store nothing."""
    file = io.BytesIO(data)
    if encoding == _DELTA_LENGTHS:
        return [exactly(file, size) for size in _deltas(file, count)]
    if encoding == _DELTA_STRINGS:
        return _delta_strings(file, count, limits)
    if encoding == _SPLIT_STREAMS and fixed_size:
        return [data[at :: len(data) // fixed_size] for at in range(min(count, len(data) // fixed_size))]
    if encoding not in (PLAIN, *DICTIONARY_ENCODINGS):
        raise UnopenedError("has a column in an encoding that cannot be read here", sound=True)
    if fixed_size:
        starts = range(0, len(data) - fixed_size + 1, fixed_size)
        return [data[at : at + fixed_size] for at in starts[:count]]
    return _plain_strings(data, count)


def _delta_strings(file: IO[bytes], count: int, limits: Limits) -> list[bytes]:
    """Each repeats some first bytes of the one before it."""
    values = [b""]
    for repeated, added in zip(_deltas(file, count), _deltas(file, count), strict=True):
        start = values[-1][:repeated]
        limits.hold(len(start))
        values.append(start + exactly(file, added))
    return values[1:]


def _plain_strings(data: bytes, count: int) -> list[bytes]:
    """Each follows its size."""
    values: list[bytes] = []
    at = 0
    while at + 4 <= len(data) and len(values) < count:
        start, at = at + 4, at + 4 + int.from_bytes(data[at : at + 4], "little")
        values.append(data[start:at])
    if at > len(data):
        raise ValueError
    return values


def booleans(data: bytes, encoding: int | None) -> Iterator[bool]:
    return map(bool, runs(data[4:], 1) if encoding == _RUNS else _low_bits_first(data, 1, len(data)))


def plain(values: list[bytes], fixed_size: int | None) -> bytes:
    if not fixed_size:
        return b"".join(piece for value in values for piece in (len(value).to_bytes(4, "little"), value))
    if any(len(value) != fixed_size for value in values):
        raise UnopenedError("holds a blob in a column whose values have a fixed size")
    return b"".join(values)


def _deltas(file: IO[bytes], most: int) -> list[int]:
    """Numbers that are stored as their differences, in blocks whose parts each have a width in bits."""
    block_size, parts, count, numbers = varint(file), varint(file), varint(file), [zigzag(file)]
    if count > most or not 0 < 8 * parts <= block_size <= _MOST_IN_A_BLOCK:
        raise ValueError
    groups = block_size // parts // 8
    while len(numbers) < count:
        least = zigzag(file)
        for width in exactly(file, parts):
            if len(numbers) < count:
                for delta in _low_bits_first(exactly(file, width * groups), width, groups):
                    numbers.append((numbers[-1] + least + delta) % 2**32)
    return numbers[:count]


def runs(data: bytes, width: int) -> Iterator[int]:
    """Numbers of `width` bits, in runs that either repeat one or pack eight at a time."""

    def each_run(file: IO[bytes]) -> Iterator[Iterable[int]]:
        while file.tell() < len(data):
            count, is_packed = divmod(varint(file), 2)
            if is_packed:  # The last run may stop before its last group is full.
                stored = file.read(min(count * width, len(data)))
                yield _low_bits_first(stored, width, -(-len(stored) // width))
            else:
                yield repeat(int.from_bytes(exactly(file, (width + 7) // 8), "little"), count)

    return chain.from_iterable(each_run(io.BytesIO(data))) if width else repeat(0)


def _low_bits_first(data: bytes, width: int, groups: int) -> Iterator[int]:
    """A group of eight numbers fills as many bytes as each has bits."""
    if width > _WIDEST:
        raise ValueError
    mask, shifts = (1 << width) - 1, [width * at for at in range(8)]
    each = (int.from_bytes(data[width * at : width * (at + 1)], "little") for at in range(groups))
    return (group >> shift & mask for group in each for shift in shifts)


def high_bits_first(data: bytes, width: int) -> Iterator[int]:
    """How the earliest writers stored levels."""
    for at in range(0, len(data), width):
        group = int.from_bytes(data[at : at + width].ljust(width, b"\0"), "big")
        yield from (group >> width * place & (1 << width) - 1 for place in reversed(range(8)))


def with_new_indexes(data: bytes, new_index: list[int]) -> bytes:
    """Indexes into the dictionary: their width in bits, and then their runs, which keep their sizes."""
    output, file = bytearray(data), io.BytesIO(data)
    width = int.from_bytes(file.read(1), "little")
    while width and file.tell() < len(data):
        header = varint(file)
        size, count = (width, 8) if header & 1 else ((width + 7) // 8, 1)
        for _ in range(header >> 1 if header & 1 else 1):
            start, stored = file.tell(), file.read(size)
            if not stored:
                break
            group, new = int.from_bytes(stored, "little"), 0
            for at in range(count):
                index = group >> width * at & (1 << width) - 1
                new |= (new_index[index] if index < len(new_index) else 0) << width * at
            output[start : file.tell()] = new.to_bytes(size, "little")[: len(stored)]
    return bytes(output)
