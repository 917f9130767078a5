"""Reads git objects one by one, and collects new ones in a pack, which the repository gets at once or not at all."""

from __future__ import annotations

import hashlib
import os
import subprocess
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, suppress
from functools import cached_property
from itertools import chain
from tempfile import TemporaryFile
from typing import NamedTuple

from ..containers.content import Content, chunks_between
from ..sources.git.run import GitError, answer, started, top_level
from .packs import DELTA, Delta, entry_header, pack_header

_MOST_LOOSE = 100  # As after a fetch, fewer objects than this are kept loose, so that packs do not pile up.
_MOST_DELTAS_IN_A_ROW = 50  # As in git's own packs.
_LARGEST_DELTA = 4096  # Each stays in memory.


class Version(NamedTuple):
    """A tree that was added to a store."""

    id: str
    data: bytes


class Store:
    def __init__(self) -> None:
        self._hash = "sha256" if answer("rev-parse", "--show-object-format") == "sha256" else "sha1"
        self.id_size = hashlib.new(self._hash).digest_size  # In bytes, as a tree holds an id.
        self._stack = ExitStack()
        self._entries = self._stack.enter_context(TemporaryFile())  # noqa: SIM115 - `close` ends it.
        self._whole: dict[str, tuple[str, int, int]] = {}  # Each one's kind, and where its data starts and ends.
        self._deltas: dict[str, tuple[str, Delta, int]] = {}  # Each with its base, and how many there are in a row.

    def close(self) -> None:
        self._stack.close()

    def read(self, object_id: str) -> tuple[str, bytes]:
        """The kind and the data of an object that is in the repository, or was added here."""
        if object_id in self._deltas:
            base, delta, _ = self._deltas[object_id]
            return "tree", delta.applied_to(self.read(base)[1])
        if object_id in self._whole:
            kind, start, end = self._whole[object_id]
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

    def add_tree(self, data: bytes, last: Version | None) -> Version:
        """Keeps only what differs from the folder's `last` version, since a large folder seldom changes much."""
        if last is None:
            return Version(self.add("tree", data), data)
        delta = Delta.between(last.data, data)
        in_a_row = self._deltas[last.id][2] + 1 if last.id in self._deltas else 1
        if len(delta.middle) > _LARGEST_DELTA or in_a_row > _MOST_DELTAS_IN_A_ROW:
            return self.add_tree(data, None)
        tree = hashlib.new(self._hash, b"tree %d\0" % len(data) + data).hexdigest()
        if not self._has(tree):
            packed = delta.packed(len(last.data))
            self._entries.seek(0, os.SEEK_END)
            self._entries.write(entry_header(DELTA, len(packed)) + bytes.fromhex(last.id) + zlib.compress(packed))
            self._deltas[tree] = last.id, delta, in_a_row
        return Version(tree, data)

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
        start = before + self._entries.write(entry_header(kind, size))
        for chunk in chunks:
            digest.update(chunk)
            self._entries.write(compressor.compress(chunk))
        self._entries.write(compressor.flush())
        object_id = digest.hexdigest()
        if self._has(object_id):
            self._entries.truncate(before)
        else:
            self._whole[object_id] = kind, start, self._entries.tell()
        return object_id

    def _has(self, object_id: str) -> bool:
        return object_id in self._whole or object_id in self._deltas

    def save(self) -> None:
        """No ref leads to the objects yet, so git collects them as garbage if none ever does."""
        count = len(self._whole) + len(self._deltas)
        if not count:
            return
        command = ("unpack-objects", "-q") if count < _MOST_LOOSE else ("index-pack", "--stdin")
        # Below the top of a work tree, index-pack would make a new `.git` folder there.
        _fed(("-C", top_level(), *command), self._pack(pack_header(count)))

    def _pack(self, header: bytes) -> Iterator[bytes]:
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
