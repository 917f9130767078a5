"""How each container declares itself, and which module opens it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Protocol

from .content import Content, Count, Edits, Kind, Part
from .structured_kinds import STRUCTURED_KINDS, structured_kind_of


class Container(Protocol):
    def parts(self, content: Content, kind: str, count: Count) -> Iterator[Part]: ...

    def rebuild(self, content: Content, kind: str, edits: Edits) -> Iterator[bytes]: ...


KINDS = {
    **STRUCTURED_KINDS,
    "utf-32": Kind("encodings", rb"\xff\xfe\0\0|\0\0\xfe\xff", encoding=True),
    "utf-16": Kind("encodings", rb"\xff\xfe|\xfe\xff|(?:[\t-~]\0){8}|(?:\0[\t-~]){8}", encoding=True),
    "gzip": Kind("compressed", rb"\x1f\x8b\x08"),
    "bzip2": Kind("compressed", rb"BZh[1-9]1AY&SY"),
    "xz": Kind("compressed", rb"\xfd7zXZ\0"),
    "zstd": Kind("compressed", rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18"),
    "brotli": Kind("compressed"),
    "deflate": Kind("compressed"),
    "zip": Kind("zips", rb"PK\x03\x04", archive=True),
    "tar": Kind("tars", archive=True),
    "7z": Kind("unsupported", rb"7z\xbc\xaf\x27\x1c", rewritable=False),
    "rar": Kind("unsupported", rb"Rar!\x1a\x07", rewritable=False),
    "lz4": Kind("unsupported", rb"\x04\x22\x4d\x18", rewritable=False),
    "event-stream": Kind("events", rb"[\0\x01]...\0[\0\x01]......{0,200}?:(?:event|message)-type\x07"),
}
_NAMES = [name for name, kind in KINDS.items() if kind.magic]
# Nearly every text is told from a container by its first two bytes, with no pattern compiled.
_TEXT = bytes(range(32, 127)) + b"\t\r\n"
_TEXT_STARTS = (b"PK", b"BZ", b"Ra")


def kind_of(head: bytes, name: str, coding: str | None) -> str | None:
    """The container that these first bytes declare. Two have no magic: a name or a header tells."""
    if head[257:262] == b"ustar" and head[262:263] in (b"\0", b" ") and b"\0" in head[:157]:
        return "tar"
    if structured := structured_kind_of(head, name):
        return structured
    if head.startswith(_TEXT_STARTS) or head[:4].translate(None, _TEXT):
        magic = b"|".join(b"(" + KINDS[known].magic + b")" for known in _NAMES)
        if found := re.match(magic, head, re.DOTALL):
            return _NAMES[(found.lastindex or 1) - 1]
    if coding == "deflate" and head[:1] == b"x" and int.from_bytes(head[:2], "big") % 31 == 0:
        return "deflate"
    # Some recorders keep the header of a body that they have decompressed.
    if (coding == "br" or name[-3:].lower() == ".br") and re.search(rb"[\x00-\x08\x0e-\x1a]", head[:512]):
        return "brotli"
    return None


def module_for(kind: str) -> Container:
    from importlib import import_module

    return import_module(f"{__package__}.{KINDS[kind].module}")


def is_media(name: str) -> bool:
    from identify.identify import tags_from_filename

    return not tags_from_filename(name).isdisjoint(("image", "audio", "video"))
