"""Git LFS commits a pointer in place of a file, and keeps the content in a store under the git directory."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from contextlib import closing, suppress

from .objects import GitObject, contents
from .run import answer, common_folder

_POINTER_SIZES = range(100, 1024)
# The whole text must match, so that nothing else in it goes unscanned.
_POINTER = re.compile(rb"\s*version \S{1,50}\s+(?:ext-\d-\w{1,30} sha256:\w{64}\s+)*oid sha256:(\w{64})\s+size \d+\s*")


def with_content(objects: Sequence[GitObject]) -> Sequence[GitObject]:
    """The same objects, where each pointer whose content is in the store has that file and its size."""
    small = [found for found in objects if found.size in _POINTER_SIZES and found.kind == "blob"]
    if not small:
        return objects
    store = os.path.join(common_folder(), answer("config", "lfs.storage") or "lfs", "objects")
    if not os.path.isdir(store):
        return objects
    stored = {}
    with closing(contents(small)) as read:
        for found, content in read:
            if pointer := _POINTER.fullmatch(content.head):
                name = pointer[1].decode()
                path = os.path.join(store, name[:2], name[2:4], name)
                with suppress(FileNotFoundError, NotADirectoryError):
                    stored[found] = found._replace(stored=path, size=os.path.getsize(path))
    return [stored.get(found, found) for found in objects]
