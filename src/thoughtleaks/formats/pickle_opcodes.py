"""A pickle's instructions, by the tables of `pickletools`. Nothing that a pickle names is imported or called."""

from __future__ import annotations

import codecs
import io
import pickletools
import re
from collections.abc import Callable, Iterator
from typing import IO, Any

from ..containers.content import CHUNK, Limits
from .values import FEWEST_DIFFERENT_BYTES, LONG_LIST, exactly, text_of

# The instructions whose argument is a size and then the value itself, with that size's width.
SIZE_WIDTHS = {
    **dict.fromkeys(("SHORT_BINUNICODE", "SHORT_BINBYTES", "SHORT_BINSTRING"), 1),
    **dict.fromkeys(("BINUNICODE", "BINBYTES", "BINSTRING"), 4),
    **dict.fromkeys(("BINUNICODE8", "BINBYTES8", "BYTEARRAY8"), 8),
}
CODES = {opcode.name: opcode.code.encode("latin-1") for opcode in pickletools.opcodes}
MALFORMED = (EOFError, ValueError, LookupError, TypeError, AttributeError)
_ENOUGH_TO_BELIEVE = 6  # Instructions, in a pickle that names its protocol.
_LARGE_VALUE = 4 * CHUNK  # No blob is that long.
_NUMBERS_PER_VALUE = 16  # Passing over so many takes as long as one value does.

# Python adds up to a thousand items to a list at a time: a mark, the items, and APPENDS.
_FLOAT, _FLOAT_SIZE = rb"G.{8}", 9
_BYTE_OR_FLAG = rb"K.|[N\x88\x89]"
_FLOATS = re.compile(rb"(?s)(?:%s){%d,}e" % (_FLOAT, LONG_LIST))
_BYTES_OR_FLAGS = re.compile(rb"(?s)(?:%s){%d,}e" % (_BYTE_OR_FLAG, LONG_LIST))
_FIRST_BYTES_OF_THOSE = (b"G", b"K", b"N", b"\x88", b"\x89")
_MOST_ADDED = 1000


class Reader:
    """Reads from where the file is."""

    def __init__(self, file: IO[bytes], limits: Limits, is_raw: Callable[[bytes], bool]) -> None:
        """`is_raw` tells from its first bytes whether a large value can be searched where it lies."""
        self._is_raw = is_raw
        self._file = file
        self._limits = limits
        self.raw_data: list[range] = []  # Where those values are, each of which was given as None.

    def instructions(self) -> Iterator[tuple[str, Any]]:
        """The name and the argument of each, to the end of one pickle."""
        name = ""
        while name != "STOP":
            name, read_argument = _BY_CODE[self._file.read(1)]
            yield name, read_argument(self) if read_argument else None

    def _text(self, width: int) -> str:
        return text_of(self._take(self._size(width)), self._limits, "surrogatepass")

    def _bytes(self, width: int) -> bytes | None:
        size = self._size(width)
        if size < _LARGE_VALUE:
            return self._take(size)
        start = self._file.tell()
        if self._is_raw(self._file.read(CHUNK)):
            self.raw_data.append(range(start, start + size))
            self._file.seek(start + size)
            return None
        self._file.seek(start)
        return self._take(size)

    def _size(self, width: int) -> int:
        """A large size that is damaged must not count against a limit."""
        size = int.from_bytes(exactly(self._file, width), "little")
        if size > CHUNK:
            start = self._file.tell()
            if start + size > self._file.seek(0, io.SEEK_END):
                raise EOFError
            self._file.seek(start)
        return size

    def _take(self, size: int) -> bytes:
        self._limits.hold(2 * size if size > CHUNK else size)  # For a moment, a text is held as bytes too.
        return exactly(self._file, size)

    def _line(self) -> bytes:
        pieces: list[bytes] = []
        while piece := self._file.readline(CHUNK):
            self._limits.hold(2 * len(piece))  # They are joined.
            if piece.endswith(b"\n"):
                return b"".join([*pieces, piece[:-1]])
            pieces.append(piece)
        raise EOFError

    def _qualified_name(self) -> str:
        return (self._line() + b"." + self._line()).decode()

    def _pass_over_numbers(self) -> None:
        """After a mark. Embeddings and matrices have millions of numbers that cannot be a blob's bytes."""
        start = self._file.tell()
        first = self._file.read(1)
        if first in _FIRST_BYTES_OF_THOSE:
            size = _size_of_plain_numbers(first + self._file.read(_MOST_ADDED * _FLOAT_SIZE))
            self._limits.count_values(size // _NUMBERS_PER_VALUE)
            start += size
        self._file.seek(start)


def _size_of_plain_numbers(ahead: bytes) -> int:
    if floats := _FLOATS.match(ahead):
        return floats.end() - 1
    small = _BYTES_OR_FLAGS.match(ahead)
    if small and len(set(small[0])) < FEWEST_DIFFERENT_BYTES:
        return small.end() - 1
    return 0


def _argument_reader(opcode: pickletools.OpcodeInfo) -> Callable[[Reader], object] | None:
    """The readers of `pickletools` take names and Python 2's strings for ASCII, and read whatever size is stated."""
    if width := SIZE_WIDTHS.get(opcode.name):
        read = Reader._text if "UNICODE" in opcode.name else Reader._bytes
        return lambda reader: read(reader, width)
    if opcode.name in _OWN_READERS:
        return _OWN_READERS[opcode.name]
    if not opcode.arg:
        return None
    read_argument = opcode.arg.reader
    if opcode.arg.n == pickletools.UP_TO_NEWLINE:
        return lambda reader: read_argument(io.BytesIO(reader._line() + b"\n"))
    return lambda reader: read_argument(reader._file)


_OWN_READERS: dict[str, Callable[[Reader], object]] = {
    "MARK": Reader._pass_over_numbers,
    "STRING": lambda reader: codecs.escape_decode(reader._line()[1:-1])[0],
    "UNICODE": lambda reader: reader._line().decode("raw-unicode-escape"),
    "LONG4": lambda reader: int.from_bytes(reader._take(reader._size(4)), "little", signed=True),
    "GLOBAL": Reader._qualified_name,
    "INST": Reader._qualified_name,
}
_BY_CODE = {CODES[opcode.name]: (opcode.name, _argument_reader(opcode)) for opcode in pickletools.opcodes}


def is_pickle(head: bytes, *, is_whole: bool) -> bool:
    """Protocols 0 and 1 are close to plain text, so all of such a head must read as instructions."""
    file = io.BytesIO(head)
    reader = Reader(file, Limits(), is_raw=lambda head: True)
    names_its_protocol = head.startswith(b"\x80")
    try:
        while file.tell() < len(head):
            for number, _ in enumerate(reader.instructions(), 1):
                if names_its_protocol and number == _ENOUGH_TO_BELIEVE:
                    return True
    except MALFORMED:
        return not is_whole and file.tell() == len(head)
    return len(head) > 1
