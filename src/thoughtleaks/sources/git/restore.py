"""Whether git could give a file's content back."""

from __future__ import annotations

import hashlib
import io
import os

from ...containers.content import chunks_of
from ...settings.discovery import work_tree_of
from ..files import tidy
from .run import GitError, entries, git


class Index:
    """Answers for files in any work tree, and lists each one's index once."""

    def __init__(self) -> None:
        self._entries: dict[str, dict[str, str]] = {}

    def can_restore(self, path: str, data: bytes | None = None) -> bool:
        """Whether git could give back `data`, or else the file's present content, line ends aside."""
        real = os.path.realpath(path)
        root = work_tree_of(os.path.dirname(real))
        if root is None:
            return False
        inner = tidy(os.path.relpath(real, root))
        try:
            if root not in self._entries:
                rows = entries(git("ls-files", "-z", "--stage", root=root))
                self._entries[root] = {file: name for (_, name, stage), file in rows if stage == "0"}
            name = self._entries[root].get(inner)
            return name is not None and _holds(root, inner, name, data)
        except (GitError, OSError):
            return False


def _holds(root: str, path: str, name: str, data: bytes | None) -> bool:
    with open(os.path.join(root, path), "rb") if data is None else io.BytesIO(data) as file:
        size = file.seek(0, io.SEEK_END)
        digest = hashlib.new("sha1" if len(name) == 40 else "sha256", b"blob %d\0" % size, usedforsecurity=False)
        file.seek(0)
        for chunk in chunks_of(file):
            digest.update(chunk)
        if digest.hexdigest() == name:
            return True
        if git("hash-object", "--", path, root=root).decode().strip() != name:
            return False
        # A clean filter may have dropped something, so what a checkout would write decides.
        checked_out = git("cat-file", "--filters", f"--path={path}", name, root=root)
        file.seek(0)
        return checked_out.replace(b"\r\n", b"\n") == file.read().replace(b"\r\n", b"\n")
