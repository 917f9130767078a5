"""The blobs that a scrub has replaced."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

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
        from tempfile import SpooledTemporaryFile

        self._keys: set[str] = set()
        self._lines = SpooledTemporaryFile(_MOST_IN_MEMORY)  # noqa: SIM115 - `close` ends it.
        self.size = 0

    def add(self, original: Original) -> None:
        if original.key not in self._keys:
            self._keys.add(original.key)
            self._lines.write(f"{original.key} {original.form} ".encode() + original.written + b"\n")
            self.size += len(original.written)

    def __iter__(self) -> Iterator[Original]:
        self._lines.seek(0)
        for line in self._lines:
            key, form, written = line[:-1].split(b" ", 2)
            yield Original(key.decode(), form.decode(), written)

    def close(self) -> None:
        self._lines.close()
