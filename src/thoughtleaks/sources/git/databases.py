"""Pairs each SQLite database in git with the write-ahead log that stood beside it."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from ...formats.sqlite_pairs import LOG_SUFFIX, SMALLEST_PAGE
from . import lfs
from .objects import GitObject
from .run import GitError, git, records

INDEX = ""  # As a revision.


def paired(
    objects: Sequence[GitObject], revision: str, is_excluded: Callable[[str], bool] | None = None
) -> Sequence[GitObject]:
    """The objects to scan, where what may be a database has its `log`, and no such pair's object is left alone.

    The other half is looked up in an object's commit or, if it has none, in `revision`. It need not be among
    `objects`, which must have their content from Git LFS already.
    """
    halves = [found for found in objects if _may_be_a_half(found)]
    wanted = [(found, _other_path(found.path)) for found in halves]
    wanted = [(found, path) for found, path in wanted if not (is_excluded and is_excluded(path))]
    known = {(found.id, found.path): found for found in halves}
    pairs = set()
    for found, other in _other_halves(wanted, revision):
        partner = known.get((other.id, other.path), other)
        database, log = (partner, found) if found.path.endswith(LOG_SUFFIX) else (found, partner)
        if log.size and _may_be_a_database(database):
            pairs.add((database, log))
    taken = {half for pair in pairs for half in pair}
    alone = [found for found in objects if found not in taken] if taken else objects
    return [*alone, *(database._replace(log=log) for database, log in sorted(pairs))]


def _may_be_a_half(found: GitObject) -> bool:
    if found.kind != "blob" or not found.path or "\n" in found.path:  # git is asked in lines.
        return False
    return found.path.endswith(LOG_SUFFIX) or _may_be_a_database(found)


def _may_be_a_database(found: GitObject) -> bool:
    return found.size > 0 and found.size % SMALLEST_PAGE == 0


def _other_path(path: str) -> str:
    return path.removesuffix(LOG_SUFFIX) if path.endswith(LOG_SUFFIX) else path + LOG_SUFFIX


def _other_halves(wanted: list[tuple[GitObject, str]], revision: str) -> list[tuple[GitObject, GitObject]]:
    """Each object that has a file at the given path beside it, with that file."""
    # The index's paths are relative to the current folder, and those of a commit to the top.
    start = ":./" if revision == INDEX else f"{revision}:"
    names = [f"{found.commit}:{path}" if found.commit else start + path for found, path in wanted]
    try:
        rows = records(git("cat-file", "--batch-check", "--buffer", lines=names), b"\n") if names else []
    except GitError:  # A partial clone lacks the file, so each half is read alone.
        return []
    halves, others = [], []
    for (found, path), row in zip(wanted, rows, strict=True):
        name, _, size = row.partition(" blob ")
        if size.isdigit():
            halves.append(found)
            others.append(GitObject(name, "blob", int(size), path, found.order, found.commit))
    return list(zip(halves, lfs.with_content(others), strict=True))
