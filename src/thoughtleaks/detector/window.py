"""Reads one window of a text: from its candidates to matches, with their lines and columns."""

from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from .catalog.rules import HIGH_RULES
from .catalog.sizes import KEY_REACH, LONGEST_RUN
from .context.collection import Collection, collections_at
from .context.table import Table, table_of_file
from .judge.strict import with_strict
from .placeholder import fingerprint_of
from .position import Cursor, SilencedLines
from .prefilter.places import candidates, merged, runs_and_places
from .prefilter.words import Words
from .read.patch import without_markers
from .reader import Reader
from .records import Body, Candidate, Judged, Last, Match, Search, Span, Value, Verdict

_HEADINGS_REACH = 2048


class Window(NamedTuple):
    """Values that begin from `start` to `stop` are read. The rest of `text` is their context."""

    text: bytes
    base: int  # The offset of `text` in the whole text.
    start: int
    stop: int
    head: bytes  # The first bytes of the whole text.
    last: Last  # Its offsets count in the whole text.


def read_window(
    window: Window, runs: list[Span], words: Words, search: Search, cursor: Cursor
) -> tuple[list[Match], Window]:
    """The matches, and the window as far as it was read. A value that crosses `stop` is left for the next."""
    text = without_markers(window.text, words.hunks)
    collections = _collections(text, window, words, search)
    runs, places = runs_and_places(text, _in_reach_of(window.start, words), runs)
    places += [(one.start - 1, one.end) for one in collections]
    places = merged(places) if search.prefilter else [(0, len(text))]
    stop = _stop_before_collections(window, collections)
    found = candidates(text, runs, places)
    if not found and not search.strict:
        return [], window._replace(stop=stop)

    reader = Reader(text, search, places, collections, window.start, _moved(window.last, -window.base))
    judged, stop, last = _read(reader, found, stop)
    if search.strict:
        judged = with_strict(text, judged, (window.start, stop))
    return list(_matches(window, judged, cursor)), window._replace(stop=stop, last=_moved(last, window.base))


def _in_reach_of(start: int, words: Words) -> Words:
    """Without those that lie so far back in the context that nothing after `start` is in their reach."""
    if not start:
        return words
    return Words(*[ends[bisect_right(ends, start - KEY_REACH) :] for ends in words])


def _collections(text: bytes, window: Window, words: Words, search: Search) -> list[Collection]:
    collections = collections_at(text, words.keys, search.extra_keys)
    may_have_headings = window.base > 0 or any(word < _HEADINGS_REACH for word in words.keys[:1])
    table = table_of_file(window.head, search.extra_keys) if may_have_headings else None
    if not table:
        return collections
    others = [one for one in collections if not isinstance(one.head, Table) or one.head.keys != table.keys]
    return [Collection(0, len(text), False, table), *others]


def _stop_before_collections(window: Window, collections: list[Collection]) -> int:
    """A collection is read in one window, which has its key, unless it is too large for any."""
    if window.stop == len(window.text):
        return window.stop
    for collection in collections:
        crosses = collection.is_open or collection.end > window.stop
        if crosses and max(0, window.stop - LONGEST_RUN) < collection.start < window.stop:
            return max(window.start, collection.start)
    return window.stop


def _read(reader: Reader, found: list[Candidate], stop: int) -> tuple[list[Judged], int, Last]:
    judged: list[Judged] = []
    last = reader.last
    for candidate in found:
        if candidate[0] >= stop:
            break
        for one in reader.read(candidate):
            if reader.done > stop:
                return judged, reader.last[1], last
            last = reader.last
            if one:
                judged.append(one)
    return judged, stop, last


def _moved(last: Last, shift: int) -> Last:
    key, start, end = last
    if not key.fields:
        return last
    return key._replace(collection=None), max(0, start + shift), end + shift


def _matches(window: Window, judged: list[Judged], cursor: Cursor) -> Iterator[Match]:
    text, base = window.text, window.base
    silenced = SilencedLines(text)
    for value, decision in judged:
        if isinstance(decision, Body):
            yield _match_of_body(window, value, decision, cursor)
            continue
        start = value.pieces[0][0]
        line, column = cursor.advance(text, base, start)
        rule = decision.rule or decision.rule_in_traffic
        fingerprint = fingerprint_of(value.core) if rule else ""
        match = Match(base + start, base + value.end, line, column, base, value, decision, fingerprint, value.length)
        if rule and rule not in HIGH_RULES and silenced.hold(start):
            match = match._replace(silenced=True)
        yield match


def _match_of_body(window: Window, value: Value, body: Body, cursor: Cursor) -> Match:
    base = window.base
    places = tuple(cursor.advance(window.text, base, chunk.pieces[0][0]) for chunk in body.chunks)
    start, end = base + value.pieces[0][0], base + body.chunks[-1].end
    return Match(start, end, *places[0], base, value, Verdict(), "", 0, body._replace(places=places))
