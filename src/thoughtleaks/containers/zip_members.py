"""One member of a zip archive.

It is unpacked here, because zipfile sets no bound on what one read of bzip2 may produce, and lacks
Zstandard, which Inspect writes.
"""

from __future__ import annotations

import struct
import zipfile
import zlib
from collections.abc import Iterator
from typing import IO

from .content import Content, UnopenedError, chunks_between
from .unpacking import unpacked

METHODS = {8: "zip-deflate", 12: "bzip2", 14: "zip-lzma", 20: "zstd", 93: "zstd", 95: "xz"}
# The others that the format defines (APPNOTE.TXT, section 4.4.5), such as Deflate64 and PPMd.
_RARE_METHODS = {1, 2, 3, 4, 5, 6, 9, 10, 16, 18, 19, 94, 96, 97, 98}
LOCAL_HEADER = struct.Struct("<4s2xHH4xIIIHH")  # Magic, flags, method, CRC, two sizes, name and extra lengths.
MAGIC = b"PK\x03\x04"
ENCRYPTED, HAS_END_MARK, SIZES_FOLLOW = 1, 2, 8


def data_start(file: IO[bytes], header_offset: int) -> int:
    file.seek(header_offset)
    magic, *_, name_size, extra_size = LOCAL_HEADER.unpack(file.read(LOCAL_HEADER.size))
    if magic != MAGIC:
        raise zipfile.BadZipFile
    return header_offset + LOCAL_HEADER.size + int(name_size + extra_size)


def member_chunks(file: IO[bytes], info: zipfile.ZipInfo) -> Iterator[bytes]:
    if info.flag_bits & ENCRYPTED:
        raise UnopenedError("is encrypted")
    if info.compress_type in _RARE_METHODS:
        reason = f"uses compression method {info.compress_type}, which cannot be opened; repack it, or `exclude` it"
        raise UnopenedError(reason, sound=True)
    if info.compress_type and info.compress_type not in METHODS:
        raise zipfile.BadZipFile
    start = data_start(file, info.header_offset)
    chunks = chunks_between(file, start, start + info.compress_size)
    if info.compress_type:
        chunks = unpacked(Content.of(chunks), METHODS[info.compress_type])
    crc = 0
    try:
        for chunk in chunks:
            crc = zlib.crc32(chunk, crc)
            yield chunk
    except EOFError:  # LZMA may have no mark at its end, so the checksum decides.
        pass
    if crc != info.CRC:
        raise zipfile.BadZipFile
