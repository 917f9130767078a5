"""Which objects some revisions reach, and which commit brought each of them in."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import NamedTuple

from .objects import DESCRIBE, NOWHERE, GitObject, descriptions
from .run import GitError, answer, common_folder, entries, git, piped, records

# `-c` shows what a merge has that none of its parents had. `--always` names a commit that changes nothing.
_CHANGES = ("diff-tree", "--stdin", "--always", "-r", "-c", "--root", "--raw", "-z", "--no-renames", "--no-abbrev")

IsExcluded = Callable[[str], bool]
Arrival = tuple[str, int, str]  # A path, and the order and id of the commit that put something there.


class Range(NamedTuple):
    """What the tips reach and the base does not, as object ids. No tips at all means every ref."""

    tips: Sequence[str] | None = None
    base: Sequence[str] = ()


class Reach(NamedTuple):
    objects: list[GitObject]  # Each at its first path that is not excluded.
    names: dict[str, Arrival]  # The first use of every path that is not excluded.
    replaced: dict[str, str]  # The base's objects that these commits edit or remove, each with its path.
    excluded: set[str]  # The paths of the objects that were left out.
    gaps: list[str]  # Why these are not all.


def resolved(revisions: Sequence[str]) -> Range:
    """The range for revisions as users write them."""
    ids = []
    for revision in revisions:
        try:
            found = [] if revision.startswith("-") else git("rev-parse", revision, "--").decode().split()[:-1]
        except GitError:
            found = []
        if not found or not all(re.fullmatch(r"\^?[0-9a-f]{40,64}", name) for name in found):
            raise GitError(f"unknown revision: {revision}")
        ids += found
    return Range([name for name in ids if name[0] != "^"], [name[1:] for name in ids if name[0] == "^"])


def reach(wanted: Range, is_excluded: IsExcluded | None = None, on_size: Callable[[int], object] = int) -> Reach:
    """rev-list says which objects there are, and diff-tree where each of them stood. The two run side by side.

    `on_size` is told the size of the objects while diff-tree, which takes longer, is still at work.
    """
    # Before git 2.42, `--all` cannot be among the lines of input.
    walk = ("rev-list", "--all" if wanted.tips is None else "--stdin")
    lines = [*(wanted.tips or ()), *(f"^{name}" for name in wanted.base)]
    reached = Reach([], {}, {}, set(), [])
    with piped((*walk, "--date-order", "--reverse"), _CHANGES, lines) as changes:
        # A missing object is printed with a `?`, so that cat-file knows no such name and tries no fetch.
        with piped((*walk, "--objects", "--missing=print"), ("cat-file", DESCRIBE, "--buffer"), lines) as listing:
            listed = listing()
        described = descriptions(listed)
        on_size(sum([size for _, _, size, _ in described]))
        try:
            arrivals = _arrivals(changes(), is_excluded, reached, has_base=bool(wanted.base))
        except GitError as error:  # A partial clone may lack trees.
            reached.gaps.append(f"could not tell which commits added which files: {error}")
            arrivals = {}
    for name, kind, size, path in described:
        reached.replaced.pop(name, None)
        if arrival := arrivals.get(name):
            reached.objects.append(GitObject(name, kind, size, *arrival))
        elif kind == "blob" and path and is_excluded and is_excluded(path):
            reached.excluded.add(path)
        else:
            reached.objects.append(GitObject(name, kind, size, path))
            reached.names.setdefault(path, (path, NOWHERE, ""))
    if missing := listed.count(b"\n?") + listed.startswith(b"?"):
        reached.gaps.append(f"{missing:,} objects are missing, as in a partial clone; scan a full clone")
    if not _shallow_commits().isdisjoint(arrivals):
        reached.gaps.append("this is a shallow clone; run `git fetch --unshallow`, or check out with `fetch-depth: 0`")
    return reached


def _arrivals(changes: bytes, is_excluded: IsExcluded | None, reached: Reach, *, has_base: bool) -> dict[str, Arrival]:
    """Each object's first arrival in diff-tree's output. Also fills in `reached.names` and `reached.replaced`."""
    arrivals: dict[str, Arrival] = {}
    order, commit = 0, ""
    rows = iter(records(changes))
    for row in rows:
        if row[0] != ":":
            order, commit = order + 1, row
            arrivals[commit] = ("", order, commit)
            continue
        # The row has the file's modes and then its ids, each from old to new, and last the kind of change.
        words, path = row.split(" "), next(rows)
        if has_base:
            reached.replaced.update((old, path) for old in words[len(words) // 2 : -2] if old.strip("0"))
        if words[-1][0] != "D" and not (is_excluded and is_excluded(path)):
            arrival = (path, order, commit)
            arrivals.setdefault(words[-2], arrival)
            reached.names.setdefault(path, arrival)
    return arrivals


def _shallow_commits() -> set[str]:
    try:
        with open(os.path.join(common_folder(), "shallow"), encoding="ascii") as listing:
            return set(listing.read().split())
    except FileNotFoundError:
        return set()


def notes_on(names: Collection[str]) -> Iterator[GitObject]:
    """The notes that are attached to the given objects, earlier versions included."""
    if tips := ref_ids("refs/notes/"):
        attached = {name: path for tip in tips for path, name in files_of(tip).items() if _noted(path) in names}
        for found in reach(Range(tips)).objects:
            if found.id not in names and (found.id in attached or _noted(found.path) in names):
                yield found


def _noted(path: str) -> str:
    """A note's path is the id of its object, spread over folders."""
    return path.replace("/", "")


def ref_ids(prefix: str = "refs/") -> list[str]:
    return git("for-each-ref", "--format=%(objectname)", prefix).decode().split()


def files_of(revision: str) -> dict[str, str]:
    """The id of every file in a commit, by its path. Empty if the commit or its trees are not here."""
    try:
        listed = git("ls-tree", "-r", "-z", "--full-tree", revision)
    except GitError:
        return {}
    return {path: name for (_, kind, name), path in entries(listed) if kind == "blob"}


def file_at(revision: str, path: str) -> bytes | None:
    """A file in a commit, or in the index if `revision` is empty."""
    name = answer("rev-parse", "--verify", "--quiet", f"{revision}:{path}")
    return git("cat-file", "blob", name) if name else None
