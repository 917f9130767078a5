"""Spreadsheets: zip archives whose cells are also read as rows, with each column's heading as the key."""

from __future__ import annotations

import re
import zipfile
from collections.abc import Iterator
from functools import partial
from string import ascii_letters, digits
from typing import IO

from ...containers import zips
from ...containers.content import CHUNK, Content, Edits, Limits, Part
from ...containers.zip_members import member_chunks
from ..changes import changes_by
from ..rows import Rows, damaged, failing, row_parts
from ..values import damage_ignored, is_damage
from . import sheets
from .writing import rewritten

Members = dict[int, zipfile.ZipInfo]  # By their index in the archive.
_SHARED_STRINGS = "xl/sharedstrings.xml"
_FIRST_ROW_PART = 2**40  # Beyond the index of any member.
_BASE64 = ascii_letters + digits + "+/=_-"
_BASE64_AS_A = bytes(ord("a") if chr(byte) in _BASE64 else 0 for byte in range(256))
_SHORTEST_RUN = b"a" * 44  # Shorter than any blob, and longer than the words in the formats' own URLs.
_MOST_UNMETERED = 256 * CHUNK


def parts(content: Content, kind: str, limits: Limits) -> Iterator[Part]:
    """The XML is searched as it stands too, since formulas and unused strings are in no row."""
    with_cells: Members | None = None
    for part in zips.parts(content, "zip", limits):
        if with_cells is None:
            with_cells = _with_cells(content.seekable())
        is_xml = (part.member or "").lower().endswith(".xml")
        chunks = map(_with_blanks_for_escapes, sheets.with_whole_escapes(part.chunks)) if is_xml else part.chunks
        yield part._replace(chunks=chunks, is_leftover=part.index in with_cells)
    for part in row_parts(_all_rows(content.seekable(), with_cells or {}, limits), limits):
        yield part._replace(index=_FIRST_ROW_PART + part.index)


def rebuild(content: Content, kind: str, edits: Edits) -> Iterator[bytes]:
    file = content.seekable()
    members = _with_cells(file)
    of_rows = {index - _FIRST_ROW_PART: edit for index, edit in edits.items() if index >= _FIRST_ROW_PART}
    with changes_by(of_rows, _all_rows(file, members, Limits())) as changes:
        of_members = {index: edit for index, edit in edits.items() if index < _FIRST_ROW_PART}
        of_members |= {index: partial(rewritten, changes, edits.get(index)) for index in members}
        yield from zips.rebuild(content, "zip", of_members)


def _with_blanks_for_escapes(xml: bytes) -> bytes:
    """An escape would pass for more of the blob before it. The offsets stay the same."""
    return re.sub(sheets.EXCEL_ESCAPE.encode(), lambda escape: b" " * len(escape[0]), xml)


def _with_cells(file: IO[bytes]) -> Members:
    """None of them if no cell could be a blob, as in nearly every spreadsheet. Reading rows is slow."""
    with damage_ignored():
        listed = enumerate(zipfile.ZipFile(file).infolist())
        members = {index: info for index, info in listed if _holds_cells(info.filename.lower())}
        size, previous = 0, b""
        for chunk in (chunk for info in members.values() for chunk in member_chunks(file, info)):
            size += len(chunk)
            previous = previous[-len(_SHORTEST_RUN) :] + chunk.translate(_BASE64_AS_A)
            if size > _MOST_UNMETERED or _SHORTEST_RUN in previous:
                return members
    return {}


def _holds_cells(name: str) -> bool:
    is_a_sheet = name.startswith("xl/worksheets/") and name.endswith(".xml")
    return is_a_sheet or name in (_SHARED_STRINGS, "content.xml")


def _all_rows(file: IO[bytes], members: Members, limits: Limits) -> Iterator[Rows]:
    shared: list[str] = []
    for info in sorted(members.values(), key=lambda info: info.filename.lower() != _SHARED_STRINGS):
        texts = sheets.texts(member_chunks(file, info), limits)
        try:
            if info.filename.lower() == _SHARED_STRINGS:
                shared = [text.whole for text in texts]
            else:
                yield from _gathered(sheets.rows(texts, shared), info.filename)
        except Exception as error:
            if not is_damage(error):
                raise
            yield failing(damaged(), info.filename)


def _gathered(rows: Iterator[tuple[int, object, int]], member: str) -> Iterator[Rows]:
    """Rows that follow each other, so that a finding's line is its row's number."""
    held: list[object] = []
    line = held_size = 0
    for number, row, size in rows:
        if number != line + len(held) or held_size >= CHUNK:
            yield Rows(held.copy, member, line)
            held, line, held_size = [], max(number, 0), 0
        held.append(row)
        held_size += size
    yield Rows(held.copy, member, line)
