"""The hash by which GitHub's code scanning knows a line. `upload-sarif` warns of each result that has another.

It is a polynomial over the first hundred UTF-16 units from the line's start, without spaces and tabs, followed by
how often that hash has occurred in the file so far.
"""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterator, Set
from contextlib import suppress
from functools import partial, reduce
from itertools import chain, islice
from typing import TextIO

_UNITS = 100
_BASE, _MODULUS = 37, 2**64
_END_OF_FILE = "\uffff" + "\0" * (_UNITS - 1)
_CHUNK = 1024 * 1024


def line_hashes(path: str, lines: Set[int]) -> dict[int, str]:
    """For those of the lines that the file on disk has."""
    hashes = {}
    seen: Counter[int] = Counter()
    if os.path.isfile(path):
        with suppress(OSError), open(path, encoding="utf-8", errors="replace") as file:
            for number, start in enumerate(islice(_line_starts(file), max(lines)), 1):
                seen[hash(start)] += 1
                if number in lines:
                    units = (high << 8 | low for high, low in zip(start[::2], start[1::2], strict=True))
                    value = reduce(lambda total, unit: (total * _BASE + unit) % _MODULUS, units)
                    hashes[number] = f"{value:x}:{seen[hash(start)]}"
    return hashes


def _line_starts(file: TextIO) -> Iterator[bytes]:
    """A short line's units go on into the lines after it."""
    text = "\n"
    for chunk in chain(iter(partial(file.read, _CHUNK), ""), (_END_OF_FILE,)):
        text += chunk.encode().translate(None, b" \t").decode()  # Bytes drop them nearly twice as fast.
        end, at = max(0, len(text) - _UNITS), 0
        while at := text.find("\n", at, end) + 1:
            yield text[at : at + _UNITS].encode("utf-16-be")[: 2 * _UNITS]
        text = text[end:]
