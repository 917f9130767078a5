"""How databases, tables and other formats with a reader of their own are told apart."""

from __future__ import annotations

import re

from ..containers.content import CHUNK, Kind

FORMATS = {
    "sqlite": Kind("formats.sqlite"),
    # Each page in a log has a running checksum.
    "sqlite-wal": Kind("formats.sqlite", rewritable=False, may_be_one_value=True),
    "parquet": Kind("formats.parquet", may_be_one_value=True),
    "arrow": Kind("formats.arrow", may_be_one_value=True),
    "pickle": Kind("formats.pickles"),
    "msgpack": Kind("formats.messagepack", may_be_one_value=True),
    "mitmproxy": Kind("formats.captures", may_be_one_value=True),
    "xlsx": Kind("formats.spreadsheets", archive=True),
    "ods": Kind("formats.spreadsheets", archive=True),
}
SQLITE_MARK = b"SQLite format 3\0"
SQLITE_LOG_MARKS = (b"\x37\x7f\x06\x82", b"\x37\x7f\x06\x83")
# What can follow Parquet's mark and cannot follow the same four letters in a text.
_PARQUET_FIFTH_BYTES = frozenset((*range(9), 0x15, *range(0x80, 0x100)))
# Protocols 2 to 5 name themselves. The others are how 0 and 1 begin a dict, a list, a tuple or an object.
_PICKLE_STARTS = (
    b"\x80\2",
    b"\x80\3",
    b"\x80\4",
    b"\x80\5",
    b"(dp",
    b"(lp",
    b"}q",
    b"]q",
    b"(V",
    b"(S'",
    b"ccopy_reg\n",
)
PICKLE_SUFFIXES = (".pkl", ".pickle", ".pckl", ".pck", ".p")
_DIGITS = tuple(b"%d" % digit for digit in range(1, 10))
# The size of a flow, then the size, the name and the type of its first key, and the size of that key's value.
_CAPTURE_START = rb"\d{2,12}:(\d{1,2}):([a-z_]+)[;,]\d{1,12}:"
# The marks whose first four bytes could also start a text.
FORMAT_TEXT_STARTS = (b"SQLi", b"PAR", b"ARRO", *_DIGITS, *(start for start in _PICKLE_STARTS if start.isascii()))
# A map, an array or an extension of more than 16 bytes.
_MSGPACK_FIRST_BYTES = frozenset((*range(0x81, 0xA0), 0xC7, 0xC8, 0xC9, 0xDC, 0xDD, 0xDE, 0xDF))
_PNG_MARK = b"\x89PNG\r\n"  # A picture that starts as a map does, and goes on as thousands of values.
_ODS_TYPE = b"mimetypeapplication/vnd.oasis.opendocument.spreadsheet"  # The first member's name and its text.
_XLSX_FIRST_NAMES = (b"[Content_Types].xml", b"_rels/", b"docProps/", b"xl/")
_ZIP_FIRST_NAME = 30


def format_of(head: bytes, name: str) -> str | None:
    """Asked ahead of the other kinds, since a spreadsheet is a zip file too."""
    if head.startswith(SQLITE_MARK):
        return "sqlite"
    if head.startswith(SQLITE_LOG_MARKS):
        return "sqlite-wal"
    if head.startswith((b"PAR1", b"PARE")) and not _PARQUET_FIFTH_BYTES.isdisjoint(head[4:5]):
        return "parquet"
    if head.startswith(b"ARROW1\0\0"):
        return "arrow"
    if head.startswith(b"PK\3\4"):
        return _spreadsheet_kind(head, name)
    if head.startswith(_DIGITS) and _is_a_capture(head):
        return "mitmproxy"
    return _kind_without_a_mark(head, name)


def _is_a_capture(head: bytes) -> bool:
    start = re.match(_CAPTURE_START, head)
    return start is not None and int(start[1]) == len(start[2])


def _spreadsheet_kind(head: bytes, name: str) -> str | None:
    if head.startswith(_ODS_TYPE, _ZIP_FIRST_NAME) or name.lower().endswith(".ods"):
        return "ods"
    # A member's name follows the size of its extra field, whose high byte is zero.
    has_a_workbook = head.startswith(_XLSX_FIRST_NAMES, _ZIP_FIRST_NAME) and b"\0xl/work" in head
    return "xlsx" if has_a_workbook or name.lower().endswith((".xlsx", ".xlsm")) else None


def _kind_without_a_mark(head: bytes, name: str) -> str | None:
    """Other data can begin as these formats do, so each is believed only if the head reads as one."""
    is_whole = len(head) < CHUNK
    if head.startswith(b"\xff\xff\xff\xff"):
        from .flatbuffers import starts_an_arrow_stream

        return "arrow" if starts_an_arrow_stream(head) else None
    if head.startswith(_PICKLE_STARTS) or name.lower().endswith(PICKLE_SUFFIXES):
        from .pickle_opcodes import is_pickle

        if is_pickle(head, is_whole=is_whole):
            return "pickle"
    may_be_messagepack = head and head[0] in _MSGPACK_FIRST_BYTES and not head.startswith(_PNG_MARK)
    return "msgpack" if may_be_messagepack and _is_messagepack(head, is_whole=is_whole) else None


def _is_messagepack(head: bytes, *, is_whole: bool) -> bool:
    try:
        from .messagepack_documents import is_messagepack
    except ImportError:  # It has no wheel for Python 3.10 on Windows on Arm, where the file is searched as it is.
        return False
    return is_messagepack(head, is_whole=is_whole)
