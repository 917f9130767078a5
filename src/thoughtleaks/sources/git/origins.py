"""Who wrote a commit or a tag, and which refs lead to it."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from datetime import datetime, timedelta, timezone

from .run import answer, git, records

_MOST_REFS = 10
_FIRST_NAMED = ("refs/heads/", "refs/tags/", "refs/remotes/", "")


def refs_reaching(
    names: Collection[str], base: Collection[str], proposed: Mapping[str, str]
) -> dict[str, tuple[str, ...]]:
    """For each object, up to ten refs that reach it, branches first. One walk answers for all of them.

    `base` reaches none of the objects, so the walk ends there. `proposed` are the refs that a push would set.
    """
    pairs = [(row.partition(" ")[2], row.partition(" ")[0]) for row in answer("show-ref", "-d").splitlines()]
    pairs = [(ref.removesuffix("^{}"), name) for ref, name in (*pairs, *proposed.items())]
    refs = sorted({ref for ref, _ in pairs}, key=lambda ref: ([*map(ref.startswith, _FIRST_NAMED)].index(True), ref))
    rank = {ref: number for number, ref in enumerate(refs)}
    reaching: defaultdict[str, list[int]] = defaultdict(list)
    for ref, name in pairs:
        reaching[name].append(rank[ref])
    revisions = [*reaching, *(f"^{name}" for name in base)]
    for row in records(git("rev-list", "--topo-order", "--parents", "--stdin", lines=revisions), b"\n"):
        commit, *parents = row.split(" ")
        ranks = reaching[commit] = sorted(set(reaching[commit]))[:_MOST_REFS]
        for parent in parents:
            reaching[parent] += ranks
    return {name: tuple(refs[number] for number in sorted(set(reaching[name]))[:_MOST_REFS]) for name in names}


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
