"""AWS event streams, in which Bedrock sends a streamed answer."""

from __future__ import annotations

import struct
from collections.abc import Iterator
from typing import IO
from zlib import crc32

from .content import Content, Edits, Limits, Part

_PRELUDE = struct.Struct(">III")  # Total length, headers' length, and the checksum of both.
_LARGEST = 25 * 1024 * 1024  # AWS allows 24 MiB of payload and 128 KiB of headers.


def _messages(stream: IO[bytes]) -> Iterator[tuple[bytes, bytes]]:
    """Each message's headers and payload. A cut or altered message is yielded before the error."""
    intact, is_cut = True, False
    while prelude := stream.read(_PRELUDE.size):
        if is_cut := len(prelude) < _PRELUDE.size:
            break
        total, headers, checksum = _PRELUDE.unpack(prelude)
        if checksum != crc32(prelude[:8]) or not headers + 16 <= total <= _LARGEST:
            raise ValueError
        rest = stream.read(total - 16)
        yield rest[:headers], rest[headers:]
        ending = stream.read(4)
        is_cut = len(ending) < 4
        intact &= is_cut or ending == crc32(prelude + rest).to_bytes(4, "big")
    if is_cut or not intact:
        raise EOFError if intact else ValueError


def parts(content: Content, kind: str, limits: Limits) -> Iterator[Part]:
    for index, (_, payload) in enumerate(_messages(content.stream())):
        yield Part(index, iter((payload,)), line=index, unpacked=False)


def rebuild(content: Content, kind: str, edits: Edits) -> Iterator[bytes]:
    for index, (headers, old) in enumerate(_messages(content.stream())):
        payload = b"".join(edits[index](Content(old))) if index in edits else old
        lengths = struct.pack(">II", 16 + len(headers) + len(payload), len(headers))
        message = lengths + crc32(lengths).to_bytes(4, "big") + headers + payload
        yield message + crc32(message).to_bytes(4, "big")
