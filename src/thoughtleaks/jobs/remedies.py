"""Works out which commits of a refused push are the sender's to rewrite, and how to name just those."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import NamedTuple

from ..records import Finding
from ..sources.git import refs
from ..sources.git.history import Range
from ..sources.git.push import Push
from ..sources.git.run import answer
from .pushes import Checked

_SHORT_ID = 12


class Elsewhere(NamedTuple):
    """Findings in commits that came from a remote. Rewriting those would cut the branch off from it."""

    remote: str
    findings: list[Finding]
    is_receiver: bool  # It is the remote of this push, which could not be asked whether it still has them.


class Remedy(NamedTuple):
    own: list[Finding]  # Those that rewriting mends.
    revisions: Sequence[str] = ()  # What `scrub --commits` needs for that.
    elsewhere: Sequence[Elsewhere] = ()


def remedy_for_sender(push: Push, checked: Checked) -> Remedy:
    own, own_range = checked.outcome.findings, checked.range
    if not own:
        return Remedy([])
    elsewhere = []
    for remote, tracked in refs.tracked_by_remote().items():
        is_receiver = not push.url or refs.fetches_from(remote, push.url)
        if is_receiver and not checked.unanswered:
            continue  # It has said itself what it holds.
        own_range = own_range.without(tracked)
        own, theirs = _split(own, set(own_range.listed()))
        if theirs:
            elsewhere.append(Elsewhere(remote, theirs, is_receiver))
    if not own or _is_the_default_choice(push, own_range):
        return Remedy(own, (), elsewhere)
    return Remedy(own, _revisions(push, own_range, own), elsewhere)


def remedy_from_server(push: Push, checked: Checked) -> Remedy:
    """A server knows the sender's commits by their ids alone."""
    findings = checked.outcome.findings
    if not findings:
        return Remedy([])
    by_id = push._replace(updates=[update._replace(source=update.new[:_SHORT_ID]) for update in push.updates])
    return Remedy(findings, _revisions(by_id, checked.range, findings))


def _commit_of(finding: Finding) -> str | None:
    return finding.origin.commit if finding.origin else None


def _split(findings: list[Finding], commits: Collection[str]) -> tuple[list[Finding], list[Finding]]:
    """The findings that are in these commits or in none, and the rest."""
    inside: list[Finding] = []
    outside: list[Finding] = []
    for finding in findings:
        commit = _commit_of(finding)
        if commit is None or commit in commits:
            inside.append(finding)
        else:
            outside.append(finding)
    return inside, outside


def _is_the_default_choice(push: Push, own_range: Range) -> bool:
    """Whether `scrub --commits` takes exactly these commits when it is given no revision."""
    sources = {update.source for update in push.updates if update.new}
    if refs.is_bare() or not sources <= {"HEAD", refs.current()}:
        return False
    return set(own_range.listed()) == set(Range(push.tips).listed("--not", "--remotes"))


def _revisions(push: Push, own_range: Range, own: list[Finding]) -> list[str]:
    """The pushed revisions that need mending, and the commits at which the rewriting must stop."""
    rows = own_range.listed("--boundary")
    commits = {row for row in rows if not row.startswith("-")}
    stops = {row.removeprefix("-") for row in rows if row.startswith("-")}
    has_loose_findings = any(_commit_of(finding) is None for finding in own)
    peeled = refs.peeled(push.tips)
    sources = []
    for update in push.updates:
        commit = peeled.get(update.new)
        if commit in commits:
            sources.append(update.source)
        elif has_loose_findings and update.new and commit != update.new:  # A tag on what the receiver has, or a tree.
            sources.append(update.source)
            stops.update([commit] if commit else [])
    return _spelled(refs.shortened(list(dict.fromkeys(sources))), stops)


def _spelled(sources: list[str], stops: set[str]) -> list[str]:
    if len(stops) > 1:
        stops = set(answer("merge-base", "--independent", *stops).split()) or stops
    short = sorted(stop[:_SHORT_ID] for stop in stops)
    if len(short) == len(sources) == 1:
        return [f"{short[0]}..{sources[0]}"]
    return [*sources, *(f"^{stop}" for stop in short)]
