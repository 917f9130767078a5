"""Rows as text, one a line, so that a column's name is its value's key. For SQLite and Parquet."""

from __future__ import annotations

from base64 import b64encode
from collections.abc import Iterable, Iterator, Mapping

from ..detector import is_rare_key
from .content import CHUNK, Part
from .kinds import kind_of

_ONE_LINE = bytes.maketrans(b"\r\n", b"  ")


def row_parts(rows: Iterable[Mapping[str, object]], member: str | None) -> Iterator[Part]:
    """Batches of rows, and apart from them each cell that is binary or a container."""
    lines: list[bytes] = []
    size = first = 0
    for number, row in enumerate(rows):
        apart: list[bytes] = []
        lines.append(_rendered(row, "", apart) + b"\n")
        size += len(lines[-1])
        for cell in apart:
            yield Part(0, iter((cell,)), member, number)
        if size >= CHUNK:
            yield Part(0, iter(lines), member, first)
            lines, size, first = [], 0, number + 1
    yield Part(0, iter(lines), member, first)


def _rendered(value: object, key: str, apart: list[bytes]) -> bytes:
    if isinstance(value, str):
        value = value.encode(errors="replace")
    if isinstance(value, bytes):
        return b'"' + _cell(value, key, apart) + b'"'
    if isinstance(value, Mapping):
        pairs = (b'"%s": %s' % (str(name).encode(), _rendered(item, str(name), apart)) for name, item in value.items())
        return b"{" + b", ".join(pairs) + b"}"
    if isinstance(value, (list, tuple)):
        if len(value) == 2 and isinstance(value, tuple):  # An entry of a Parquet map.
            return _rendered({value[0]: value[1]}, key, apart)[1:-1]
        return b"[" + b", ".join(_rendered(item, key, apart) for item in value if not isinstance(item, float)) + b"]"
    return b"true" if value is True else b"null"


def _cell(value: bytes, key: str, apart: list[bytes]) -> bytes:
    if len(value) < 20:
        return value.translate(_ONE_LINE, b"\0")
    is_text = _is_text(value)
    if not is_text and is_rare_key(key):
        return b64encode(value)  # Gemini's SDK holds a signature as bytes.
    if not is_text or kind_of(value, "", None):
        apart.append(value)
    elif b"\n" in value:  # It would shift the rows after it.
        apart.append(b'{"%s": "%s"}' % (key.encode(), value))
    else:
        return value
    return b""


def _is_text(value: bytes) -> bool:
    return b"\0" not in value and (value.isascii() or "\ufffd" not in value.decode(errors="replace"))
