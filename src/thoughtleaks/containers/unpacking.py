"""Compressed bytes to plain ones, in chunks. All that precedes a stream's damage comes before the error."""

from __future__ import annotations

import sys
import zlib
from collections.abc import Iterable, Iterator
from importlib import import_module
from types import ModuleType
from typing import Any

from .content import CHUNK, Content, UnopenedError, has_zlib_header

GZIP_BITS, RAW_BITS = 16 + zlib.MAX_WBITS, -zlib.MAX_WBITS
_MODULES = {
    "bzip2": "bz2",
    "xz": "lzma",
    "brotli": "brotli",
    "lz4": f"{__package__}.lz4_frames",
    "zstd": "compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd",
}
# An error loses the output of the call that met it, so each call gets little input.
_STEP = 32 * 1024
# Zstandard keeps as much of its output as its window is long, and `--long` makes that up to 2 GiB.
_LONGEST_WINDOW = 256 * CHUNK


def library(kind: str) -> ModuleType:
    """Imported only when a file needs it."""
    return import_module(_MODULES[kind])


def unpacked(content: Content, kind: str) -> Iterator[bytes]:
    steps = (chunk[at : at + _STEP] for chunk in content.chunks() for at in range(0, len(chunk), _STEP))
    if kind == "gzip":
        return _inflated(steps, GZIP_BITS)
    if kind == "deflate" and has_zlib_header(content.head):  # Servers send it with zlib's wrapper and without.
        return _inflated(steps, zlib.MAX_WBITS)
    if kind in ("deflate", "zip-deflate"):
        return _inflated(steps, RAW_BITS)
    if kind == "zip-lzma":  # The `.lzma` format, with a version in front and no size.
        return unpacked(Content(content.head[4:9] + b"\xff" * 8 + content.head[9:], content.rest), "xz")
    return _brotli(steps) if kind == "brotli" else _streams(steps, kind)


def _inflated(steps: Iterable[bytes], bits: int) -> Iterator[bytes]:
    """zlib rather than gzip.open, which reads 8 KB at a time and is slow to start on small bodies."""
    stream, is_new = zlib.decompressobj(bits), True
    for data in steps:
        while data:
            if stream.eof:  # gzip files may be concatenated, and padded with zeros.
                if not (data := data.lstrip(b"\0")):
                    break
                stream, is_new = zlib.decompressobj(bits), True
            before = None if is_new else stream.copy()
            try:
                yield stream.decompress(data, CHUNK)
            except zlib.error:  # The step is replayed a byte at a time, to save its output.
                before = before or zlib.decompressobj(bits)
                yield from (before.decompress(data[at : at + 1]) for at in range(len(data)))
                raise
            data = stream.unused_data if stream.eof else stream.unconsumed_tail
            is_new = False
    if not stream.eof:
        yield stream.flush()
    if not stream.eof:
        raise EOFError


def _streams(steps: Iterable[bytes], kind: str) -> Iterator[bytes]:
    """One stream after another. The libraries' own readers stop without a word at padding or other bytes."""
    stream = None
    for data in steps:
        while data:
            if stream is None:
                data = data.lstrip(b"\0")
                if not data:
                    break
                stream = _Stream(kind, data)
            yield from stream.unpacked(data)
            if not stream.decompressor.eof:
                break
            data, stream = stream.decompressor.unused_data, None
    if stream:
        raise EOFError


class _Stream:
    def __init__(self, kind: str, start: bytes) -> None:
        self.decompressor = _decompressor(kind)
        self._has_long_window = kind == "zstd" and _has_long_window(start)
        self._size = 0

    def unpacked(self, data: bytes) -> Iterator[bytes]:
        """All that the stream gives for some more of its bytes."""
        while output := self.decompressor.decompress(data, CHUNK):
            yield output
            self._size += len(output)
            if self._has_long_window and self._size > _LONGEST_WINDOW:
                reason = "needs over 256 MiB of memory to unpack; repack it without `--long`, or `exclude` it"
                raise UnopenedError(reason, sound=True)
            if self.decompressor.eof:
                return
            data = b""


def _decompressor(kind: str) -> Any:
    module = library(kind)
    if kind == "bzip2":
        return module.BZ2Decompressor()
    if kind == "xz":
        return module.LZMADecompressor()
    if kind == "lz4":
        return module.LZ4FrameDecompressor()
    window = module.DecompressionParameter.window_log_max
    return module.ZstdDecompressor(options={window: window.bounds()[1]})


def _has_long_window(frame: bytes) -> bool:
    """By the frame's header (RFC 8878, section 3.1.1.1). A single segment is its own window."""
    if len(frame) < 6:
        return False
    single_segment, exponent = frame[4] & 0x20, 10 + (frame[5] >> 3)
    return bool(single_segment) or 1 << exponent > _LONGEST_WINDOW


def _brotli(steps: Iterable[bytes]) -> Iterator[bytes]:
    stream = library("brotli").Decompressor()
    for data in steps:
        output = stream.process(data, output_buffer_limit=CHUNK)
        while output:
            yield output
            output = b"" if stream.is_finished() else stream.process(b"", output_buffer_limit=CHUNK)
    if not stream.is_finished():
        raise EOFError
