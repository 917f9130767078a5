"""Zip archives, with Zstandard members too, as Inspect writes them.

zipfile reads the directory. The members are unpacked here, because zipfile sets no bound on what
one read of bzip2 may produce, cannot read past a lost directory, and cannot copy a member as it is.
"""

from __future__ import annotations

import io
import struct
import zipfile
import zlib
from collections.abc import Iterator
from typing import IO

from . import compressed
from .content import Content, Count, Edit, Edits, Part, UnopenedError, chunks_between

_METHODS = {8: "raw-deflate", 12: "bzip2", 14: "zip-lzma", 93: "zstd", 95: "xz"}
_LOCAL = struct.Struct("<4s2xHH4xIIIHH")  # Magic, flags, method, CRC, two sizes, name and extra lengths.
_ENCRYPTED, _SIZES_FOLLOW = 1, 8
_ZIP64 = 0xFFFFFFFF


def parts(content: Content, kind: str, count: Count) -> Iterator[Part]:
    file = content.seekable()
    count(declared := _declared_members(file))
    try:
        members = zipfile.ZipFile(file).infolist()
    except zipfile.BadZipFile:
        yield from _salvaged(file, count)
        raise
    count(len(members) - declared)
    for index, info in enumerate(members):
        if info.compress_size:
            yield Part(index, _member(file, info), info.filename)


def _declared_members(file: IO[bytes]) -> int:
    """Read first, because zipfile builds an object for every member before it can be asked."""
    file.seek(max(0, file.seek(0, io.SEEK_END) - 66_000))
    tail = file.read()
    record = tail.rfind(b"PK\x05\x06") - 76  # The Zip64 record and its locator precede the end record.
    is_zip64 = record >= 0 and tail.startswith(b"PK\x06\x06", record)
    return int.from_bytes(tail[record + 32 : record + 40], "little") if is_zip64 else 0


def _data_start(file: IO[bytes], header_offset: int) -> int:
    file.seek(header_offset)
    magic, *_, name_size, extra_size = _LOCAL.unpack(file.read(_LOCAL.size))
    if magic != b"PK\x03\x04":
        raise zipfile.BadZipFile
    return header_offset + _LOCAL.size + int(name_size + extra_size)


def _member(file: IO[bytes], info: zipfile.ZipInfo) -> Iterator[bytes]:
    if info.flag_bits & _ENCRYPTED:
        raise UnopenedError("is encrypted")
    if info.compress_type and info.compress_type not in _METHODS:
        raise UnopenedError(f"uses compression method {info.compress_type}, which Python cannot unpack")
    start = _data_start(file, info.header_offset)
    chunks = chunks_between(file, start, start + info.compress_size)
    if info.compress_type:
        chunks = compressed.unpacked(Content.of(chunks), _METHODS[info.compress_type])
    crc = 0
    for chunk in chunks:
        crc = zlib.crc32(chunk, crc)
        yield chunk
    if crc != info.CRC:
        raise zipfile.BadZipFile


def _salvaged(file: IO[bytes], count: Count) -> Iterator[Part]:
    """The members of an archive that has lost its directory, by their own headers."""
    at, end = 0, file.seek(0, io.SEEK_END)
    while at <= end - _LOCAL.size:
        count(1)
        start = _data_start(file, at)
        file.seek(at)
        info = zipfile.ZipInfo()
        _, info.flag_bits, info.compress_type, info.CRC, size, _, name_size, _ = _LOCAL.unpack(file.read(_LOCAL.size))
        name = file.read(name_size).decode(errors="replace")
        if info.flag_bits & _SIZES_FOLLOW or size == _ZIP64:
            size = _distance_to_header(file, start, end)
        info.header_offset, info.compress_size, at = at, size, start + size
        yield Part(-1, _member(file, info), name)


def _distance_to_header(file: IO[bytes], start: int, end: int) -> int:
    for offset in range(start, end, 4096):
        file.seek(offset)
        if (found := file.read(4096 + 3).find(b"PK\x03\x04")) >= 0:
            return offset + found - start
    return end - start


def rebuild(content: Content, kind: str, edits: Edits) -> Iterator[bytes]:
    """Replaces the edited members. All other bytes stay, apart from the offsets that must move."""
    data = b"".join(content.chunks())
    file = io.BytesIO(data)
    archive = zipfile.ZipFile(file)
    members = archive.infolist()
    entries = _directory(data, archive.start_dir, len(members))
    order = sorted(range(len(members)), key=lambda index: members[index].header_offset)
    ends = [*(members[index].header_offset for index in order[1:]), archive.start_dir]
    output = bytearray(data[: members[order[0]].header_offset])
    for index, end in zip(order, ends, strict=True):
        info, entry = members[index], entries[index]
        _put(entry, 42, len(output), _zip64_slot(entry, 46, 28, sum(_is_wide(entry, at) for at in (20, 24))))
        output += _rewritten(file, info, entry, edits[index]) if index in edits else data[info.header_offset : end]
    tail = bytearray(data[archive.start_dir + sum(map(len, entries)) :])
    directory_start = len(output)
    output += b"".join(entries)
    if tail.startswith(b"PK\x06\x06"):
        struct.pack_into("<Q", tail, 48, directory_start)
        struct.pack_into("<Q", tail, tail.index(b"PK\x06\x07") + 8, len(output))
    _put(tail, tail.index(b"PK\x05\x06") + 16, directory_start, None)
    yield bytes(output + tail)


def _directory(data: bytes, start: int, size: int) -> list[bytearray]:
    entries = []
    for _ in range(size):
        end = start + 46 + sum(struct.unpack_from("<3H", data, start + 28))
        entries.append(bytearray(data[start:end]))
        start = end
    return entries


def _rewritten(file: io.BytesIO, info: zipfile.ZipInfo, entry: bytearray, edit: Edit) -> bytes:
    """A member's new header and data. Updates its `entry` in the directory."""
    text = b"".join(edit(Content.of(_member(file, info))))
    packed = compressed.packed(text, _METHODS[info.compress_type]) if info.compress_type else text
    header = bytearray(file.getbuffer()[info.header_offset : _data_start(file, info.header_offset)])
    for record, flags, fixed, name_size in ((header, 6, 30, 26), (entry, 8, 46, 28)):
        record[flags] &= ~_SIZES_FOLLOW
        crc, packed_size, size = flags + 8, flags + 12, flags + 16
        struct.pack_into("<I", record, crc, zlib.crc32(text))
        _put(record, packed_size, len(packed), _zip64_slot(record, fixed, name_size, _is_wide(record, size)))
        _put(record, size, len(text), _zip64_slot(record, fixed, name_size, 0))
    return bytes(header) + packed


def _is_wide(record: bytearray, at: int) -> bool:
    return record[at : at + 4] == b"\xff" * 4


def _zip64_slot(record: bytearray, fixed: int, name_size_at: int, slot: int) -> int | None:
    """Where a record's Zip64 extra field keeps its `slot`-th number."""
    name_size, extra_size = struct.unpack_from("<HH", record, name_size_at)
    at = fixed + name_size
    while at + 4 <= fixed + name_size + extra_size:
        tag, size = struct.unpack_from("<HH", record, at)
        if tag == 1:
            return int(at + 4 + 8 * slot)
        at += 4 + size
    return None


def _put(record: bytearray, at: int, number: int, wide_at: int | None) -> None:
    if not _is_wide(record, at):
        struct.pack_into("<I", record, at, number)
    elif wide_at is not None:
        struct.pack_into("<Q", record, wide_at, number)
