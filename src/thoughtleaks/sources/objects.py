"""Git objects to content, through one `git cat-file` for many."""

from __future__ import annotations

import subprocess
from collections.abc import Generator, Iterator, Sequence
from tempfile import TemporaryFile
from typing import IO, NamedTuple

from ..containers.content import CHUNK, Content
from .git import GitError, git, started


class GitObject(NamedTuple):
    id: str
    kind: str
    size: int
    path: str


def described(named: dict[str, str]) -> list[GitObject]:
    """The blobs, commits and tags among the given ids, each with its path."""
    objects = []
    for line in git("cat-file", "--batch-check", "--buffer", lines=list(named)).decode().splitlines():
        name, kind, *size = line.split()
        if not size:
            raise GitError(f"git object {name} is {kind}")
        if kind != "tree":
            objects.append(GitObject(name, kind, int(size[0]), named[name]))
    return objects


def contents(objects: Sequence[GitObject]) -> Generator[tuple[GitObject, Content], None, None]:
    """Each content is valid until the next is asked for. For a commit or a tag it is the message."""
    # The ids go through a file, so that neither process waits for the other to read.
    with TemporaryFile() as ids:
        ids.write("".join(f"{wanted.id}\n" for wanted in objects).encode())
        ids.seek(0)
        with started(("cat-file", "--batch", "--buffer"), ids, stderr=subprocess.DEVNULL) as process:
            output = process.stdout
            assert output is not None
            for wanted in objects:
                if output.readline().split() != [wanted.id.encode(), wanted.kind.encode(), b"%d" % wanted.size]:
                    raise GitError(f"git could not read object {wanted.id}")
                chunks = _exactly(output, wanted)
                if wanted.kind != "blob":
                    yield wanted, Content(_message(b"".join(chunks)))
                else:
                    yield wanted, Content(b"".join(chunks)) if wanted.size <= 4 * CHUNK else Content.of(chunks)
                for _ in chunks:
                    pass


def _exactly(output: IO[bytes], wanted: GitObject) -> Iterator[bytes]:
    left = wanted.size
    while left and (chunk := output.read(min(left, CHUNK))):
        left -= len(chunk)
        yield chunk
    if left or output.read(1) != b"\n":
        raise GitError(f"git could not read object {wanted.id}")


def _message(data: bytes) -> bytes:
    headers, _, message = data.partition(b"\n\n")
    # The merge of a signed tag carries that tag's message among its headers.
    return message + headers[headers.index(b"\nmergetag ") :] if b"\nmergetag " in headers else message
