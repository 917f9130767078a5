"""Where a text has the words of the catalog."""

from bisect import bisect
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from ..catalog.sizes import SHORTEST_PIECE, SUPPORT_REACH
from ..catalog.words import COMMON_KEYS
from ..randomness import is_name
from ..records import Search, Span
from ..search import Pattern, Searcher, pattern
from ..traffic import Traffic
from .vocabulary import BEFORE_A_VALUE, key_searcher, signing_searcher, slow_envelope_searcher, word_searcher

_NEAREST = 3  # Uses of a common key on each side of its support. Further ones are in other objects.
_UNRELATED_TO_BLOBS = {"plurals", "tails", "declarations", "body_starts", "hunks", "codings"}


class Words(NamedTuple):
    """Where each kind of word ends, from left to right."""

    keys: Sequence[int] = ()
    common_keys: Sequence[int] = ()  # These end at the start of the value, or inside it.
    tails: Sequence[int] = ()  # Of keys that a line break may have split, and of known blobs. All end in a value.
    declarations: Sequence[int] = ()  # Of an encoded body.
    blob_starts: Sequence[int] = ()
    body_starts: Sequence[int] = ()
    hunks: Sequence[int] = ()  # Of a patch.
    codings: Sequence[int] = ()  # Headers that name a compression with no first bytes of its own.


_NO_WORDS = Words()


def words_in(text: bytes, search: Search, spans: list[Span], traffic: Traffic) -> Words:
    """Those in the `spans`, or without any in all the text. Tells `traffic` if it passes a word for that."""
    searcher, meanings = word_searcher(search.extra_keys)
    found: dict[str, list[int]] = {}
    for end, index in searcher.ends(text, spans):
        found.setdefault(meanings[index], []).append(end)
    if found.pop("traffic", None):
        traffic.is_known = True
    if skims := search.skims and not traffic.is_known:
        traffic.was_skimmed = True
        if not found:
            return _NO_WORDS
    if not skims or found.keys() - _UNRELATED_TO_BLOBS:  # Outside model traffic, an envelope counts only near a word.
        slow = [end for end, _ in slow_envelope_searcher().ends(text, spans)]
        found["blob_starts"] = sorted(found.get("blob_starts", []) + slow)
    signing = found.pop("signing", [])
    may_be_supported = found.pop("near_blobs", None) or found.get("blob_starts") or not skims
    if signing and not (may_be_supported or signing_searcher(search.extra_keys).ends(text, spans)):
        # A line break may yet have split its support, which is worth a look only if a value follows at once.
        signing = [end for end in signing if pattern(BEFORE_A_VALUE).match(text, end)]
    keys = sorted(found.pop("keys", []) + signing + found.pop("plurals", []))
    common_keys = [use for key in found.keys() & COMMON_KEYS.split() for use in _uses(text, spans, key, found.pop(key))]
    tails = [end for end in found.pop("tails", ()) if not is_name(text[end - SHORTEST_PIECE : end])]
    tails += [end for end, _ in _piece_searcher(search.pieces).ends(text, spans)] if search.pieces else []
    return Words(keys, sorted(common_keys), sorted(tails), **found)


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
