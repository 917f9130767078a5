"""Plain bytes to compressed ones, in chunks."""

from __future__ import annotations

import zlib
from collections.abc import Iterator
from contextlib import closing
from typing import Any

from .content import CHUNK, Content, has_zlib_header
from .unpacking import GZIP_BITS, RAW_BITS, library

# Past this size the usual levels take minutes for a gigabyte, so a faster level is used.
_LARGE = 32 * CHUNK
_GZIP_HEADER = 10
_ZSTD_HAS_SIZE = 0xE0  # Any of these flags in the fifth byte.
_SMALLEST_ZLIB_WINDOW = 9


def packed(chunks: Iterator[bytes], kind: str, like: bytes = b"") -> Iterator[bytes]:
    """`like` is the start of the stream that this one replaces, whose header and window are kept."""
    with closing(Content.of(chunks, _LARGE)) as plain:
        is_large = plain.rest is not None
        # A reader that unpacks in one call needs the size in the header, so a stream that had it keeps it.
        had_size = any(flags & _ZSTD_HAS_SIZE for flags in like[4:5])
        compressor = _compressor(kind, like, is_large)
        if kind == "zstd" and (had_size or not is_large):
            compressor.set_pledged_input_size(plain.size())
        output = Content.of(_compressed(plain.chunks(), compressor, kind))
        if kind == "gzip":
            output.head = like[: _gzip_header_size(like)] + output.head[_GZIP_HEADER:]
        elif kind == "zip-lzma":  # The `.lzma` format, with a version in front and no size.
            output.head = b"\x09\x04\x05\x00" + output.head[:5] + output.head[13:]
        yield from output.chunks()


def _compressed(chunks: Iterator[bytes], compressor: Any, kind: str) -> Iterator[bytes]:
    if kind == "brotli":
        yield from map(compressor.process, chunks)
        yield compressor.finish()
    else:
        yield from map(compressor.compress, chunks)
        yield compressor.flush()


def _compressor(kind: str, like: bytes, is_large: bool) -> Any:
    level = 2 if is_large else 6
    if kind == "deflate" and has_zlib_header(like):
        return zlib.compressobj(level, wbits=max(8 + (like[0] >> 4), _SMALLEST_ZLIB_WINDOW))
    if kind in ("gzip", "deflate", "zip-deflate"):
        return zlib.compressobj(level, wbits=GZIP_BITS if kind == "gzip" else RAW_BITS)
    if kind in ("xz", "zip-lzma"):
        lzma = library("xz")
        return lzma.LZMACompressor(lzma.FORMAT_XZ if kind == "xz" else lzma.FORMAT_ALONE, preset=1 if is_large else 6)
    module = library(kind)
    if kind == "brotli":
        return module.Compressor(quality=level)
    if kind == "lz4":
        return module.LZ4FrameCompressor()
    if kind == "bzip2":
        return module.BZ2Compressor()
    return module.ZstdCompressor(options={module.CompressionParameter.checksum_flag: True})


def _gzip_header_size(data: bytes) -> int:
    """With its name, time and comment (RFC 1952, section 2.3)."""
    flags, size = data[3], _GZIP_HEADER
    has_checksum, has_extra, has_name, has_comment = flags & 2, flags & 4, flags & 8, flags & 16
    if has_extra:
        size += 2 + int.from_bytes(data[size : size + 2], "little")
    for has_text in (has_name, has_comment):
        if has_text:
            size = data.index(b"\0", size) + 1
    return size + (2 if has_checksum else 0)
