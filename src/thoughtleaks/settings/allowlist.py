"""`.thoughtleaks-allow`: sorted fingerprints, one a line, each with an optional `# reason`."""

import os
import re
from collections.abc import Iterable
from typing import NamedTuple

from ..records import ThoughtleaksError
from .discovery import decoded, read_bytes, shown, upwards, work_tree_of

NAME = ".thoughtleaks-allow"
FINGERPRINT = "[0-9a-fA-F]{16}"


class Allowlist(NamedTuple):
    path: str
    entries: dict[str, list[str]]  # By fingerprint: its lines, with the comment lines above it.
    heading: list[str]
    closing: list[str]
    newline: str = "\n"

    def text_with(self, fingerprints: Iterable[str], reason: str | None) -> str:
        words = " ".join((reason or "").split())
        comment = f" # {words}" if words else ""
        entries = {new: [new + comment] for new in fingerprints} | self.entries
        body = [line for fingerprint in sorted(entries) for line in entries[fingerprint]]
        return "".join(line + self.newline for line in (*self.heading, *body, *self.closing))


def load() -> Allowlist:
    """The nearest allowlist, or an empty one at the top of the work tree."""
    here = os.getcwd()
    for folder in upwards(here):
        if os.path.lexists(path := os.path.join(folder, NAME)):
            return of(read_bytes(path), path)
    return Allowlist(os.path.join(work_tree_of(here) or here, NAME), {}, [], [])


def of(data: bytes, path: str) -> Allowlist:
    text = decoded(data, path)
    entries: dict[str, list[str]] = {}
    heading: list[str] = []
    comments: list[str] = []
    entry = re.compile(rf"({FINGERPRINT})(\s*(?:#.*)?)")
    for number, line in enumerate(map(str.strip, re.split(r"\r\n|[\r\n]", text)), 1):
        if line.startswith("#") and not entries:
            heading.append(line)
        elif line.startswith("#"):
            comments.append(line)
        elif found := entry.fullmatch(line):
            fingerprint, reason = found[1].lower(), found[2]
            is_new = fingerprint not in entries
            entries.setdefault(fingerprint, []).extend(comments)
            if is_new or reason:  # Of an entry that a merge has doubled, only a second reason is worth keeping.
                entries[fingerprint].append(fingerprint + reason)
            comments = []
        elif line:
            raise ThoughtleaksError(f"{shown(path)}:{number}: expected 16 hex digits, then at most a `# reason`")
    return Allowlist(path, entries, heading, comments, "\r\n" if "\r\n" in text else "\n")
