"""Where a text has long runs, and the words of the catalog."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from ..catalog.lookalikes import MEDIA_FORMATS
from ..catalog.sizes import SHORTEST_PIECE, SUPPORT_REACH
from ..catalog.words import COMMON_KEYS
from ..randomness import is_name
from ..records import Search, Span
from ..search import Pattern, Searcher
from ..traffic import Traffic
from .runs import is_suspect, long_runs, outside_of
from .vocabulary import key_searcher, slow_envelope_searcher, word_searcher

_NEAREST = 3  # Uses of a common key on each side of its support. Further ones are in other objects.
_COMMON_KEYS = frozenset(COMMON_KEYS.split())
_Found = dict[str, list[int]]  # Where the words end, by their meaning.


class Words(NamedTuple):
    """Where each kind of word ends, from left to right."""

    keys: Sequence[int] = ()
    common_keys: Sequence[int] = ()  # These end at the start of the value, or inside it.
    tails: Sequence[int] = ()  # Of keys that a line break may have split, and of known blobs. All end in a value.
    declarations: Sequence[int] = ()  # Of an encoded body.
    blob_starts: Sequence[int] = ()
    body_starts: Sequence[int] = ()
    hunks: Sequence[int] = ()  # Of a patch.


_NO_WORDS = Words()


def runs_and_words(text: bytes, search: Search, traffic: Traffic) -> tuple[list[Span], Words]:
    """The long runs that are suspect, and the words. Tells `traffic` if it passes a word for that."""
    runs = long_runs(text)
    spans = runs and outside_of(text, runs)
    found = _found(text, search, spans)
    if found.pop("traffic", None):
        traffic.is_known = True
    if "codings" in found:  # A body that only a header calls compressed may start with anything but a picture.
        runs = [run for run in runs if not text.startswith(MEDIA_FORMATS, run[0]) or is_suspect(text, *run)]
    else:
        runs = [run for run in runs if is_suspect(text, *run)]
    found["blob_starts"] += [end for end, _ in slow_envelope_searcher().ends(text, spans)]
    if not (search.pieces or any(found.values())):
        return runs, _NO_WORDS
    return runs, _words(text, search, spans, found)


def _found(text: bytes, search: Search, spans: list[Span]) -> _Found:
    searcher, meanings = word_searcher(search.extra_keys)
    found: _Found = defaultdict(list)
    for end, index in searcher.ends(text, spans):
        found[meanings[index]].append(end)
    return found


def _words(text: bytes, search: Search, spans: list[Span], found: _Found) -> Words:
    keys = found["keys"] + found["plurals"]
    common_keys = [use for key in found.keys() & _COMMON_KEYS for use in _uses(text, spans, key, found[key])]
    tails = [end for end in found["tails"] if not is_name(text[end - SHORTEST_PIECE : end])]
    tails += [end for end, _ in _piece_searcher(search.pieces).ends(text, spans)] if search.pieces else []
    starts = sorted(found["blob_starts"]), found["body_starts"]
    return Words(sorted(keys), sorted(common_keys), sorted(tails), found["declarations"], *starts, found["hunks"])


def _uses(text: bytes, spans: list[Span], key: str, supports: list[int]) -> list[int]:
    """Those of a common key that one of its `supports` may belong to."""
    low, high = supports[0] - SUPPORT_REACH, supports[-1] + SUPPORT_REACH
    near = [(max(low, start), min(high, end)) for start, end in spans or [(0, len(text))] if low < end and start < high]
    uses = [end for end, _ in key_searcher(key).ends(text, near)]
    nearest = {bisect(uses, one) + step for one in supports for step in range(-_NEAREST, _NEAREST)} if uses else ()
    return [use for index, use in enumerate(uses) if index in nearest]


@lru_cache(maxsize=1)
def _piece_searcher(pieces: tuple[bytes, ...]) -> Searcher:
    return Searcher([Pattern((piece,), keeps_case=True) for piece in pieces])
