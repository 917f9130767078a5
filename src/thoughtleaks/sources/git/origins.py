"""Who wrote a commit or a tag, and which refs lead to it."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable
from datetime import datetime, timedelta, timezone

from . import refs
from .history import files_of
from .run import git, records

_MOST_REFS = 10
_FIRST_NAMED = ("refs/heads/", "refs/tags/", "refs/remotes/")
_AUTHOR = rb"""(?mx)
    ^ (?:author|tagger) [ ] (?P<name> .*? )
    (?: [ ] (?P<time> \d+ ) [ ] (?P<sign> [+-] ) (?P<hours> \d\d ) (?P<minutes> \d\d ) )? $
"""

# The places, in the order of a report, of the first few refs that reach something. They are sorted.
Ranks = tuple[int, ...]


def joined(one: Ranks, other: Ranks) -> Ranks:
    if not one or one == other:
        return other
    if not other:
        return one
    return tuple(sorted({*one, *other})[:_MOST_REFS])


class Reaching:
    """Which refs reach which objects. One walk answers for all of them."""

    def __init__(self, base: Collection[str], proposed: Iterable[tuple[str, str]]) -> None:
        """The walk ends at `base`. `proposed` are the refs that a push would set."""
        self._default = refs.default_branch()
        targets = [*refs.targets(), *proposed]
        self._refs = sorted({ref for ref, _ in targets}, key=self._order)
        rank_of = {ref: rank for rank, ref in enumerate(self._refs)}
        self._ranks: dict[str, Ranks] = {}
        for ref, object_id in targets:
            self._add(object_id, (rank_of[ref],))
        tips = list(self._ranks)
        self._follow_commits([*tips, *(f"^{object_id}" for object_id in base)])
        self._follow_trees(tips)

    def ranks(self, ids: Iterable[str]) -> Ranks:
        """Of the refs that reach any of these commits, or that lead to any of these objects without a commit."""
        ranks: Ranks = ()
        for object_id in ids:
            ranks = joined(ranks, self._ranks.get(object_id, ()))
        return ranks

    def names(self, ranks: Ranks) -> tuple[str, ...]:
        return tuple(self._refs[rank] for rank in ranks)

    def include_default(self, ranks: Ranks) -> bool:
        return bool(ranks) and self._refs[ranks[0]] in self._default

    def _order(self, ref: str) -> tuple[bool, int, str]:
        kind = next((place for place, start in enumerate(_FIRST_NAMED) if ref.startswith(start)), len(_FIRST_NAMED))
        return ref not in self._default, kind, ref

    def _add(self, object_id: str, ranks: Ranks) -> None:
        self._ranks[object_id] = joined(self._ranks.get(object_id, ()), ranks)

    def _follow_commits(self, revisions: list[str]) -> None:
        for row in records(git("rev-list", "--topo-order", "--parents", "--stdin", lines=revisions), b"\n"):
            commit, *parents = row.split(" ")
            for parent in parents:
                self._add(parent, self._ranks.get(commit, ()))

    def _follow_trees(self, tips: list[str]) -> None:
        """Some agents keep their checkpoints as refs to trees."""
        kinds = records(git("cat-file", "--batch-check=%(objecttype)", "--buffer", lines=tips), b"\n")
        for tip, kind in zip(tips, kinds, strict=True):
            if kind == "tree":
                for object_id in files_of(tip).values():
                    self._add(object_id, self._ranks[tip])


def authors(ids: Collection[str]) -> dict[str, tuple[str | None, str | None]]:
    """Who wrote each commit or tag, and when."""
    output = git("cat-file", "--batch", "--buffer", lines=list(ids))
    found = {}
    end = 0
    for object_id in ids:
        start = output.index(b"\n", end) + 1
        size = int(output[end:start].split()[-1])
        end = start + size + 1
        found[object_id] = parse_author(output[start:end])
    return found


def parse_author(data: bytes) -> tuple[str | None, str | None]:
    headers = data.partition(b"\n\n")[0]
    author = re.search(_AUTHOR, headers)
    if not author:
        return None, None
    name = author["name"].decode(errors="replace")
    try:
        offset = timedelta(hours=int(author["hours"]), minutes=int(author["minutes"]))
        zone = timezone(-offset if author["sign"] == b"-" else offset)
        return name, datetime.fromtimestamp(int(author["time"]), zone).isoformat()
    except (TypeError, ValueError, OverflowError, OSError):
        return name, None
