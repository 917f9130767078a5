"""`thoughtleaks track`."""

from __future__ import annotations

import os
from collections.abc import Iterator

from ..guard import filter_patterns, filter_setup
from ..guard.repository import guard_commits
from ..records import ThoughtleaksError
from ..report.shell import quoted_paths
from ..report.wording import counted, printable
from ..rewrite import atomic, stash
from ..rewrite.call import Call
from ..rewrite.in_index import scrub_tracked
from ..rewrite.summary import after_refusals
from ..settings.options import CLEAN, ERROR, Options, settings_for
from ..sources.git import filters, stage
from ..sources.git.run import answer, top_level
from . import console
from .finish import print_errors

_ABOUT_THE_STASH = (
    "`git add` the file before every commit while a program has it open. pre-commit and prek replace a file "
    "that has unstaged changes, and that program's later lines are then lost."
)


def run(options: Options) -> int:
    top = top_level()
    if answer("rev-parse", "--is-inside-work-tree") != "true":
        raise ThoughtleaksError("`track` needs a work tree")
    present = filter_patterns.read()
    named = [filter_patterns.pattern_for(argument, top) for argument in options.paths]
    if options.undo:
        # A pattern may also be given as it is listed.
        as_listed = [word if word in present else pattern for word, pattern in zip(options.paths, named, strict=True)]
        return _undo(as_listed or present, present)
    if not named:
        return _list(present)
    filter_setup.refuse_to_overrule(named, top)
    return _track(named, present, options)


def _list(present: list[str]) -> int:
    if present:
        filter_setup.configure()  # The program may have moved.
        console.lines(map(printable, present))
    else:
        console.err("Nothing is tracked in this clone.")
    return CLEAN


def _track(named: list[str], present: list[str], options: Options) -> int:
    policy, exclusion = settings_for(options)
    filter_setup.configure()
    _write(list(dict.fromkeys([*present, *named])))
    console.lines(
        [
            f"Tracking {_shown(named)}: in this clone, git stores placeholders and the files keep their blobs.",
            "`git archive` leaves these files out, since it would pack the real blobs.",
        ]
    )
    about_hooks, is_guarded = guard_commits()
    console.lines(about_hooks)
    outcome, changes = scrub_tracked(Call(options, policy), exclusion)
    outcome.sort()
    print_errors(outcome)
    console.lines(after_refusals(outcome))
    console.lines(_about_flags())
    if any(map(stash.would_cut_off_a_writer, options.paths)):
        console.lines([_ABOUT_THE_STASH])
    if changes:
        console.lines([f"Staged {counted(len(changes), 'file')} anew, with placeholders."])
        console.lines(["A commit that already holds a blob keeps it: see `thoughtleaks history`."])
    return CLEAN if is_guarded and not outcome.errors else ERROR


def _about_flags() -> Iterator[str]:
    """`scrub --staged` used to set this flag. It stays, since the user may have set it too."""
    flagged = [path for path, entry in stage.listed().items() if entry.skips_work_tree and os.path.lexists(path)]
    if overlooked := sorted(filters.tracked(flagged)):
        yield "Git overlooks changes to files with the skip-worktree flag. To clear it:"
        yield f"  git update-index --no-skip-worktree {quoted_paths(overlooked)}"


def _undo(named: list[str], present: list[str]) -> int:
    if unknown := [pattern for pattern in named if pattern not in present]:
        raise ThoughtleaksError(f"{unknown[0]} is not tracked; `thoughtleaks track` lists the patterns")
    if not named:
        return _list(present)
    left = [pattern for pattern in present if pattern not in named]
    _write(left)
    if not left:
        filter_setup.unconfigure()
    console.lines([f"No longer tracking {_shown(named)}. The files keep their blobs, and so does the vault."])
    return CLEAN


def _write(patterns: list[str]) -> None:
    file = filter_patterns.file().resolve()
    file.parent.mkdir(exist_ok=True)
    atomic.replace(str(file), [filter_patterns.text_with(patterns)], str(file) if file.exists() else None)


def _shown(patterns: list[str]) -> str:
    return ", ".join(map(printable, patterns))
