"""Searching for many patterns at once, with the standard library or, in a large job, with Hyperscan.

Both give the same answers. Where Hyperscan is missing or cannot run, a large job is only slower.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from ..search_library import Database

# Hyperscan is forty times as fast, and takes as long to start as `re` takes for this many bytes.
WORTH_LOADING = 640 * 1024
# Once it is loaded, compiling takes as long as `re` takes to search this many bytes for one literal.
_WORTH_COMPILING = 2 * 1024 * 1024
_LETTER_COST = 4
_COMMON_START = 6  # Many literals are spellings of one word, and have this many first letters in common.

_expected = 0
Hit = tuple[int, int]  # Where a match ends, and the index of its pattern.


@lru_cache(maxsize=512)
def pattern(source: bytes) -> re.Pattern[bytes]:
    """Compiled on first use, since most files need few patterns."""
    return re.compile(source)


def either(*choices: bytes) -> bytes:
    return b"(?:" + b"|".join(choices) + b")"


def expect(size: int) -> bool:
    """Notes that `size` more bytes will be searched. True once that makes Hyperscan pay, if it runs here."""
    global _expected
    _expected += size
    return _expected >= WORTH_LOADING and _has_library()


@cache
def _has_library() -> bool:
    from ..search_library import loaded

    return loaded() is not None


class Pattern(NamedTuple):
    literals: tuple[bytes, ...]  # It starts with one of these.
    then: bytes = b""  # A regular expression for what follows.
    keeps_case: bool = False
    once: bool = False  # Only its first match counts, and a search for nothing else stops there.

    def expression(self) -> bytes:
        start = either(*map(re.escape, self.literals)).replace(b"\0", rb"\0")
        return start + either(self.then) if self.then else start


class Searcher:
    def __init__(self, patterns: Sequence[Pattern]) -> None:
        self._patterns = patterns
        self._database: Database | None = None
        self._is_compiled = False
        # `re` stops at every occurrence of a literal, and one of a single letter is as costly as several.
        self._literals = sum(_LETTER_COST if len(one) == 1 else 1 for each in patterns for one in each.literals)
        self._searched = 0

    def ends(self, text: bytes, spans: Sequence[tuple[int, int]] = ()) -> list[Hit]:
        """The matches in the text or in its `spans`, from left to right."""
        spans = spans or [(0, len(text))]
        if not self._is_compiled:
            self._searched += sum(stop - start for start, stop in spans)
            if self._searched * self._literals >= _WORTH_COMPILING:
                self.compile()
        search = self._database.hits if self._database else self._with_re
        hits = search(text, spans)
        hits.sort()
        return hits

    def compile(self) -> None:
        """Hands the patterns to Hyperscan, if that is in use."""
        if expect(0) and not self._is_compiled:
            from ..search_library import compiled

            self._database = compiled([(one.expression(), one.keeps_case, one.once) for one in self._patterns])
            self._is_compiled = True

    def _with_re(self, text: bytes, spans: Sequence[tuple[int, int]]) -> list[Hit]:
        hits: list[Hit] = []
        for start, stop in spans:
            part = text[start:stop]
            lower = part.lower()
            for index, one in enumerate(self._patterns):
                ends = _ends(one, part if one.keeps_case else lower)
                hits += [(start + end, index) for end in islice(ends, 1 if one.once else None)]
        return hits


def _ends(one: Pattern, text: bytes) -> Iterator[int]:
    """What follows a literal is compiled only if that occurs, which keeps a small job's start quick."""
    for common_start, literals in _by_start(one.literals).items():
        if common_start not in text:
            continue
        for literal in literals:
            at = -1
            while (at := text.find(literal, at + 1)) >= 0:
                if not one.then:
                    yield at + len(literal)
                elif rest := pattern(one.then).match(text, at + len(literal)):
                    yield rest.end()


@lru_cache(maxsize=256)
def _by_start(literals: tuple[bytes, ...]) -> dict[bytes, list[bytes]]:
    groups: dict[bytes, list[bytes]] = {}
    for literal in literals:
        groups.setdefault(literal[:_COMMON_START], []).append(literal)
    return groups
