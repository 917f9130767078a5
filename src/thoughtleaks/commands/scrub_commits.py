"""`thoughtleaks scrub --commits`."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence

from ..records import Policy
from ..report.shell import MOST_NAMED, program, quoted_paths
from ..report.wording import counted, printable
from ..rewrite.commits import Rewritten, scrub_commits
from ..rewrite.commits.cleaning import Cleaner
from ..rewrite.summary import left_alone
from ..rewrite.vault import Vault
from ..settings import allowlist, config
from ..settings.exclusion import Exclusion
from ..settings.options import CLEAN, ERROR, FINDINGS, Options, policy_for
from ..sources.files import tidy
from ..sources.git import refs
from ..sources.git.run import common_folder, top_level
from . import console
from .finish import print_errors
from .history import exclusion_test, settings_at_head

_MOST_REFS = 10
_AFTER_A_FAILURE = (
    "No ref has moved. Take each file that is named above out of the commits, and run this again.",
    "`--exclude` passes over a file instead, and leaves whatever it holds.",
)


def run(options: Options, policy: Policy, exclusion: Exclusion) -> int:
    """Exits 0 only if `history` of the same commits now would, so that `&& git push` may follow."""
    top = top_level()
    if refs.is_bare():
        policy, exclusion = _settings_in_a_mirror(top, options)
    vault = None if options.force or options.dry_run else Vault(common_folder())
    cleaner = Cleaner(policy, vault, remove=options.remove, low_too=options.all, dry_run=options.dry_run)
    result = scrub_commits(options.paths, cleaner, exclusion_test(exclusion, top), options.jobs)
    result.outcome.sort()
    print_errors(result.outcome)
    console.lines(_summary(result, options, top))
    if result.outcome.errors:
        return ERROR
    if result.outcome.findings or (result.moves and options.dry_run):
        return FINDINGS
    return CLEAN


def _settings_in_a_mirror(top: str, options: Options) -> tuple[Policy, Exclusion]:
    """It has no work tree, so what its default branch says counts, beside any settings on disk."""
    committed, allowed = settings_at_head(top, options)
    loaded = config.load(options.config)
    if loaded == config.Config():
        loaded = committed
    policy = policy_for(options, loaded, allowed)
    policy = policy._replace(allowed=policy.allowed.union(allowlist.load().entries))
    return policy, Exclusion(loaded.exclude, top, options.exclude or ())


def _summary(result: Rewritten, options: Options, top: str) -> Iterator[str]:
    outcome = result.outcome
    if outcome.errors and not result.moves:
        yield from _AFTER_A_FAILURE if result.cleaned.failures else ("No ref has moved.",)
        return
    yield from left_alone(outcome, colour=console.wants_colour())
    if outcome.excluded:
        yield f"Passed over {counted(outcome.excluded, 'excluded file')}."
    if not result.moves:
        yield _nothing_done(result, options)
        return
    yield from _changes(result, options)
    yield from _left_behind(result.left_behind)
    if not options.dry_run:
        yield from _files_on_disk(result, options, top)


def _nothing_done(result: Rewritten, options: Options) -> str:
    if result.outcome.files:
        return f"Nothing to replace in {counted(result.outcome.files, 'object')}."
    if options.paths:
        return "Those revisions name no commits."
    return "This branch has no commits that a remote lacks. To scrub others, name their branch."


def _changes(result: Rewritten, options: Options) -> Iterator[str]:
    def did(verb: str, past: str) -> str:
        return f"would {verb}" if options.dry_run else past

    replaced = did("remove", "removed") if options.remove else did("replace", "replaced")
    for path, fingerprints in sorted(result.cleaned.replaced.items()):
        yield f"{printable(path)}: {replaced} {counted(len(fingerprints), 'blob')}"
    blobs, commits = counted(len(result.cleaned.fingerprints), "blob"), counted(result.commits, "commit")
    yield f"{replaced.capitalize()} {blobs}, and {did('rewrite', 'rewrote')} {commits}:"
    for move in result.moves[:_MOST_REFS]:
        yield f"{printable(move.ref)}: {move.old[:12]} -> {move.new[:12]}"
    if len(result.moves) > _MOST_REFS:
        yield f"and {counted(len(result.moves) - _MOST_REFS, 'more ref')}"
    if result.dropped_signatures:
        signatures = counted(result.dropped_signatures, "signature")
        yield f"{did('drop', 'dropped').capitalize()} {signatures}, which cannot fit a changed commit or tag."
    if not options.dry_run:
        yield "The old commits stay in the reflog."


def _left_behind(names: Sequence[str]) -> Iterator[str]:
    published = [ref for ref in names if ref.startswith("refs/remotes/")]
    local = [ref for ref in names if not ref.startswith("refs/remotes/")]
    if local:
        yield f"Still on the old commits, blobs included: {_some_of(local)}."
    if published:
        yield f"The old commits were published, on {_some_of(published)}. Rotate every credential that the model saw."


def _some_of(names: Sequence[str]) -> str:
    more = f" and {len(names) - _MOST_REFS:,} more" if len(names) > _MOST_REFS else ""
    return ", ".join(map(printable, refs.shortened(names[:_MOST_REFS]))) + more


def _files_on_disk(result: Rewritten, options: Options, top: str) -> Iterator[str]:
    for work_tree in result.work_trees:
        where = "" if work_tree.top == top else f" in {printable(work_tree.top)}"
        if work_tree.renamed:
            yield f"Files{where} with a blob in their names keep those on disk. `git status` shows the new names."
        kept = [path for path in work_tree.changed if os.path.isfile(os.path.join(work_tree.top, path))]
        if not kept:
            continue
        yield f"The files on disk{where} keep their blobs, so git shows them as modified."
        # The filter writes placeholders, and cannot stand beside that of Git LFS.
        paths = [path for path in kept if path not in result.cleaned.in_lfs]
        if paths and not options.remove:
            yield from _tracking([tidy(os.path.relpath(os.path.join(top, path))) for path in paths])


def _tracking(paths: Sequence[str]) -> Iterator[str]:
    yield "To have git store placeholders for them from now on:"
    for start in range(0, len(paths), MOST_NAMED):
        yield f"  {program()} track {quoted_paths(paths[start : start + MOST_NAMED])}"
