"""A blob's name in reports, and the placeholder that takes its place in files."""

from __future__ import annotations

from hashlib import sha256

from .seeds import PLACEHOLDER_START

# With these letters any run of placeholder characters is base64 for ASCII bytes.
_OCTAL_LETTERS = b"ABEFQRUV"
_TO_LETTERS = bytes.maketrans(b"01234567", _OCTAL_LETTERS)
PLACEHOLDER = PLACEHOLDER_START + b"[" + _OCTAL_LETTERS + b"]{20}A*"


def fingerprint_of(core: bytes) -> str:
    return sha256(core).hexdigest()[:16]


def placeholder_for(fingerprint: str, length: int) -> bytes:
    """The placeholder for a core of `length` characters, without padding."""
    digits = b"%020o" % (int(fingerprint, 16) >> 4)
    return (PLACEHOLDER_START + digits.translate(_TO_LETTERS)).ljust(length, b"A")
