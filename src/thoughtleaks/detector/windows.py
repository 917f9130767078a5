"""Reads a text of any size through a window, and returns its marks with their lines and columns."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from operator import attrgetter

from . import fragments
from .judge import Judge
from .marks import Body, Mark, Search
from .position import Cursor, silence
from .seeds import LONGEST_RUN, SEED, fragments_in, mask_of, next_seed
from .signs import REACH
from .stretches import Span, stretches
from .strict import Markers, long_runs

WINDOW = 4 * 1024 * 1024


def find_marks(chunks: Iterable[bytes], search: Search, window: int = WINDOW) -> Iterator[Mark]:
    """The marks of a text, in order. The result does not depend on `window` or on the chunks.

    Each window is read with REACH bytes of context on both sides. A run that crosses its end is
    left for the next one, which grows until the run fits.
    """
    source = iter(chunks)
    data, ahead = b"", next(source, None)
    base = start = 0
    cursor, markers = Cursor(), Markers()
    judge: Judge | None = None
    shift = 0
    while True:
        parts, size, wanted = [data], len(data), start + REACH + max(window, _grown(len(data) - start))
        while ahead is not None and (size < wanted or size == len(data)):
            parts.append(ahead)
            size += len(ahead)
            ahead = next(source, None)
        data = parts[1] if len(parts) == 2 and not data else b"".join(parts)
        del parts
        search.traffic.add(data)
        judge = Judge(data, search, judge, shift)
        marks, stop = _read_window(judge, markers, start, len(data) if ahead is None else len(data) - REACH)
        silence(data, marks)
        for mark in marks:
            mark.line, mark.column = cursor.advance(data, mark.start)
            if base:
                mark.start += base
                mark.end += base
                mark.pieces = [(begin + base, end + base) for begin, end in mark.pieces]
            yield mark
        if ahead is None:
            return
        shift = max(0, stop - REACH)
        cursor.drop(data, shift)
        data, base, start = data[shift:], base + shift, stop - shift


def _grown(pending: int) -> int:
    """Doubling keeps the rereading linear. Only a body needs more room than the longest run."""
    return 2 * pending if pending > LONGEST_RUN + REACH else min(2 * pending, LONGEST_RUN + REACH)


def _read_window(judge: Judge, markers: Markers, start: int, stop: int) -> tuple[list[Mark], int]:
    """The marks that start in `start:stop`, and where the next window takes over."""
    data = judge.data
    mask = mask_of(data)
    words, keys = fragments_in(data, start, stop)
    literals = dict(fragments.literals(Judge(data, judge.search), keys))
    for key, literal in literals.items():
        if stop < len(data) <= literal.end and len(data) - key < LONGEST_RUN:
            stop = max(start, key - 64)
    marks, stop = _read_runs(judge, mask, start, stop)
    others = list(fragments.truncated(Judge(data, judge.search), [word for word in words if word[1] < stop]))
    if whole := [literal for key, literal in literals.items() if key < stop]:
        marks = whole + _outside(marks, whole)
    marks.sort(key=attrgetter("start"))
    marks += _outside(others, [mark for mark in marks if mark.rule or mark.if_traffic])
    if judge.search.strict:
        marks.sort(key=attrgetter("start"))
        marks += _add_long_runs(marks, long_runs(data, mask, start, stop))
        marks += markers.find(data, start, stop)
    marks.sort(key=attrgetter("start"))
    return marks, stop


def _read_runs(judge: Judge, mask: bytes, start: int, stop: int) -> tuple[list[Mark], int]:
    data = judge.data
    if stop < len(data) and (edge := mask.rfind(b" ", start, stop + 1) + 1 or start) > stop - LONGEST_RUN:
        stop = min(stop, edge)
    marks: list[Mark] = []
    at = start
    while seed := next_seed(data, mask, at, stop, judge.search.extra_keys):
        at, end = seed[0], min(seed[1], seed[0] + LONGEST_RUN)
        while span := _long_stretch(data, at, end, seed[0] + LONGEST_RUN):
            at, mark = judge.read(span, stop)
            if at > stop:
                return marks, span[0]
            if mark:
                marks.append(mark)
        at = max(at, end)
    return marks, stop


def _long_stretch(data: bytes, start: int, end: int, limit: int) -> Span | None:
    shortest = SEED - 2  # A seed's length includes its padding.
    if end - start > 2:
        for span in stretches(data, start, end, limit, short=False):
            if span[1] - span[0] >= shortest:
                return span
    return None


def _covering(spans: list[Mark], starts: list[int], mark: Mark) -> Mark | None:
    """The last of the sorted `spans` that overlaps `mark`."""
    index = bisect_right(starts, mark.end - 1) - 1
    return spans[index] if index >= 0 and spans[index].end > mark.start else None


def _outside(marks: list[Mark], spans: list[Mark]) -> list[Mark]:
    starts = [span.start for span in spans] if marks else []
    return [mark for mark in marks if not _covering(spans, starts, mark)]


def _add_long_runs(marks: list[Mark], runs: Iterable[Mark]) -> list[Mark]:
    """The long runs that no mark stands for. One that has a mark is its rule of last resort."""
    starts = [mark.start for mark in marks]
    alone = []
    for run in runs:
        mark = _covering(marks, starts, run)
        if mark is None or isinstance(mark, Body):
            alone.append(run)
        else:
            mark.rule = mark.rule or run.rule
    return alone
