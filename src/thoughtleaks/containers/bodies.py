"""Base64 or hex in a text that wraps a body: its bytes, and the text for new ones."""

from __future__ import annotations

from binascii import a2b_base64, a2b_hex, b2a_base64
from collections.abc import Iterator
from itertools import accumulate, pairwise

from ..detector import HEADER_VALUE, Body, Match, in_message

Patch = tuple[int, int, bytes]

_URL_SAFE = bytes.maketrans(b"+/", b"-_")
_CHANGED_LINE_STARTS = (b"\n+", b"\n-", b"\\n+", b"\\n-")
_LENGTH = rb"(?i)(?:content[-_]?length|\"(?:body)?size)" + HEADER_VALUE + rb"(%d)\b"


def opened(body: Body) -> list[bytes]:
    """The bytes of each chunk."""
    return [_decoded(chunk.core, body) for chunk in body.chunks]


def _decoded(text: bytes, body: Body) -> bytes:
    """A cut may leave one character too many, which holds no whole byte."""
    if body.kind == "hex":
        return a2b_hex(text[: len(text) // 2 * 2])
    text = text.replace(b"-", b"+").replace(b"_", b"/")
    if len(text) % 4 == 1:
        text = text[:-1]
    return a2b_base64(text + b"==")


def patches(text: bytes, base: int, match: Match, new: bytes) -> list[Patch]:
    """What puts `new` in the place of the match's body, and corrects the lengths recorded near it.

    `text` holds the bytes from the offset `base` on. The patches' offsets count within it.
    """
    body, shift = match.body, match.base - base
    assert body is not None
    sizes = list(map(len, opened(body)))
    # The stream is cut where it was before, and its last chunk takes up the difference.
    cuts = [0, *accumulate(sizes[:-1]), max(len(new), sum(sizes))]
    result = []
    for chunk, (first, last) in zip(body.chunks, pairwise(cuts), strict=True):
        pieces = [(start + shift, end + shift) for start, end in chunk.pieces]
        old = b"".join(text[start:end] for start, end in pieces)
        encoded = _encoded(new[first:last], body, old, is_padded=(len(chunk.core) + chunk.padding) % 4 == 0)
        result.append((pieces[0][0], chunk.end + shift, b"".join(_laid_out(encoded, text, pieces))))
    if len(new) != sum(sizes):
        # Where a response has no Content-Length, Polly.js records the length of the base64 text.
        for before, after in ((sum(sizes), len(new)), (_base64_size(sum(sizes)), _base64_size(len(new)))):
            recorded = in_message(text, (match.start - base, match.end - base), _LENGTH % before)
            result += [(*found.span(1), b"%d" % after) for found in recorded]
    return result


def _base64_size(size: int) -> int:
    return (size + 2) // 3 * 4


def _encoded(data: bytes, body: Body, old: bytes, *, is_padded: bool) -> bytes:
    """In the alphabet of the `old` text."""
    if body.kind == "hex":
        return data.hex().encode().upper() if old.isupper() else data.hex().encode()
    text = b2a_base64(data, newline=False)
    if not is_padded:
        text = text.rstrip(b"=")
    return text.translate(_URL_SAFE) if b"-" in old or b"_" in old else text


def _laid_out(encoded: bytes, text: bytes, pieces: list[tuple[int, int]]) -> Iterator[bytes]:
    """In lines as wide as before. A body that is compressed may then take more lines, or fewer."""
    widths = [end - start for start, end in pieces]
    gaps = [text[end:start] for (_, end), (start, _) in pairwise(pieces)]
    length, widest = len(encoded.rstrip(b"=")), max(widths)
    last_width = length - sum(widths[:-1])
    if gaps and not 0 < last_width <= widest:
        if _are_alike_and_uncounted(gaps, text):
            gaps = gaps[:1] * ((length - 1) // widest)
            widths = [widest] * len(gaps)
        else:
            widths = _even_widths(len(encoded), len(pieces))
    at = 0
    for width, gap in zip(widths, gaps, strict=False):
        yield encoded[at : at + width] + gap
        at += width
    yield encoded[at:]


def _even_widths(length: int, lines: int) -> list[int]:
    width, longer = divmod(length, lines)
    return [width + 1] * longer + [width] * (lines - longer)


def _are_alike_and_uncounted(gaps: list[bytes], text: bytes) -> bool:
    """A patch counts its lines, and a margin may number them."""
    is_in_a_patch = b"\n@@ " in text or any(start in gaps[0] for start in _CHANGED_LINE_STARTS)
    return len(set(gaps)) == 1 and not is_in_a_patch
