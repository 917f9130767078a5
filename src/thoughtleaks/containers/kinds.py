"""How each container declares itself, and which module opens it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from importlib import import_module
from typing import Protocol

from ..formats.kinds import FORMAT_TEXT_STARTS, FORMATS, PICKLE_SUFFIXES, format_of
from .content import SKIPPABLE_FRAME, Content, Edits, Kind, Limits, Part, has_zlib_header, starts_like_text


class Container(Protocol):
    def parts(self, content: Content, kind: str, limits: Limits) -> Iterator[Part]: ...

    def rebuild(self, content: Content, kind: str, edits: Edits) -> Iterator[bytes]: ...


def _compression(magic: bytes = b"") -> Kind:
    return Kind("containers.compressed", magic, compression=True, stream=True)


KINDS = {
    **FORMATS,
    "utf-32": Kind("containers.encodings", rb"\xff\xfe\0\0|\0\0\xfe\xff", encoding=True),
    "utf-16": Kind("containers.encodings", rb"\xff\xfe|\xfe\xff|(?:[\t-~]\0){8}|(?:\0[\t-~]){8}", encoding=True),
    "gzip": _compression(rb"\x1f\x8b\x08"),
    "bzip2": _compression(rb"BZh[1-9]1AY&SY"),
    "xz": _compression(rb"\xfd7zXZ\0"),
    "zstd": _compression(rb"\x28\xb5\x2f\xfd"),
    "lz4": _compression(rb"\x04\x22\x4d\x18"),
    "brotli": _compression(),
    "deflate": _compression(),
    "zip": Kind("containers.zips", rb"PK\x03\x04", archive=True),
    "tar": Kind("containers.tars", archive=True),
    "7z": Kind("containers.unsupported", rb"7z\xbc\xaf\x27\x1c", rewritable=False),
    "rar": Kind("containers.unsupported", rb"Rar!\x1a\x07", rewritable=False),
    "git-bundle": Kind("containers.unsupported", rb"# v[23] git bundle\n[-@0-9a-f]", rewritable=False),
    "git-pack": Kind("containers.unsupported", rb"PACK\0\0\0[\2\3]", rewritable=False),
    "event-stream": Kind(
        "containers.events", rb"[\0\x01]...\0[\0\x01]......{0,200}?:(?:event|message)-type\x07", stream=True
    ),
}
_MARKED = [name for name, kind in KINDS.items() if kind.magic]
_MAGIC = b"|".join(b"(" + KINDS[name].magic + b")" for name in _MARKED)
# Nearly every text is told from a container by its first bytes, with no pattern compiled.
_TEXT = bytes(range(32, 127)) + b"\t\r\n"
_TEXT_STARTS = (b"PK", b"BZ", b"Ra", b"x^", b"# v2", b"# v3", b"PACK", *FORMAT_TEXT_STARTS)
_TAR_BLOCK, _TAR_CHECKSUM = 512, slice(148, 156)
_GUESSED = ("msgpack", "pickle")  # These have no sure mark, and a long Brotli stream can read as MessagePack.
_BY_CODING: dict[str | None, str] = {"br": "brotli", "deflate": "deflate"}
_BY_SUFFIX = {f".{coding}": kind for coding, kind in _BY_CODING.items()}


def kind_of(head: bytes, name: str, coding: str | None) -> str | None:
    """The container that these first bytes declare. Brotli and raw deflate have none: a name or a header tells."""
    if head.find(0, 0, _TAR_CHECKSUM.stop + 1) >= 0 and _is_tar(head):
        return "tar"
    suffix = name[name.rfind(".") :].lower()
    may_be_marked = head.startswith(_TEXT_STARTS) or head[:4].strip(_TEXT)
    marked = None
    if may_be_marked or suffix in PICKLE_SUFFIXES:
        marked = format_of(head, name) or _marked_kind(head, coding)
    if marked and marked not in _GUESSED:
        return marked
    return _told_kind(head, suffix, coding) or marked


def _told_kind(head: bytes, suffix: str, coding: str | None) -> str | None:
    told = _BY_CODING.get(coding) or _BY_SUFFIX.get(suffix)
    if not told or starts_like_text(head):
        return None
    from .unmarked import is_packed

    return told if coding not in _BY_CODING or is_packed(head, told) else None


def _marked_kind(head: bytes, coding: str | None) -> str | None:
    if found := re.match(_MAGIC, head, re.DOTALL):
        return _MARKED[(found.lastindex or 1) - 1]
    if head[1:4] == SKIPPABLE_FRAME and head[0] >> 4 == 5:
        following = head[8 + int.from_bytes(head[4:8], "little") :]
        return "lz4" if following.startswith(b"\x04\x22") else "zstd"
    if has_zlib_header(head) and not starts_like_text(head):
        from .unmarked import is_zlib

        return "deflate" if coding == "deflate" or is_zlib(head) else None
    return None


def _is_tar(head: bytes) -> bool:
    """By the ustar mark or, since the oldest format and a volume's label have none, by the header's checksum."""
    if head[257:263] in (b"ustar\0", b"ustar "):
        return True
    digits = head[_TAR_CHECKSUM].strip(b" \0")
    if len(head) < _TAR_BLOCK or not digits or digits.strip(b"01234567"):
        return False
    return int(digits, 8) == sum(head[:_TAR_BLOCK]) - sum(head[_TAR_CHECKSUM]) + sum(b" " * 8)


def module_for(kind: str) -> Container:
    return import_module(f"..{KINDS[kind].module}", __package__)


def is_media(name: str) -> bool:
    from identify.identify import tags_from_filename

    return not tags_from_filename(name).isdisjoint(("image", "audio", "video"))
