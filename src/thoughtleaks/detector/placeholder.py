"""A blob's name in reports, and what takes its place in files."""

from collections.abc import Iterator
from hashlib import sha256
from itertools import pairwise

from .catalog.lookalikes import PLACEHOLDER_DIGITS, PLACEHOLDER_START
from .read.pieces import units
from .records import Match, Span
from .search import pattern

_TO_LETTERS = bytes.maketrans(b"01234567", PLACEHOLDER_DIGITS)
_Change = tuple[int, int, bytes]


def fingerprint_of(core: bytes) -> str:
    return sha256(core).hexdigest()[:16]


def placeholder_of(fingerprint: str, length: int) -> bytes:
    top_bits = b"%020o" % (int(fingerprint, 16) >> 4)
    return (PLACEHOLDER_START + top_bits.translate(_TO_LETTERS)).ljust(length, b"A")


def replacement(written: bytes, match: Match, *, remove: bool = False) -> bytes:
    """What takes the place of `written`, which is the text from `match.start` to `match.end`.

    The placeholder has the blob's form, and whatever stands between the blob's characters stays.
    """
    shift = match.base - match.start
    pieces = [(start + shift, end + shift) for start, end in match.value.pieces]
    if remove:
        return _without(written, pieces, match)
    parts, done = list[bytes](), 0
    for start, end, new in _changes(written, pieces, match):
        parts += (written[done:start], new)
        done = end
    return b"".join((*parts, written[done:]))


def _without(written: bytes, pieces: list[Span], match: Match) -> bytes:
    """Line breaks stay, with their margins, since a patch counts its lines and a table draws them."""
    if match.value.form == "numbers":
        return b"".join(pattern(rb"\r?\n[+ -]?").findall(written))
    gaps = [written[left[1] : right[0]] for left, right in pairwise(pieces)]
    return b"".join(gap for gap in gaps if not pattern(rb"(?:\\+[nr])+").fullmatch(gap))


def _changes(written: bytes, pieces: list[Span], match: Match) -> Iterator[_Change]:
    form = match.value.form
    if form == "numbers":
        for (start, end), byte in zip(pieces[1:], placeholder_of(match.fingerprint, len(pieces)), strict=False):
            number = b"0x%02x" if b"x" in written[start:end] else b"%d"
            yield start, end, number % byte
        return
    placeholder = placeholder_of(match.fingerprint, len(written))
    if form == "hex":
        placeholder = placeholder.hex().encode()
    at = 0
    # A literal's escapes stand for bytes, and go with the blob.
    for start, end, is_escape in [(*piece, False) for piece in pieces] if form == "literal" else units(written, pieces):
        if is_escape:
            yield start, end, spelled_like(written[start:end], placeholder[at])
            at += 1
        else:
            yield start, end, placeholder[at : at + end - start]
            at += end - start


def spelled_like(escape: bytes, letter: int) -> bytes:
    """The letter in the same escape, which keeps recorded lengths right. `\\/` has no such form."""
    if numeric := pattern(rb"(?s)(.*(?:u00|%(?:25)*|#[xX]0*))[\da-fA-F]{2}(;?)").fullmatch(escape):
        return b"%s%02X%s" % (numeric[1], letter, numeric[2])
    if entity := pattern(rb"(&(?:amp;)*)(#?\w+);").fullmatch(escape):
        return b"%s#%0*d;" % (entity[1], len(entity[2]) - 1, letter)
    fold = pattern(rb"\\\r?\n[ \t]*").search(escape)
    return (fold[0] if fold else b"") + bytes([letter])
