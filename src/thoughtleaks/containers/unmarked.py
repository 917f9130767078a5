"""Streams with no sure first bytes, which are told from other data by trying to unpack them."""

from __future__ import annotations

import zlib

from .content import CHUNK, Content
from .unpacking import unpacked

# Other data breaks a decoder's rules before it has given this much.
_CONVINCING_OUTPUT = 128
# Brotli gives nothing from the call that meets an error, so the first bytes are fed in small steps.
_SLOW_START, _SMALL_STEP = 4096, 128


def is_packed(head: bytes, kind: str) -> bool:
    """Whether a body that a header calls `kind` still is. Many recorders unpack a body and keep its header."""
    steps = [head[at : at + _SMALL_STEP] for at in range(_SMALL_STEP, _SLOW_START, _SMALL_STEP)]
    size, is_copy = 0, True
    try:
        for output in unpacked(Content(head[:_SMALL_STEP], iter((*steps, head[_SLOW_START:]))), kind):
            size += len(output)
            # Any bytes can pass for a block that is stored as it is.
            is_copy = is_copy and output in head
            if size >= (CHUNK // 2 if is_copy else _CONVINCING_OUTPUT):
                return True
    except MemoryError:
        raise
    except Exception:  # noqa: BLE001 - Each library has errors of its own.
        return False
    return size > 0


def is_zlib(head: bytes) -> bool:
    """Whether a file is one zlib stream. A disk image or a game's data only starts with one."""
    stream = zlib.decompressobj()
    try:
        size = len(stream.decompress(head, 4 * CHUNK))
    except zlib.error:
        return False
    return not stream.unused_data.strip(b"\0") if stream.eof else size >= _CONVINCING_OUTPUT
