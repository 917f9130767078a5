"""Builds trees anew, with the clean versions of their files and names."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from typing import NamedTuple

from ...records import ThoughtleaksError
from ...sources.git.history import IsExcluded
from .cleaning import Cleaned
from .store import Store

_FOLDER_MODES = (b"40000", b"040000")  # Some old programs wrote the second.


class Entry(NamedTuple):
    mode: bytes
    id: str


class _Rebuilt(NamedTuple):
    id: str
    misnamed: dict[str, Entry]  # The files below it whose paths hold a blob, which only the top can move.


class Trees:
    def __init__(self, store: Store, clean: Cleaned, is_excluded: IsExcluded | None, new: Collection[str]) -> None:
        """Only the `new` trees, which the chosen commits brought in, can hold anything that was cleaned."""
        self._store = store
        self._clean = clean
        self._is_excluded = is_excluded or (lambda _: False)
        self._new = new
        self._entry = re.compile(rb"(\d+) ([^\0]+)\0(.{%d})" % store.id_size, re.DOTALL)
        self._done: dict[tuple[str, str], _Rebuilt] = {}

    def rebuilt(self, top: str) -> str:
        tree, misnamed = self._rebuilt(top, "")
        return self.moved(tree, misnamed, self._clean.names)

    def moved(self, top: str, files: Mapping[str, Entry], new_paths: Mapping[str, str]) -> str:
        """The tree with each of `files` at its new path."""
        if not files:
            return top
        changes: dict[bytes, Entry | None] = dict.fromkeys(map(os.fsencode, files))
        for path, entry in files.items():
            if changes.setdefault(os.fsencode(new_paths[path]), entry) != entry:
                raise ThoughtleaksError(f"two files would both be named {new_paths[path]}; no ref has moved")
        return self._written(self._changed(top, changes))

    def _rebuilt(self, tree: str, folder: str) -> _Rebuilt:
        if tree not in self._new:
            return _Rebuilt(tree, {})
        if (tree, folder) not in self._done:
            self._done[tree, folder] = self._rebuild(tree, folder)
        return self._done[tree, folder]

    def _rebuild(self, tree: str, folder: str) -> _Rebuilt:
        _, old = self._store.read(tree)
        data = bytearray(old)
        misnamed: dict[str, Entry] = {}
        for row in self._entry.finditer(old):
            old_id = row[3].hex()
            is_folder = row[1] in _FOLDER_MODES
            if not (is_folder or old_id in self._clean.files or self._clean.names):
                continue
            path = folder + os.fsdecode(row[2])
            if is_folder:
                new_id, below = self._rebuilt(old_id, f"{path}/")
                misnamed |= below
            else:
                new_id = old_id if self._is_excluded(path) else self._clean.files.get(old_id, old_id)
                if path in self._clean.names:
                    misnamed[path] = Entry(row[1], new_id)
            data[row.start(3) : row.end(3)] = bytes.fromhex(new_id)
        return _Rebuilt(tree if data == old else self._store.add("tree", bytes(data)), misnamed)

    def _changed(self, tree: str | None, changes: Mapping[bytes, Entry | None]) -> dict[bytes, Entry | None]:
        """The entries of a tree after the changes, which are by path. None stands for no file, or no folder yet."""
        rows = self._entry.findall(self._store.read(tree)[1]) if tree else []
        entries: dict[bytes, Entry | None] = {name: Entry(mode, raw.hex()) for mode, name, raw in rows}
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
        data = b"".join(b"%s %s\0%s" % (entry.mode, name, bytes.fromhex(entry.id)) for _, name, entry in rows)
        return self._store.add("tree", data)
