"""Puts all cores to work on one large file."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from functools import partial
from math import ceil

from .. import parallel
from ..containers.concurrent_reading import view_of
from ..containers.content import CHUNK, Content
from ..containers.kinds import kind_of
from ..parallel import get_ready, spread, workers_for
from ..records import Outcome, Policy
from ..scanner.findings import Findings
from ..scanner.sections import Divide, Scanned, SectionWalk, can_be_divided, joined
from ..sources import files
from .file_names import scan_names

_LONGEST_SECTION = 32 * CHUNK  # Of a text. With several for each worker, a progress bar moves.
_WARM_UP = 256 * 1024

NewWalk = Callable[[], SectionWalk]


def too_large_for_one(sizes: Sequence[int], jobs: int | None) -> int:
    """From this size on, a file would keep one process busy after all others are done."""
    return max(parallel.LARGE_FILE, sum(sizes) // (2 * workers_for(jobs)))


def without_largest(listed: list[files.File], policy: Policy, jobs: int | None, outcome: Outcome) -> list[files.File]:
    """Scans into `outcome` the files that are too large for one process. Returns the rest."""
    too_large = too_large_for_one([size for _, size in listed], jobs)
    rest = []
    for path, size in listed:
        if size >= too_large and (found := in_sections((path, size), path, policy, jobs)):
            outcome.add(found)
            outcome.add(scan_names((path,), policy))
        else:
            rest.append((path, size))
    return rest


def in_sections(file: files.File, name: str, policy: Policy, jobs: int | None) -> Outcome | None:
    """Scans the file under `name`. None means that it takes an ordinary scan, which also reports what is wrong."""
    with suppress(OSError):
        if findings := _divided(partial(_read, file), partial(SectionWalk, name, policy), jobs):
            findings.outcome.files, findings.outcome.bytes = 1, file[1]
            return findings.outcome
    return None


def divide_for(content: Content, jobs: int | None = None) -> Divide | None:
    """What the scrubber takes to use all cores, if `content` is large enough for that."""
    if content.size() < parallel.LARGE_FILE or workers_for(jobs) == 1:
        return None
    return partial(_divide, jobs)


def _divide(jobs: int | None, content: Content, new_walk: NewWalk) -> Findings | None:
    """The content may be in memory, or in a nameless file."""
    view = view_of(content.seekable())
    if view is None:
        return None
    if not kind_of(content.head, new_walk().path, None):
        # A scrub starts workers more than once, and each would otherwise compile the same patterns.
        get_ready(content.size())
        new_walk().scan_section(Content(content.head[:_WARM_UP]), 0, 1)
    return _divided(partial(Content, content.head, iter(()), view), new_walk, jobs)


def _read(file: files.File) -> Content:
    return files.read(*file)[0]


def _divided(reopen: Callable[[], Content], new_walk: NewWalk, jobs: int | None) -> Findings | None:
    workers, walk = workers_for(jobs), new_walk()
    if workers == 1:
        return None
    with closing(reopen()) as content:
        if not (content.repeatable and can_be_divided(content.head, walk.path, walk.policy)):
            return None
        size, is_text = content.size(), not kind_of(content.head, walk.path, None)
    count = workers * (ceil(size / workers / _LONGEST_SECTION) if is_text else 1)

    def scan(pieces: tuple[bytes, ...]) -> list[Scanned]:
        """Empty if any section was scanned in vain."""
        task = partial(_scan_sections, reopen, new_walk, count, pieces)
        batches = spread(task, range(count), [size // count] * count, workers)
        sections = [section for _, section in sorted(pair for batch in batches for pair in batch) if section]
        return sections if len(sections) == count else []

    sections = scan(())
    # The keyless copies of a short blob can only be found once that blob is known.
    if pieces := {piece for section in sections for piece in section.resolver.plain_pieces}:
        sections = scan(tuple(pieces))
    return joined(sections) if sections else None


def _scan_sections(
    reopen: Callable[[], Content], new_walk: NewWalk, count: int, pieces: tuple[bytes, ...], numbers: Sequence[int]
) -> list[tuple[int, Scanned | None]]:
    with closing(reopen()) as content:
        return [(number, new_walk().scan_section(content, number, count, pieces)) for number in numbers]
