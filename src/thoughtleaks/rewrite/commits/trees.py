"""Builds trees anew, with the clean versions of their files and names."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from functools import cache, partial
from typing import NamedTuple

from ...records import ThoughtleaksError
from ...sources.git.history import IsExcluded
from ..packs import Tree
from ..store import Store
from .cleaning import Cleaned

_FOLDER_MODES = (b"40000", b"040000")  # Some old programs wrote the second.


class Entry(NamedTuple):
    mode: bytes
    id: str


class _Folder(dict[bytes, bytes]):
    """The new form of each group of rows that any version of one folder has. Most recur in the next version."""

    def __init__(self, rebuild: Callable[[bytes], bytes]) -> None:
        self._rebuild = rebuild
        self.last: Tree | None = None

    def __missing__(self, rows: bytes) -> bytes:
        self[rows] = self._rebuild(rows)
        return self[rows]


class Trees:
    def __init__(self, store: Store, clean: Cleaned, is_excluded: IsExcluded | None) -> None:
        self._store = store
        self._clean = clean
        self._is_excluded = is_excluded or (lambda _: False)
        row = rb"[^\0]+\0.{%d}" % store.new.id_size  # A mode and a name, and then an id's raw bytes.
        self._row = re.compile(row, re.DOTALL)
        # One id in 16 ends a group, by its last byte. So a new row changes its own group, and shifts no other.
        self._group = re.compile(rb"(?:%s(?<![\0-\x0f]))*(?:%s)?" % (row, row), re.DOTALL)
        self._rebuilt_row = cache(self._new_row)
        self._folders: dict[str, _Folder] = {}  # By their paths.
        self._misnamed = {""} if clean.names else set()  # The folders above a file whose path holds a blob.
        self._misnamed.update(path[: slash.end()] for path in clean.names for slash in re.finditer("/", path))

    def rebuilt(self, top: str) -> str:
        tree = self._rebuilt(top, "")
        return self.moved(tree, dict(self._misnamed_files(tree, "")), self._clean.names)

    def moved(self, top: str, files: Mapping[str, Entry], new_paths: Mapping[str, str]) -> str:
        """The tree with each of `files` at its new path."""
        if not files:
            return top
        changes: dict[bytes, Entry | None] = dict.fromkeys(map(os.fsencode, files))
        for path, entry in files.items():
            if changes.setdefault(os.fsencode(new_paths[path]), entry) != entry:
                raise ThoughtleaksError(f"two files would both be named {new_paths[path]}; no ref has moved")
        return self._written(self._changed(top, changes))

    def _rebuilt(self, tree: str, path: str) -> str:
        if path not in self._folders:
            self._folders[path] = _Folder(partial(self._rebuilt_group, path))
        folder = self._folders[path]
        _, old = self._store.read(tree)
        new = b"".join(map(folder.__getitem__, self._group.findall(old)))
        if new == old:
            return tree
        folder.last = self._store.new.add_tree(new, folder.last)
        return folder.last.id

    def _rebuilt_group(self, folder: str, rows: bytes) -> bytes:
        return b"".join(self._rebuilt_row(folder, row) for row in self._row.findall(rows))

    def _new_row(self, folder: str, row: bytes) -> bytes:
        name, entry = _parsed(row)
        path = folder + os.fsdecode(name)
        if entry.mode in _FOLDER_MODES:
            entry = entry._replace(id=self._rebuilt(entry.id, f"{path}/"))
        elif entry.id in self._clean.files and not self._is_excluded(path):
            entry = entry._replace(id=self._clean.files[entry.id])
        return _as_row(name, entry)

    def _entries(self, tree: str) -> Iterator[tuple[bytes, Entry]]:
        return map(_parsed, self._row.findall(self._store.read(tree)[1]))

    def _misnamed_files(self, tree: str, folder: str) -> Iterator[tuple[str, Entry]]:
        if folder not in self._misnamed:
            return
        for name, entry in self._entries(tree):
            path = folder + os.fsdecode(name)
            if entry.mode in _FOLDER_MODES:
                yield from self._misnamed_files(entry.id, f"{path}/")
            elif path in self._clean.names:
                yield path, entry

    def _changed(self, tree: str | None, changes: Mapping[bytes, Entry | None]) -> dict[bytes, Entry | None]:
        """The entries of a tree after the changes, which are by path. None stands for no file, or no folder yet."""
        entries: dict[bytes, Entry | None] = dict(self._entries(tree)) if tree else {}
        below: defaultdict[bytes, dict[bytes, Entry | None]] = defaultdict(dict)
        for path, entry in changes.items():
            name, slash, rest = path.partition(b"/")
            if slash:
                below[name][rest] = entry
            else:
                entries[name] = entry
        for name, its_changes in below.items():
            folder = entries.get(name)
            inner = self._changed(folder.id if folder else None, its_changes)
            entries[name] = Entry(_FOLDER_MODES[0], self._written(inner)) if any(inner.values()) else None
        return entries

    def _written(self, entries: Mapping[bytes, Entry | None]) -> str:
        # git sorts a folder as if its name ended with a slash.
        rows = sorted(
            (name + b"/" if entry.mode in _FOLDER_MODES else name, name, entry)
            for name, entry in entries.items()
            if entry
        )
        return self._store.new.add("tree", b"".join(_as_row(name, entry) for _, name, entry in rows))


def _parsed(row: bytes) -> tuple[bytes, Entry]:
    mode_and_name, _, raw_id = row.partition(b"\0")
    mode, _, name = mode_and_name.partition(b" ")
    return name, Entry(mode, raw_id.hex())


def _as_row(name: bytes, entry: Entry) -> bytes:
    return b"%s %s\0%s" % (entry.mode, name, bytes.fromhex(entry.id))
