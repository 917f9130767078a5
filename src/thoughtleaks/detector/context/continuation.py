"""A run may be a later part of a longer value: the next line of a data URI, or the next part of a token."""

from ..catalog.sizes import OPAQUE_RUN
from ..randomness import BASE64
from ..read.gaps import gap_at
from ..search import pattern
from ..slices import bytes_before
from ..view import View

_PART_BYTES = BASE64 + b"\\%"
_JOINT = rb"(?<=[\w+/-])=*(?:[.~!$*@#|]{1,2}|%3[Aa]|%7[Cc])\Z"  # Three dots or stars are a mask, and no joint.
_LONGEST_JOINT = 5
_LAST_PIECE = rb"(?s).*[\w+/-]{8}"
_LONGEST_GAP = 200
_REACHES = (256, 4096, 65536)  # Most parts are short, so the search for their start widens step by step.
_DATA_URI = b";base64,"
_FULL_LINE = OPAQUE_RUN // 2  # An opaque run is no next line of anything much shorter.

_ENDS_IN_A_LINE = rb"(?<![\w+/-])[\w+/-]{40,}\W{0,20}\n\W{0,40}\Z"


class Parts:
    """Answers for one text, and follows each value back only once."""

    def __init__(self, text: bytes) -> None:
        self._text = text
        self._firsts: dict[int, int] = {}

    def first(self, start: int) -> int:
        """Where the value begins that has a part at `start`."""
        first = start
        while first not in self._firsts and (earlier := _part_before(self._text, first)) is not None:
            first = earlier
        self._firsts[start] = self._firsts.get(first, first)
        return self._firsts[start]


def _part_before(text: bytes, start: int) -> int | None:
    if joint := pattern(_JOINT).search(text, max(0, start - _LONGEST_JOINT), start):
        return _start_of_part(text, joint.start())
    last_piece = pattern(_LAST_PIECE).match(text, max(0, start - _LONGEST_GAP), start)
    if not last_piece or not _is_a_line_break(text, last_piece.end(), start):
        return None
    first = _start_of_part(text, last_piece.end())
    return first if last_piece.end() - first >= _FULL_LINE or text.endswith(_DATA_URI, 0, first) else None


def _is_a_line_break(text: bytes, start: int, end: int) -> bool:
    if text[start:end] == b" ":  # A formatter puts one for each line break in an attribute.
        return True
    gap = gap_at(text, start, end + _LONGEST_GAP)
    return gap is not None and gap.kind != "mask" and gap.end == end


def _start_of_part(text: bytes, end: int) -> int:
    for reach in (*_REACHES, end):
        before = bytes_before(text, end, reach).replace(b"\\n", b"  ")
        if outside := before.rstrip(_PART_BYTES):
            break
    return end - len(before) + len(outside)


def follows_a_dot(text: bytes, start: int) -> bool:
    """Whether the run is a later segment of a web token, a cookie or a URL."""
    return start > 1 and text[start - 1] == ord(".") and text[start - 2] in BASE64 + b"="


def is_a_later_line(view: View, width: int) -> bool:
    """Whether a line of `width` bytes goes on with wrapped text, such as sound. An envelope there is chance."""
    last_line = pattern(_ENDS_IN_A_LINE).search(view.lead())
    return last_line is not None and width < min(OPAQUE_RUN, 2 * len(last_line[0]))
