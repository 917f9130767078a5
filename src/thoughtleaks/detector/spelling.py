"""How a blob's characters, and the punctuation around it, can be written.

Two ideas cover every spelling. An *escape* stands for one character. *Noise* stands for none:
colours, borders, margins, folds and line breaks. Nothing here turns base64 into bytes.
"""

import re

from .search import either, pattern

CHAR = rb"[A-Za-z0-9+/_-]"
HEX = rb"[\da-f]+|[\dA-F]+"

# How each kind of escape starts. Every further layer of quoting multiplies its first character.
_JSON = rb"\\+(?:\r?\n[ \t]*\\*)?"  # YAML may fold the line straight after the backslash.
_URL = rb"%(?:25)*"
_HTML = rb"&(?:amp;)*"

# The codes of the base64 characters.
_HEX_CODE = rb"(?i:2[bdf]|3\d|[46][1-9a-f]|5[\daf]|7[\da])"
_DECIMAL_CODE = rb"(?:4[35789]|5[0-7]|6[5-9]|[78]\d|9[05789]|1[01]\d|12[012])"
ESCAPED_CHAR = either(
    _JSON + either(rb"[/+_-]", b"u00" + _HEX_CODE),
    _URL + _HEX_CODE,
    _HTML + either(b"#[xX]0*" + _HEX_CODE, b"#0*" + _DECIMAL_CODE, b"plus", b"sol", b"lowbar") + b";",
)
PAD = either(b"=", _JSON + b"u003[dD]", _URL + b"3[dD]", _HTML + b"(?:#[xX]0*3[dD]|#0*61|equals);")
QUOTE = either(rb"\\*[\"'`]", rb"\\+u002[27]", _URL + b"2[27]", b"&quot;|&#x27;|&#3[49];")

# These follow the first byte, since a pattern that starts with a set of bytes is five times as quick to search for.
_REST_OF_ESC = rb"(?:(?<=\x1b)|(?<=\\)\\{0,63}(?:u001[bB]|x1[bB]|033|e)|(?<=\^)\[)"
_COLOUR = rb"\[[\d;:]{0,40}[mK]"
_LINK = rb"\]8;[^\x1b\\\n]{0,500}[\x1b\\^]" + _REST_OF_ESC + rb"\\\\?"
_TAG = rb"(?<=<)/?(?:span|a|font|b|i|u|em|strong|code|mark|wbr)(?: [^<>\n]{0,500})?>"
MARKUP = either(rb"[\x1b\\^<]" + either(_REST_OF_ESC + either(_COLOUR, _LINK), _TAG))

_NEXT_STRING = rb"\\*[\"'],?(?:\s|\\+n){1,200}\\*[\"']"  # A notebook, like pprint, has a string for each line.
ESCAPED_NEWLINE = rb"\\\\{0,63}(?:r\\{1,64})?n(?:" + _NEXT_STRING + b")?"
YAML_FOLD = rb"\r?\n[ \t]*(?![ \t])(?:\\(?= ))?"  # After a backslash.
FOLD_AT_SPACES = rb"\r?\n +\\(?= )"  # libyaml breaks a line at one space of several, and escapes the next.
BORDER = rb"\xe2[\x94\x95][\x80-\xbf]|\|"
SOURCE_MARGIN = rb"[\w.-]{1,60}\.[a-z]{1,4}:\d+"  # rich's log ends a line with "client.py:15".
_COMMENT_MARK = rb"[#>*]+(?=[ \t])|//(?= )"
_LOG_TIME = rb"\d{4}-\d\d-\d\d[Tt ][\d:.,]{8,20}[Zz]?(?= )"
LINE_MARGIN = either(_COMMENT_MARK, _LOG_TIME)
_ESCAPED_NOISE = rb"\\+u25[0-7][\da-f]|&nbsp;|&#1[03];|%0[AD]|<br ?/?>"
NOISE = either(
    FOLD_AT_SPACES, rb"[ \t\r\n]", MARKUP, rb"\\" + YAML_FOLD, ESCAPED_NEWLINE, BORDER, LINE_MARGIN, _ESCAPED_NOISE
)

# Any escape of ASCII or of a border, with its code as a group.
_ENTITY = either(rb"#[xX]0*([0-7]?[\da-fA-F])", rb"#0*(?P<decimal>1[01]\d|12[0-7]|\d\d)", rb"(?P<name>[a-z]{2,6})")
_ESCAPE = either(
    rb"\\\\{0,255}u(00[0-7][\da-fA-F]|25[0-7][\da-f])",
    _URL + rb"([0-7][\da-fA-F])",
    _HTML + _ENTITY + b";",
)
_NAMED_ENTITIES = {
    b"quot": b'"', b"apos": b"'", b"lt": b"<", b"gt": b">", b"nbsp": b" ", b"colon": b":",
    b"plus": b"+", b"sol": b"/", b"lowbar": b"_", b"equals": b"=",
}  # fmt: skip
# `in` finds a number several times as fast as it finds a string of one byte.
BACKSLASH, PERCENT, AMPERSAND = b"\\%&"


def characters(piece: bytes) -> bytes:
    """The characters of one piece of a run, in the alphabet that they were written in."""
    if BACKSLASH in piece:
        return unescaped(piece.translate(None, b"\r\n \t")).replace(b"\\", b"")
    return unescaped(piece)


def unescaped(text: bytes) -> bytes:
    """With a character for each numbered or named escape."""
    if PERCENT in text or AMPERSAND in text or (BACKSLASH in text and b"\\u" in text):
        return pattern(_ESCAPE).sub(_character, text)
    return text


def _character(escape: re.Match[bytes]) -> bytes:
    code = escape[escape.lastindex or 0]
    if escape.lastgroup == "name":
        return _NAMED_ENTITIES.get(code, escape[0])
    return chr(int(code, 10 if escape.lastgroup == "decimal" else 16)).encode()
