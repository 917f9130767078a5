"""Searching for many patterns at once, with the standard library or, in a large job, with Hyperscan."""

import re
from _thread import _local
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import islice
from typing import Any, NamedTuple

# Hyperscan is forty times as fast, and takes as long to start as `re` takes for this many bytes.
WORTH_LOADING = 640 * 1024
_SHARE_OF_A_START = 4  # Compiling a few more patterns takes about a quarter of that.
_ALIKE = 6
_expected = 0


@lru_cache(maxsize=512)
def pattern(source: bytes) -> re.Pattern[bytes]:
    """Compiled on first use, since most files need few patterns."""
    return re.compile(source)


def either(*choices: bytes) -> bytes:
    return b"(?:" + b"|".join(choices) + b")"


def expect(size: int) -> Any:
    """Notes that `size` more bytes will be searched. Returns Hyperscan once it pays, if it is here."""
    global _expected
    _expected += size
    return _hyperscan() if _expected >= WORTH_LOADING else None


@cache
def _hyperscan() -> Any:
    try:
        import hyperscan
    except ImportError:  # Some platforms have no wheel.
        return None
    return hyperscan


class Pattern(NamedTuple):
    literals: tuple[bytes, ...]  # It starts with one of these.
    then: bytes = b""  # A regular expression for what follows.
    keeps_case: bool = False
    once: bool = False  # Only its first match counts, and a search for nothing else stops there.

    def expression(self) -> bytes:
        return either(*map(re.escape, self.literals)).replace(b"\0", rb"\0") + (self.then and either(self.then))


class Searcher:
    def __init__(self, patterns: Sequence[Pattern]) -> None:
        self._patterns = patterns
        self._database: Any = None
        self._searched = 0
        self._thread = _local()  # Two threads must not scan with one scratch space.

    def ends(self, text: bytes, spans: Sequence[tuple[int, int]] = ()) -> list[tuple[int, int]]:
        """Where each match in the text or in its `spans` ends, and the index of its pattern, from left to right."""
        found: list[tuple[int, int]] = []
        self._searched += len(text)
        is_worth_compiling = self._database or self._searched >= WORTH_LOADING // _SHARE_OF_A_START
        if not (scratch := is_worth_compiling and _expected >= WORTH_LOADING and _hyperscan() and self._scratch()):
            for start, stop in spans or [(0, len(text))]:
                found += [(start + end, index) for end, index in self._ends_without_library(text[start:stop])]
        elif not spans:
            self._database.scan([text], _note, 0, (found, 0), scratch)
        else:
            for start, stop in spans:
                self._database.scan([memoryview(text)[start:stop]], _note, 0, (found, start), scratch)
        found.sort()
        return found

    def _ends_without_library(self, text: bytes) -> Iterator[tuple[int, int]]:
        lower = text.lower()
        for index, (literals, then, keeps_case, once) in enumerate(self._patterns):
            searched = text if keeps_case else lower
            # Many literals are spellings of one word, and start alike.
            present = {start for start in {one[:_ALIKE] for one in literals} if start in searched}
            ends = (end for one in literals if one[:_ALIKE] in present for end in _ends(searched, one, then))
            yield from ((end, index) for end in islice(ends, 1 if once else None))

    def database(self) -> Any:
        """The patterns as Hyperscan has compiled them, if it is in use."""
        if (hyperscan := expect(0)) and not self._database:
            # In this mode it compiles no extra matchers for tiny texts, which would take twice as long as the rest.
            database = hyperscan.Database(mode=hyperscan.HS_MODE_VECTORED)
            caseless, single = hyperscan.HS_FLAG_CASELESS, hyperscan.HS_FLAG_SINGLEMATCH
            database.compile(
                expressions=[one.expression() for one in self._patterns],
                ids=list(range(len(self._patterns))),
                flags=[(0 if one.keeps_case else caseless) | (single if one.once else 0) for one in self._patterns],
            )
            self._database = database
        return self._database

    def _scratch(self) -> Any:
        if not hasattr(self._thread, "scratch"):
            self._thread.scratch = self.database().scratch.clone()
        return self._thread.scratch


def _note(index: int, _start: int, end: int, _flags: int, context: tuple[list[tuple[int, int]], int]) -> None:
    context[0].append((context[1] + end, index))


def _ends(text: bytes, literal: bytes, then: bytes) -> Iterator[int]:
    """Patterns are compiled only for the literals that occur, which keeps a small job's start quick."""
    at = text.find(literal)
    while at >= 0:
        if not then:
            yield at + len(literal)
        elif rest := pattern(then).match(text, at + len(literal)):
            yield rest.end()
        at = text.find(literal, at + 1)
