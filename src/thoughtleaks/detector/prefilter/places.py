"""From the words of a text to the places where a value may begin, and to the candidates in those."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from ..catalog.lookalikes import PLACEHOLDER
from ..catalog.sizes import (
    KEY_REACH,
    LONGEST_MARK,
    NARROWEST_LINE,
    OPAQUE_RUN,
    SEPARATOR,
    SHORTEST_BLOB,
    SHORTEST_PIECE,
)
from ..catalog.words import BYTES_MAKERS, FILLERS
from ..lookup import names, normal
from ..randomness import BASE64
from ..records import Candidate, Span
from ..search import either, pattern
from ..slices import bytes_after, bytes_before
from .values import may_be_a_value, values_in
from .vocabulary import LOST_LETTERS
from .words import Words

# A key's value may begin anywhere up to the next long piece, or up to the next word that is a key itself.
_PUNCTUATION = rb"""[ -"$'-*,.:;=>?@\[\]{}`\t\r\n]*"""
_GAP = _PUNCTUATION + rb"""(?:\\+[nrt"]""" + _PUNCTUATION + rb")*(?=[\w+/-])"
_REST_OF_WORD = rb"[\w-]*(?![\w-])"
_COMMENT_OR_NUMBERS = rb"/[/*]|-?\d\w*\W{1,6}\d"
_SHORT_WORD = b"(?!" + _COMMENT_OR_NUMBERS + rb")[\w+/-]{1,%d}(?![\w+/-])" % (NARROWEST_LINE - 1)
_LONG_PIECE = rb"(?P<piece>[\w+/-]{%d,100})" % NARROWEST_LINE
_ENDS_A_QUOTED_KEY = rb"""(?(quote)\\*["'] ?:|(?!))"""
_GOES_ON_AS_CODE_OR_PROSE = rb"(?=[()]|=[^=;\n]|[,:]\s| [a-z=]+[ ,])"
_OPENS_A_VALUE = rb"""[^\n,;"'`\[{\\]{0,80}(?:(?:\n|\\+n) *)?\\*["'`\[{]"""  # Then the word may be a filler.
_ENDS_A_KEY = either(_ENDS_A_QUOTED_KEY, _GOES_ON_AS_CODE_OR_PROSE + b"(?!" + _OPENS_A_VALUE + b")")
_KEY = rb"(?![\w-]{24})(?P<key>[A-Za-z][\w-]{2,22})"  # The lookahead only saves time.
_OTHER_KEY = rb"""(?P<quote>(?<=["']))?""" + _KEY + _ENDS_A_KEY
_NEXT_TOKEN = _REST_OF_WORD + b"(?:" + _GAP + _SHORT_WORD + b"){0,8}?" + _GAP + either(_OTHER_KEY, _LONG_PIECE)
_NO_KEYS = frozenset(names(f"{FILLERS} {BYTES_MAKERS}"))

# In JSON, a key's value is plain to see. If it is a placeholder, there is nothing to read.
_RUN = rb"(?P<run>[\w+/-]{%d,%d}=*)" % (SHORTEST_BLOB, OPAQUE_RUN)
_STRING_AFTER_KEY = rb'[\w-]{0,%d}\\*": ?\\*"' % SEPARATOR + either(PLACEHOLDER + b"=*", _RUN) + rb'\\*"[,}]'

_NEXT_LINE = 100  # Bytes from the start of a value to its second line, if its first is short.


def runs_and_places(text: bytes, words: Words, long_runs: list[Span]) -> tuple[list[Span], list[Span]]:
    """The runs that are known by their length or their key, and where the `words` say that others may begin."""
    strings, places = _after_keys(text, _unanswered(text, words.keys, long_runs))
    places += [(word, word + KEY_REACH) for word in _unanswered(text, words.declarations, long_runs)]
    runs = sorted(long_runs + strings)
    places += _started_values(text, _outside(words.value_starts, runs))
    places += _pieces_that_start(text, _outside(words.blob_starts, runs), LONGEST_MARK + SEPARATOR)
    places += _pieces_that_start(text, _outside(words.body_starts, runs), SEPARATOR)
    return runs, places


def merged(places: Iterable[Span]) -> list[Span]:
    """In order, and with those that overlap or touch as one."""
    result: list[Span] = []
    for start, end in sorted(places):
        if result and start <= result[-1][1]:
            result[-1] = result[-1][0], max(end, result[-1][1])
        else:
            result.append((max(0, start), end))
    return result


def candidates(text: bytes, runs: list[Span], places: list[Span]) -> list[Candidate]:
    """The `runs` and the values in the `places`, in order."""
    found: list[Candidate] = [(start, end, "base64") for start, end in runs]
    for start, end in places:
        found += values_in(text, start, end)
    return sorted(found)


def _after_keys(text: bytes, words: Sequence[int]) -> tuple[list[Span], list[Span]]:
    """The runs that are a key's whole string, and the places where the other keys' values may begin."""
    strings, places = [], []
    for word in words:
        if string := pattern(_STRING_AFTER_KEY).match(text, word):
            if string["run"]:
                strings.append(string.span("run"))
        elif reach := _reach(bytes_after(text, word, KEY_REACH)):
            places.append((word, word + reach))
    return strings, places


@lru_cache(maxsize=2048)  # The versions of a file repeat most of their text.
def _reach(after: bytes) -> int:
    """How far into the text `after` a key's word its value may begin. Zero if another key comes first."""
    if not after[:LOST_LETTERS].isalpha():
        return KEY_REACH  # A line break may have split the key near its end, and its last letters are no other key.
    at = 0
    while token := pattern(_NEXT_TOKEN).match(after, at):
        at = token.end()
        piece = token["piece"] or b""
        if len(piece) >= SHORTEST_BLOB:
            return at
        if may_be_a_value(piece):  # It may be a line of the value.
            return at + _NEXT_LINE
        if token["key"] and normal(token["key"]) not in _NO_KEYS:
            return 0
    return KEY_REACH


def _started_values(text: bytes, words: Sequence[int]) -> Iterator[Span]:
    """Each word ends after the first characters of a plain value, or where an oddly spelled one goes on."""
    for word in words:
        is_plain = not bytes_before(text, word, SHORTEST_PIECE).strip(BASE64)
        yield word - SHORTEST_PIECE, word + (_NEXT_LINE if is_plain else KEY_REACH)


def _pieces_that_start(text: bytes, words: Sequence[int], depth: int) -> Iterator[Span]:
    """More than `depth` bytes inside a piece, the first characters of a blob or a body are there by chance."""
    for word in words:
        before = bytes_before(text, word, depth)
        inside = len(before) - len(before.rstrip(BASE64))
        if inside < depth:
            yield word - inside, word + _NEXT_LINE


def _outside(words: Sequence[int], runs: list[Span]) -> Sequence[int]:
    """Without the words that end in a run."""
    if not runs:
        return words
    starts = [start for start, _ in runs]
    return [word for word in words if (index := bisect_right(starts, word - 1)) == 0 or runs[index - 1][1] < word]


def _unanswered(text: bytes, words: Sequence[int], runs: list[Span]) -> Sequence[int]:
    """Without the words that a long run holds, or follows so soon that it is their value."""
    if not runs:
        return words
    left = []
    for word in words:
        start, end = runs[bisect_right(runs, (word + SEPARATOR, len(text))) - 1]
        # After a line break it may be the value's second line, and with a backslash it may be raw bytes.
        is_plain = text.find(b"\n", word, start) < 0 and text.find(b"\\", start, start + SEPARATOR) < 0
        if not (start <= word + SEPARATOR < end and is_plain):
            left.append(word)
    return left
