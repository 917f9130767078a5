"""Containers that are recognised, so that they are never taken for clean, and that nothing here opens."""

from __future__ import annotations

import struct
from collections.abc import Iterator
from zlib import crc32

from .content import CHUNK, Content, Limits, Part, UnopenedError, chunks_between

_7Z_START = struct.Struct("<8xIQQI")  # Its own checksum, then the offset, size and checksum of the directory.
_7Z_AES = b"\x06\xf1\x07\x01"
_GIT_ADVICE = {
    "git-bundle": "holds commits; clone it, and run `thoughtleaks history` in the clone",
    "git-pack": "holds commits; run `thoughtleaks history` in its repository",
}


def parts(content: Content, kind: str, limits: Limits) -> Iterator[Part]:
    """An archive counts as sound unless an intact header of its own says otherwise."""
    yield from ()
    if kind in _GIT_ADVICE:
        # With something readable, the names of its branches do not count as model traffic.
        raise UnopenedError(_GIT_ADVICE[kind], readable=kind)
    fault = _fault_of_7z(content) if kind == "7z" else _fault_of_rar(content.head)
    if fault:
        raise UnopenedError(fault)
    raise UnopenedError("cannot be opened; repack it as zip or tar, or list it under `exclude`", sound=True)


def _fault_of_7z(content: Content) -> str | None:
    checksum, offset, size, directory_checksum = _7Z_START.unpack_from(content.head)
    if checksum != crc32(content.head[12 : _7Z_START.size]) or size > 16 * CHUNK:
        return None
    start = _7Z_START.size + offset
    directory = b"".join(chunks_between(content.seekable(), start, start + size))
    if crc32(directory) != directory_checksum:
        return "is damaged or cut short"
    return "is encrypted" if _7Z_AES in directory else None


def _fault_of_rar(head: bytes) -> str | None:
    """Only an archive whose names are encrypted too says so in its first header."""
    if head[6] == 0:  # Up to RAR 4, it is a flag of the main header.
        checksum, _, flags, size = struct.unpack_from("<HBHH", head, 7)
        is_encrypted = flags & 0x80 and checksum == crc32(head[9 : 7 + size]) & 0xFFFF
    else:  # RAR 5 starts with a header of type 4.
        checksum, size, header_type = struct.unpack_from("<IBB", head, 8)
        is_encrypted = header_type == 4 and checksum == crc32(head[12 : 13 + size])
    return "is encrypted" if is_encrypted else None
