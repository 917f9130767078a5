"""Builds commits, tags and notes anew. Their bytes are edited, so that whatever else they say stays."""

from __future__ import annotations

import re

from ...sources.git import history, refs
from ...sources.git.history import IsExcluded
from ..store import Store
from .choice import Choice
from .cleaning import Cleaned
from .moving import Move
from .trees import Entry, Trees

_NOTES = "refs/notes/"
_FILE_MODE = b"100644"
_LINK = re.compile(rb"^(tree|parent|object) ([0-9a-f]+)$", re.MULTILINE)
# A header goes on in the lines that start with a space. `mergetag` is a whole signed tag.
_SIGNATURE_HEADER = re.compile(rb"\n(?:gpgsig|gpgsig-sha256|mergetag) .*(?:\n .*)*")
_TAG_SIGNATURE = re.compile(
    rb"""
    ^ -----BEGIN [ ] (?P<kind> PGP[ ]SIGNATURE | PGP[ ]MESSAGE | SSH[ ]SIGNATURE | SIGNED[ ]MESSAGE ) ----- \n
    (?: [^-\n] .* \n | \n )*
    -----END [ ] (?P=kind) ----- \s* \Z
    """,
    re.MULTILINE | re.VERBOSE,
)
_PEOPLE = re.compile(rb"^(?:author|committer) .*\n", re.MULTILINE)


class Graph:
    def __init__(self, store: Store, clean: Cleaned, is_excluded: IsExcluded | None, choice: Choice) -> None:
        self.changed_commits = 0
        self.dropped_signatures = 0
        self.first_changed: list[str] = []  # The changed commits whose parents are as they were.
        self._store = store
        self._clean = clean
        self._notes = refs.listed(_NOTES)
        self._moving = self._notes | choice.refs
        # The notes on the chosen commits were cleaned too, wherever they are.
        other_notes = [tip for ref, tip in self._notes.items() if ref not in choice.refs]
        self._range = choice.range._replace(tips=[*(choice.range.tips or ()), *other_notes])
        self._trees = Trees(store, clean, is_excluded)
        self._new_ids: dict[str, str] = {}

    def moves(self) -> list[Move]:
        """Adds the new objects to the store, and tells which refs would lead to them."""
        for commit in self._range.listed("--topo-order", "--reverse"):
            self._new_ids[commit] = self._rebuilt(commit, *self._store.read(commit))
        tips = {ref: self._new_id(old) for ref, old in self._moving.items()}
        tips |= {ref: self._with_notes_moved(old, tips[ref]) for ref, old in self._notes.items()}
        return [Move(ref, old, tips[ref]) for ref, old in sorted(self._moving.items()) if tips[ref] != old]

    def _new_id(self, old: str) -> str:
        """For whatever a ref or a tag leads to. The chosen commits are done by now."""
        if old not in self._new_ids:
            kind, data = self._store.read(old)
            if kind == "tag":
                self._new_ids[old] = self._rebuilt(old, kind, data)
            elif kind == "tree":
                self._new_ids[old] = self._trees.rebuilt(old)
            else:
                self._new_ids[old] = self._clean.files.get(old, old)
        return self._new_ids[old]

    def _rebuilt(self, old: str, kind: str, data: bytes) -> str:
        """For a commit or a tag."""
        headers, gap, message = data.partition(b"\n\n")
        relinked = _LINK.sub(self._relinked, headers)
        if relinked == headers and old not in self._clean.messages:
            return old
        if old in self._clean.messages:
            # What was cleaned is the message, followed by any tags that the commit merged.
            message = self._clean.messages[old].rsplit(b"\nmergetag ", headers.count(b"\nmergetag "))[0]
        signed = relinked + gap + message
        if kind == "tag":
            message = _TAG_SIGNATURE.sub(b"", message)
        else:
            self._count(old, headers)
        unsigned = _SIGNATURE_HEADER.sub(b"", relinked) + gap + message
        self.dropped_signatures += unsigned != signed
        return self._store.new.add(kind, unsigned)

    def _relinked(self, link: re.Match[bytes]) -> bytes:
        role, old = link[1], link[2].decode()
        if role == b"tree":
            new = self._trees.rebuilt(old)
        elif role == b"parent":
            new = self._new_ids.get(old, old)
        else:
            new = self._new_id(old)
        return b"%s %s" % (role, new.encode())

    def _count(self, commit: str, headers: bytes) -> None:
        self.changed_commits += 1
        parents = [object_id.decode() for role, object_id in _LINK.findall(headers) if role == b"parent"]
        if not any(map(self._has_changed, parents)):
            self.first_changed.append(commit)

    def _has_changed(self, object_id: str) -> bool:
        return self._new_ids.get(object_id, object_id) != object_id

    def _with_notes_moved(self, old_tip: str, tip: str) -> str:
        """A note is filed under its commit's id. One more commit files it anew, as after a rebase."""
        notes = {
            path: Entry(_FILE_MODE, self._clean.files.get(note, note))
            for path, note in history.files_of(old_tip).items()
            if self._has_changed(history.noted_by(path))
        }
        kind, data = self._store.read(tip)
        if not notes or kind != "commit":
            return tip
        headers = data.partition(b"\n\n")[0] + b"\n"
        new_paths = {path: _spread_like(path, self._new_ids[history.noted_by(path)]) for path in notes}
        tree = self._trees.moved(_LINK.findall(headers)[0][1].decode(), notes, new_paths)
        links = f"tree {tree}\nparent {tip}\n".encode()
        return self._store.new.add(kind, links + b"".join(_PEOPLE.findall(headers)) + b"\nMove notes to new commits\n")


def _spread_like(path: str, object_id: str) -> str:
    """The id, with slashes where `path` has them."""
    digits = iter(object_id)
    return "".join("/" if char == "/" else next(digits) for char in path)
