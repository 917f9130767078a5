"""Puts all cores to work on one large file."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import closing, suppress
from functools import partial

from ..parallel.work import cores, spread
from ..records import Outcome, Policy
from ..scanner.sections import Share, can_be_shared, joined, scan_share
from ..sources import files
from .file_names import scan_names


def without_shared(
    listed: list[files.File], large: int, policy: Policy, jobs: int | None, outcome: Outcome
) -> list[files.File]:
    """Scans into `outcome` the files that would keep one process busy after all others are done. Returns the rest."""
    too_large = max(large, sum(size for _, size in listed) // (2 * (jobs or cores())))
    rest = []
    for file in listed:
        if file[1] >= too_large and (found := in_shares(file, file[0], policy, jobs)):
            outcome.add(found)
            outcome.add(scan_names((file[0],), policy))
        else:
            rest.append(file)
    return rest


def in_shares(file: files.File, name: str, policy: Policy, jobs: int | None) -> Outcome | None:
    """Scans the file under `name`. None means that it takes an ordinary scan, which also reports what is wrong."""
    if (workers := jobs or cores()) == 1:
        return None
    with suppress(OSError):
        content, size = files.read(*file)
        with closing(content):
            if not (content.repeatable and can_be_shared(content.head, name, policy)):
                return None
        pieces: tuple[bytes, ...] = ()
        for is_second_pass in (False, True):  # The second is for the copies of short blobs that have no envelope.
            task = partial(_scan_shares, file, name, policy, workers, pieces)
            batches = spread(task, range(workers), [size] * workers, workers)
            shares = [share for _, share in sorted(pair for batch in batches for pair in batch) if share]
            if len(shares) < workers:
                return None
            pieces = tuple({piece for share in shares for piece in share.resolver.plain_pieces})
            if is_second_pass or not pieces:
                outcome = joined(shares)
                outcome.files, outcome.bytes = 1, size
                return outcome
    return None


def _scan_shares(
    file: files.File, name: str, policy: Policy, count: int, pieces: tuple[bytes, ...], numbers: Sequence[int]
) -> list[tuple[int, Share | None]]:
    content, _ = files.read(*file)
    with closing(content):
        return [(number, scan_share(content, name, policy, (number, count), pieces)) for number in numbers]
