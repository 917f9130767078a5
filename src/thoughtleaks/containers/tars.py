"""Tar archives. Members are read as a stream and never extracted."""

from __future__ import annotations

import tarfile
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from typing import IO

from .content import CHUNK, Content, Edits, Limits, Part, UnopenedError, chunks_between

_SIZE, _CHECKSUM = slice(124, 136), slice(148, 156)
_LARGEST_OCTAL = 8**11 - 1


def parts(content: Content, kind: str, limits: Limits) -> Iterator[Part]:
    stream = _Watched(content.stream())
    with tarfile.TarFile(fileobj=stream) as archive:  # type: ignore[arg-type]
        for index, info in enumerate(archive):
            limits.count_members(1)
            # As tar does, tarfile takes a member of an unknown type for a file.
            member = None if info.islnk() or info.issym() else archive.extractfile(info)
            if not member or not info.size:
                continue
            chunks = iter(partial(member.read, CHUNK), b"") if info.issparse() else _stored(stream, info)
            yield Part(index, chunks, info.name, unpacked=info.issparse())
    # tarfile takes a damaged header, or the gap before a second archive, for the end.
    if stream.last.strip(b"\0") or any(chunk.strip(b"\0") for chunk in iter(lambda: stream.read(CHUNK), b"")):
        raise tarfile.ReadError


def _stored(stream: _Watched, info: tarfile.TarInfo) -> Iterator[bytes]:
    """A member's bytes. tarfile's own reader would drop what there is of a truncated one."""
    left = info.size
    while left > 0 and (chunk := stream.read(min(left, CHUNK))):
        left -= len(chunk)
        yield chunk


class _Watched:
    """A stream that seeks only forward, and refuses the huge read that a forged header asks for."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream
        self._at = 0
        self.last = b""

    def tell(self) -> int:
        return self._at

    def read(self, size: int) -> bytes:
        if not 0 <= size <= 16 * CHUNK:
            raise tarfile.ReadError
        self.last = self._stream.read(size)
        self._at += len(self.last)
        return self.last

    def seek(self, to: int) -> None:
        if to < self._at:
            raise tarfile.ReadError
        while self._at < to and self.read(min(to - self._at, CHUNK)):
            pass

    def seekable(self) -> bool:
        return True


def rebuild(content: Content, kind: str, edits: Edits) -> Iterator[bytes]:
    """Replaces the edited members and keeps all other bytes."""
    size, file = content.size(), content.seekable()
    with tarfile.TarFile(fileobj=file) as archive:
        edited = [(info, edits[index]) for index, info in enumerate(archive) if index in edits]
    done = 0
    for info, edit in edited:
        if info.issparse():
            raise UnopenedError("has a sparse member, which cannot be rewritten")
        start, end = info.offset_data, info.offset_data + info.size
        yield from chunks_between(file, done, info.offset)
        header = b"".join(chunks_between(file, info.offset, start))
        with closing(Content.kept(edit(Content.of(chunks_between(file, start, end))))) as new:
            yield header if new.size() == info.size else _resized(header, info, new.size())
            yield from new.chunks()
            yield bytes(-new.size() % tarfile.BLOCKSIZE)
        done = end + -end % tarfile.BLOCKSIZE
    yield from chunks_between(file, done, size)


def _resized(headers: bytes, info: tarfile.TarInfo, size: int) -> bytes:
    """A member's own header is its last, after those that give a long name or extended attributes."""
    if "size" in info.pax_headers or size > _LARGEST_OCTAL:
        info.size = size
        info.pax_headers = {key: value for key, value in info.pax_headers.items() if key != "size"}
        return info.tobuf(tarfile.PAX_FORMAT)
    own = bytearray(headers[-tarfile.BLOCKSIZE :])
    own[_SIZE], own[_CHECKSUM] = b"%011o\0" % size, b" " * 8
    own[_CHECKSUM] = b"%06o\0 " % sum(own)
    return headers[: -tarfile.BLOCKSIZE] + own
