"""How databases, tables and other formats with a reader of their own are told apart."""

from __future__ import annotations

from .content import Kind

STRUCTURED_KINDS = {
    "sqlite": Kind("sqlite", rewritable=False),
    "sqlite-wal": Kind("sqlite", rewritable=False),
    "parquet": Kind("parquet", rewritable=False),
}
# What can follow Parquet's mark and cannot follow the same four letters in a text.
_PARQUET_FIFTH_BYTES = frozenset((*range(9), 0x15, *range(0x80, 0x100)))


def structured_kind_of(head: bytes, name: str) -> str | None:
    """Asked about every file, ahead of the other kinds, so it compiles no pattern for a plain text."""
    if head.startswith(b"SQLite format 3\0"):
        return "sqlite"
    if head.startswith((b"\x37\x7f\x06\x82", b"\x37\x7f\x06\x83")):
        return "sqlite-wal"
    if head.startswith((b"PAR1", b"PARE")) and not _PARQUET_FIFTH_BYTES.isdisjoint(head[4:5]):
        return "parquet"
    return None
