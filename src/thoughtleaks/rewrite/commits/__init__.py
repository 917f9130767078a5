"""Scrubs commits: chooses them, cleans what they hold, builds them anew, and only then moves the refs."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import closing
from typing import NamedTuple

from ...jobs.audit import objects_in
from ...parallel import get_ready
from ...records import Outcome, Problem
from ...sources.git import databases, history
from ...sources.git.history import IsExcluded
from ..call import Call
from ..store import Store
from .choice import chosen
from .cleaning import Cleaned, cleaned
from .graph import Graph
from .moving import Move, WorkTree, move_refs, refs_left_behind, work_trees_of


class Rewritten(NamedTuple):
    """What was done, or would be in a dry run. If there are errors, nothing was."""

    outcome: Outcome  # Its findings are those that are left.
    cleaned: Cleaned
    commits: int = 0
    dropped_signatures: int = 0
    moves: Sequence[Move] = ()
    work_trees: Sequence[WorkTree] = ()
    left_behind: Sequence[str] = ()  # The refs that still lead to a commit that was rewritten.


def scrub_commits(revisions: Sequence[str], call: Call, is_excluded: IsExcluded | None) -> Rewritten:
    choice = chosen(revisions)
    reached = history.reach(choice.range, is_excluded, get_ready)
    if reached.gaps:
        outcome = Outcome()
        outcome.errors += (Problem(".", gap) for gap in reached.gaps)
        return Rewritten(outcome, Cleaned())
    objects = databases.paired(objects_in(reached, with_notes=True), "HEAD", is_excluded)
    clean, outcome = cleaned(objects, reached, call)
    outcome.excluded = len(reached.excluded)
    if outcome.errors or not clean.replaced:
        return Rewritten(outcome, clean)
    with closing(Store()) as store:
        graph = Graph(store, clean, is_excluded, choice)
        moves = graph.moves()
        work_trees = work_trees_of(moves)
        if not call.options.dry_run:
            store.save()
            move_refs(moves, work_trees, clean.names)
    left_behind = refs_left_behind(graph.first_changed, moves)
    return Rewritten(outcome, clean, graph.changed_commits, graph.dropped_signatures, moves, work_trees, left_behind)
