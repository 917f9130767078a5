"""What to do next, as commands that apply to these findings and are safe to paste."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence

from ..records import Outcome
from ..report.shell import MOST_NAMED, program, quoted, quoted_path, quoted_paths
from ..report.wording import printable
from ..rewrite import databases, stash
from ..rewrite.trial import MOST_TRIED, MOST_TRIED_IN_A_HOOK, Trial, restorable, trial
from ..scanner.names import without_blobs
from ..settings.options import Options, under_pre_commit
from ..sources.files import STDIN
from ..sources.git import stage
from ..sources.git.run import GitError

_MOST_FINGERPRINTS = 8  # Past this, the files' names make the shorter command.
_MOST_REASONS = 3


def after_scan(outcome: Outcome, options: Options) -> tuple[str, ...]:
    blobs = {finding.path for finding in outcome.findings if finding.confidence == "high"}
    lines = _scrubbing(blobs, outcome, options) if blobs else ()
    return (*lines, *_allowing(outcome, options, has_blobs=bool(blobs)))


def _scrubbing(blobs: set[str], outcome: Outcome, options: Options) -> Iterator[str]:
    refused = {path: "its name holds a blob; rename it" for path in blobs if without_blobs(path) != path}
    if STDIN in options.paths and STDIN in blobs:
        blobs = blobs - {STDIN}
        if STDIN in outcome.unscrubbable:
            refused[STDIN] = "cannot be rewritten safely"
        else:
            yield "To replace the blobs by placeholders, pipe the input through this (not tried, as it is gone):"
            yield f"{_own('scrub', options)} -"
    paths = sorted({databases.database_of(path) or path for path in blobs - refused.keys()})
    tracked = _tracked() if paths and (under_pre_commit() or options.staged) else set()
    yield from _in_a_commit([path for path in paths if path in tracked], tracked, outcome, options, refused)
    yield from _on_disk([path for path in paths if path not in tracked], outcome, options, refused)
    if refused:
        yield "To be cleaned by hand or removed, because `scrub` would leave them:"
        yield from (f"  # {printable(path)}: {printable(refused[path])}" for path in sorted(refused)[:_MOST_REASONS])
        if len(refused) > _MOST_REASONS:
            yield f"  # and {len(refused) - _MOST_REASONS:,} more"


def _tracked() -> set[str]:
    try:
        return set(stage.listed())
    except GitError:
        return set()


def _in_a_commit(
    paths: list[str], tracked: set[str], outcome: Outcome, options: Options, refused: dict[str, str]
) -> Iterator[str]:
    """Adds to `refused` the files for which neither command would work."""
    on_disk = trial(paths, outcome, options, most_bytes=MOST_TRIED_IN_A_HOOK)
    in_index = trial(paths, outcome, options, most_bytes=MOST_TRIED_IN_A_HOOK, staged=True)
    refused.update((path, reason) for path, reason in on_disk.refused.items() if path in in_index.refused)
    scrub = _own("scrub", options)
    if files := [path for path in paths if path not in on_disk.refused]:
        add = _git_add([path + end for path in files for end in ("", *databases.SUFFIXES) if path + end in tracked])
        yield f"To replace the blobs by placeholders{_doubt(on_disk)}:"
        # `scrub` rewrites only what is staged, and a stash hides from a hook whether a file has grown since.
        if stash.is_in_effect() or stage.is_temporary() or restorable(files) != set(files):
            yield add
        yield from (f"{scrub} {quoted_paths(files)}", add)
    if staged := [path for path in paths if path not in in_index.refused]:
        start = (
            "Or only in the commit, for files that a program still uses" if files else "To replace them in the commit"
        )
        yield start + " (then commit without -a or paths)" * stage.is_temporary() + _doubt(in_index) + ":"
        if stage.is_temporary():
            yield _git_add(staged)
        yield f"{scrub} --staged {quoted_paths(staged)}"


def _git_add(paths: Sequence[str]) -> str:
    has_globs = any(char in path for path in paths for char in "*?[\\")
    return f"  git {'--literal-pathspecs ' * has_globs}add {'-f ' * stage.any_ignored(paths)}{quoted_paths(paths)}"


def _on_disk(paths: list[str], outcome: Outcome, options: Options, refused: dict[str, str]) -> Iterator[str]:
    """Adds to `refused` the files for which the command would not work."""
    tried = trial(paths, outcome, options, most_bytes=MOST_TRIED)
    refused.update(tried.refused)
    paths = [path for path in paths if path not in refused]
    safe = restorable(paths)
    for group, flag, purpose in (
        (sorted(safe), "", "by placeholders"),
        (sorted(set(paths) - safe), " --force", "for good, as git could not restore them (--output DIR makes copies)"),
    ):
        if group:
            is_all = len(group) == len(paths) and not refused
            named, part = _named(group, outcome, options, is_all=is_all)
            yield f"To replace the blobs {purpose}{_doubt(tried)}{part}:"
            yield f"{_own('scrub', options)}{flag} {named}"


def _doubt(tried: Trial) -> str:
    return " (not tried at this size; it names any file that it must leave)" * tried.untried


def _named(paths: list[str], outcome: Outcome, options: Options, *, is_all: bool) -> tuple[str, str]:
    """The arguments that stand for `paths`, and a remark if they are only the first of them."""
    if len(paths) <= MOST_NAMED or under_pre_commit():
        return quoted_paths(paths), ""
    # The scan's own arguments lead to the same files, provided that nothing among them failed or went unread.
    if is_all and not (outcome.errors or options.no_unpack or STDIN in options.paths):
        flags = "".join(f"--exclude={quoted(pattern)} " for pattern in options.exclude or ())
        return flags + "--no-ignore " * options.no_ignore + quoted_paths(options.paths or ["."]), ""
    return quoted_paths(paths[:MOST_NAMED]), f" (the first {MOST_NAMED} files; then scan again)"


def _allowing(outcome: Outcome, options: Options, *, has_blobs: bool) -> Iterator[str]:
    fingerprints = sorted({finding.fingerprint for finding in outcome.findings})
    paths = sorted({finding.path for finding in outcome.findings})
    failed = {problem.path for problem in outcome.errors}
    # `allow PATH` reads the file on disk again, which must then give the same findings.
    can_name = not (options.staged or options.no_unpack or STDIN in options.paths) and all(
        path not in failed and without_blobs(path) == path and os.path.isfile(path) for path in paths
    )
    if len(fingerprints) > _MOST_FINGERPRINTS and can_name:
        named, part = _named(paths, outcome, options, is_all=True)
        command = f"{_own('allow', options)}{' --strict' * options.strict} {named}"
    else:
        part = f" (the first {MOST_NAMED}; then scan again)" * (len(fingerprints) > MOST_NAMED)
        command = f"  {program()} allow {' '.join(fingerprints[:MOST_NAMED])}"
    if has_blobs:
        yield from (f"To accept made-up values, but never as a way past a real blob{part}:", command)
    else:
        rules = ", ".join(sorted({f'"{finding.rule}"' for finding in outcome.findings}))
        yield from (f"To accept what you know to be made up or harmless{part}:", command)
        yield f"If such findings are common here, add `disable = [{rules}]` to thoughtleaks' config."


def _own(command: str, options: Options) -> str:
    return f"  {program()} {command}" + (f" --config {quoted_path(options.config)}" if options.config else "")
