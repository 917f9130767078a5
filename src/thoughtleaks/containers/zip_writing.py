"""A zip archive with some members replaced. All other bytes stay, apart from the offsets that must move.

The records are those of APPNOTE.TXT, section 4.3. A number that is too large for its four bytes is wide:
they are all set, and it stands in the record's Zip64 field, after the wide ones before it.
"""

from __future__ import annotations

import struct
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import closing
from typing import IO, NamedTuple

from .content import Content, Edit, Edits, chunks_between
from .packing import packed
from .zip_members import HAS_END_MARK, METHODS, SIZES_FOLLOW, data_start, member_chunks


class _Layout(NamedTuple):
    """Where a record has its fields."""

    flags: int
    crc: int
    packed_size: int
    size: int
    name_size: int  # The sizes of its other parts follow.
    name: int


_LOCAL_HEADER = _Layout(flags=6, crc=14, packed_size=18, size=22, name_size=26, name=30)
_ENTRY = _Layout(flags=8, crc=16, packed_size=20, size=24, name_size=28, name=46)  # In the directory.
_OFFSET_IN_ENTRY, _OFFSET_IN_END, _OFFSET_IN_ZIP64_END, _OFFSET_IN_LOCATOR = 42, 16, 48, 8
END, ZIP64_END, _LOCATOR = b"PK\x05\x06", b"PK\x06\x06", b"PK\x06\x07"
_ZIP64_FIELD = 1


def rebuilt(file: IO[bytes], edits: Edits) -> Iterator[bytes]:
    archive = zipfile.ZipFile(file)
    members = archive.infolist()
    file.seek(archive.start_dir)
    entries = [_next_entry(file) for _ in members]
    tail = bytearray(file.read())
    order = sorted(range(len(members)), key=lambda index: members[index].header_offset)
    written, *ends = [*(members[index].header_offset for index in order), archive.start_dir]
    yield from chunks_between(file, 0, written)
    for index, end in zip(order, ends, strict=True):
        info, entry = members[index], entries[index]
        _put(entry, _ENTRY, _OFFSET_IN_ENTRY, written)
        edit = edits.get(index)
        for chunk in _edited(file, info, entry, edit) if edit else chunks_between(file, info.header_offset, end):
            written += len(chunk)
            yield chunk
    directory = b"".join(entries)
    yield directory
    yield _end_records(tail, written, len(directory))


def _next_entry(file: IO[bytes]) -> bytearray:
    fixed = file.read(_ENTRY.name)
    name_size, extra_size, comment_size = struct.unpack_from("<HHH", fixed, _ENTRY.name_size)
    return bytearray(fixed + file.read(name_size + extra_size + comment_size))


def _end_records(tail: bytearray, directory_start: int, directory_size: int) -> bytes:
    if tail.startswith(ZIP64_END):
        struct.pack_into("<Q", tail, _OFFSET_IN_ZIP64_END, directory_start)
        struct.pack_into("<Q", tail, tail.index(_LOCATOR) + _OFFSET_IN_LOCATOR, directory_start + directory_size)
    at = tail.index(END) + _OFFSET_IN_END
    if not _is_wide(tail, at):
        struct.pack_into("<I", tail, at, directory_start)
    return bytes(tail)


def _edited(file: IO[bytes], info: zipfile.ZipInfo, entry: bytearray, edit: Edit) -> Iterator[bytes]:
    """A member's new header and data. Updates its `entry` in the directory."""
    size = crc = 0

    def measured() -> Iterator[bytes]:
        nonlocal size, crc
        for chunk in edit(Content.of(member_chunks(file, info))):
            size += len(chunk)
            crc = zlib.crc32(chunk, crc)
            yield chunk

    chunks = packed(measured(), METHODS[info.compress_type]) if info.compress_type else measured()
    with closing(Content.kept(chunks)) as data:
        header = bytearray(b"".join(chunks_between(file, info.header_offset, data_start(file, info.header_offset))))
        for record, layout in ((header, _LOCAL_HEADER), (entry, _ENTRY)):
            record[layout.flags] &= ~SIZES_FOLLOW
            if info.compress_type == zipfile.ZIP_LZMA:
                record[layout.flags] |= HAS_END_MARK
            struct.pack_into("<I", record, layout.crc, crc)
            _put(record, layout, layout.packed_size, data.size())
            _put(record, layout, layout.size, size)
        yield bytes(header)
        yield from data.chunks()


def _put(record: bytearray, layout: _Layout, at: int, number: int) -> None:
    if not _is_wide(record, at):
        struct.pack_into("<I", record, at, number)
        return
    in_order = [layout.size, layout.packed_size, _OFFSET_IN_ENTRY]
    wide_before = sum(_is_wide(record, other) for other in in_order[: in_order.index(at)])
    if start := _zip64_field(record, layout):
        struct.pack_into("<Q", record, start + 8 * wide_before, number)


def _is_wide(record: bytearray, at: int) -> bool:
    return record.startswith(b"\xff\xff\xff\xff", at)


def _zip64_field(record: bytearray, layout: _Layout) -> int | None:
    """Where its numbers start. Each extra field has a tag and a size, of two bytes each."""
    name_size, extra_size = struct.unpack_from("<HH", record, layout.name_size)
    at = layout.name + name_size
    end = at + extra_size
    while at + 4 <= end:
        tag, size = struct.unpack_from("<HH", record, at)
        if tag == _ZIP64_FIELD:
            return int(at + 4)
        at += 4 + size
    return None
