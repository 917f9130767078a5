"""A zip archive with some members replaced. All other bytes stay, apart from the offsets that must move."""

from __future__ import annotations

import struct
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import closing
from typing import IO

from .content import Content, Edit, Edits, chunks_between
from .packing import packed
from .zip_members import HAS_END_MARK, METHODS, SIZES_FOLLOW, data_start, member_chunks

# Where a record has its flags and the length of its name, and the size of its fixed part.
_LOCAL_HEADER, _DIRECTORY_ENTRY = (6, 26, 30), (8, 28, 46)
_ENTRY_SIZES, _ENTRY_OFFSET = (20, 24), 42


def rebuilt(file: IO[bytes], edits: Edits) -> Iterator[bytes]:
    archive = zipfile.ZipFile(file)
    members = archive.infolist()
    entries, tail = _directory(file, archive.start_dir, len(members))
    order = sorted(range(len(members)), key=lambda index: members[index].header_offset)
    ends = [*(members[index].header_offset for index in order[1:]), archive.start_dir]
    written = members[order[0]].header_offset
    yield from chunks_between(file, 0, written)
    for index, end in zip(order, ends, strict=True):
        info, entry = members[index], entries[index]
        wide_sizes = sum(_is_wide(entry, at) for at in _ENTRY_SIZES)
        _put(entry, _ENTRY_OFFSET, written, _zip64_slot(entry, _DIRECTORY_ENTRY, wide_sizes))
        edit = edits.get(index)
        for chunk in _edited(file, info, entry, edit) if edit else chunks_between(file, info.header_offset, end):
            written += len(chunk)
            yield chunk
    yield (directory := b"".join(entries))
    if tail.startswith(b"PK\x06\x06"):  # The Zip64 record, and then its locator.
        struct.pack_into("<Q", tail, 48, written)
        struct.pack_into("<Q", tail, tail.index(b"PK\x06\x07") + 8, written + len(directory))
    _put(tail, tail.index(b"PK\x05\x06") + 16, written, None)
    yield bytes(tail)


def _directory(file: IO[bytes], start: int, size: int) -> tuple[list[bytearray], bytearray]:
    """Its entries, and the records after them."""
    file.seek(start)
    _, name_size_at, fixed = _DIRECTORY_ENTRY
    entries = []
    for _ in range(size):
        entry = file.read(fixed)
        entries.append(bytearray(entry + file.read(sum(struct.unpack_from("<3H", entry, name_size_at)))))
    return entries, bytearray(file.read())


def _edited(file: IO[bytes], info: zipfile.ZipInfo, entry: bytearray, edit: Edit) -> Iterator[bytes]:
    """A member's new header and data. Updates its `entry` in the directory."""
    size = crc = 0

    def measured() -> Iterator[bytes]:
        nonlocal size, crc
        for chunk in edit(Content.of(member_chunks(file, info))):
            size, crc = size + len(chunk), zlib.crc32(chunk, crc)
            yield chunk

    chunks = packed(measured(), METHODS[info.compress_type]) if info.compress_type else measured()
    with closing(Content.kept(chunks)) as data:
        header = bytearray(b"".join(chunks_between(file, info.header_offset, data_start(file, info.header_offset))))
        for record, layout in ((header, _LOCAL_HEADER), (entry, _DIRECTORY_ENTRY)):
            flags_at = layout[0]
            crc_at, packed_size_at, size_at = flags_at + 8, flags_at + 12, flags_at + 16
            record[flags_at] &= ~SIZES_FOLLOW
            if info.compress_type == zipfile.ZIP_LZMA:
                record[flags_at] |= HAS_END_MARK
            struct.pack_into("<I", record, crc_at, crc)
            _put(record, packed_size_at, data.size(), _zip64_slot(record, layout, _is_wide(record, size_at)))
            _put(record, size_at, size, _zip64_slot(record, layout, 0))
        yield bytes(header)
        yield from data.chunks()


def _is_wide(record: bytearray, at: int) -> bool:
    return record[at : at + 4] == b"\xff" * 4


def _zip64_slot(record: bytearray, layout: tuple[int, int, int], slot: int) -> int | None:
    """Where a record's Zip64 extra field keeps its `slot`-th number."""
    _, name_size_at, fixed = layout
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
