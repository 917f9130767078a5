"""`scrub` in place."""

from __future__ import annotations

from contextlib import ExitStack, closing
from functools import partial

from ..progress import Progress
from ..records import Outcome, ThoughtleaksError
from ..settings.exclusion import Exclusion
from ..settings.options import under_pre_commit
from ..sources.git import filters
from ..sources.git.matching import root_of
from ..sources.snapshot import Snapshot, opened
from . import companions, databases, each, in_place
from .call import Call
from .records import Change, Result
from .vault import Vault

_OTHER_WAYS = "use --output DIR for a clean copy, or --force to lose its blobs for good"
_NOT_STAGED = (
    "left as it is, because git's index does not hold it as it is; "
    f"`thoughtleaks track` it so that git stores placeholders, or {_OTHER_WAYS}"
)
_NO_REPOSITORY = f"left as it is, because outside a repository no vault can keep its blobs; {_OTHER_WAYS}"
_NOT_COMMITTED = f"left as it is, because --remove cannot be undone and no commit holds it; {_OTHER_WAYS}"


def scrub_in_place(call: Call, exclusion: Exclusion) -> Result:
    outcome = Outcome()
    listing = each.under_one_name(each.listed(call.options, exclusion, outcome))
    if under_pre_commit():  # It names every staged file, but those that are tracked are meant to keep their blobs.
        tracked = filters.tracked([file.path for file in listing])
        listing = [file for file in listing if file.path not in tracked]
    return Result(outcome, each.of_files(partial(_scrub_file, call), listing, call.options.jobs, outcome))


def _scrub_file(call: Call, file: each.File, outcome: Outcome, progress: Progress) -> Change | None:
    path = file.path
    journals = databases.journals_of(path)
    with ExitStack() as stack:
        with databases.settled(path, journals) as source, opened(source) as content:
            old = Snapshot.of(content)
            blobs = call.blobs_in(content, path, outcome)
            count = len(blobs) or databases.blobs_in_journals(journals, call.policy)
            if not count:
                return None
            in_place.refuse_the_place(path)
            companions.refuse_to_outdate(path, content.head)
            keep = None if call.options.force else _vault_for(path, journals, call).save
            clean = stack.enter_context(closing(call.scrubbed(content, blobs, path, outcome, progress, keep)))
        notes = in_place.rewrite(path, journals, old, clean, dry_run=call.options.dry_run)
    return Change(path, count, tuple(notes))


def _vault_for(path: str, journals: list[str], call: Call) -> Vault:
    """Raises unless the index holds the file as it is, or under `--remove` the last commit."""
    with opened(path) as content:
        staged = call.index.matching(path, content)
    if staged is None:
        raise ThoughtleaksError(_NOT_STAGED if root_of(path) else _NO_REPOSITORY)
    if call.options.remove and (journals or not call.index.is_committed(staged)):
        raise ThoughtleaksError(_NOT_COMMITTED)
    return call.vault_of(staged.root)
