"""Files that record another file's checksums or offsets, and so go stale when that one is rewritten."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

from ..records import ThoughtleaksError
from ..settings.discovery import upwards
from ..sources.files import tidy

_SUMMARY = "_metadata"  # At the top of a Parquet data set. It names each part by its relative path.
_PARQUET = b"PAR1"
_TABLE_LOG = "_delta_log"  # Delta Lake records each part's size, and its log cannot be left out.


def may_be_one(path: str) -> bool:
    name = os.path.basename(path)
    return name == _SUMMARY or (name.startswith(".") and name.endswith(".crc"))


def of(path: str, head: bytes) -> list[str]:
    """The companions of a file that starts with `head`. Readers do without them."""
    summaries = list(_summaries_of(path)) if head.startswith(_PARQUET) else []
    checksums = map(_hadoop_checksums, (path, *summaries))
    return [*summaries, *filter(os.path.isfile, checksums)]


def refuse_to_outdate(path: str, head: bytes) -> None:
    if stale := of(path, head):
        raise ThoughtleaksError(f"left as it is, because {stale[0]} would no longer fit it; delete that file first")


def among(paths: Collection[str], changed: Iterable[str]) -> dict[str, str]:
    """For files in commits, which cannot be read in place: a companion of each changed file that has one."""
    folders = {os.path.dirname(path) for path in paths}
    return {path: other for path in changed for other in _possible(path) if other in paths or other in folders}


def _possible(path: str) -> Iterator[str]:
    yield _hadoop_checksums(path)
    if path.endswith(".parquet"):
        yield from (str(folder / name) for folder in PurePosixPath(path).parents for name in (_SUMMARY, _TABLE_LOG))


def _hadoop_checksums(path: str) -> str:
    folder, name = os.path.split(path)
    return tidy(os.path.join(folder, f".{name}.crc"))


def _summaries_of(path: str) -> Iterator[str]:
    full = os.path.abspath(path)
    for folder in upwards(os.path.dirname(full)):
        if os.path.isdir(os.path.join(folder, _TABLE_LOG)):
            raise ThoughtleaksError("is part of a Delta Lake table, whose log would no longer fit it; export the table")
        summary = os.path.join(folder, _SUMMARY)
        with suppress(OSError):
            described = Path(summary).read_bytes().replace(b"\\", b"/")  # As pyarrow writes paths on Windows.
            if os.fsencode(tidy(os.path.relpath(full, folder))) in described:
                yield tidy(summary if os.path.isabs(path) else os.path.relpath(summary))
