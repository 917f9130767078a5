"""Which commits a call means, and which refs are to follow them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from ...records import ThoughtleaksError
from ...sources.git import history, refs
from ...sources.git.history import Range
from ...sources.git.run import answer, exists


class Choice(NamedTuple):
    range: Range
    refs: dict[str, str]  # With the ids that they have now. A detached `HEAD` counts as one.


def chosen(revisions: Sequence[str]) -> Choice:
    """Only the branches that are named move, so one that was made as a backup stays. Tags go with their commits."""
    if revisions:
        moving, base = _named(revisions)
    elif refs.is_bare():
        moving, base = refs.listed(), []
    else:
        moving, base = _with_ids([refs.current()]), list(refs.listed("refs/remotes/").values())
    moving |= _tags_on(set(Range(list(moving.values()), base).listed()))
    return Choice(Range(sorted(set(moving.values())), base), moving)


def _named(revisions: Sequence[str]) -> tuple[dict[str, str], Sequence[str]]:
    wanted = history.resolved(revisions)
    # rev-parse prints nothing for a revision that is no ref, and a `^` before one that is left out.
    names = answer("rev-parse", "--symbolic-full-name", *revisions, "--").split("\n")
    moving = _with_ids([name for name in names if name == "HEAD" or name.startswith("refs/")])
    tracking = [ref for ref in moving if ref.startswith("refs/remotes/")]
    if tracking and not refs.is_bare():
        raise ThoughtleaksError(f"{tracking[0]} only records what a remote has; name a branch of your own")
    for tip in set(wanted.tips or ()) - set(moving.values()):
        moving |= _refs_leading_to(tip)
    return moving, wanted.base


def _with_ids(names: Sequence[str]) -> dict[str, str]:
    """A branch with no commit yet is left out."""
    return {name: object_id for name in names if (object_id := exists(name))}


def _refs_leading_to(tip: str) -> dict[str, str]:
    """For a revision that is no ref, such as `main~1` or an id: the branches at it, or else those that contain it."""
    is_commit = answer("cat-file", "-t", tip) == "commit"
    if is_commit and refs.current() == "HEAD" and exists("HEAD") == tip:
        return {"HEAD": tip, **refs.listed("--points-at", tip, "refs/heads/")}
    searches = [("--points-at", tip, "refs/heads/"), ("--contains", tip, "refs/heads/")] if is_commit else []
    for search in (*searches, ("--points-at", tip)):
        found = {ref: at for ref, at in refs.listed(*search).items() if not ref.startswith("refs/remotes/")}
        if found:
            return found
    raise ThoughtleaksError(f"no branch or tag of yours leads to {tip[:12]}; make one, and name that")


def _tags_on(commits: set[str]) -> dict[str, str]:
    tagged = {ref for ref, object_id in refs.targets("--tags") if object_id in commits}
    return {ref: object_id for ref, object_id in refs.listed("refs/tags/").items() if ref in tagged}
