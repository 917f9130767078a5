"""The blobs that a scrub has replaced."""

from __future__ import annotations

import io
from collections.abc import Callable, Iterable, Iterator
from tempfile import TemporaryFile
from typing import IO, NamedTuple

from ..containers.concurrent_reading import view_of

KEY_DIGITS = 15  # A placeholder shows so many hex digits of the fingerprint.
_MOST_IN_MEMORY = 8 * 1024 * 1024


class Original(NamedTuple):
    """A blob, with all that it takes to put it back."""

    key: str  # What its placeholder shows of the fingerprint.
    form: str  # As the detector names it.
    written: bytes  # With its alphabet and escapes, and without its padding and line breaks.

    def __repr__(self) -> str:
        return f"Original({self.key})"


Keep = Callable[[Iterable[Original]], None]
Load = Callable[[str], Original | None]


class Originals:
    """Holds each blob once. They can be most of a large file, and then wait in a nameless temporary one."""

    def __init__(self) -> None:
        self._keys: set[str] = set()
        self.sure: set[str] = set()  # The keys of those that are blobs with high confidence.
        self._entries: IO[bytes] = io.BytesIO()
        self._starts = [0]  # Of each entry, and of the next one.

    def add(self, original: Original, *, is_sure: bool = True) -> None:
        if is_sure:
            self.sure.add(original.key)
        if original.key in self._keys:
            return
        self._keys.add(original.key)
        if self._entries.seek(0, io.SEEK_END) > _MOST_IN_MEMORY and isinstance(self._entries, io.BytesIO):
            held, self._entries = self._entries, TemporaryFile()  # noqa: SIM115 - `close` ends it.
            self._entries.write(held.getbuffer())
        self._entries.write(f"{original.key} {original.form} ".encode() + original.written)
        self._starts.append(self._entries.tell())

    def for_workers(self) -> Originals | None:
        """The same, for several processes to read at once, if this system can do that."""
        view = view_of(self._entries)
        if view is None:
            return None
        copy = Originals()
        copy._entries, copy._starts, copy.sure = view, self._starts, self.sure
        return copy

    def __getitem__(self, number: int) -> Original:
        start = self._entries.seek(self._starts[number])
        key, form, written = self._entries.read(self._starts[number + 1] - start).split(b" ", 2)
        return Original(key.decode(), form.decode(), written)

    def __iter__(self) -> Iterator[Original]:
        return map(self.__getitem__, range(len(self._starts) - 1))

    def close(self) -> None:
        self._entries.close()
