"""Names get printed, and a name can hold a blob: a file saved under a tool call's id, for one.

A name has no key or envelope to go by, so this asks only whether a part of it reads as random base64.
"""

from __future__ import annotations

import re
from functools import lru_cache
from itertools import accumulate, pairwise

_WITHHELD = "[withheld]"
_SHORTEST = 48  # The shortest blob has 50 characters, of which two may be padding or a doubled slash.
_FEWEST_CAPITALS = 4  # Random base64 of that length has about twenty.
# Escapes and line breaks do not end a run, so that the pieces on both sides of one are withheld together.
_RUN = rf"[A-Za-z0-9+/=_%\\\r\n-]{{{_SHORTEST},}}"
_WITHOUT_ESCAPES = str.maketrans("", "", "%\\\r\n")
# No separator in more characters than any word has. An upper-case or lower-case hash does not match.
_UNBROKEN = r"(?<![^\W_])(?=[^\W_]*[A-Z])(?=[^\W_]*[a-z])(?=[^\W_]*\d)[^\W_]{60}"
# What chance seldom spells: a hash, a UUID or a date, and a lower-case word between separators.
_PLAIN = r"[0-9a-f-]{8,}|[0-9A-F-]{8,}|(?<=[/_-])[a-z]{3,}(?=[/_-])"

# The kinds of character are vowel, consonant, capital, digit, separator, and one of a plain word.
_KINDS = "abA0/."
_KIND_OF = str.maketrans(
    "aeiou" + "bcdfghjklmnpqrstvwxyz" + "ABCDEFGHIJKLMNOPQRSTUVWXYZ" + "0123456789" + "+=_-",
    "a" * 5 + "b" * 21 + "A" * 26 + "0" * 10 + "/" * 4,
)
# How much likelier the column's kind is to follow the row's in base64 than in paths, in half bits.
_EVIDENCE = (
    (-2, -2, 11, 10, -4, -5),
    (-5, 0, 9, 7, -5, -5),
    (-2, 4, -1, 4, -4, -5),
    (2, 5, 5, -3, -7, -5),
    (-1, -2, 3, 3, -3, -5),
    (0, 0, 0, 0, 0, -5),
)
# Words repeat their letters. Of that many characters, a path has about 24 different ones and base64 has 34.
_USUAL_VARIETY, _EVIDENCE_OF_VARIETY = 29, 5
_MOST_FROM_VARIETY = (_SHORTEST - _USUAL_VARIETY) * _EVIDENCE_OF_VARIETY
_ENOUGH = 25  # The shortest blobs average 160, and long names in CamelCase reach about 0.


@lru_cache(maxsize=64)
def without_blobs(name: str) -> str:
    """`name` without each run of base64 characters that may hold a blob."""
    if len(name) < _SHORTEST:
        return name
    return re.sub(_RUN, lambda run: _WITHHELD if _may_hold_a_blob(run[0]) else run[0], name)


def _may_hold_a_blob(run: str) -> bool:
    if run.islower() or sum(map(str.isupper, run)) < _FEWEST_CAPITALS:
        return False
    run = run.translate(_WITHOUT_ESCAPES)
    kinds = re.sub(_PLAIN, lambda word: "." * len(word[0]), run).translate(_KIND_OF)
    totals = [0, *accumulate(_EVIDENCE[one][other] for one, other in pairwise(map(_KINDS.index, kinds)))]
    for start in range(len(run) - _SHORTEST + 1):
        end = start + _SHORTEST
        missing = _ENOUGH - (totals[end - 1] - totals[start])
        if missing <= _MOST_FROM_VARIETY and missing <= _evidence_of_variety(run[start:end]):
            return True
    return bool(re.search(_UNBROKEN, run))


def _evidence_of_variety(characters: str) -> int:
    return (len(set(characters)) - _USUAL_VARIETY) * _EVIDENCE_OF_VARIETY
