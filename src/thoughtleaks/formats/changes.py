"""What the edits do to the rows, as a table from old values to new ones.

A writer need not know where a value stood in the rows. It looks up each text or bytes that its
format stores, which also reaches a value that is stored once and used by many rows.
"""

from __future__ import annotations

import json
import sqlite3
from base64 import b64decode
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from hashlib import sha256

from ..containers.content import Content, Edits, Limits, UnopenedError
from .rows import RAW_PREFIX, Rows, row_parts

_SHORTEST_CHANGED = 16  # A shorter value, such as the last piece of a blob, may equal one that is no blob.


class Changes:
    """The values are kept in a nameless temporary database, since they can be most of a large file."""

    def __init__(self, store: sqlite3.Connection) -> None:
        self._store = store
        self._sizes: set[int] = set()  # Of the old values. Most others are told by their size alone.
        store.execute("create table changes(old blob primary key, new blob)")

    def __bool__(self) -> bool:
        return bool(self._sizes)

    def add(self, old: bytes, new: bytes) -> None:
        if len(old) < _SHORTEST_CHANGED:
            raise UnopenedError("holds a blob that is split over several values")
        self._sizes.add(len(old))
        self._store.execute("insert or ignore into changes values (?, ?)", (sha256(old).digest(), new))

    def applied(self, value: bytes) -> bytes:
        """The new value, or the same one. Text is given as UTF-8."""
        if len(value) not in self._sizes:
            return value
        found = self._store.execute("select new from changes where old = ?", (sha256(value).digest(),)).fetchone()
        return found[0] if found else value


@contextmanager
def changes_by(edits: Edits, all_rows: Iterable[Rows]) -> Iterator[Changes]:
    with closing(sqlite3.connect("")) as store:
        changes = Changes(store)
        for part in row_parts(all_rows, Limits()):
            if part.index not in edits:
                continue
            old = b"".join(part.chunks)
            new = b"".join(edits[part.index](Content(old)))
            if part.is_cell:
                changes.add(old, new)
                continue
            for old_value, new_value in _changed_values(old, new):
                changes.add(old_value, new_value)
        yield changes


def _changed_values(old_text: bytes, new_text: bytes) -> Iterator[tuple[bytes, bytes]]:
    try:
        for old_line, new_line in zip(old_text.split(b"\n"), new_text.split(b"\n"), strict=True):
            if old_line != new_line:
                yield from _differences(_parsed(old_line), _parsed(new_line))
    except ValueError:
        raise UnopenedError("holds a blob that is not within one text value") from None


def _parsed(line: bytes) -> object:
    """With each dict as a list of its keys and values, since a key can repeat, and can hold a blob.

    NaN is read as a text, to be equal to itself.
    """
    text = line.decode(errors="surrogatepass")
    return json.loads(
        text, parse_constant=str, object_pairs_hook=lambda pairs: [item for pair in pairs for item in pair]
    )


def _differences(old: object, new: object) -> Iterator[tuple[bytes, bytes]]:
    if isinstance(old, list) and isinstance(new, list):
        for pair in zip(old, new, strict=True):
            yield from _differences(*pair)
    elif old == new:
        return
    elif isinstance(old, str) and isinstance(new, str):
        yield old.encode(errors="surrogatepass"), new.encode(errors="surrogatepass")
        if old.startswith(RAW_PREFIX):
            yield b64decode(old.removeprefix(RAW_PREFIX)), b64decode(new.removeprefix(RAW_PREFIX))
    else:
        raise ValueError
