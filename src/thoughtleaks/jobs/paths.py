"""Scans files and folders on disk."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import closing
from functools import partial

from .. import parallel
from ..containers.content import Content
from ..formats.kinds import SQLITE_MARK
from ..formats.sqlite_pairs import LOG_SUFFIX, scan_pair
from ..parallel import merged, problem_for, spread
from ..records import Outcome, Policy
from ..scanner import scan
from ..settings.exclusion import Exclusion
from ..settings.options import Options
from ..sources import files
from ..sources.databases import database_beside, log_beside
from .file_names import scan_names


def scan_paths(options: Options, policy: Policy, exclusion: Exclusion) -> Outcome:
    outcome = Outcome()
    if files.STDIN in options.paths:
        from .standard_input import scan_standard_input

        outcome = scan_standard_input(policy, options.jobs, parallel.LARGE_FILE)
    paths = [path for path in options.paths or ["."] if path != files.STDIN]
    listed = files.list_files(paths, exclusion, outcome, ignore=not options.no_ignore)
    listed = _with_databases_for_logs(listed, exclusion)
    if any(size >= parallel.LARGE_FILE for _, size in listed):
        from .large_files import without_largest

        listed = without_largest(listed, policy, options.jobs, outcome)
    sizes = [size for _, size in listed]
    merged(spread(partial(_scan_files, policy), listed, sizes, options.jobs), outcome)
    if exclusion:
        outcome.findings = [found for found in outcome.findings if not _is_excluded_log(found.path, exclusion)]
    return outcome


def _with_databases_for_logs(listed: list[files.File], exclusion: Exclusion) -> list[files.File]:
    """A write-ahead log is read with its database, also where only the log is named or not ignored."""
    sizes = dict(listed)
    for path, size in listed:
        database = path.endswith(LOG_SUFFIX) and database_beside(path)
        if database and (database in sizes or not exclusion.covers(database)):
            del sizes[path]
            sizes[database] = sizes.get(database, 0) + size
    return list(sizes.items())


def _is_excluded_log(path: str, exclusion: Exclusion) -> bool:
    """Such a log is read all the same, since its database may not be sound without it."""
    return path.endswith(LOG_SUFFIX) and exclusion.covers(path)


def _scan_files(policy: Policy, listed: Sequence[files.File]) -> Outcome:
    outcome = scan_names((path for path, _ in listed), policy)
    for path, likely_size in listed:
        try:
            _scan_file(path, likely_size, policy, outcome)
        except Exception as error:  # noqa: BLE001 - One file's failure must not hide the others' findings.
            outcome.errors.append(problem_for(path, error))
    return outcome


def _scan_file(path: str, likely_size: int, policy: Policy, outcome: Outcome) -> None:
    content, size = files.read(path, likely_size)
    outcome.bytes += size
    try:
        if content.head.startswith(SQLITE_MARK) and log_beside(path):
            _scan_with_log(content, path, policy, outcome)
        else:
            scan(content, path, policy, outcome)
    finally:
        content.close()


def _scan_with_log(database: Content, path: str, policy: Policy, outcome: Outcome) -> None:
    try:
        log, size = files.read(path + LOG_SUFFIX, 0)
    except OSError as error:
        outcome.errors.append(problem_for(path + LOG_SUFFIX, error))
        scan(database, path, policy, outcome)
        return
    outcome.bytes += size
    with closing(log):
        for half in scan_pair(lambda content, name, into: scan(content, name, policy, into), database, log, path):
            outcome.add(half)
