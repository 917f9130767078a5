"""Zip archives. zipfile reads the directory; an archive that has lost it is read by its members' own headers."""

from __future__ import annotations

import io
import zipfile
from collections.abc import Iterator
from typing import IO

from .content import Content, Edits, Limits, Part
from .zip_members import LOCAL_HEADER, MAGIC, SIZES_FOLLOW, data_start, member_chunks
from .zip_writing import END, ZIP64_END, rebuilt

_ZIP64 = 0xFFFFFFFF
_LONGEST_END = 66_000  # The end records, with a comment of 64 KiB.
_ZIP64_RECORDS = 76  # The Zip64 record and its locator, which precede the end record.
_ZIP64_MEMBERS = slice(32, 40)  # Their number, in that record.
_SEARCH_STEP = 4096


def parts(content: Content, kind: str, limits: Limits) -> Iterator[Part]:
    file = content.seekable()
    limits.count_members(declared := _declared_members(file))
    try:
        members = zipfile.ZipFile(file).infolist()
    except zipfile.BadZipFile:
        yield from _salvaged(file, content.size(), limits)
        raise
    limits.count_members(len(members) - declared)
    for index, info in enumerate(members):
        if info.compress_size:
            yield Part(index, member_chunks(file, info), info.filename)
    # Where one archive was appended to another, the last directory lists only its own members.
    if unlisted := min((info.header_offset for info in members), default=content.size()):
        yield from _salvaged(file, unlisted, limits)
        raise zipfile.BadZipFile


def rebuild(content: Content, kind: str, edits: Edits) -> Iterator[bytes]:
    return rebuilt(content.seekable(), edits)


def _declared_members(file: IO[bytes]) -> int:
    """Read first, because zipfile builds an object for every member before it can be asked."""
    file.seek(max(0, file.seek(0, io.SEEK_END) - _LONGEST_END))
    tail = file.read()
    record = tail.rfind(END) - _ZIP64_RECORDS
    if record < 0 or not tail.startswith(ZIP64_END, record):
        return 0
    return int.from_bytes(tail[record:][_ZIP64_MEMBERS], "little")


def _salvaged(file: IO[bytes], end: int, limits: Limits) -> Iterator[Part]:
    at = 0
    while at <= end - LOCAL_HEADER.size:
        limits.count_members(1)
        start = data_start(file, at)
        file.seek(at)
        info = zipfile.ZipInfo()
        header = LOCAL_HEADER.unpack(file.read(LOCAL_HEADER.size))
        _, info.flag_bits, info.compress_type, info.CRC, size, _, name_size, _ = header
        name = file.read(name_size).decode(errors="replace")
        if info.flag_bits & SIZES_FOLLOW or size == _ZIP64:
            size = _distance_to_header(file, start, end)
        info.header_offset, info.compress_size = at, size
        at = start + size
        yield Part(-1, member_chunks(file, info), name)


def _distance_to_header(file: IO[bytes], start: int, end: int) -> int:
    for offset in range(start, end, _SEARCH_STEP):
        file.seek(offset)
        if (found := file.read(_SEARCH_STEP + len(MAGIC) - 1).find(MAGIC)) >= 0:
            return offset + found - start
    return end - start
