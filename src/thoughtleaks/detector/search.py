"""Searching for many patterns at once, with the standard library or, in a large job, with Hyperscan."""

from __future__ import annotations

import re
from _thread import _local
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any

# Hyperscan is ten times as fast, and takes as long to start as `re` takes for this many bytes.
_WORTH_LOADING = 1024 * 1024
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
    return _hyperscan() if _expected >= _WORTH_LOADING else None


@cache
def _hyperscan() -> Any:
    try:
        import hyperscan
    except ImportError:  # Some platforms have no wheel.
        return None
    return hyperscan


class Searcher:
    """Each pattern is a literal, a regular expression that follows it, and whether case matters."""

    def __init__(self, patterns: Sequence[tuple[bytes, bytes, bool]]) -> None:
        self._patterns = patterns
        self._thread = _local()  # Two threads must not scan with one database.

    def ends(self, text: bytes) -> list[tuple[int, int]]:
        """Where each match ends, and the index of its pattern, from left to right."""
        found: list[tuple[int, int]] = []
        if hyperscan := expect(len(text)):
            self._database(hyperscan).scan(text, lambda index, _, end, __, ___: found.append((end, index)))
        else:
            lower = text.lower()
            for index, (literal, rest, keeps_case) in enumerate(self._patterns):
                if literal in (searched := text if keeps_case else lower):
                    found += [(one.end(), index) for one in pattern(re.escape(literal) + rest).finditer(searched)]
        found.sort()
        return found

    def _database(self, hyperscan: Any) -> Any:
        if not hasattr(self._thread, "database"):
            database = hyperscan.Database()
            database.compile(
                expressions=[re.escape(literal) + rest for literal, rest, _ in self._patterns],
                ids=list(range(len(self._patterns))),
                flags=[0 if keeps_case else hyperscan.HS_FLAG_CASELESS for _, _, keeps_case in self._patterns],
            )
            self._thread.database = database
        return self._thread.database
