"""What to do after a scan, as commands that are safe to paste. None of them allows a high-confidence finding."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain, count

from ..records import Outcome
from ..settings.options import Options, under_pre_commit
from ..sources.databases import database_beside
from ..sources.files import STDIN
from ..sources.git import stage
from .fixes import Fix, Fixes
from .shell import MOST_NAMED, from_anywhere, program, quoted, quoted_path, quoted_paths
from .wording import counted, printable

_MOST_BY_HAND = 3
_REPLACE = "To replace the blobs by placeholders"
# Each fix's purpose, and its commands.
_COMMANDS = {
    Fix.TRACK: ("To keep the blobs on disk while git stores placeholders", "{program} track {paths}"),
    Fix.IN_PLACE: (_REPLACE, "{scrub} {paths}"),
    Fix.IN_PLACE_AND_STAGED: (f"{_REPLACE}, on disk and in what is staged", "{scrub} {paths}", "{scrub} {all_staged}"),
    Fix.IN_PLACE_AND_ADD: (_REPLACE, "{scrub} {paths}", "git --literal-pathspecs add -u {paths_and_journals}"),
    Fix.ADD_AND_IN_PLACE: (
        f"{_REPLACE} (then commit in the same way again)",
        "git --literal-pathspecs add -u {paths}",
        "{scrub} {paths}",
    ),
    Fix.STAGED: (f"{_REPLACE} in what is staged", "{scrub} --staged {paths}"),
    Fix.ADD_AND_STAGED: (
        f"{_REPLACE} in what is staged (then commit without -a or paths)",
        "git --literal-pathspecs add -u {paths}",
        "{scrub} {all_staged}",
    ),
    Fix.COPY: ("To make copies with placeholders, and leave the files", "{scrub} --output {folder} {paths}"),
    Fix.PIPE: (f"{_REPLACE}, pipe the same input through this", "{scrub} -"),
}


def after_scan(outcome: Outcome, options: Options) -> tuple[str, ...]:
    with_blobs = {finding.path for finding in outcome.findings if finding.confidence == "high"}
    paths = sorted({database_beside(path) or path for path in with_blobs})
    fixes = Fixes(paths, outcome, is_a_commit=options.staged or under_pre_commit())
    paths_by_fix: dict[Fix, list[str]] = defaultdict(list)
    for path in paths:
        paths_by_fix[fixes.for_file(path)].append(path)
    # The scan's own arguments lead to the same files, provided that nothing among them failed or went unread.
    is_all = len(paths_by_fix) == 1 and not (outcome.errors or options.no_unpack or STDIN in options.paths)
    lines: list[str] = []
    for fix in sorted(paths_by_fix, key=lambda fix: fix.value):
        if fix in _COMMANDS:
            lines += _commands(fix, paths_by_fix[fix], options, is_all=is_all)
        else:
            lines += _remarks(fix, paths_by_fix[fix])
    return (*lines, *_allowing(outcome, with_blobs))


def _commands(fix: Fix, paths: list[str], options: Options, *, is_all: bool) -> Iterator[str]:
    purpose, *commands = _COMMANDS[fix]
    named = quoted_paths(paths)
    if len(paths) > MOST_NAMED and not under_pre_commit():
        if is_all and fix in (Fix.IN_PLACE, Fix.COPY):
            named = _as_the_scan_named_them(options)
        elif not options.staged:
            named = quoted_paths(paths[:MOST_NAMED])
            purpose += f" (the first {MOST_NAMED} files; then scan again)"
    scrub = f"{program()} scrub"
    if options.config:
        scrub += f" --config {quoted_path(options.config)}"
    words = {
        "program": program(),
        "scrub": scrub,
        "paths": named,
        "all_staged": " ".join(["--staged", *_exclusions(options)]),
        "paths_and_journals": quoted_paths(_with_journals(paths)) if fix is Fix.IN_PLACE_AND_ADD else "",
        "folder": _free_folder(),
    }
    yield f"{purpose}:"
    yield from (f"  {from_anywhere(command.format_map(words))}" for command in commands)


def _free_folder() -> str:
    names = chain(["clean"], (f"clean{number}" for number in count(1)))
    return next(name for name in names if not os.path.lexists(name))


def _with_journals(databases: list[str]) -> list[str]:
    """A journal's name is its database's, a dash and a word."""
    return [path for path in stage.listed() if path in databases or path.rpartition("-")[0] in databases]


def _exclusions(options: Options) -> list[str]:
    return [f"--exclude={quoted(pattern)}" for pattern in options.exclude or ()]


def _as_the_scan_named_them(options: Options) -> str:
    flags = _exclusions(options)
    if options.no_ignore:
        flags.append("--no-ignore")
    return " ".join([*flags, quoted_paths(options.paths or ["."])])


def _remarks(fix: Fix, paths: list[str]) -> Iterator[str]:
    if fix is Fix.NONE:
        yield f"Git stores only placeholders for the {counted(len(paths), 'tracked file')} among these."
        return
    if fix is Fix.RENAME:
        yield "Rename these, since the name holds a blob:"
    else:
        yield "`scrub` cannot rewrite these safely, so keep them out of git, or clean them by hand:"
    yield from (f"  # {printable(path)}" for path in paths[:_MOST_BY_HAND])
    if len(paths) > _MOST_BY_HAND:
        yield f"  # and {len(paths) - _MOST_BY_HAND:,} more"


def _allowing(outcome: Outcome, with_blobs: set[str]) -> Iterator[str]:
    """A run in a file that has blobs may be a piece of one, and an entry holds for the same run in every file."""
    suspect = {finding.fingerprint for finding in outcome.findings if finding.path in with_blobs}
    harmless = [finding for finding in outcome.findings if finding.fingerprint not in suspect]
    if not harmless:
        return
    fingerprints = sorted({finding.fingerprint for finding in harmless})
    remark = f" (the first {MOST_NAMED}; then scan again)" if len(fingerprints) > MOST_NAMED else ""
    yield f"To accept the low-confidence findings, if you know them to be harmless{remark}:"
    yield f"  {program()} allow {' '.join(fingerprints[:MOST_NAMED])}"
    if not with_blobs:
        rules = ", ".join(sorted({f'"{finding.rule}"' for finding in harmless}))
        yield f"If such findings are common here, add `disable = [{rules}]` to thoughtleaks' config."
