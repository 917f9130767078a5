"""Checks a push against what the receiving repository really holds.

Tracking refs prove nothing: the remote may have been purged or replaced since. They only hint at when to ask it.
"""

from __future__ import annotations

from functools import cached_property
from typing import NamedTuple

from ..records import Outcome
from ..sources.git import refs, remote
from ..sources.git.history import Range, shallow_commits
from ..sources.git.push import Push, those_here
from ..sources.git.run import GitError
from .audit import Audit, Survey, outcome_of


class Checked(NamedTuple):
    outcome: Outcome
    range: Range  # What the receiver is not known to have.
    unanswered: str = ""  # Why the remote could not be asked, if it was.


def check_received(push: Push, audit: Audit) -> Checked:
    """No ref has moved yet, so the refs are what the server had before the push."""
    if not push.tips:
        return Checked(Outcome(), Range(()))
    new = Range(push.tips, sorted(set(refs.listed().values())))
    proposed = [(update.ref, update.new) for update in push.updates if update.new]
    commits = refs.peeled(push.tips)
    proposed += [(ref, commits[tip]) for ref, tip in proposed if tip in commits]
    return Checked(outcome_of(audit._replace(range=new, proposed=proposed)), new)


def check_push(push: Push, audit: Audit) -> Checked:
    """Asks the remote if tracking refs say that it has some of the commits, and before any refusal."""
    if not push.tips:
        return Checked(Outcome(), Range(()))
    receiver = _Receiver(push)
    new = Range(push.tips).without(those_here(update.old for update in push.updates))
    if _has_tracked_commits(new):
        new = new.without(receiver.tips())
    survey = Survey(audit._replace(range=new))
    if survey.is_clean:
        return Checked(survey.outcome(), new)
    receiver.fetch_what_is_missing()
    new = new.without(receiver.tips())
    if new != survey.audit.range:
        survey = Survey(audit._replace(range=new))
    return Checked(survey.outcome(), new, receiver.unanswered)


def _has_tracked_commits(new: Range) -> bool:
    """As for a new branch, where the push alone does not tell which part of the history the remote has."""
    (untracked,) = new.listed("--count", "--not", "--remotes")
    return bool(new.listed(f"--skip={untracked}", "--max-count=1"))


class _Receiver:
    """The remote of a push. It is asked at most once."""

    def __init__(self, push: Push) -> None:
        self.unanswered = ""
        self._push = push

    def tips(self) -> list[str]:
        """The ids of its refs, as far as this repository has them."""
        return those_here(self._refs.values())

    def fetch_what_is_missing(self) -> None:
        """A branch that has moved on may still hold the blob, and only its new commits can tell."""
        here = set(self.tips())
        moved = {ref: tip for ref, tip in self._refs.items() if tip not in here}
        wanted = self._worth_fetching(moved)
        if not wanted:
            return
        try:
            remote.fetch(self._push.remote, self._push.url, sorted({moved[ref] for ref in wanted}))
        except GitError as error:
            self.unanswered = str(error)

    def _worth_fetching(self, moved: dict[str, str]) -> set[str]:
        """A host's pull-request refs can be far more than anybody wants. So can all branches, in a shallow clone."""
        pushed = moved.keys() & {update.ref for update in self._push.updates}
        if shallow_commits():
            start = f"refs/remotes/{self._push.remote}/"
            tracked = {ref.replace(start, "refs/heads/", 1) for ref in refs.listed(start)}
            return pushed | (tracked & moved.keys())
        return pushed | {ref for ref in moved if ref.startswith(("refs/heads/", "refs/tags/"))}

    @cached_property
    def _refs(self) -> dict[str, str]:
        try:
            return remote.refs_at(self._push.remote, self._push.url)
        except GitError as error:
            self.unanswered = str(error)
            return {}
