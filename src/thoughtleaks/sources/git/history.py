"""Which objects some revisions reach, and which commit brought each of them in."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from datetime import datetime, timedelta, timezone
from operator import attrgetter
from typing import NamedTuple

from .objects import DESCRIBE, GitObject, described, parse_descriptions
from .run import SUBMODULE_MODE, GitError, entries, exists, git, piped, records

EVERYTHING = ("--all",)


class Reach(NamedTuple):
    objects: list[GitObject]
    gaps: list[str]  # Why these are not all.


class Arrival(NamedTuple):
    """A commit that put an object at a path."""

    order: int
    commit: str
    path: str
    replaced: tuple[str, ...]  # The objects that the commit's changes took away.


def resolved(revisions: Sequence[str]) -> list[str]:
    """Object ids, with `^` before those to leave out, for revisions and ranges as users write them."""
    ids = []
    for revision in revisions:
        try:
            found = [] if revision.startswith("-") else git("rev-parse", revision, "--").decode().split()[:-1]
        except GitError:
            found = []
        if not found or not all(re.fullmatch(r"\^?[0-9a-f]{40,64}", name) for name in found):
            raise GitError(f"unknown revision: {revision}")
        ids += found
    return ids


def _walking(revisions: Sequence[str]) -> tuple[tuple[str, ...], Sequence[str]]:
    """rev-list's arguments and input. Before git 2.42, `--all` cannot be among the latter."""
    return (("rev-list", *EVERYTHING), ()) if tuple(revisions) == EVERYTHING else (("rev-list", "--stdin"), revisions)


def reach(revisions: Sequence[str], *, notes: bool = False) -> Reach:
    command, lines = _walking(revisions)
    # A missing object is printed with a `?`, so that cat-file knows no such name and tries no fetch.
    listed = piped((*command, "--objects", "--missing=print"), ("cat-file", DESCRIBE, "--buffer"), lines)
    objects, missing = parse_descriptions(listed)
    gaps = [f"{missing:,} objects are missing, as in a partial clone; scan a full clone"] if missing else []
    names = {found.id for found in objects}
    if not _shallow_commits().isdisjoint(names):
        gaps.append("this is a shallow clone; run `git fetch --unshallow`, or check out with `fetch-depth: 0`")
    if notes:
        objects += described({name: path for name, path in _notes_on(names) if name not in names})
    # Versions of one file are deltas of each other, and git keeps the last few that it unpacked.
    return Reach(sorted(objects, key=attrgetter("path")), gaps)


def _shallow_commits() -> set[str]:
    try:
        with open(git("rev-parse", "--git-path", "shallow").rstrip(b"\r\n"), encoding="ascii") as listing:
            return set(listing.read().split())
    except FileNotFoundError:
        return set()


def notes_refs() -> list[str]:
    return git("for-each-ref", "--format=%(objectname)", "refs/notes").decode().split()


def _notes_on(names: Collection[str]) -> Iterator[tuple[str, str]]:
    for ref in notes_refs():
        yield from ((name, path) for name, path in tree(ref) if path.replace("/", "") in names)


def tree(revision: str) -> list[tuple[str, str]]:
    """The id and path of every file in a commit."""
    listed = git("ls-tree", "-r", "-z", "--full-tree", revision)
    return [(name, path) for (_, kind, name), path in entries(listed) if kind == "blob"]


def head_files() -> dict[str, str]:
    return dict(tree("HEAD")) if exists("HEAD") else {}


def arrivals(revisions: Sequence[str], wanted: Collection[str]) -> dict[str, list[Arrival]]:
    """For each wanted object, the commits that added it, oldest first. A commit is its own arrival."""
    command, lines = _walking(revisions)
    commits = git(*command, "--date-order", "--reverse", lines=lines).decode().split()
    order = {commit: number for number, commit in enumerate(commits)}
    found = defaultdict(
        list, {commit: [Arrival(order[commit], commit, "", ())] for commit in wanted if commit in order}
    )
    # `-c` shows what a merge has that none of its parents had.
    options = ("--stdin", "-r", "-c", "--root", "--raw", "-z", "--no-renames", "--no-abbrev")
    for commit, changes in parse_changes(git("diff-tree", *options, lines=commits)):
        if added := [(names[-1], path) for names, path in changes if names[-1] in wanted]:
            replaced = tuple({name for names, _ in changes for name in names[:-1] if name.strip("0")})
            for name, path in added:
                found[name].append(Arrival(order[commit], commit, path, replaced))
    return found


def parse_changes(output: bytes) -> list[tuple[str, list[tuple[list[str], str]]]]:
    """`diff-tree -z` output: each commit with its files, and each file's ids from old to new."""
    commits: list[tuple[str, list[tuple[list[str], str]]]] = []
    rows = iter(records(output))
    for row in rows:
        if not row.startswith(":"):
            commits.append((row, []))
            continue
        words, path = row.lstrip(":").split(" "), next(rows, "")
        modes, names = words[: len(words) // 2], words[len(words) // 2 : -1]
        if commits and names and SUBMODULE_MODE not in modes:
            commits[-1][1].append((names, path))
    return commits


def authors(names: Collection[str]) -> dict[str, tuple[str | None, str | None]]:
    """Who wrote each commit or tag, and when."""
    output, at, found = git("cat-file", "--batch", lines=list(names)), 0, {}
    for name in names:
        start = output.index(b"\n", at) + 1
        at = start + int(output[at:start].split()[-1]) + 1
        found[name] = parse_author(output[start:at])
    return found


def parse_author(data: bytes) -> tuple[str | None, str | None]:
    headers = data.partition(b"\n\n")[0]
    line = re.search(rb"^(?:author|tagger) (.*?)(?: (\d+) ([+-])(\d\d)(\d\d))?$", headers, re.MULTILINE)
    if not line:
        return None, None
    name = line[1].decode(errors="replace")
    try:
        offset = timedelta(hours=int(line[4]), minutes=int(line[5])) * (-1 if line[3] == b"-" else 1)
        return name, datetime.fromtimestamp(int(line[2]), timezone(offset)).isoformat()
    except (TypeError, ValueError, OverflowError, OSError):
        return name, None
