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
from .run import GitError, entries, git, started

_SHA1_DIGITS = 40


class Staged(NamedTuple):
    """A file in the index."""

    root: str | None  # The top of its work tree. None for the repository that git finds from here.
    path: str  # Below that top.
    id: str


class Index:
    """Answers for files in any work tree, and lists each one's index and last commit once."""

    def __init__(self) -> None:
        self._staged: dict[str, dict[str, str]] = {}
        self._committed: dict[str | None, set[str]] = {}

    def matching(self, path: str, content: Content) -> Staged | None:
        """The file's entry, if a checkout of it would give `content` back, line ends aside."""
        real = os.path.realpath(path)
        root = work_tree_of(os.path.dirname(real))
        if root is None:
            return None
        inner = tidy(os.path.relpath(real, root))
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


def git_directory(root: str | None) -> str:
    """The one that all work trees share, since a work tree's own is removed with it."""
    found = os.fsdecode(git("rev-parse", "--git-common-dir", root=root)).removesuffix("\n")
    return os.path.abspath(os.path.join(root or "", found))


def digest(chunks: Iterable[bytes], algorithm: str = "sha1", header: bytes = b"") -> str:
    state = hashlib.new(algorithm, header, usedforsecurity=False)
    for chunk in chunks:
        state.update(chunk)
    return state.hexdigest()


def _holds(staged: Staged, content: Content) -> bool:
    algorithm = "sha1" if len(staged.id) == _SHA1_DIGITS else "sha256"
    if digest(content.chunks(), algorithm, b"blob %d\0" % content.size()) == staged.id:
        return True
    if git("hash-object", "--", staged.path, root=staged.root).decode().strip() != staged.id:
        return False
    # A clean filter may have dropped something, so what a checkout would write decides.
    command = ("cat-file", "--filters", f"--path={staged.path}", staged.id)
    with started(command, subprocess.DEVNULL, staged.root, subprocess.DEVNULL) as checkout:
        assert checkout.stdout is not None
        return _digest_of_lines(chunks_of(checkout.stdout)) == _digest_of_lines(content.chunks())


def _digest_of_lines(chunks: Iterable[bytes]) -> str:
    return digest(chunk.replace(b"\r", b"") for chunk in chunks)
