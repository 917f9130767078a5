"""The vault: the blobs that were taken out of a repository's files, kept so that they can be put back.

It is a stored format. Version 1 is the file `thoughtleaks/vault/v1` in the common git directory. Lines are only
ever appended to it, one for each blob:

    KEY FORM BLOB CHECKSUM

KEY is the first 15 hex digits of the fingerprint, which a placeholder shows. FORM is `base64`, `hex`, `literal`
or `numbers`. BLOB is the blob as it was written, without its padding and line breaks. CHECKSUM is the CRC-32
of all before the last space, as 8 hex digits. Of several lines with one key, the last counts.
"""

from __future__ import annotations

import os
import sys
from binascii import crc32
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import IO

from ..records import ThoughtleaksError, reason_of
from ..scrubber import KEY_DIGITS, Original

_FOLDERS = ("thoughtleaks", "vault")
_FILE = "v1"


class VaultError(ThoughtleaksError):
    """The vault could not be read or written, or one of its entries is damaged."""


class Vault:
    def __init__(self, git_directory: str | os.PathLike[str]) -> None:
        """Takes the common git directory, and touches nothing yet."""
        self._git_directory = os.path.abspath(git_directory)
        self.path = os.path.join(self._git_directory, *_FOLDERS, _FILE)
        self._offsets: dict[bytes, int] = {}  # Of each key's last line.
        self._indexed = 0  # Where the last whole line ends.
        self._synced = 0  # So many bytes are known to be on the disk.

    def save(self, originals: Iterable[Original], *, durable: bool = True) -> None:
        """When this returns, each blob is in the vault and undamaged. If `durable`, it also survives a power cut."""
        try:
            with self._opened_to_append() as file, _locked(file), open(self.path, "rb") as reader:
                self._append(file, reader, originals)
                file.flush()
                if durable:
                    self._sync(file)
        except OSError as error:
            self._forget()  # Some of the lines that were counted may never have arrived.
            raise VaultError(f"the vault {self.path} could not be written: {reason_of(error)}") from None

    def load(self, key: str) -> Original | None:
        """The blob whose placeholder shows `key`, or None if the vault lacks it."""
        try:
            with open(self.path, "rb") as file:
                self._index(file)
                line = self._line_of(file, key)
        except FileNotFoundError:
            return None
        except OSError as error:
            raise VaultError(f"the vault {self.path} could not be read: {reason_of(error)}") from None
        if line is None:
            return None
        if original := _parsed(line, key):
            return original
        raise VaultError(
            f"the entry {key} in the vault {self.path} is damaged; to mend it, scrub a file that still has that blob"
        )

    def _forget(self) -> None:
        self._offsets, self._indexed, self._synced = {}, 0, 0

    def _line_of(self, file: IO[bytes], key: str) -> bytes | None:
        offset = self._offsets.get(key.encode())
        if offset is None:
            return None
        file.seek(offset)
        return file.readline()

    def _index(self, file: IO[bytes]) -> None:
        """Reads what has been appended since the last look, by any process."""
        size = file.seek(0, os.SEEK_END)
        if size < self._indexed:  # The user has deleted the vault meanwhile.
            self._forget()
        if size == self._indexed:
            return
        file.seek(self._indexed)
        for line in file:
            if not line.endswith(b"\n"):  # It is still being written, or was cut short.
                return
            self._offsets[line[:KEY_DIGITS]] = self._indexed
            self._indexed += len(line)

    def _append(self, file: IO[bytes], reader: IO[bytes], originals: Iterable[Original]) -> None:
        self._index(reader)
        if reader.seek(0, os.SEEK_END) > self._indexed:  # A kill or a full disk has cut the last line short.
            file.write(b"\n")
            file.flush()
            self._index(reader)
        for original in originals:
            if not self._holds(reader, original.key):
                line = _line(original)
                file.write(line)
                self._offsets[original.key.encode()] = self._indexed
                self._indexed += len(line)

    def _holds(self, file: IO[bytes], key: str) -> bool:
        line = self._line_of(file, key)
        return line is not None and _parsed(line, key) is not None

    def _sync(self, file: IO[bytes]) -> None:
        """Also covers the lines of a process that was killed before it got here."""
        if self._synced == self._indexed:
            return
        os.fsync(file.fileno())
        if not self._synced:
            self._sync_folders()
        self._synced = self._indexed

    def _sync_folders(self) -> None:
        """A new file is only as safe as the entries that lead to it."""
        if sys.platform == "win32":
            return
        for depth in range(len(_FOLDERS) + 1):
            folder = os.open(os.path.join(self._git_directory, *_FOLDERS[:depth]), os.O_RDONLY)
            try:
                os.fsync(folder)
            except OSError:  # Some network file systems cannot do this for a folder.
                pass
            finally:
                os.close(folder)

    def _opened_to_append(self) -> IO[bytes]:
        os.makedirs(os.path.dirname(self.path), mode=0o700, exist_ok=True)
        return open(self.path, "ab", opener=lambda path, flags: os.open(path, flags, 0o600))


def _line(original: Original) -> bytes:
    entry = f"{original.key} {original.form} ".encode() + original.written
    return b"%s %08x\n" % (entry, crc32(entry))


def _parsed(line: bytes, key: str) -> Original | None:
    """None if the line is damaged."""
    entry, _, checksum = line.rpartition(b" ")
    if checksum != b"%08x\n" % crc32(entry) or not entry.startswith(key.encode()):
        return None
    form, _, written = entry[KEY_DIGITS + 1 :].partition(b" ")
    return Original(key, form.decode(), written)


# One process saves at a time. The system ends a lock with its process, so a kill leaves none behind.
if sys.platform == "win32":  # pragma: no cover - The suite measures Linux.
    import msvcrt
    import time

    _PAUSE, _MOST_PAUSES = 0.01, 6000

    @contextmanager
    def _locked(file: IO[bytes]) -> Iterator[None]:
        """Windows keeps readers out of a locked range, so the lock is on a file of its own."""
        with open(f"{file.name}.lock", "ab") as lock:
            _wait_for(lock)
            try:
                yield
            finally:
                msvcrt.locking(lock.fileno(), msvcrt.LK_UNLCK, 1)

    def _wait_for(lock: IO[bytes]) -> None:
        """The system's own wait tries only once a second, and gives up after ten."""
        for _ in range(_MOST_PAUSES):
            with suppress(OSError):
                return msvcrt.locking(lock.fileno(), msvcrt.LK_NBLCK, 1)
            time.sleep(_PAUSE)
        raise TimeoutError(0, "another process has held it for a minute")

else:
    import fcntl

    @contextmanager
    def _locked(file: IO[bytes]) -> Iterator[None]:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield
