"""Where a text has long runs, and the words of the catalog."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from ..catalog.lookalikes import MEDIA_FORMATS
from ..catalog.sizes import SHORTEST_PIECE, SUPPORT_REACH
from ..catalog.words import COMMON_KEYS
from ..records import Search, Span
from ..search import Pattern, Searcher, either, pattern
from ..traffic import Traffic
from .runs import is_suspect, long_runs, outside_of
from .vocabulary import key_searcher, signing_searcher, slow_envelope_searcher, word_searcher

_NEAREST = 3  # Uses of a common key on each side of its support. Further ones are in other objects.
_SIGNS = {"traffic", "reasoning word", "codings"}  # These say something of the text, and point to no place.
_COMMON_KEYS = frozenset(COMMON_KEYS.split())
# Most values after a tail or a common key are ids or names, in one letter case.
_ONE_CASE = rb"[a-z\d+/_-]+|[A-Z\d+/_-]+"
_ONE_CASE_BUT_NOT_HEX = rb"(?![\da-fA-Fx]+\Z)" + either(_ONE_CASE)  # With support, hex may be raw bytes.
_Found = dict[str, list[int]]  # Where the words end, by their meaning.


class Words(NamedTuple):
    """Where each kind of word ends, from left to right."""

    keys: Sequence[int] = ()
    value_starts: Sequence[int] = ()  # After a common key, or the tail of any key. These end inside the value.
    declarations: Sequence[int] = ()  # Of an encoded body.
    blob_starts: Sequence[int] = ()  # Envelopes, and pieces of known blobs.
    body_starts: Sequence[int] = ()
    hunks: Sequence[int] = ()  # Of a patch.


_NO_WORDS = Words()


def runs_and_words(
    text: bytes, search: Search, traffic: Traffic, *, is_whole_file: bool = False
) -> tuple[list[Span], Words]:
    """The long runs that are suspect, and the words. Tells `traffic` if it passes a word for that."""
    runs = long_runs(text)
    spans = outside_of(text, runs) if runs else [(0, len(text))]
    found = _found(text, search, spans)
    if runs:
        runs = _suspects(text, runs, may_be_compressed="codings" in found)
    if "traffic" in found:
        traffic.is_known = True
    elif "signing" in found and not _may_be_supported(text, spans, runs):
        del found["signing"]
    # An envelope makes no finding in a file that has nothing else, and some are slow to search for.
    if is_whole_file and not found and not runs:
        return runs, _NO_WORDS
    for end, _ in slow_envelope_searcher().ends(text, spans):
        found["blob_starts"].append(end)
    return runs, _NO_WORDS if found.keys() <= _SIGNS else _words(text, spans, found)


def _may_be_supported(text: bytes, spans: list[Span], runs: list[Span]) -> bool:
    """Whether the signing key matters outside model traffic. As a table's heading, it accounts for a run."""
    return bool(runs or signing_searcher().ends(text, spans))


def _found(text: bytes, search: Search, spans: list[Span]) -> _Found:
    searcher, meanings = word_searcher(search.extra_keys)
    found: _Found = defaultdict(list)
    for end, index in searcher.ends(text, spans):
        found[meanings[index]].append(end)
    if search.pieces:
        found["blob_starts"] += [end for end, _ in _piece_searcher(search.pieces).ends(text, spans)]
    return found


def _suspects(text: bytes, runs: list[Span], *, may_be_compressed: bool) -> list[Span]:
    """A body that only a header calls compressed may start with anything but a picture."""
    if may_be_compressed:
        return [run for run in runs if not text.startswith(MEDIA_FORMATS, run[0]) or is_suspect(text, *run)]
    return [run for run in runs if is_suspect(text, *run)]


def _words(text: bytes, spans: list[Span], found: _Found) -> Words:
    value_starts = _unless(_ONE_CASE, text, found["tails"])
    for key in found.keys() & _COMMON_KEYS:
        value_starts |= _unless(_ONE_CASE_BUT_NOT_HEX, text, _uses(text, spans, key, found[key]))
    return Words(
        keys=sorted({*found["keys"], *found["signing"]}),
        value_starts=sorted(value_starts),
        declarations=found["declarations"],
        blob_starts=sorted(found["blob_starts"]),
        body_starts=found["body_starts"],
        hunks=found["hunks"],
    )


def _unless(start: bytes, text: bytes, ends: list[int]) -> set[int]:
    """Without the `ends` that follow such a `start` of a value."""
    if not ends:
        return set()
    is_such = pattern(start).fullmatch
    return {end for end in ends if not is_such(text, end - SHORTEST_PIECE, end)}


def _uses(text: bytes, spans: list[Span], key: str, supports: list[int]) -> list[int]:
    """Those of a common key that one of its `supports` may belong to."""
    near = _between(supports[0] - SUPPORT_REACH, supports[-1] + SUPPORT_REACH, spans)
    uses = [end for end, _ in key_searcher(key).ends(text, near)]
    if not uses:
        return []
    following = {bisect(uses, support) for support in supports}
    nearest = {index + step for index in following for step in range(-_NEAREST, _NEAREST)}
    return [use for index, use in enumerate(uses) if index in nearest]


def _between(low: int, high: int, spans: list[Span]) -> list[Span]:
    return [(max(low, start), min(high, end)) for start, end in spans if low < end and start < high]


@lru_cache(maxsize=1)
def _piece_searcher(pieces: tuple[bytes, ...]) -> Searcher:
    return Searcher([Pattern((piece,), keeps_case=True) for piece in pieces])
