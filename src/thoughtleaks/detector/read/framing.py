"""In binary data a value has its length before it, and the bytes on both sides may look like base64."""

from ..catalog.sizes import SHORTEST_BLOB
from ..records import Span
from ..search import pattern
from ..slices import bytes_before, padding_at

_NOT_TEXT = rb"[\x00-\x06\x0e-\x1a\x1c-\x1f]"
_TAGS_OF_ONE_BYTE = b"\x8c\xd9\xc4\x78\x58"  # In a pickle, MessagePack and CBOR, a length follows these.
_TAGS_OF_TWO_BYTES = b"\xda\xc5\x79\x59"
_MOST_GLUED = 2  # With no tag to confirm a length, only the next field's header may follow the value.
_HEADER = 4
_NEAR = 32


def is_in_binary(text: bytes, start: int) -> bool:
    """Whether the bytes just before `start` are no text."""
    before = bytes_before(text, start, _NEAR)
    ends_badly = not before.isascii() and "\ufffd" in before.decode(errors="replace")[-2:]
    return ends_badly or bool(pattern(_NOT_TEXT).search(before))


def frame_of(text: bytes, piece: Span) -> tuple[int, Span] | None:
    """Where the header starts, and the value that it announces, with its padding."""
    start, end = piece
    end += padding_at(text, end)
    frames = []
    for first in (start, start + 1):  # The header's last byte may have joined the piece.
        fourth, third, second, last = bytes_before(text, first, _HEADER).rjust(_HEADER)
        readings = (
            (2, last, second in _TAGS_OF_ONE_BYTE),
            (3, second << 8 | last, third in _TAGS_OF_TWO_BYTES),
            (2, last << 7 | second & 0x7F if second > 0x7F else last, False),  # A protobuf varint.
            (4, fourth | third << 8 | second << 16 | last << 24, False),
        )
        for header, size, has_tag in readings:
            glued = end - first - size
            if size >= SHORTEST_BLOB and glued >= 0 and (has_tag or glued <= _MOST_GLUED):
                frames.append((glued, max(0, first - header), (first, first + size)))
    return min(frames)[1:] if frames else None
