"""Reads git's objects one by one, and gives git many new ones at once."""

from __future__ import annotations

import subprocess
from collections.abc import Iterable, Sequence
from contextlib import ExitStack, suppress
from functools import cached_property
from tempfile import TemporaryFile

from ..containers.content import Content
from ..sources.git.run import GitError, hash_algorithm, started, top_level
from .packs import Pack

_MOST_LOOSE = 100  # As after a fetch, fewer objects than this are kept loose, so that packs do not pile up.
_LARGEST_LOOSE = 1024 * 1024  # Loose objects are compressed once more, which takes too long for more bytes.


class Store:
    def __init__(self) -> None:
        self._stack = ExitStack()
        file = self._stack.enter_context(TemporaryFile())  # noqa: SIM115 - `close` ends it.
        self.new = Pack(hash_algorithm(), file)

    def close(self) -> None:
        self._stack.close()

    def read(self, object_id: str) -> tuple[str, bytes]:
        """The kind and the data of an object that is in the repository, or is new."""
        if object_id in self.new.entries:
            return self.new.read(object_id)
        requests, replies = self._reader.stdin, self._reader.stdout
        assert requests is not None and replies is not None
        requests.write(f"{object_id}\n".encode())
        requests.flush()
        _, _, description = replies.readline().decode().partition(" ")
        kind, _, size = description.partition(" ")
        if not size or len(data := replies.read(int(size))) < int(size) or replies.read(1) != b"\n":
            raise GitError(f"git could not read object {object_id}")
        return kind, data

    def add_file(self, content: Content) -> str:
        """No filter runs, since what git holds has been through them already."""
        size = content.size()
        return self.new.add_chunks("blob", content.chunks(), size)

    def add_to_lfs(self, content: Content) -> str:
        """Git LFS gets the content at once. Returns the id of its pointer."""
        return self.new.add("blob", _fed(("lfs", "clean"), content.chunks()))

    def save(self) -> None:
        """No ref leads to the objects yet, so git collects them as garbage if none ever does."""
        if not self.new.entries:
            return
        is_small = len(self.new.entries) < _MOST_LOOSE and self.new.size() < _LARGEST_LOOSE
        command = ("unpack-objects", "-q") if is_small else ("index-pack", "--stdin")
        # Below the top of a work tree, index-pack would make a new `.git` folder there.
        _fed(("-C", top_level(), *command), self.new.chunks())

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
