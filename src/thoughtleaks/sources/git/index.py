"""Git's index: what is staged, and whether git could give a file's content back."""

from __future__ import annotations

import hashlib
import io
import os
from collections.abc import Sequence

from ...containers.content import chunks_of
from ...settings.discovery import work_tree_of
from ..files import tidy
from .objects import GitObject, described
from .run import SUBMODULE_MODE, GitError, entries, git, records, top_level


def staged(paths: Sequence[str]) -> list[GitObject]:
    """The index's version of the named paths or, with none, of all that the next commit changes."""
    top = top_level()
    if paths:
        listed = git("ls-files", "-z", "--stage", "--error-unmatch", "--full-name", "--", *paths)
        chosen = [(words[:2], path) for words, path in entries(listed)]
    else:
        options = ("--raw", "-z", "--no-renames", "--no-abbrev", "--no-relative", "--diff-filter=du")
        rows = records(git("diff", "--cached", *options))
        chosen = [(row.split(" ")[1:4:2], path) for row, path in zip(rows[::2], rows[1::2], strict=True)]
    files = [(name, path) for (mode, name), path in chosen if mode != SUBMODULE_MODE]
    sizes = {found.id: found for found in described(dict(files))}
    return [sizes[name]._replace(path=tidy(os.path.relpath(os.path.join(top, path)))) for name, path in files]


def cleaned_on_staging(paths: Sequence[str]) -> list[str]:
    """The paths whose staged content is what a clean filter, other than LFS, makes of them."""
    try:
        rows = records(git("check-attr", "-z", "--stdin", "filter", lines=paths, end="\0"))
        values = zip(rows[::3], rows[2::3], strict=True)
        filtered = [path for path, value in values if value not in ("unspecified", "unset", "set", "lfs")]
        if not filtered:
            return []
        tracked = set(records(git("ls-files", "-z", "--", *filtered)))
        edited = set(records(git("diff", "--name-only", "--relative", "-z", "--", *filtered)))
    except GitError:
        return []
    return [path for path in filtered if path in tracked and path not in edited]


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
