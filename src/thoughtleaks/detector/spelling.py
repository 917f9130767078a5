"""How a blob's characters, and the punctuation around it, can be written.

Two ideas cover every spelling. An *escape* stands for one character. *Noise* stands for none:
colours, borders, margins, folds and line breaks. Nothing here turns base64 into bytes.
"""

import re
from functools import lru_cache

from .search import either, pattern
from .slices import bytes_before

CHAR = rb"[A-Za-z0-9+/_-]"
HEX = rb"[\da-f]+|[\dA-F]+"
QUOTE = rb"(?:\\*[\"'`]|&quot;|&#x27;|&#3[49];|%(?:25)*2[27]|\\+u002[27])"

# JSON in a string multiplies the backslash, and YAML may fold the line straight after it.
_BACKSLASH = rb"\\+(?:\r?\n[ \t]*\\*)?"
# The codes of the base64 characters.
_HEX = rb"(?i:2[bdf]|3\d|[46][1-9a-f]|5[\daf]|7[\da])"
_DECIMAL = rb"(?:4[35789]|5[0-7]|6[5-9]|[78]\d|9[05789]|1[01]\d|12[012])"
ESCAPED_CHAR = either(
    _BACKSLASH + either(rb"[/+_-]", rb"u00" + _HEX),
    rb"%(?:25)*" + _HEX,
    rb"&(?:amp;)*" + either(rb"#[xX]0*" + _HEX, rb"#0*" + _DECIMAL, b"plus", b"sol", b"lowbar") + b";",
)
PAD = either(
    b"=",
    _BACKSLASH + rb"u003[dD]",
    rb"%(?:25)*3[dD]",
    rb"&(?:amp;)*(?:#[xX]0*3[dD]|#0*61|equals);",
)

# These follow the first byte, since a pattern that starts with a set of bytes is five times as quick to search for.
_REST_OF_ESC = rb"(?:(?<=\x1b)|(?<=\\)\\{0,63}(?:u001[bB]|x1[bB]|033|e)|(?<=\^)\[)"
_COLOUR = rb"\[[\d;:]{0,40}[mK]"
_LINK = rb"\]8;[^\x1b\\\n]{0,500}[\x1b\\^]" + _REST_OF_ESC + rb"\\\\?"
_TAG = rb"(?<=<)/?(?:span|a|font|b|i|u|em|strong|code|mark|wbr)(?: [^<>\n]{0,500})?>"
MARKUP = either(rb"[\x1b\\^<]" + either(_REST_OF_ESC + either(_COLOUR, _LINK), _TAG))

# A notebook, like pprint, ends each line's string and opens the next.
ESCAPED_NEWLINE = rb"\\\\{0,63}(?:r\\{1,64})?n(?:\\*[\"'],?(?:\s|\\+n){1,200}\\*[\"'])?"
BORDER = rb"\xe2[\x94\x95][\x80-\xbf]|\|"
SOURCE_MARGIN = rb"[\w.-]{1,60}\.[a-z]{1,4}:\d+"  # rich's log ends a line with "client.py:15".
# A comment's or a quotation's mark, or a log's time.
LINE_MARGIN = rb"[#>*]+(?=[ \t])|//(?= )|\d{4}-\d\d-\d\d[Tt ][\d:.,]{8,20}[Zz]?(?= )"
_FOLD_AT_SPACES = rb"\r?\n +\\(?= )"  # libyaml breaks a line at one space of several, and escapes the next.
NOISE = either(
    _FOLD_AT_SPACES,
    rb"[ \t\r\n]",
    MARKUP,
    rb"\\\r?\n[ \t]*(?![ \t])(?:\\(?= ))?",  # A YAML fold.
    ESCAPED_NEWLINE,
    BORDER,
    LINE_MARGIN,
    rb"\\+u25[0-7][\da-f]|&nbsp;|&#1[03];|%0[AD]|<br ?/?>",
)

_CODED = either(
    rb"\\\\{0,255}u(00[0-7][\da-fA-F]|25[0-7][\da-f])",
    rb"%(?:25)*([0-7][\da-fA-F])",
    rb"&(?:amp;)*(?:#[xX]0*([0-7]?[\da-fA-F])|#0*(?P<decimal>1[01]\d|12[0-7]|\d\d)|(?P<name>[a-z]{2,6}));",
)
_ENTITIES = {
    b"quot": b'"', b"apos": b"'", b"lt": b"<", b"gt": b">", b"nbsp": b" ", b"colon": b":",
    b"plus": b"+", b"sol": b"/", b"lowbar": b"_", b"equals": b"=",
}  # fmt: skip
_BLANKS = b" \t\r|\xe2" + bytes(range(0x80, 0xC0))  # With every byte of a border.
_NEXT_CHUNK = rb'"(?<!\\"),\s*"(?![\w-]+":)'  # A stream may be kept as a list of strings, cut anywhere.
_ANY_BLANKS = b"[" + _BLANKS + b"]*"
_ADJACENT_LITERALS = rb"(\\\\*[\"']|\"|') *[+.\\]?\n[+ ]*\1"
_REACHES = (200, 800, 3200, 12800)  # Colours and a table's padding can be most of a text.
_ENOUGH_FOR_A_KEY = 80
# `in` finds a number several times as fast as it finds a string of one byte.
_SLASH, _PERCENT, _AMPERSAND = b"\\%&"


def _character(escape: re.Match[bytes]) -> bytes:
    code = escape[escape.lastindex or 0]
    if escape.lastgroup == "name":
        return _ENTITIES.get(code, escape[0])
    return chr(int(code, 10 if escape.lastgroup == "decimal" else 16)).encode()


def _uncoded(text: bytes) -> bytes:
    if _PERCENT in text or _AMPERSAND in text or (_SLASH in text and b"\\u" in text):
        return pattern(_CODED).sub(_character, text)
    return text


def characters(piece: bytes) -> bytes:
    """The characters of one piece of a run, in the alphabet that they were written in."""
    if _SLASH in piece:
        return _uncoded(piece.translate(None, b"\r\n \t")).replace(b"\\", b"")
    return _uncoded(piece)


def plain(text: bytes) -> bytes:
    """Text as a person would see it. Quotes keep their backslashes, which tell how deep they are."""
    if pattern(rb"<[/a-z]|\[[\d;:]*[mK]|\]8;").search(text):
        text = pattern(MARKUP).sub(b"", text)
    if b"\\\n" in text or b"\\\r" in text:  # Only an odd backslash folds its line.
        text = pattern(rb"\\(?<!\\\\)((?:\\\\)*)\r?\n[ \t]*(?:\\(?= ))?").sub(rb"\1", text)
    if b" \\ " in text:
        text = pattern(_FOLD_AT_SPACES).sub(b" ", text)
    if _PERCENT in text and b"%22" in text:  # In a form's body, a plus is a space.
        text = text.replace(b"+", b" ")
    text = _uncoded(text)
    if _SLASH in text:
        text = pattern(ESCAPED_NEWLINE).sub(b"\n", text.replace(b"\\t", b" "))
        text = pattern(_NEXT_CHUNK).sub(b"\n", text) if b'\\"' in text else text
    return text


def plain_before(text: bytes, start: int) -> bytes:
    """Enough plain text before `start` to hold a key, however noisy its spelling is."""
    for reach in _REACHES:
        before, size = _plain_and_visible(bytes_before(text, start, reach))
        if start <= reach or size >= _ENOUGH_FOR_A_KEY:
            break
    return before


@lru_cache(maxsize=512)  # Several stages ask, and the versions of a file repeat most of their text.
def _plain_and_visible(text: bytes) -> tuple[bytes, int]:
    text = plain(text)
    return text, len(text.translate(None, _BLANKS + b"\\"))


def unwrapped(text: bytes) -> bytes:
    """Plain text with its lines and adjacent literals joined, to mend a word that was broken in two."""
    first, *lines = pattern(_ADJACENT_LITERALS).sub(b"", text).split(b"\n")
    if not lines:
        return first
    text = b"\n".join([first.rstrip(_BLANKS), *[line.strip(_BLANKS) for line in lines[:-1]], lines[-1].lstrip(_BLANKS)])
    text = pattern(b"\n" + either(LINE_MARGIN) + _ANY_BLANKS).sub(b"\n", text)
    if pattern(rb":\d+\n").search(text):
        text = pattern(b"(?m)(?:^| )" + SOURCE_MARGIN + b"\n").sub(b"\n", text)
        text = b"\n".join(line.rstrip(_BLANKS) for line in text.split(b"\n"))
    return text.replace(b"\n", b"")


def last_cell(text: bytes) -> bytes:
    """If plain text ends inside a drawn table, only the column that it ends in."""
    column = len(pattern(BORDER).findall(text, text.rfind(b"\n") + 1))
    if not column:
        return text
    rows = map(pattern(BORDER).split, text.split(b"\n"))
    return b"\n".join(row[column] for row in rows if len(row) > column)
