"""A pickle's instructions, by the tables of `pickletools`. Nothing that a pickle names is imported or called."""

from __future__ import annotations

import codecs
import io
import pickletools
from collections.abc import Callable, Iterator
from typing import IO, Any

from .values import exactly

# The instructions whose argument is a size and then the value itself, with that size's width.
SIZE_WIDTHS = {
    **dict.fromkeys(("SHORT_BINUNICODE", "SHORT_BINBYTES", "SHORT_BINSTRING"), 1),
    **dict.fromkeys(("BINUNICODE", "BINBYTES", "BINSTRING"), 4),
    **dict.fromkeys(("BINUNICODE8", "BINBYTES8", "BYTEARRAY8"), 8),
}
BY_NAME = {opcode.name: opcode for opcode in pickletools.opcodes}
MALFORMED = (EOFError, ValueError, LookupError, TypeError, AttributeError)
_FLOAT_SIZE = 8
_ENOUGH_TO_BELIEVE = 6  # Instructions, in a pickle that names its protocol.


def _sized(name: str) -> Callable[[IO[bytes]], str | bytes]:
    width, is_text = SIZE_WIDTHS[name], "UNICODE" in name

    def read(file: IO[bytes]) -> str | bytes:
        data = exactly(file, int.from_bytes(exactly(file, width), "little"))
        return data.decode(errors="surrogatepass") if is_text else data

    return read


def _skip_float(file: IO[bytes]) -> None:
    """No blob is made of floats, and a pickle of embeddings has millions."""
    file.read(_FLOAT_SIZE)


def _line(file: IO[bytes]) -> bytes:
    line = file.readline()
    if not line.endswith(b"\n"):
        raise EOFError
    return line[:-1]


def _qualified_name(file: IO[bytes]) -> str:
    return (_line(file) + b"." + _line(file)).decode()


# The readers of `pickletools` take names and Python 2's strings for ASCII, and trust a damaged size.
_READERS: dict[str, Callable[[IO[bytes]], Any]] = {
    **{opcode.name: opcode.arg.reader for opcode in pickletools.opcodes if opcode.arg},
    **{name: _sized(name) for name in SIZE_WIDTHS},
    "STRING": lambda file: codecs.escape_decode(_line(file)[1:-1])[0],
    "UNICODE": lambda file: _line(file).decode("raw-unicode-escape"),
    "BINFLOAT": _skip_float,
    "GLOBAL": _qualified_name,
    "INST": _qualified_name,
}
_BY_CODE = {opcode.code.encode("latin-1"): (opcode.name, _READERS.get(opcode.name)) for opcode in pickletools.opcodes}


def instructions(file: IO[bytes]) -> Iterator[tuple[str, Any]]:
    """The name and the argument of each, to the end of one pickle."""
    name = ""
    while name != "STOP":
        name, reader = _BY_CODE[file.read(1)]
        yield name, reader(file) if reader else None


def is_pickle(head: bytes, *, is_whole: bool) -> bool:
    """Protocols 0 and 1 are close to plain text, so all of such a head must read as instructions."""
    file = io.BytesIO(head)
    names_its_protocol = head.startswith(b"\x80")
    try:
        while file.tell() < len(head):
            for number, _ in enumerate(instructions(file), 1):
                if names_its_protocol and number == _ENOUGH_TO_BELIEVE:
                    return True
    except MALFORMED:
        return not is_whole and file.tell() == len(head)
    return len(head) > 1
