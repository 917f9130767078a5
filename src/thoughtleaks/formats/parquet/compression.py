"""The codecs of Parquet's pages."""

from __future__ import annotations

import io
import mmap
import struct
from collections.abc import Iterator
from typing import Any

import cramjam

from ...containers.content import UnopenedError
from ..values import exactly

UNPACKED, _SNAPPY, _GZIP, _LZO, _BROTLI, _HADOOP_LZ4, _ZSTD, _LZ4 = range(8)
_BROTLI_LEVEL = 6  # Its own default takes minutes for a large file.


def unpacked(stored: bytes, codec: int, size: int) -> memoryview:
    if not size:
        return memoryview(b"")
    if codec == UNPACKED:
        return memoryview(stored)
    unpackers: dict[int, Any] = {
        _SNAPPY: cramjam.snappy.decompress_raw_into,
        _GZIP: cramjam.gzip.decompress_into,
        _BROTLI: cramjam.brotli.decompress_into,
        _ZSTD: cramjam.zstd.decompress_into,
        _LZ4: _lz4_into,
        _HADOOP_LZ4: _hadoop_lz4_into,
    }
    if codec not in unpackers:
        raise UnopenedError("is compressed with LZO or another codec that cannot be read here", sound=True)
    output = mmap.mmap(-1, size)  # Unlike a bytearray, it takes no memory for a size that is untrue.
    if unpackers[codec](stored, output) != size:
        raise ValueError
    return memoryview(output)


def _lz4_into(stored: bytes, output: mmap.mmap) -> int:
    return int(cramjam.lz4.decompress_block_into(stored, output, output_len=len(output)))


def _hadoop_lz4_into(stored: bytes, output: mmap.mmap) -> int:
    at = 0
    for size, block in _hadoop_blocks(stored):
        output[at : at + size] = unpacked(block, _LZ4, size)
        at += size
    return at


def _hadoop_blocks(stored: bytes) -> Iterator[tuple[int, bytes]]:
    """Hadoop puts two sizes before each block. Gives each one's unpacked size, and its bytes."""
    file = io.BytesIO(stored)
    while file.tell() < len(stored):
        size, stored_size = struct.unpack(">II", exactly(file, 8))
        yield size, exactly(file, stored_size)


def true_codec(stored: bytes, codec: int, size: int) -> int:
    """fastparquet and early versions of Arrow write one bare block under the name of Hadoop's lz4."""
    if codec != _HADOOP_LZ4:
        return codec
    try:
        is_framed = sum(block_size for block_size, _ in _hadoop_blocks(stored)) == size
    except EOFError:
        is_framed = False
    return _HADOOP_LZ4 if is_framed else _LZ4


def packed(data: bytes, codec: int) -> bytes:
    if codec in (_LZ4, _HADOOP_LZ4):
        block = bytes(cramjam.lz4.compress_block(data, store_size=False))
        return block if codec == _LZ4 else struct.pack(">II", len(data), len(block)) + block
    if codec == _BROTLI:
        return bytes(cramjam.brotli.compress(data, level=_BROTLI_LEVEL))
    packers: dict[int, Any] = {
        UNPACKED: bytes,
        _SNAPPY: cramjam.snappy.compress_raw,
        _GZIP: cramjam.gzip.compress,
        _ZSTD: cramjam.zstd.compress,
    }
    return bytes(packers[codec](data))
