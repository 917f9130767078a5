"""Reads git objects one by one, and collects new ones in a pack, which the repository gets at once or not at all."""

from __future__ import annotations

import hashlib
import os
import struct
import subprocess
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, suppress
from functools import cached_property
from itertools import chain
from tempfile import TemporaryFile

from ..containers.content import Content, chunks_between
from ..sources.git.run import GitError, answer, started, top_level

# The layout is that of gitformat-pack(5).
_PACK_HEADER = struct.Struct(">4sII")
_PACK_VERSION = 2
_KIND_NUMBERS = {"commit": 1, "tree": 2, "blob": 3, "tag": 4}
_MORE = 0x80
_MOST_LOOSE = 100  # As after a fetch, fewer objects than this are kept loose, so that packs do not pile up.


class Store:
    def __init__(self) -> None:
        self._hash = "sha256" if answer("rev-parse", "--show-object-format") == "sha256" else "sha1"
        self.id_size = hashlib.new(self._hash).digest_size  # In bytes, as a tree holds an id.
        self._stack = ExitStack()
        self._entries = self._stack.enter_context(TemporaryFile())  # noqa: SIM115 - `close` ends it.
        self._added: dict[str, tuple[str, int, int]] = {}  # Each one's kind, and where its data starts and ends.

    def close(self) -> None:
        self._stack.close()

    def read(self, object_id: str) -> tuple[str, bytes]:
        """The kind and the data of an object that is in the repository, or was added here."""
        if object_id in self._added:
            kind, start, end = self._added[object_id]
            return kind, zlib.decompress(b"".join(chunks_between(self._entries, start, end)))
        requests, replies = self._reader.stdin, self._reader.stdout
        assert requests is not None and replies is not None
        requests.write(f"{object_id}\n".encode())
        requests.flush()
        _, _, description = replies.readline().decode().partition(" ")
        kind, _, size = description.partition(" ")
        if not size or len(data := replies.read(int(size))) < int(size) or replies.read(1) != b"\n":
            raise GitError(f"git could not read object {object_id}")
        return kind, data

    def add(self, kind: str, data: bytes) -> str:
        """Returns the new object's id."""
        return self._add(kind, (data,), len(data))

    def add_file(self, content: Content) -> str:
        """No filter runs, since what git holds has been through them already."""
        size = content.size()
        return self._add("blob", content.chunks(), size)

    def add_to_lfs(self, content: Content) -> str:
        """Git LFS gets the content at once. Returns the id of its pointer."""
        return self.add("blob", _fed(("lfs", "clean"), content.chunks()))

    def _add(self, kind: str, chunks: Iterable[bytes], size: int) -> str:
        digest = hashlib.new(self._hash, f"{kind} {size}\0".encode())
        # A tree is mostly ids, which do not compress.
        compressor = zlib.compressobj(zlib.Z_NO_COMPRESSION if kind == "tree" else zlib.Z_BEST_SPEED)
        before = self._entries.seek(0, os.SEEK_END)
        start = before + self._entries.write(_entry_header(kind, size))
        for chunk in chunks:
            digest.update(chunk)
            self._entries.write(compressor.compress(chunk))
        self._entries.write(compressor.flush())
        object_id = digest.hexdigest()
        if object_id in self._added:
            self._entries.truncate(before)
        else:
            self._added[object_id] = kind, start, self._entries.tell()
        return object_id

    def save(self) -> None:
        """No ref leads to the objects yet, so git collects them as garbage if none ever does."""
        if not self._added:
            return
        command = ("unpack-objects", "-q") if len(self._added) < _MOST_LOOSE else ("index-pack", "--stdin")
        # Below the top of a work tree, index-pack would make a new `.git` folder there.
        _fed(("-C", top_level(), *command), self._pack())

    def _pack(self) -> Iterator[bytes]:
        header = _PACK_HEADER.pack(b"PACK", _PACK_VERSION, len(self._added))
        checksum = hashlib.new(self._hash)
        for chunk in chain([header], chunks_between(self._entries, 0, self._entries.seek(0, os.SEEK_END))):
            checksum.update(chunk)
            yield chunk
        yield checksum.digest()

    @cached_property
    def _reader(self) -> subprocess.Popen[bytes]:
        return self._stack.enter_context(started(("cat-file", "--batch"), subprocess.PIPE, stderr=subprocess.DEVNULL))


def _fed(command: Sequence[str], chunks: Iterable[bytes]) -> bytes:
    with started(command, subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        assert process.stdin is not None
        with suppress(BrokenPipeError):  # The exit status tells.
            process.stdin.writelines(chunks)
        output, _ = process.communicate()
    if process.returncode:
        raise GitError("git could not store the new content")
    return output


def _entry_header(kind: str, size: int) -> bytes:
    """The kind and the size's lowest four bits, and then seven bits a byte."""
    header = bytearray([_KIND_NUMBERS[kind] << 4 | size & 0x0F])
    size >>= 4
    while size:
        header[-1] |= _MORE
        header.append(size & 0x7F)
        size >>= 7
    return bytes(header)
