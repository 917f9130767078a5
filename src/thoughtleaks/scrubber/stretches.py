"""The stretches of a text that look random. In a file with many blobs, only those are searched for pieces.

Words, names and hex have few shapes: `Aaaa`, `AAAA`, `aaAaa`, `a0a0`. Of 14 random letters and digits in a row,
98 in 100 have another shape somewhere, and of 20 letters 997 in 1,000.
"""

from __future__ import annotations

import re
import string

Span = tuple[int, int]

_MARGIN = 16  # Bytes on each side of a random word, where the rest of a short piece stands after a line break.
# A longer word is a picture or the like. A quote is glued to one end of it, or else is long itself.
_LONGEST_WORD = 4096
_SAMPLE, _SAMPLE_SPACING = 128, 1024

_CLASSES = {
    "A": string.ascii_uppercase,
    "a": string.ascii_lowercase,
    "0": string.digits,
    "+": "+/-_",
    "%": "\\%&#;",  # Escapes are written with these.
}
_CLASS_OF = {ord(character): ord(name) for name, characters in _CLASSES.items() for character in characters}
_SHAPES = bytes(_CLASS_OF.get(byte, ord(" ")) for byte in range(256))

# These patterns start with a plain character, which is by far the quickest to search for.
_RANDOM_WORD = re.compile(
    rb"""(?x)
    A (?!aa) (?:
        A{7,}  # A placeholder is passed in one step.
        | ( a[A0] | 0a | Aa | (?<=aA)[A0] | (?<=0A)a | (?<=a0A) | (?<=0aA) ) [Aa0+]*
    )"""
)
_LONG_RANDOM_WORD = re.compile(rb"0(?:Aa|aA|(?<=a0)A|(?<=A0)a)[Aa0+]{8,}")
_ESCAPED_LETTERS = re.compile(rb"00%[%Aa]{0,3}00[0Aa]{0,2}%[Aa0+%]*")
_IN_LOWER_CASE = bytes(ord("a" if shape in b"a0+" else " ") for shape in _SHAPES)
_LONG_WORD = re.compile(b"a" * 14 + b"+")


def shape_of(text: bytes) -> bytes:
    return text.translate(_SHAPES)


def random_stretches(text: bytes) -> list[Span]:
    """In order, and apart from each other."""
    shape = shape_of(text)
    words = [word.span() for word in _RANDOM_WORD.finditer(shape) if word.lastindex]
    if escaped := [word.span() for word in _ESCAPED_LETTERS.finditer(shape)]:
        words = sorted(words + [(max(0, start - 4 * _MARGIN), end) for start, end in escaped])
    return widened(words, _MARGIN)


def long_random_stretches(text: bytes) -> list[Span]:
    """Those with a digit among mixed letters. It takes a quarter of the time, and finds 99 in 100 of 64 letters."""
    return widened([word.span() for word in _LONG_RANDOM_WORD.finditer(shape_of(text))], 4 * _MARGIN)


def lower_case_stretches(text: bytes) -> list[Span]:
    """Where a piece may stand that has lost its capitals, and so its shape."""
    return [word.span() for word in _LONG_WORD.finditer(text.translate(_IN_LOWER_CASE))]


def widened(spans: list[Span], margin: int) -> list[Span]:
    """Sorted `spans` with a margin on each side, and joined where they then meet."""
    joined: list[Span] = []
    for start, end in spans:
        if joined and start - margin <= joined[-1][1]:
            joined[-1] = joined[-1][0], max(joined[-1][1], end + margin)
        else:
            joined.append((max(0, start - margin), end + margin))
    return joined


def sampled(text: bytes, stretches: list[Span]) -> bytes:
    """The text of the stretches, with only samples from the middle of a very long word."""
    parts = []
    for start, end in stretches:
        if end - start > _LONGEST_WORD and _is_one_word(text[start + _SAMPLE : end - _SAMPLE]):
            middle = range(start + _SAMPLE_SPACING, end - _SAMPLE_SPACING, _SAMPLE_SPACING)
            parts += [text[start : middle.start], *(text[at : at + _SAMPLE] for at in middle)]
            start = middle.stop
        parts.append(text[start:end])
    return b" ".join(parts)


def _is_one_word(text: bytes) -> bool:
    return not any(sign in text for sign in b' \n",')
