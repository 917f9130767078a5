"""From the words and long runs of a text to its candidates."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from functools import lru_cache

from ..catalog.sizes import KEY_REACH, MOST_GLUED, SEPARATOR, SHORTEST_BLOB, SHORTEST_BYTES, SHORTEST_PIECE
from ..catalog.words import BYTES_MAKERS, FILLERS
from ..lookup import names, normal
from ..randomness import BASE64, is_name, looks_random
from ..records import Candidate, Span
from ..search import either, pattern
from ..slices import bytes_after, bytes_before
from .runs import ESCAPE_BYTES, raw_bytes, run_start, short_runs
from .vocabulary import LOST_LETTERS
from .words import Words

# From a key to the next long piece, or to the next word that could be a key itself, across what is plainly neither.
_PUNCTUATION = rb"""[ -"$'-*,.:;=>?@\[\]{}`\t\r\n]*"""
_GAP = _PUNCTUATION + rb"""(?:\\+[nrt"]""" + _PUNCTUATION + b")*"
_SHORT_WORD = rb"(?!/[/*]|-?\d\w*\W{1,6}\d)[\w+/-]{1,23}(?![\w+/-])"  # It starts no comment, and no list of numbers.
# Code may stand between a telling key and a literal, which a formatter may have moved to the next line.
_OPENS_NO_VALUE = rb"""(?![^\n,;"'`\[{\\]{0,80}(?:(?:\n|\\+n) *)?\\*["'`\[{])"""
_ENDS_A_KEY = either(rb"""(?(quote)\\*["'] ?:|(?!))""", rb"(?=[()]|=[^=;\n]|[,:]\s| [a-z=]+[ ,])" + _OPENS_NO_VALUE)
_OTHER_KEY = rb"""(?P<quote>(?<=["']))?(?P<key>[A-Za-z][\w-]{2,22})""" + _ENDS_A_KEY
_NEXT_TOKEN = rb"[\w-]*(?![\w-])(?:%s%s){0,8}?%s(?:(?P<piece>[\w+/-]{24,100})|%s)" % (
    _GAP,
    _SHORT_WORD,
    _GAP,
    _OTHER_KEY,
)
_HEX_DIGITS = b"0123456789abcdefABCDEFx"
_NO_KEYS = frozenset(names(f"{FILLERS} {BYTES_MAKERS}"))


def places_of_values(text: bytes, words: Words, runs: list[Span]) -> list[Span]:
    """From each key to as far as its value may begin, unless it has none, or has one of the long `runs`."""
    keys = _unanswered(text, words.keys, runs)
    places = [(key, key + reach) for key in keys if (reach := _reach(bytes_after(text, key, KEY_REACH)))]
    places += [(tail, tail + SHORTEST_PIECE) for tail in _unanswered(text, words.tails, runs)]
    for word in _unanswered(text, words.common_keys, runs):
        start = bytes_before(text, word, SHORTEST_PIECE)
        if start.strip(BASE64):  # So it ends before an oddly spelled value.
            places.append((word, word + KEY_REACH))
        elif not (is_name(start) and start.strip(_HEX_DIGITS)):
            places.append((word, word + 2 * SHORTEST_BYTES))
    return sorted(places)


@lru_cache(maxsize=2048)  # The versions of a file repeat most of their text.
def _reach(after: bytes) -> int:
    """How far into the text `after` a key's word its value may begin. Zero if another key comes first."""
    at = 0
    # A line break may split a key near its end, and then its last letters are no other key.
    is_whole = after[:LOST_LETTERS].isalpha()
    while is_whole and (token := pattern(_NEXT_TOKEN).match(after, at)):
        at, piece = token.end(), token["piece"]
        if piece and (len(piece) >= SHORTEST_BLOB - 2 or looks_random(piece)):
            return at
        if not piece and normal(token["key"]) not in _NO_KEYS:
            return 0
    return KEY_REACH


def candidates(text: bytes, runs: list[Span], words: Words, places: list[Span]) -> list[Candidate]:
    """The long `runs`, with what stands in the `places` and after the other `words`, in order."""
    found: list[Candidate] = [(start, end, "base64") for start, end in runs]
    declared = [(word, word + KEY_REACH) for word in _unanswered(text, words.declarations, runs)]
    for start, end in _merged(places + declared):
        found += short_runs(text, run_start(text, start), end)
    for start, end in _merged(places):
        found += raw_bytes(text, max(0, start - SEPARATOR), end)  # A common key's word ends after their opening.
    # Deeper inside a piece, the first characters of a blob or a body are there by chance.
    for starts, depth in ((words.blob_starts, MOST_GLUED + SEPARATOR), (words.body_starts, SEPARATOR)):
        for word in _unanswered(text, starts, runs, reach=-1):
            before = bytes_before(text, word, depth)
            if (outside := before.rstrip(BASE64)) or word < depth:
                found.append((word - len(before) + len(outside.rstrip(ESCAPE_BYTES)), word, "base64"))
    return sorted(found)


def _unanswered(text: bytes, words: Sequence[int], runs: list[Span], reach: int = SEPARATOR) -> Sequence[int]:
    """Without the words that a long run holds, or follows so soon that it is their value."""
    if not runs:
        return words
    left = []
    for word in words:
        start, end = runs[bisect_right(runs, (word + reach, len(text))) - 1]
        # Behind a backslash, it may be raw bytes.
        if not start <= word + reach < end or (reach > 0 and text.find(b"\\", start, start + SEPARATOR) >= 0):
            left.append(word)
    return left


def _merged(spans: Iterable[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged
