"""Files in a commit that record another file's checksums or offsets, and would go stale if that one changed."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath

from ...sources.git.objects import GitObject
from ...sources.git.run import git, records

# A Parquet data set's summary, and Delta Lake's log. Each stands at the top of its table.
_OF_A_TABLE = ("_metadata", "_delta_log")


def in_the_way(changed: Iterable[GitObject]) -> Iterator[tuple[GitObject, str]]:
    """Each of these files that has a companion in its commit, with the reason to refuse it."""
    # git is asked in lines.
    files = [found for found in changed if found.commit and "\n" not in found.path]
    asked = [(found, companion) for found in files for companion in _possible(PurePosixPath(found.path))]
    lines = [f"{found.commit}:{companion}" for found, companion in asked]
    answers = records(git("cat-file", "--batch-check", "--buffer", lines=lines), b"\n")
    for (found, companion), answer in zip(asked, answers, strict=True):
        if not answer.endswith(" missing"):
            yield found, f"cannot be scrubbed: {companion} would no longer fit it"


def _possible(path: PurePosixPath) -> Iterator[PurePosixPath]:
    yield path.with_name(f".{path.name}.crc")  # Hadoop's checksums.
    if path.suffix == ".parquet":
        yield from (folder / name for folder in path.parents for name in _OF_A_TABLE)
