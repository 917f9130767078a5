"""Pickles of every protocol, which are never loaded. A row is a pickle, or an item of one that is a list."""

from __future__ import annotations

import io
from collections.abc import Iterator
from typing import IO

from ..containers.content import CHUNK, Content, Edits, Limits, Part, UnopenedError, chunks_between
from ..containers.kinds import kind_of
from .changes import Changes, changes_by
from .pickle_machine import Machine
from .pickle_opcodes import CODES, MALFORMED, SIZE_WIDTHS, Reader
from .pickle_rows import rows_of
from .rows import gathered, row_parts
from .values import Splice, bytes_at, spliced, text_or_bytes

_RAW_DATA = 2**40  # The index of each such part, beyond those of the rows.
_FRAME_SIZE_WIDTH = 8
_TEXTS_AND_BYTES = {*SIZE_WIDTHS, "UNICODE", "STRING"}
_COUNTED_TOGETHER = 4096  # Instructions, each of which counts as a value.
_VALUES_PER_PICKLE = 16  # Starting on one takes as long as that many values do.
_LINE_ESCAPES = {ord(character): f"\\u{ord(character):04x}" for character in "\\\0\n\r\x1a"}  # As in protocol 0.


def parts(content: Content, kind: str, limits: Limits) -> Iterator[Part]:
    pickles = _Pickles(content.seekable(), limits)
    yield from row_parts(gathered(pickles.rows()), limits)
    for place in [*pickles.reader.raw_data, range(pickles.end, pickles.size)]:
        if place:
            yield Part(_RAW_DATA, chunks_between(pickles.file, place.start, place.stop), unpacked=False)


def rebuild(content: Content, kind: str, edits: Edits) -> Iterator[bytes]:
    if _RAW_DATA in edits:
        raise UnopenedError("holds a blob in raw data, where its extent is not known")
    pickles = _Pickles(content.seekable(), Limits())
    with changes_by(edits, gathered(pickles.rows())) as changes:
        if any(changes.applied(data) != data for data in pickles.array_data):
            raise UnopenedError("holds a blob in an array's raw data, where its extent is not known")
        yield from spliced(pickles.file, sorted(_splices(pickles.file, pickles.end, changes)))


def _is_raw(head: bytes) -> bool:
    """Such as an array's data. It need not be held, since it is neither a text nor a container."""
    return b"\0" in head and not kind_of(head, "", None)


class _Pickles:
    """The pickles of one file. joblib and PyTorch put raw data after them."""

    def __init__(self, file: IO[bytes], limits: Limits) -> None:
        self._limits = limits
        self.file = file
        self.reader = Reader(file, limits, _is_raw)
        self.size = file.seek(0, io.SEEK_END)
        self.end = 0  # Of the instructions that have been read.
        self.array_data: set[bytes] = set()

    def rows(self) -> Iterator[tuple[object, int]]:
        size_of_repeats = CHUNK
        while self.end < self.size:
            machine, start = Machine(self._limits), self.end
            try:
                self._run(machine)
            except MALFORMED:
                if start and bytes_at(self.file, start, 1) != CODES["PROTO"]:  # It was raw data.
                    return
                yield from rows_of(machine, size_of_repeats)
                raise
            self.array_data |= machine.array_data
            yield from rows_of(machine, size_of_repeats + self.end - start)
            size_of_repeats = 0  # Or many small pickles could each unfold that far.
            if machine.raw_data_follows:
                return

    def _run(self, machine: Machine) -> None:
        self.file.seek(self.end)
        number = 0
        for number, (name, argument) in enumerate(self.reader.instructions(), 1):
            machine.step(name, argument)
            if machine.raw_data_follows:
                break
            if number % _COUNTED_TOGETHER == 0:
                self._limits.count_values(_COUNTED_TOGETHER)
        self._limits.count_values(number % _COUNTED_TOGETHER + _VALUES_PER_PICKLE)
        self.end = self.file.tell()


def _splices(file: IO[bytes], end: int, changes: Changes) -> Iterator[Splice]:
    """Each changed value, and after those of a frame that frame's new size."""
    reader = Reader(file, Limits(), _is_raw)
    start = file.seek(0)
    frame = range(0)
    growth = 0
    while start < end:
        name, argument = next(reader.instructions())
        following = file.tell()
        if name == "FRAME":
            frame, growth = range(following, following + argument), 0
        elif name in _TEXTS_AND_BYTES and argument and (new := _changed(argument, changes)) != argument:
            data = _instruction(name, new)
            growth += len(data) - (following - start)
            yield Splice(start, following, data)
        if following == frame.stop and growth:
            size = (len(frame) + growth).to_bytes(_FRAME_SIZE_WIDTH, "little")
            yield Splice(frame.start - _FRAME_SIZE_WIDTH, frame.start, size)
        start = following


def _changed(value: str | bytes, changes: Changes) -> str | bytes:
    """Before protocol 3, bytes are kept as a text in Latin-1. What was ASCII, as a placeholder is, may be either."""
    if isinstance(value, bytes):
        return changes.applied(value)
    old = value.encode(errors="surrogatepass")
    new = changes.applied(old)
    if new == old:
        return changes.applied(value.encode("latin-1")).decode("latin-1") if _is_latin_1(value) else value
    if value.isascii() and isinstance(text_or_bytes(new), bytes):
        return new.decode("latin-1")
    return new.decode(errors="surrogatepass")


def _is_latin_1(text: str) -> bool:
    return not text.isascii() and max(text) <= "\xff"


def _instruction(name: str, value: str | bytes) -> bytes:
    if name == "STRING":
        return CODES[name] + repr(value).removeprefix("b").encode() + b"\n"
    if isinstance(value, str):
        if name == "UNICODE":
            return CODES[name] + value.translate(_LINE_ESCAPES).encode("raw-unicode-escape") + b"\n"
        value = value.encode(errors="surrogatepass")
    if len(value) >= 256 ** SIZE_WIDTHS[name]:
        name = name.removeprefix("SHORT_")
    return CODES[name] + len(value).to_bytes(SIZE_WIDTHS[name], "little") + value
