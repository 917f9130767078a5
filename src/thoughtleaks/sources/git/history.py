"""Which objects some revisions reach, and which commit brought each of them in."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from . import refs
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

    @property
    def walk(self) -> tuple[str, str]:
        """The command that walks it, given `lines`. Before git 2.42, `--all` cannot be among those."""
        return "rev-list", "--all" if self.tips is None else "--stdin"

    @property
    def lines(self) -> list[str]:
        return [*(self.tips or ()), *(f"^{object_id}" for object_id in self.base)]

    def without(self, more: Iterable[str]) -> Range:
        return Range(self.tips, sorted({*self.base, *more}))

    def listed(self, *options: str) -> list[str]:
        """The lines that rev-list prints for it. With no options, its commits."""
        return records(git(*self.walk, *options, lines=self.lines), b"\n")


class Reach:
    """What is in a range."""

    def __init__(self) -> None:
        self.objects: list[GitObject] = []  # Each at its first path that is not excluded.
        self.names: dict[str, Arrival] = {}  # The first use of every path that is not excluded.
        self.replaced: dict[str, str] = {}  # The base's objects that these commits edit or remove, with their paths.
        self.excluded: set[str] = set()  # The paths of the objects that were left out.
        self.gaps: list[str] = []  # Why these are not all.
        # By an object's id or by a path: the commits that brought it in again, as a cherry-pick does.
        self.again: dict[str, list[str]] = {}


def resolved(revisions: Sequence[str]) -> Range:
    """The range for revisions as users write them."""
    ids = [object_id for revision in revisions for object_id in _ids_for(revision)]
    tips = [object_id for object_id in ids if not object_id.startswith("^")]
    base = [object_id.removeprefix("^") for object_id in ids if object_id.startswith("^")]
    return Range(tips, base)


def _ids_for(revision: str) -> list[str]:
    # rev-parse prints the `--` too.
    ids = [] if revision.startswith("-") else answer("rev-parse", revision, "--").split()[:-1]
    if not ids or not all(re.fullmatch(r"\^?[0-9a-f]{40,64}", object_id) for object_id in ids):
        raise GitError(f"unknown revision: {revision}")
    return ids


def reach(
    wanted: Range, is_excluded: IsExcluded | None = None, on_size: Callable[[int], object] | None = None
) -> Reach:
    """rev-list says which objects there are, and diff-tree where each of them stood. The two run side by side.

    `on_size` is told the size of the objects while diff-tree, which takes longer, is still at work.
    """
    reached = Reach()
    with piped((*wanted.walk, "--date-order", "--reverse"), _CHANGES, wanted.lines) as changes:
        described = _described(wanted, reached)
        if on_size:
            on_size(sum(size for _, _, size, _ in described))
        try:
            arrivals = _arrivals(changes(), is_excluded, reached, has_base=bool(wanted.base))
        except GitError as error:  # A partial clone may lack trees.
            reached.gaps.append(f"could not tell which commits added which files: {error}")
            arrivals = {}
    for object_id, kind, size, path in described:
        reached.replaced.pop(object_id, None)
        if arrival := arrivals.get(object_id):
            reached.objects.append(GitObject(object_id, kind, size, *arrival))
        elif kind == "blob" and path and is_excluded and is_excluded(path):
            reached.excluded.add(path)
        else:
            reached.objects.append(GitObject(object_id, kind, size, path))
            reached.names.setdefault(path, (path, NOWHERE, ""))
    if not shallow_commits().isdisjoint(arrivals):
        reached.gaps.append("this is a shallow clone; run `git fetch --unshallow`, or check out with `fetch-depth: 0`")
    return reached


def _described(wanted: Range, reached: Reach) -> list[tuple[str, str, int, str]]:
    # A missing object is printed with a `?`, so that cat-file knows no such name and tries no fetch.
    walk = (*wanted.walk, "--objects", "--missing=print")
    with piped(walk, ("cat-file", DESCRIBE, "--buffer"), wanted.lines) as listing:
        listed = listing()
    if missing := listed.count(b"\n?") + listed.startswith(b"?"):
        reached.gaps.append(f"{missing:,} objects are missing, as in a partial clone; scan a full clone")
    return descriptions(listed)


def _arrivals(changes: bytes, is_excluded: IsExcluded | None, reached: Reach, *, has_base: bool) -> dict[str, Arrival]:
    """Each object's first arrival in diff-tree's output. Also fills in `names`, `replaced` and `again`."""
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
        new_id, change = words[-2:]
        if has_base:
            old_ids = words[len(words) // 2 : -2]
            reached.replaced.update((old_id, path) for old_id in old_ids if old_id.strip("0"))
        if change[0] == "D" or (is_excluded and is_excluded(path)):
            continue
        arrival = (path, order, commit)
        if arrivals.setdefault(new_id, arrival) is not arrival:
            reached.again.setdefault(new_id, []).append(commit)
        if reached.names.setdefault(path, arrival) is not arrival and change[0] == "A":
            reached.again.setdefault(path, []).append(commit)
    return arrivals


def shallow_commits() -> set[str]:
    try:
        with open(os.path.join(common_folder(), "shallow"), encoding="ascii") as listing:
            return set(listing.read().split())
    except FileNotFoundError:
        return set()


def notes_on(ids: Collection[str]) -> Iterator[GitObject]:
    """The notes that are attached to the given objects, earlier versions included."""
    tips = list(refs.listed("refs/notes/").values())
    if not tips:
        return
    attached = {note for tip in tips for path, note in files_of(tip).items() if noted_by(path) in ids}
    for found in reach(Range(tips)).objects:
        if found.id not in ids and (found.id in attached or noted_by(found.path) in ids):
            yield found


def noted_by(path: str) -> str:
    """A note's path is the id of its object, spread over folders."""
    return path.replace("/", "")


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
