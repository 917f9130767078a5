"""mitmproxy's captures. A row is a flow, and each of its bodies is a part of its own.

Every value is a typed netstring: its size, a colon, its bytes, and one character for its type.
"""

from __future__ import annotations

import io
from collections.abc import Iterator
from typing import IO, Any, NamedTuple

from ..containers.content import Content, Edits, Limits, Part
from .changes import changes_by
from .rows import Rows, gathered, row_parts
from .values import SIZE_OF_A_COLLECTION, Applied, HttpBody, exactly, record, text_or_bytes

_LIST, _DICT, _BYTES, _TEXT = b"]", b"}", b",", b";"
_OTHER_TYPES = b"#^!~"  # An integer, a float, a boolean and None.
_LONGEST_SIZE = 12


class _Value(NamedTuple):
    mark: bytes  # Of its type.
    data: bytes  # Empty for a list or a dict.
    items: list[_Value]  # Those of a dict are its keys and its values in turn.


def parts(content: Content, kind: str, limits: Limits) -> Iterator[Part]:
    yield from row_parts(_all_rows(content.seekable(), limits), limits)


def rebuild(content: Content, kind: str, edits: Edits) -> Iterator[bytes]:
    file = content.seekable()
    with changes_by(edits, _all_rows(file, Limits())) as changes:
        for flow, _ in _flows(file, Limits()):
            yield _written(_changed(flow, changes.applied))


def _all_rows(file: IO[bytes], limits: Limits) -> Iterator[Rows]:
    return gathered((_plain(flow), size) for flow, size in _flows(file, limits))


def _flows(file: IO[bytes], limits: Limits) -> Iterator[tuple[_Value, int]]:
    """Each with its size."""
    start, end = 0, file.seek(0, io.SEEK_END)
    while start < end:
        file.seek(start)
        flow = _read(file, limits)
        size = file.tell() - start
        start += size
        yield flow, size


def _read(file: IO[bytes], limits: Limits) -> _Value:
    limits.hold(SIZE_OF_A_COLLECTION)
    before = file.tell()
    digits = file.read(_LONGEST_SIZE + 1).partition(b":")[0]
    if not digits.isdigit():
        raise ValueError
    start = before + len(digits) + 1
    end = start + int(digits)
    file.seek(end)
    mark = exactly(file, 1)
    file.seek(start)
    if mark in (_LIST, _DICT):
        value = _Value(mark, b"", [])
        while file.tell() < end:
            value.items.append(_read(file, limits))
    elif mark in _BYTES + _TEXT + _OTHER_TYPES:
        value = _Value(mark, exactly(file, end - start), [])
    else:
        raise ValueError
    if file.tell() != end:
        raise ValueError
    file.seek(end + 1)
    return value


def _fields(value: _Value) -> dict[bytes, _Value]:
    if value.mark != _DICT:
        return {}
    return {key.data: item for key, item in zip(value.items[::2], value.items[1::2], strict=True)}


def _headers(message: dict[bytes, _Value]) -> list[list[_Value]]:
    """Each is a name and a value."""
    return [header.items for header in message[b"headers"].items]


def _is_a_message(fields: dict[bytes, _Value]) -> bool:
    """A request or a response. A body that mitmproxy has only streamed is None."""
    return b"headers" in fields and b"content" in fields


def _plain(value: _Value) -> Any:
    if value.mark == _LIST:
        return list(map(_plain, value.items))
    if value.mark != _DICT:
        return _plain_scalar(value)
    row = record(zip(map(_plain, value.items[::2]), map(_plain, value.items[1::2]), strict=True))
    fields = _fields(value)
    if _is_a_message(fields):
        headers = [(name.data.lower(), text.data) for name, text in _headers(fields)]
        row["headers"] = record(headers)
        row["content"] = body = HttpBody(fields[b"content"].data)
        if coding := dict(headers).get(b"content-encoding"):
            body.coding = coding.strip().lower().decode(errors="replace")
    return row


def _plain_scalar(value: _Value) -> str | bytes | None:
    if value.mark == _TEXT:
        return text_or_bytes(value.data)
    return value.data if value.mark == _BYTES else None


def _changed(value: _Value, applied: Applied) -> _Value:
    """With the Content-Length of a changed body corrected, since mitmproxy replays it as it is recorded."""
    new = _Value(value.mark, applied(value.data), [_changed(item, applied) for item in value.items])
    fields = _fields(new)
    if _is_a_message(fields):
        old_size, new_size = len(_fields(value)[b"content"].data), len(fields[b"content"].data)
        for header in _headers(fields):
            name, text = header
            if name.data.lower() == b"content-length" and text.data == b"%d" % old_size:
                header[1] = text._replace(data=b"%d" % new_size)
    return new


def _written(value: _Value) -> bytes:
    data = value.data + b"".join(map(_written, value.items))
    return b"%d:%s%s" % (len(data), data, value.mark)
