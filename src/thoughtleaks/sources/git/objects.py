"""Git objects to content, through one `git cat-file` for many."""

from __future__ import annotations

import subprocess
from collections import deque
from collections.abc import Generator, Iterator, Sequence
from typing import IO, NamedTuple

from ...containers.content import CHUNK, Content
from .run import GitError, git, listing, records, started

DESCRIBE = "--batch-check=%(objectname) %(objecttype) %(objectsize) %(rest)"
_WHOLE = 32 * CHUNK


class GitObject(NamedTuple):
    id: str
    kind: str
    size: int
    path: str


def described(named: dict[str, str]) -> list[GitObject]:
    """The blobs, commits and tags among the given ids, each with its path."""
    objects, missing = parse_descriptions(git("cat-file", DESCRIBE, "--buffer", lines=list(named)))
    if missing:
        raise GitError(f"{missing:,} git objects are missing")
    return [found._replace(path=named[found.id]) for found in objects]


def parse_descriptions(output: bytes) -> tuple[list[GitObject], int]:
    """The objects but trees in the answer to DESCRIBE, and how many were missing."""
    rows = [row.split(" ", 3) for row in records(output, b"\n")]
    objects = [GitObject(row[0], row[1], int(row[2]), row[3]) for row in rows if len(row) == 4 and row[1] != "tree"]
    return objects, sum(len(row) != 4 for row in rows)


def contents(objects: Sequence[GitObject]) -> Generator[tuple[GitObject, Content], None, None]:
    """Each content is valid until the next is asked for. For a commit or a tag it is the message."""
    command = ("cat-file", "--batch", "--buffer")
    with listing(wanted.id for wanted in objects) as ids, started(command, ids, stderr=subprocess.DEVNULL) as process:
        output = process.stdout
        assert output is not None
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
