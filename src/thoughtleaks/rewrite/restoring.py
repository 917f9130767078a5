"""`restore`: puts blobs from the vault back into files."""

from __future__ import annotations

from contextlib import ExitStack, closing
from functools import partial

from ..progress import Progress
from ..records import Outcome, ThoughtleaksError
from ..scrubber import restored
from ..settings.exclusion import Exclusion
from ..sources.git.matching import root_of
from ..sources.git.run import GitError
from ..sources.snapshot import Snapshot, opened
from . import companions, databases, each, in_place
from .call import Call
from .records import Change, Result


def restore_in_place(call: Call, exclusion: Exclusion) -> Result:
    outcome = Outcome()
    listing = each.under_one_name(each.listed(call.options, exclusion, outcome))
    outcome.files = len(listing)
    return Result(outcome, each.of_files(partial(_restore_file, call), listing, call.options.jobs, outcome))


def _restore_file(call: Call, file: each.File, _outcome: Outcome, _progress: Progress) -> Change | None:
    path = file.path
    try:
        # A file that was copied out of a repository, to where an agent looks for it, is restored from this one.
        vault = call.vault_of(root_of(path))
    except GitError:
        raise ThoughtleaksError("there is no vault here; run this in the repository in which it was scrubbed") from None
    journals = databases.journals_of(path)
    with ExitStack() as stack:
        with databases.settled(path, journals) as source, opened(source) as content:
            old = Snapshot.of(content)
            new, blobs, lacking = restored(content, path, call.policy, vault.load)
            stack.enter_context(closing(new))
        notes: list[str] = []
        if blobs:
            in_place.refuse_the_place(path)
            companions.refuse_to_outdate(path, new.head)
            notes = in_place.rewrite(path, journals, old, new, dry_run=call.options.dry_run)
    return Change(path, blobs, tuple(notes), lacking) if blobs or lacking else None
