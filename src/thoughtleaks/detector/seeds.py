"""The one cheap pass that most files leave after: where could a blob be?"""

from __future__ import annotations

import re
from collections.abc import Iterator

UPPER = b"ABCDEFGHIJKLMNOPQRSTUVWXYZ"
LOWER = UPPER.lower()
DIGITS = b"0123456789"
BASE64 = UPPER + LOWER + DIGITS + b"+/-_"

FLOOR = 50  # The shortest real blob has 52 characters, the longest provider dummy 48.
SEED = 26  # Wherever a line break falls in the shortest blob, one side is this long.
PLACEHOLDER_START = b"SCRUBBED"

# Escapes are written with these, and must not cut a run short.
_GLUE = b"=\\%&#;"
_MASK = bytes(ord("a") if byte in BASE64 + _GLUE else ord(" ") for byte in range(256))
_NEEDLE = b"a" * SEED
_QUIET = LOWER + b"+/-_" + _GLUE
_LETTERLESS = DIGITS + b"+/-_" + _GLUE

# Each starts with a literal, which `re` finds ten times as fast as a class.
_DOTS = re.compile(rb"\.\.\.(?<=[\w+/-]{6}\.\.\.)")
_TELLING_ESCAPE = re.compile(rb"\\(?:x[89a-f]|[23][0-7][0-7]|u2026)")
_ELLIPSIS = "\N{HORIZONTAL ELLIPSIS}".encode()
_ESCAPED_ELLIPSIS = rb"\\u2026"
LITERAL_KEYS = (b"signature", b"redacted")


def mask_of(data: bytes) -> bytes:
    """`data` with `a` for each byte that a spelled blob may hold, and a space for the others."""
    return data.translate(_MASK)


def next_seed(data: bytes, mask: bytes, start: int, stop: int) -> tuple[int, int] | None:
    """The first span that begins in `start:stop` and may hold a blob or a line of one."""
    find = mask.find
    while 0 <= (start := find(_NEEDLE, start)) < stop:
        end = find(b" ", start + SEED)
        if end < 0:
            end = len(mask)
        sample = data[start:end]
        if not sample.islower():
            if PLACEHOLDER_START in sample:
                return start, end
            if is_mixed(sample) if end - start >= FLOOR else looks_random(sample):
                return start, end
        start = end
    return None


def is_mixed(text: bytes) -> bool:
    """Whether a run holds letters of both cases. One random run of 50 in 10**11 does not."""
    return not (text.islower() or text.isupper()) and bool(text.lstrip(_LETTERLESS))


def looks_random(text: bytes) -> bool:
    """Whether a short run has more capitals and digits than a CamelCase name does."""
    return len(text.translate(None, _QUIET)) * 4 >= len(text) and is_mixed(text)


def cut_words(data: bytes, start: int, stop: int, *, escaped: bool) -> Iterator[tuple[int, int]]:
    """Spans that end at an ellipsis and are no ordinary word, so may be the start of a blob."""
    ends = [found.start() for found in _DOTS.finditer(data, start, stop + 2)]
    if b"\xe2" in data:
        ends += (found.start() for found in re.compile(_ELLIPSIS).finditer(data, start, stop + 2))
    if escaped:
        ends += (found.start() for found in re.compile(_ESCAPED_ELLIPSIS).finditer(data, start, stop + 5))
    for end in sorted(ends):
        tail = data[max(0, end - 4 * FLOOR) : end]
        word = tail[tail.translate(_MASK).rfind(b" ") + 1 :]
        if len(word) >= 6 and not word[1:].islower() and is_mixed(word):
            yield end - len(word), end - len(word) + len(word.rstrip(b"\\"))


def has_telling_escape(data: bytes) -> bool:
    """Whether the text may hold a bytes literal or an escaped ellipsis."""
    return b"\\" in data and bool(_TELLING_ESCAPE.search(data))


def deserves_a_look(data: bytes) -> bool:
    """False for a text in which no default rule can find anything."""
    if next_seed(data, mask_of(data), 0, len(data)):
        return True
    escaped = has_telling_escape(data)
    if escaped and any(map(data.lower().__contains__, LITERAL_KEYS)):
        return True
    return any(cut_words(data, 0, len(data), escaped=escaped))


def is_binary(head: bytes) -> bool:
    """As git decides it."""
    return head.find(b"\0", 0, 8000) >= 0
