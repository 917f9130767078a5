"""New git objects, collected in a temporary file as the pack that gitformat-pack(5) describes."""

from __future__ import annotations

import hashlib
import os
import struct
import zlib
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import IO, NamedTuple

from ..containers.content import chunks_between
from .deltas import MORE, Delta, seven_bits_a_byte

_VERSION = 2
_KIND_NUMBERS = {"commit": 1, "tree": 2, "blob": 3, "tag": 4, "delta": 7}
_MOST_DELTAS_IN_A_ROW = 50  # As in git's own packs.
_LARGEST_DELTA = 4096  # Each stays in memory.


class Tree(NamedTuple):
    id: str
    data: bytes


class _Whole(NamedTuple):
    kind: str
    start: int  # Of its compressed data, in the file.
    end: int


class _Derived(NamedTuple):
    base: str
    delta: Delta
    in_a_row: int


class Pack:
    def __init__(self, algorithm: str, file: IO[bytes]) -> None:
        self.id_size = hashlib.new(algorithm).digest_size  # In bytes, as a tree holds an id.
        self.entries: dict[str, _Whole | _Derived] = {}
        self._algorithm = algorithm
        self._file = file

    def size(self) -> int:
        return self._file.seek(0, os.SEEK_END)

    def read(self, object_id: str) -> tuple[str, bytes]:
        entry = self.entries[object_id]
        if isinstance(entry, _Derived):
            kind, base = self.read(entry.base)
            return kind, entry.delta.applied_to(base)
        return entry.kind, zlib.decompress(b"".join(chunks_between(self._file, entry.start, entry.end)))

    def add(self, kind: str, data: bytes) -> str:
        """Returns the new object's id."""
        return self.add_chunks(kind, (data,), len(data))

    def add_chunks(self, kind: str, chunks: Iterable[bytes], size: int) -> str:
        digest = hashlib.new(self._algorithm, f"{kind} {size}\0".encode())
        # A tree is mostly ids, which do not compress.
        compressor = zlib.compressobj(zlib.Z_NO_COMPRESSION if kind == "tree" else zlib.Z_BEST_SPEED)
        before = self.size()
        start = before + self._file.write(_entry_header(kind, size))
        for chunk in chunks:
            digest.update(chunk)
            self._file.write(compressor.compress(chunk))
        self._file.write(compressor.flush())
        object_id = digest.hexdigest()
        if object_id in self.entries:
            self._file.truncate(before)
        else:
            self.entries[object_id] = _Whole(kind, start, self._file.tell())
        return object_id

    def add_tree(self, data: bytes, last: Tree | None) -> Tree:
        """Keeps only what differs from the folder's `last` tree, since a large folder seldom changes much."""
        if last is None:
            return Tree(self.add("tree", data), data)
        delta, base = Delta.between(last.data, data), self.entries[last.id]
        in_a_row = base.in_a_row + 1 if isinstance(base, _Derived) else 1
        if len(delta.middle) > _LARGEST_DELTA or in_a_row > _MOST_DELTAS_IN_A_ROW:
            return self.add_tree(data, None)
        object_id = hashlib.new(self._algorithm, b"tree %d\0" % len(data) + data).hexdigest()
        if object_id not in self.entries:
            packed = delta.packed(len(last.data))
            self._file.seek(0, os.SEEK_END)
            self._file.write(_entry_header("delta", len(packed)) + bytes.fromhex(last.id) + zlib.compress(packed))
            self.entries[object_id] = _Derived(last.id, delta, in_a_row)
        return Tree(object_id, data)

    def chunks(self) -> Iterator[bytes]:
        """The whole pack."""
        header = struct.pack(">4sII", b"PACK", _VERSION, len(self.entries))
        checksum = hashlib.new(self._algorithm)
        for chunk in chain([header], chunks_between(self._file, 0, self._file.seek(0, os.SEEK_END))):
            checksum.update(chunk)
            yield chunk
        yield checksum.digest()


def _entry_header(kind: str, size: int) -> bytes:
    """The kind and the size's lowest four bits, and then the rest of the size."""
    first, rest = _KIND_NUMBERS[kind] << 4 | size & 0x0F, size >> 4
    return bytes([first | MORE]) + seven_bits_a_byte(rest) if rest else bytes([first])
