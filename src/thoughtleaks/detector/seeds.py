"""The one cheap pass that most files leave after: where could a blob be?"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import cache

UPPER = b"ABCDEFGHIJKLMNOPQRSTUVWXYZ"
LOWER = UPPER.lower()
DIGITS = b"0123456789"
BASE64 = UPPER + LOWER + DIGITS + b"+/-_"

FLOOR = 50  # The shortest real blob has 52 characters, the longest provider dummy 48.
SEED = 26  # Wherever a line break falls in the shortest blob, one side is this long.
OPAQUE_RUN = 256
LONGEST_RUN = 16 * 1024 * 1024  # A longer one is judged as several, so that memory stays bounded.
PLACEHOLDER_START = b"SCRUBBED"

# Escapes are written with these, and must not cut a run short.
_GLUE = b"=\\%&#;"
_MASK = bytes(ord("a") if byte in BASE64 + _GLUE else ord(" ") for byte in range(256))
_BACKSLASH, _UNDERSCORE = b"\\_"
_NEEDLE = b"a" * SEED
_SHAPES = bytes.maketrans(UPPER + DIGITS + LOWER + b"+/-_", b"A" * 36 + b"a" * 26 + b"_" * 4)
_MAY_END_A_LINE = frozenset(b" \t\r\n\"'`\x1b<|\xe2.*[^")
# Lock files and compiled libraries hold these by the thousand.
_DIGESTS = (b"sha256=", b"sha256-", b"sha384-", b"sha512-")
_SYMBOLS = (b"_Z", b"__Z", b"_RN", b"_RI", b"_GLOBAL_")
_LETTERLESS = DIGITS + b"+/-_" + _GLUE

# Each starts with a literal, which `re` finds ten times as fast as a class.
_DOTS = re.compile(rb"\.\.\.(?<=[\w+/-]{6}\.\.\.)")
_TELLING_ESCAPE = re.compile(rb"\\(?:x[89a-f]|[23][0-7][0-7]|u2026)")
_ELLIPSIS = "\N{HORIZONTAL ELLIPSIS}".encode()
_PICKLES = (b"\x80\x03", b"\x80\x04", b"\x80\x05")
_KEY_REACH = 400
_FIRST_PAGE = 8 * 1024
CONTEXT = 1536  # More than `deserves_a_look` reads around any one seed.


def mask_of(data: bytes) -> bytes:
    """`data` with `a` for each byte that a spelled blob may hold, and a space for the others."""
    return data.translate(_MASK)


def next_seed(
    data: bytes, mask: bytes, start: int, stop: int, extra_keys: tuple[str, ...] = ()
) -> tuple[int, int] | None:
    """The first span that begins in `start:stop` and may hold a blob or a line of one."""
    find = mask.find
    while 0 <= (start := find(_NEEDLE, start)) < stop:
        end = find(32, start + SEED)
        if end < 0:
            end = len(mask)
        elif end - start < FLOOR and data[end] not in _MAY_END_A_LINE:
            start = end
            continue
        sample = data[start:end]
        is_name = sample.islower() or (end - start < FLOOR and sample.count(_UNDERSCORE) * 8 > end - start)
        if not is_name and _is_seed(data, start, sample, extra_keys):
            return start, end
        start = end
    return None


def _is_seed(data: bytes, start: int, sample: bytes, extra_keys: tuple[str, ...]) -> bool:
    if sample.isupper():
        return PLACEHOLDER_START in sample  # It may open a list that goes on with a real blob.
    size = len(sample)
    if (
        size < OPAQUE_RUN
        and _BACKSLASH in sample
        and max(map(len, sample.replace(b"\\t", b"\\n").split(b"\\n"))) < SEED - 2
    ):
        return False  # Short lines of text in a JSON string.
    if size < FLOOR:
        if not looks_random(sample) or _is_whole_value(data, start, sample):
            return False
    elif not sample.lstrip(_LETTERLESS) or _is_digest_or_symbol(data, start, sample):
        return False
    elif size >= OPAQUE_RUN or _is_loud(sample):
        return True
    return _hint_test(extra_keys)(data, start, start + size)  # Statistics never overrule a key.


@cache
def _hint_test(extra_keys: tuple[str, ...]) -> Callable[[bytes, int, int], bool]:
    from .hints import hint_test  # Most commits never need the table of fields.

    return hint_test(extra_keys)


def _is_whole_value(data: bytes, start: int, sample: bytes) -> bool:
    """Whether a short run is all of its string, as most ids are."""
    end = start + len(sample)
    closed = data[end : end + 2] in (b'",', b'":', b'"}', b"',") and not sample.endswith(b"\\n")
    return closed and data[max(0, start - 4) : start].rstrip(b" \\\"'").endswith((b":", b"=", b"(", b"["))


def _is_digest_or_symbol(data: bytes, start: int, sample: bytes) -> bool:
    if sample.startswith(_DIGESTS):
        return len(sample) < 100
    return sample.startswith(_SYMBOLS) and data[start - 1 : start] == b"\0"


def _is_loud(sample: bytes) -> bool:
    shape = sample.translate(_SHAPES, b"\\")
    size = FLOOR if b"&" in shape or b"%" in shape else len(shape)
    return shape.count(b"A") * 3 >= size and shape.count(b"Aa") * 10 >= size and shape.count(b"_") * 6 <= len(shape)


def is_mixed(text: bytes) -> bool:
    """Whether a run holds letters of both cases. One random run of 50 in 10**11 does not."""
    return not (text.islower() or text.isupper()) and bool(text.lstrip(_LETTERLESS))


def looks_random(text: bytes) -> bool:
    """Whether a short run mixes its cases as base64 does, and names in source code do not."""
    shape = text.translate(_SHAPES)
    size = len(shape)
    return shape.count(b"Aa") * 16 >= size and shape.count(b"A") * 4 >= size >= shape.count(b"_") * 4 and size > 0


def fragments_in(data: bytes, start: int, stop: int) -> tuple[list[tuple[int, int]], list[int]]:
    """What has no run to be found by, in `start:stop`.

    First the words that end at an ellipsis and are no ordinary word. Then the ends of reasoning
    keys that byte escapes follow.
    """
    cuts = list(map(re.Match.start, _DOTS.finditer(data, start, stop + 2)))
    if _ELLIPSIS[0] in data:
        cuts += (found.start() for found in re.compile(_ELLIPSIS).finditer(data, start, stop + 2))
    keys: set[int] = set()
    at = data.find(_BACKSLASH, start)
    while at >= 0 and (escape := _TELLING_ESCAPE.search(data, at, stop + _KEY_REACH)):
        at = escape.end()
        if escape[0].endswith(b"2026"):
            cuts.append(escape.start())
            continue
        low, at = max(0, at - _KEY_REACH), at + _KEY_REACH
        nearby = data[low:at].lower()
        if b"signature" in nearby or b"redacted" in nearby:
            keys.update(low + key.end() for key in re.finditer(b"signature|redacted", nearby))
    if data.startswith(_PICKLES):  # Which hold bytes as they are.
        keys.update(key.end() for key in re.compile(b"signature").finditer(data, start, stop))
    if not cuts and not keys:
        return [], []
    words = (_word_before(data, cut) for cut in sorted(cuts) if cut < stop)
    return [word for word in words if word], sorted(key for key in keys if start <= key < stop)


def _word_before(data: bytes, end: int) -> tuple[int, int] | None:
    tail = data[max(0, end - 4 * FLOOR) : end]
    word = tail[mask_of(tail).rfind(b" ") + 1 :]
    if len(word) < 6 or word[1:].islower() or not is_mixed(word):
        return None
    return end - len(word), end - len(word) + len(word.rstrip(b"\\"))


def deserves_a_look(data: bytes, extra_keys: tuple[str, ...] = ()) -> bool:
    """False for a text in which no default rule can find anything."""
    for page in (data,) if len(data) < 4 * _FIRST_PAGE else pages(data, CONTEXT):
        if next_seed(page, mask_of(page), 0, len(page), extra_keys):
            return True
    return fragments_in(data, 0, len(data)) != ([], [])


def pages(data: bytes, overlap: int) -> Iterator[bytes]:
    """Small pages first, since what a text has at all it mostly has early. All fit the processor's cache."""
    start, size = 0, _FIRST_PAGE
    while start < len(data):
        yield data[max(0, start - overlap) : start + size]
        start, size = start + size, min(4 * size, 32 * _FIRST_PAGE)


def is_binary(head: bytes) -> bool:
    """As git decides it."""
    return head.find(b"\0", 0, 8000) >= 0
