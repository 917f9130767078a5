"""How a Parquet page spells its strings and its levels (parquet.apache.org/docs/file-format/data-pages/encodings)."""

from __future__ import annotations

import io
from collections.abc import Iterable, Iterator
from itertools import chain, repeat
from typing import IO

from ...containers.content import Limits, UnopenedError
from ..values import SIZE_OF_A_VALUE, exactly
from .thrift import varint, zigzag

PLAIN, _RUNS, _DELTA_LENGTHS, _DELTA_STRINGS, _SPLIT_STREAMS = 0, 3, 6, 7, 9
DICTIONARY_ENCODINGS = (2, 8)  # In the dictionary's own page, the first of them means plain.
SIZE_WIDTH = 4  # Of the size that stands before a plain string, or before runs.
_GROUP = 8  # So many numbers are packed together, and fill as many bytes as each has bits.
_MOST_IN_A_BLOCK = 2**20
_WIDEST = 64


def strings(data: memoryview, encoding: int, count: int, fixed_size: int | None, limits: Limits) -> Iterable[bytes]:
    """`count` includes the nulls, which store nothing."""
    is_plain = encoding in (PLAIN, *DICTIONARY_ENCODINGS)
    if is_plain and not fixed_size:
        return _plain_strings(data, count, limits)
    limits.hold(SIZE_OF_A_VALUE * count + 2 * len(data))  # The others copy the page, and give all strings at once.
    if encoding == _DELTA_LENGTHS:
        file = io.BytesIO(data)
        return [exactly(file, size) for size in _deltas(file, count)]
    if encoding == _DELTA_STRINGS:
        return _delta_strings(io.BytesIO(data), count, limits)
    if not fixed_size or not (is_plain or encoding == _SPLIT_STREAMS):
        raise UnopenedError("has a column in an encoding that cannot be read here", sound=True)
    stored = len(data) // fixed_size
    numbers = range(min(count, stored))
    if is_plain:
        return [bytes(data[number * fixed_size : (number + 1) * fixed_size]) for number in numbers]
    return [bytes(data[number::stored]) for number in numbers]  # All first bytes stand first, and so on.


def _plain_strings(data: memoryview, count: int, limits: Limits) -> Iterator[bytes]:
    """Each follows its size. They are given one by one, since fastparquet writes a whole column as one page."""
    end, page_end = 0, len(data)
    for _ in range(count):
        start = end + SIZE_WIDTH
        if start > page_end:
            return
        size = int.from_bytes(data[end:start], "little")
        end = start + size
        if end > page_end:
            raise ValueError
        limits.hold(SIZE_OF_A_VALUE + size)
        yield data[start:end].tobytes()


def _delta_strings(file: IO[bytes], count: int, limits: Limits) -> list[bytes]:
    """Each repeats some first bytes of the one before it."""
    values = [b""]
    for repeated, added in zip(_deltas(file, count), _deltas(file, count), strict=True):
        start = values[-1][:repeated]
        limits.hold(len(start))
        values.append(start + exactly(file, added))
    return values[1:]


def plain(values: list[bytes], fixed_size: int | None) -> bytes:
    if not fixed_size:
        return b"".join(len(value).to_bytes(SIZE_WIDTH, "little") + value for value in values)
    if any(len(value) != fixed_size for value in values):
        raise UnopenedError("holds a blob in a column whose values have a fixed size")
    return b"".join(values)


def booleans(data: bytes, encoding: int) -> Iterator[bool]:
    bits = runs(data[SIZE_WIDTH:], 1) if encoding == _RUNS else _packed_numbers(data, 1)
    return map(bool, bits)


def _deltas(file: IO[bytes], most: int) -> list[int]:
    """Numbers that are stored as their differences, in blocks whose parts each have a width in bits."""
    block_size, parts, count = varint(file), varint(file), varint(file)
    if count > most or not 0 < _GROUP * parts <= block_size <= _MOST_IN_A_BLOCK:
        raise ValueError
    part_size = block_size // parts
    numbers = [zigzag(file)]
    while len(numbers) < count:
        least = zigzag(file)
        for width in exactly(file, parts):
            if len(numbers) >= count:
                break
            stored = exactly(file, width * part_size // _GROUP)
            for delta in _packed_numbers(stored, width) if width else repeat(0, part_size):
                numbers.append((numbers[-1] + least + delta) % 2**32)
    return numbers[:count]


def runs(data: bytes, width: int) -> Iterator[int]:
    """Numbers of `width` bits, in runs that either repeat one or pack several."""
    if not width:
        return repeat(0)
    return chain.from_iterable(
        _packed_numbers(stored, width) if repeats is None else repeat(int.from_bytes(stored, "little"), repeats)
        for _, stored, repeats in _runs(data, width)
    )


def _runs(data: bytes, width: int) -> Iterator[tuple[int, bytes, int | None]]:
    """Where each one's bytes start, those bytes, and how often its one number stands, unless it packs several."""
    file = io.BytesIO(data)
    while file.tell() < len(data):
        count, is_packed = divmod(varint(file), 2)
        start = file.tell()
        if is_packed:  # The last run may stop before its last group is full.
            yield start, file.read(min(count * width, len(data))), None
        else:
            yield start, exactly(file, (width + 7) // 8), count


def _packed_numbers(data: bytes, width: int) -> Iterator[int]:
    """The first number of a group is in its lowest bits."""
    if width > _WIDEST:
        raise ValueError
    mask = (1 << width) - 1
    shifts = range(0, _GROUP * width, width)
    groups = (int.from_bytes(data[at : at + width], "little") for at in range(0, len(data), width))
    return (group >> shift & mask for group in groups for shift in shifts)


def high_bits_first(data: bytes, width: int) -> Iterator[int]:
    """How the earliest writers stored levels."""
    mask = (1 << width) - 1
    shifts = range(0, _GROUP * width, width)[::-1]
    for at in range(0, len(data), width):
        group = int.from_bytes(data[at : at + width].ljust(width, b"\0"), "big")
        yield from (group >> shift & mask for shift in shifts)


def dictionary_indexes(data: bytes) -> Iterator[int]:
    """Their width in bits comes first, and then their runs."""
    return runs(data[1:], int.from_bytes(data[:1], "little"))


def with_new_indexes(data: bytes, new_indexes: list[int]) -> bytes:
    """A page of indexes into the dictionary, whose runs keep their sizes."""
    width = int.from_bytes(data[:1], "little")
    if not width:
        return data
    new_index = dict(enumerate(new_indexes))
    output = bytearray(data[1:])
    for start, stored, _ in _runs(data[1:], width):
        for at in range(0, len(stored), width):
            group = stored[at : at + width]
            # A group is filled up with any numbers. A repeated one reads as a group's first.
            indexes = [new_index.get(index, 0) for index in _packed_numbers(group, width)]
            packed = sum(index << width * place for place, index in enumerate(indexes))
            output[start + at : start + at + len(group)] = packed.to_bytes(width, "little")[: len(group)]
    return data[:1] + output
