"""Whether git could give a file's content back, from the index or from a commit."""

from __future__ import annotations

import hashlib
import os
import subprocess
from collections.abc import Iterable
from typing import NamedTuple

from ...containers.content import Content, chunks_of
from ...settings.discovery import work_tree_of
from ..files import tidy
from ..snapshot import digest
from .run import GitError, entries, git, started

_SHA1_DIGITS = 40


class Staged(NamedTuple):
    """A file in the index."""

    root: str  # The top of its work tree.
    path: str  # Below that top.
    id: str


class Index:
    """Answers for files in any work tree, and lists each one's index and last commit once."""

    def __init__(self) -> None:
        self._staged: dict[str, dict[str, str]] = {}
        self._committed: dict[str, set[str]] = {}

    def matching(self, path: str, content: Content) -> Staged | None:
        """The file's entry, if a checkout of it would give `content` back, line ends aside."""
        root = root_of(path)
        if root is None:
            return None
        inner = tidy(os.path.relpath(os.path.realpath(path), root))
        try:
            if root not in self._staged:
                rows = entries(git("ls-files", "-z", "--stage", root=root))
                self._staged[root] = {file: name for (_, name, stage), file in rows if stage == "0"}
            staged = Staged(root, inner, self._staged[root].get(inner, ""))
            return staged if staged.id and _holds(staged, content) else None
        except GitError:
            return None

    def is_committed(self, staged: Staged) -> bool:
        """Whether the last commit holds this content, under any name."""
        if staged.root not in self._committed:
            try:
                tree = git("ls-tree", "-r", "-z", "--full-tree", "HEAD", root=staged.root)
            except GitError:  # There is no commit yet.
                tree = b""
            self._committed[staged.root] = {name for (_, _, name), _ in entries(tree)}
        return staged.id in self._committed[staged.root]


def root_of(path: str) -> str | None:
    """The top of the work tree that holds a file."""
    return work_tree_of(os.path.dirname(os.path.realpath(path)))


def object_id(content: Content, algorithm: str) -> str:
    """The name that git gives to a file's content."""
    state = hashlib.new(algorithm, b"blob %d\0" % content.size(), usedforsecurity=False)
    for chunk in content.chunks():
        state.update(chunk)
    return state.hexdigest()


def _holds(staged: Staged, content: Content) -> bool:
    if object_id(content, "sha1" if len(staged.id) == _SHA1_DIGITS else "sha256") == staged.id:
        return True
    if git("hash-object", "--", staged.path, root=staged.root).decode().strip() != staged.id:
        return False
    # A clean filter may have dropped something, so what a checkout would write decides.
    command = ("cat-file", "--filters", f"--path={staged.path}", staged.id)
    with started(command, subprocess.DEVNULL, staged.root, subprocess.DEVNULL) as checkout:
        assert checkout.stdout is not None
        return _digest_of_lines(chunks_of(checkout.stdout)) == _digest_of_lines(content.chunks())


def _digest_of_lines(chunks: Iterable[bytes]) -> bytes:
    return digest(chunk.replace(b"\r", b"") for chunk in chunks)
