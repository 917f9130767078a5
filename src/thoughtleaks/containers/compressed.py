"""One compressed stream: a file, an HTTP body or a zip member."""

from __future__ import annotations

import sys
import zlib
from collections.abc import Iterator
from importlib import import_module
from types import ModuleType

from .content import CHUNK, Content, Count, Edits, Part, chunks_of, missing_extra

_ZLIB_BITS = {"gzip": 16 + zlib.MAX_WBITS, "deflate": zlib.MAX_WBITS, "raw-deflate": -zlib.MAX_WBITS}
_MODULES = {
    "bzip2": "bz2",
    "xz": "lzma",
    "brotli": "brotli",
    "zstd": "compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd",
}
_LIBRARIES = {"brotli": "brotli>=1.2", "zstd": "backports.zstd"}


def library(kind: str) -> ModuleType:
    try:
        module = import_module(_MODULES[kind])
    except ImportError:
        module = None
    # Before 1.2, Brotli cannot limit its output.
    if module is None or (kind == "brotli" and not hasattr(module.Decompressor, "can_accept_more_data")):
        raise missing_extra(_LIBRARIES.get(kind, _MODULES[kind]), "formats")
    return module


def parts(content: Content, kind: str, count: Count) -> Iterator[Part]:
    yield Part(0, unpacked(content, kind))


def unpacked(content: Content, kind: str) -> Iterator[bytes]:
    if kind in _ZLIB_BITS:
        yield from _inflated(content.chunks(), _ZLIB_BITS[kind])
    elif kind == "zip-lzma":  # The `.lzma` format, with a version in front and no size.
        alone = Content(content.head[4:9] + b"\xff" * 8 + content.head[9:], content.rest)
        yield from unpacked(alone, "xz")
    elif kind == "brotli":
        yield from _brotli(content.chunks())
    else:
        with library(kind).open(content.stream()) as stream:
            yield from chunks_of(stream)


def _inflated(chunks: Iterator[bytes], bits: int) -> Iterator[bytes]:
    """zlib rather than gzip.open, which reads 8 KB at a time and is slow to start on small bodies."""
    stream = zlib.decompressobj(bits)
    for chunk in chunks:
        # An error loses the output of its step, so that step is replayed a byte at a time.
        for offset in range(0, len(chunk), 32 * 1024):
            data = chunk[offset : offset + 32 * 1024]
            while data:
                if stream.eof:  # gzip files may be concatenated, and padded with zeros.
                    if not (data := data.lstrip(b"\0")):
                        break
                    stream = zlib.decompressobj(bits)
                before = stream.copy()
                try:
                    yield stream.decompress(data, CHUNK)
                except zlib.error:
                    yield from (before.decompress(data[at : at + 1]) for at in range(len(data)))
                    raise
                data = stream.unused_data if stream.eof else stream.unconsumed_tail
    yield stream.flush()
    if not stream.eof:
        raise EOFError


def _brotli(chunks: Iterator[bytes]) -> Iterator[bytes]:
    stream = library("brotli").Decompressor()
    for chunk in chunks:
        output = stream.process(chunk, output_buffer_limit=CHUNK)
        while output:
            yield output
            output = b"" if stream.is_finished() else stream.process(b"", output_buffer_limit=CHUNK)
    if not stream.is_finished():
        raise EOFError


def packed(text: bytes, kind: str) -> bytes:
    if kind in _ZLIB_BITS:
        packer = zlib.compressobj(wbits=_ZLIB_BITS[kind])
        return packer.compress(text) + packer.flush()
    if kind == "zip-lzma":
        alone: bytes = library("xz").compress(text, library("xz").FORMAT_ALONE)
        return b"\x09\x04\x05\x00" + alone[:5] + alone[13:]
    result: bytes = library(kind).compress(text, **({"quality": 6} if kind == "brotli" else {}))
    return result


def rebuild(content: Content, kind: str, edits: Edits) -> Iterator[bytes]:
    new = packed(b"".join(edits[0](Content.of(unpacked(content, kind)))), kind)
    yield content.head[: _gzip_header_size(content.head)] + new[10:] if kind == "gzip" else new


def _gzip_header_size(data: bytes) -> int:
    """The header is kept as it is, with its name, time and comment (RFC 1952, section 2.3)."""
    flags, size = data[3], 10
    if flags & 4:
        size += 2 + int.from_bytes(data[10:12], "little")
    for text_field in (8, 16):
        if flags & text_field:
            size = data.index(b"\0", size) + 1
    return size + (flags & 2)
