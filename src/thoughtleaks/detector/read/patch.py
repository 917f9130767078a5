"""In a patch, the first column says what happens to each line, and is no part of the text."""

from collections.abc import Sequence

from ..search import pattern

_HEADING = rb"(?:(?<!-)|\d+(?:,\d+)?(?: [+-]\d+(?:,\d+)?)+ @@(?P<merge>@)?)[^\n\\]{0,200}(?:\\+r)?(?P<newline>\n|\\+n)"
# A window of a large patch may begin in the middle of a hunk.
_ADDED_LINES = rb"(?P<merge>)(?=(?P<newline>\n)\+)(?=(?:\n\+[^\n]*){20})"


def without_markers(text: bytes, headings: Sequence[int]) -> bytes:
    """`text` with a space for each marker, so that all offsets stay. `headings` are where those words end."""
    parts: list[bytes] = []
    done = 0
    hunks = [pattern(_ADDED_LINES).match(text, text.find(b"\n"))]
    hunks += (pattern(_HEADING).match(text, at) for at in headings)
    for hunk in filter(None, hunks):
        newline = hunk["newline"]  # The patch may stand in a string.
        start = max(done, hunk.start("newline"))
        other_line = rb"\n(?![ +@\r\n\\-])" if newline == b"\n" else rb"\\n(?![ +@\\-])|\n"
        ending = pattern(other_line).search(text, start)
        end = ending.start() if ending else len(text)
        lines = text[start:end].replace(newline + b"+", newline + b" ").replace(newline + b"-", newline + b" ")
        if hunk["merge"]:  # It has a column for each parent.
            lines = lines.replace(newline + b" +", newline + b"  ").replace(newline + b" -", newline + b"  ")
        parts += (text[done:start], lines)
        done = end
    return b"".join((*parts, text[done:])) if parts else text
