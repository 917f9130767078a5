"""The blobs that a scrub has replaced."""

from __future__ import annotations

import io
from collections.abc import Callable, Iterable, Iterator
from typing import IO, NamedTuple

KEY_DIGITS = 15  # A placeholder shows so many hex digits of the fingerprint.
_MOST_IN_MEMORY = 32 * 1024 * 1024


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
        self._lines: IO[bytes] = io.BytesIO()
        self._starts: list[int] = []

    def add(self, original: Original) -> None:
        if original.key in self._keys:
            return
        self._keys.add(original.key)
        self._starts.append(self._lines.seek(0, io.SEEK_END))
        if self._starts[-1] > _MOST_IN_MEMORY and isinstance(self._lines, io.BytesIO):
            from tempfile import TemporaryFile  # It is slow to load, and few files need it.

            held, self._lines = self._lines, TemporaryFile()  # noqa: SIM115 - `close` ends it.
            self._lines.write(held.getbuffer())
        self._lines.write(f"{original.key} {original.form} ".encode() + original.written + b"\n")

    def __getitem__(self, number: int) -> Original:
        self._lines.seek(self._starts[number])
        key, form, written = self._lines.readline()[:-1].split(b" ", 2)
        return Original(key.decode(), form.decode(), written)

    def __iter__(self) -> Iterator[Original]:
        return map(self.__getitem__, range(len(self._starts)))

    def close(self) -> None:
        self._lines.close()
