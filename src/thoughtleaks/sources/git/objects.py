"""Git objects to content, through one `git cat-file` for many."""

from __future__ import annotations

import subprocess
from collections import deque
from collections.abc import Generator, Iterator, Mapping, Sequence
from typing import IO, NamedTuple

from ...containers.content import CHUNK, Content
from ..pipes import widen
from .run import GitError, git, is_partial_clone, listing, records, started

DESCRIBE = "--batch-check=%(objectname) %(objecttype) %(objectsize) %(rest)"
_WHOLE = 32 * CHUNK  # An object up to this size is read into memory.
NOWHERE = 2**63  # The order of an object that no commit brought in, such as a tag.


class GitObject(NamedTuple):
    id: str
    kind: str
    size: int
    path: str
    order: int = NOWHERE  # Of `commit` in the history, oldest first.
    commit: str = ""  # The first to put it at `path`.
    stored: str = ""  # For a Git LFS pointer, the file that holds its content.
    log: GitObject | None = None  # For a SQLite database, the write-ahead log that is read with it.


def present(named: Mapping[str, str]) -> list[GitObject]:
    """The blobs, commits and tags among the given ids that this repository has, each with its path."""
    ids = list(named)
    if ids and is_partial_clone():
        # Before git 2.45, cat-file tries to fetch each missing object. rev-list can be told not to.
        options = ("--objects", "--no-walk", "--filter=tree:0", "--missing=print", "--ignore-missing", "--stdin")
        listed = {row.partition(" ")[0] for row in records(git("rev-list", *options, lines=ids), b"\n")}
        ids = [name for name in ids if name in listed]
    rows = descriptions(git("cat-file", DESCRIBE, "--buffer", lines=ids)) if ids else []
    return [GitObject(name, kind, size, named[name]) for name, kind, size, _ in rows]


def descriptions(output: bytes) -> list[tuple[str, str, int, str]]:
    """The id, kind, size and path of all but the trees in an answer to DESCRIBE."""
    rows = (row.split(" ", 3) for row in records(output, b"\n"))
    return [(row[0], row[1], int(row[2]), row[3]) for row in rows if row[1] in ("blob", "commit", "tag")]


def contents(objects: Sequence[GitObject]) -> Generator[tuple[GitObject, Content], None, None]:
    """Each content is valid until the next is asked for. For a commit or a tag it is the message."""
    if not objects:
        return
    command = ("cat-file", "--batch", "--buffer")
    with listing(wanted.id for wanted in objects) as ids, started(command, ids, stderr=subprocess.DEVNULL) as process:
        output = process.stdout
        assert output is not None
        widen(output)
        for wanted in objects:
            if output.readline() != f"{wanted.id} {wanted.kind} {wanted.size}\n".encode():
                raise GitError(f"git could not read object {wanted.id}")
            if wanted.size > _WHOLE:
                chunks = _chunks(output, wanted)
                yield wanted, Content.of(chunks)
                deque(chunks, maxlen=0)
            else:
                data = output.read(wanted.size)
                _check_end(output, wanted, wanted.size - len(data))
                yield wanted, Content(data if wanted.kind == "blob" else _message(data))


def _chunks(output: IO[bytes], wanted: GitObject) -> Iterator[bytes]:
    left = wanted.size
    while left and (chunk := output.read(min(left, CHUNK))):
        left -= len(chunk)
        yield chunk
    _check_end(output, wanted, left)


def _check_end(output: IO[bytes], wanted: GitObject, unread: int) -> None:
    if unread or output.read(1) != b"\n":
        raise GitError(f"git could not read object {wanted.id}")


def _message(data: bytes) -> bytes:
    headers, _, message = data.partition(b"\n\n")
    # The merge of a signed tag carries that tag's message among its headers.
    return message + headers[headers.index(b"\nmergetag ") :] if b"\nmergetag " in headers else message
