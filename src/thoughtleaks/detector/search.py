"""Searching for many patterns at once, with the standard library or, in a large job, with Hyperscan."""

import re
from _thread import _local
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from typing import Any, NamedTuple

# Hyperscan is forty times as fast, and takes as long to start as `re` takes for this many bytes.
WORTH_LOADING = 640 * 1024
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


class Searcher:
    def __init__(self, patterns: Sequence[Pattern]) -> None:
        self._patterns = patterns
        self._thread = _local()  # Two threads must not scan with one database.

    def ends(self, text: bytes) -> list[tuple[int, int]]:
        """Where each match ends, and the index of its pattern, from left to right."""
        found: list[tuple[int, int]] = []
        if hyperscan := expect(0):
            self.database(hyperscan).scan(text, lambda index, _, end, __, ___: found.append((end, index)))
        else:
            lower = text.lower()
            for index, (literals, then, keeps_case) in enumerate(self._patterns):
                searched = text if keeps_case else lower
                # Many literals are spellings of one word, and start alike.
                present = {start for start in {one[:_ALIKE] for one in literals} if start in searched}
                found += [
                    (end, index) for one in literals if one[:_ALIKE] in present for end in _ends(searched, one, then)
                ]
        found.sort()
        return found

    def database(self, hyperscan: Any) -> Any:
        if not hasattr(self._thread, "database"):
            self._thread.database = hyperscan.Database()
            self._thread.database.compile(
                expressions=[either(*map(re.escape, one.literals)) + one.then for one in self._patterns],
                ids=list(range(len(self._patterns))),
                flags=[0 if one.keeps_case else hyperscan.HS_FLAG_CASELESS for one in self._patterns],
            )
        return self._thread.database


def _ends(text: bytes, literal: bytes, then: bytes) -> Iterator[int]:
    """Patterns are compiled only for the literals that occur, which keeps a small job's start quick."""
    at = text.find(literal)
    while at >= 0:
        if not then:
            yield at + len(literal)
        elif rest := pattern(then).match(text, at + len(literal)):
            yield rest.end()
        at = text.find(literal, at + 1)
