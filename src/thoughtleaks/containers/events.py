"""AWS event streams, in which Bedrock sends a streamed answer."""

from __future__ import annotations

import struct
from collections.abc import Iterator
from typing import IO
from zlib import crc32

from .content import Content, Edits, Limits, Part

_PRELUDE = struct.Struct(">III")  # Total length, headers' length, and the checksum of both.
_CHECKSUM_SIZE = 4
_FRAMING = _PRELUDE.size + _CHECKSUM_SIZE
_LARGEST = 25 * 1024 * 1024  # AWS allows 24 MiB of payload and 128 KiB of headers.


def _messages(stream: IO[bytes]) -> Iterator[tuple[bytes, bytes]]:
    """Each message's headers and payload. A cut or altered message is yielded before the error."""
    failure: type[Exception] | None = None
    while prelude := stream.read(_PRELUDE.size):
        if len(prelude) < _PRELUDE.size:
            raise failure or EOFError
        total, headers, checksum = _PRELUDE.unpack(prelude)
        if checksum != crc32(prelude[:-_CHECKSUM_SIZE]) or not headers + _FRAMING <= total <= _LARGEST:
            raise ValueError
        rest = stream.read(total - _FRAMING)
        yield rest[:headers], rest[headers:]
        ending = stream.read(_CHECKSUM_SIZE)
        if len(ending) < _CHECKSUM_SIZE:
            raise failure or EOFError
        if ending != _checksum(prelude + rest):
            failure = ValueError
    if failure:
        raise failure


def _checksum(data: bytes) -> bytes:
    return crc32(data).to_bytes(_CHECKSUM_SIZE, "big")


def parts(content: Content, kind: str, limits: Limits) -> Iterator[Part]:
    for index, (_, payload) in enumerate(_messages(content.stream())):
        yield Part(index, iter((payload,)), line=index, unpacked=False)


def rebuild(content: Content, kind: str, edits: Edits) -> Iterator[bytes]:
    for index, (headers, old) in enumerate(_messages(content.stream())):
        payload = b"".join(edits[index](Content(old))) if index in edits else old
        lengths = struct.pack(">II", _FRAMING + len(headers) + len(payload), len(headers))
        message = lengths + _checksum(lengths) + headers + payload
        yield message + _checksum(message)
