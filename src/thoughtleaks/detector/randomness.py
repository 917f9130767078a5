"""Tests that tell ciphertext from the rest, each for the price that its mistakes have."""

from collections import Counter

from .search import pattern

_LOWER = b"abcdefghijklmnopqrstuvwxyz"
BASE64 = _LOWER.upper() + b"0123456789" + _LOWER + b"+/-_"  # In both alphabets.
_SHAPES = bytes.maketrans(BASE64, b"A" * 36 + b"a" * 26 + b"_" * 4)
_NAME_PARTS = rb"[A-Z]?(?<![a-z])[a-z]{2,14}(?![a-z])|[A-Z]{4,14}(?=[_-])|[_/-]"
_PLAIN_NAME = rb"(?:[_ -]*(?:[A-Z]?[a-z]{2,}(?![a-z])|[A-Z]{2,}(?![A-Za-z]))){1,4}"
_NAME_SAMPLE, _SAMPLE = 100, 1024
# Chi-squared over the alphabet is near 63 for ciphertext, and above this once in 10**12 times.
_MOST_SKEW = 180
_ZERO_BYTES = b"A" * 12  # Nine in a row are no chance.


def looks_random(piece: bytes) -> bool:
    """For a piece of a line, which may be the rest of a blob or the next word.

    In base64, half the characters are capitals or digits, a quarter are such a one before a small
    letter, and few are symbols. These bounds are loose enough for a piece of a dozen.
    """
    shape = piece.translate(_SHAPES)
    return 0 < len(shape) <= min(shape.count(b"Aa") * 16, shape.count(b"A") * 4) and shape.count(b"_") * 4 <= len(shape)


def changes_case(piece: bytes) -> bool:
    """Twice at least, as all but one in two hundred random pieces of twenty characters do."""
    return piece.translate(_SHAPES).count(b"Aa") >= 2


def is_name(core: bytes) -> bool:
    """For the value of a reasoning key, which only plain words or one letter case may excuse."""
    if core.islower() or core.isupper() or not pattern(rb"[A-Za-z]").search(core):  # A table's rule has no letter.
        return True
    sample = core[:_NAME_SAMPLE]
    if len(sample.translate(None, _LOWER + b"/+")) * 10 > len(sample) * 3:
        return False  # Names have under three capitals or digits in ten, and base64 has over five.
    parts = pattern(_NAME_PARTS).findall(sample.replace(b"+", b"-"))
    # Words and separators make up four fifths of a name, and average over two characters.
    return sum(map(len, parts)) * 5 >= len(sample) * 4 and len(parts) * 2 < len(sample)


def is_plain_name(key: bytes) -> bool:
    """For a key, which is a few words or else may be a random id."""
    return bool(pattern(_PLAIN_NAME).fullmatch(key))


def is_ciphertext(core: bytes) -> bool:
    """For a long run with no key, which must be as even as ciphertext to be worth a finding."""
    sample = core[:_SAMPLE]
    skew = sum(count * count for count in Counter(sample).values()) * 64 / len(sample) - len(sample)
    return skew <= _MOST_SKEW and _ZERO_BYTES not in core
