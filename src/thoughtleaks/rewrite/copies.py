"""`scrub --output`: a clean copy of every file."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import ExitStack, closing, suppress
from functools import partial

from ..jobs.file_names import scan_names
from ..progress import Progress
from ..records import Outcome, Problem, ThoughtleaksError
from ..settings.exclusion import Exclusion
from ..sources.snapshot import Snapshot, opened
from . import atomic, companions, databases, each, in_place
from .call import Call
from .each import File
from .records import Change, Result

_IS_A_LINK = "not copied, because it is a symbolic link; name it, or scrub a copy of its folder made with `cp -RL`"


def scrub_into(output: str, call: Call, exclusion: Exclusion) -> Result:
    outcome = Outcome()
    listing = list(_with_a_free_target(each.listed(call.options, exclusion, outcome), output, outcome))
    outcome.errors += (Problem(link, _IS_A_LINK) for link in outcome.links)
    outcome.errors += (Problem(path, _not_inspected(reason)) for path, reason in outcome.not_inspected)
    outcome.not_inspected = []
    copy = partial(_copy, output, call)
    # Whether a companion still fits is known only when the files that it describes are done.
    first = [file for file in listing if not companions.may_be_one(file.path)]
    last = [file for file in listing if companions.may_be_one(file.path)]
    changes = each.of_files(copy, first, call.options.jobs, outcome)
    outdated = {os.path.abspath(path) for change in changes for path in change.outdated}
    fitting = [file for file in last if os.path.abspath(file.path) not in outdated]
    changes += each.of_files(copy, fitting, call.options.jobs, outcome)
    changes += (_leave_out(file, output, call) for file in last if os.path.abspath(file.path) in outdated)
    return Result(outcome, changes)


def _not_inspected(reason: str) -> str:
    return f"not copied, because it could not be inspected: {reason}"


def _with_a_free_target(listing: list[File], output: str, outcome: Outcome) -> Iterator[File]:
    below = os.path.join(os.path.realpath(output), "")

    def is_output(path: str) -> bool:
        return os.path.join(os.path.realpath(path), "").startswith(below)

    # The copies of an earlier run, in a folder below the one named, are no input.
    inputs = [file for file in listing if not is_output(file.path) or is_output(file.named)]
    taken = {os.path.realpath(file.path) for file in inputs}
    for file in sorted(inputs):
        target = os.path.realpath(_target(file, output))
        if target in taken:
            reason = "its copy would overwrite an input or another copy; choose another --output"
            outcome.errors.append(Problem(file.path, reason))
        else:
            taken.add(target)
            yield file


def _target(file: File, output: str) -> str:
    """Keeps the path below the current folder or, from elsewhere, from the name that was given on."""
    full, here = os.path.abspath(file.path), os.path.join(os.getcwd(), "")
    start = here if full.startswith(here) else os.path.dirname(os.path.abspath(file.named))
    return os.path.join(output, os.path.relpath(full, start))


def _copy(output: str, call: Call, file: File, outcome: Outcome, progress: Progress) -> Change | None:
    path, target = file.path, _target(file, output)
    if scan_names([os.path.relpath(target, output)], call.policy).findings:
        raise ThoughtleaksError("not copied, because its name holds a blob; rename it")
    in_place.refuse_the_place(target, below=output)
    journals = databases.journals_of(path)
    with ExitStack() as stack:
        source = stack.enter_context(databases.settled(path, journals))
        with opened(source) as content:
            old, found = Snapshot.of(content), Outcome()
            blobs = call.blobs_in(content, path, found)
            if found.not_inspected:
                raise ThoughtleaksError(_not_inspected(found.not_inspected[0].reason))
            outcome.add(found)
            outdated = companions.of(path, content.head) if blobs else []
            clean = stack.enter_context(closing(call.scrubbed(content, blobs, path, outcome, progress)))
        databases.refuse_in_use(path)
        old.confirm(source)
        if not call.options.dry_run:
            _make_room(target)
            atomic.replace(target, clean.chunks(), like=path, durable=False)
    count = len(blobs) or databases.blobs_in_journals(journals, call.policy)
    return Change(path, count, outdated=tuple(outdated)) if count else None


def _make_room(target: str) -> None:
    os.makedirs(os.path.dirname(target), exist_ok=True)
    if databases.is_database(target):  # SQLite would apply the journals of an earlier copy to the new one.
        databases.refuse_in_use(target)
        databases.remove_journals(target)


def _leave_out(file: File, output: str, call: Call) -> Change:
    target = _target(file, output)
    if not call.options.dry_run:
        in_place.refuse_the_place(target, below=output)
        with suppress(FileNotFoundError):  # An earlier run may have copied it.
            os.unlink(target)
    return Change(file.path, 0, ("left out of the copy, which it would no longer fit; readers do without it",))
