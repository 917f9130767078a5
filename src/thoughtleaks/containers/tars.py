"""Tar archives. Members are read as a stream and never extracted."""

from __future__ import annotations

import io
import tarfile
from collections.abc import Iterator
from typing import IO

from .content import CHUNK, Content, Count, Edits, Part, UnopenedError


def parts(content: Content, kind: str, count: Count) -> Iterator[Part]:
    stream = _Watched(content.stream())
    with tarfile.TarFile(fileobj=stream) as archive:  # type: ignore[arg-type]
        for index, info in enumerate(archive):
            count(1)
            if info.isreg() and (member := archive.extractfile(info)):
                chunks = iter(lambda: member.read(CHUNK), b"") if info.issparse() else _stored(stream, info)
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


def rebuild(data: bytes, kind: str, edits: Edits) -> bytes:
    """Replaces the edited members and keeps all other bytes."""
    pieces: list[bytes] = []
    done = 0
    with tarfile.TarFile(fileobj=io.BytesIO(data)) as archive:
        for index, info in enumerate(archive):
            if index not in edits:
                continue
            if info.issparse():
                raise UnopenedError("has a sparse member, which cannot be rewritten")
            start, old_size = info.offset_data, info.size
            text = edits[index](data[start : start + old_size])
            header = data[info.offset : start]
            if len(text) != old_size:
                info.size = len(text)
                info.pax_headers = {key: value for key, value in info.pax_headers.items() if key != "size"}
                is_gnu = data[start - 255 : start - 248] == b"ustar  "
                header = info.tobuf(tarfile.GNU_FORMAT if is_gnu else tarfile.PAX_FORMAT)
            pieces += (data[done : info.offset], header, text, bytes(-len(text) % tarfile.BLOCKSIZE))
            done = start + old_size + -old_size % tarfile.BLOCKSIZE
    return b"".join((*pieces, data[done:]))
