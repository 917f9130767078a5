"""How a blob's characters, and the punctuation around it, can be written.

Two ideas cover every spelling. An *escape* stands for one character. *Noise* stands for none:
colours, borders, margins, folds and line breaks. Nothing here turns base64 into bytes.
"""

from __future__ import annotations

import re
from functools import lru_cache


@lru_cache(maxsize=512)
def pattern(source: bytes) -> re.Pattern[bytes]:
    """Compiled on first use, since most files need few patterns."""
    return re.compile(source)


def either(*choices: bytes) -> bytes:
    return b"(?:" + b"|".join(choices) + b")"


CHAR = rb"[A-Za-z0-9+/_-]"

# JSON in a string multiplies the backslash, and YAML may fold the line straight after it.
_BACKSLASH = rb"\\+(?:\r?\n[ \t]*\\*)?"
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
STRETCH = CHAR + b"*" + either(ESCAPED_CHAR + CHAR + b"*") + b"*"

_ESC = rb"(?:\x1b|\\+(?:u001[bB]|x1[bB]|033|e)|\^\[)"
_COLOUR = _ESC + rb"\[[\d;:]{0,40}[mK]"
_LINK = _ESC + rb"\]8;[^\x1b\\\n]{0,500}" + _ESC + rb"\\\\?"
_TAG = rb"</?(?:span|a|font|b|i|u|em|strong|code|mark|wbr)(?: [^<>\n]{0,500})?>"
MARKUP = either(_COLOUR, _LINK, _TAG)
ANY_ESCAPE = rb"\\+(?:u[\da-fA-F]{4}|x[\da-fA-F]{2}|[nrt])?|%(?:25)*[\da-fA-F]{2}|&(?:amp;)*#?\w{2,8};"

FOLD = rb"\\\r?\n[ \t]*(?![ \t])(?:\\(?= ))?"
# A notebook, like pprint, ends each line's string and opens the next.
ESCAPED_NEWLINE = rb"(?:\\+r)?\\+n(?:\\*[\"'],?(?:\s|\\+n){1,200}\\*[\"'])?"
BORDER = rb"\xe2[\x94\x95][\x80-\xbf]|\|"
SOURCE_MARGIN = rb"[\w.-]{1,60}\.[a-z]{1,4}:\d+"  # rich's log: "client.py:15"
LINE_MARGIN = rb"[#>*]+(?=[ \t])|//(?= )|\d{4}-\d\d-\d\d[Tt ][\d:.,]{8,20}[Zz]?(?= )"
_LINE_BREAK = (
    either(rb"[ \t]", BORDER, rb"(?<= )" + SOURCE_MARGIN) + rb"{0,400}\r?\n"
    rb"(?:\s|" + BORDER + b"|" + LINE_MARGIN + b")*"
)

_LITERAL_BREAK = rb"(\\*[\"'])[ +.\\]{0,3}\r?\n\s{0,200}(?:\+ )?\1"

_CODED = (
    rb"\\{1,256}u(00[0-7][\da-fA-F]|25[0-7][\da-f])|%(?:25)*([0-7][\da-fA-F])"
    rb"|&(?:amp;)*(?:#[xX]0*([0-7]?[\da-fA-F])|#0*(1[01]\d|12[0-7]|\d\d)|([a-z]{2,6}));"
)
_ENTITIES = {
    b"quot": b'"', b"apos": b"'", b"lt": b"<", b"gt": b">", b"nbsp": b" ", b"colon": b":",
    b"plus": b"+", b"sol": b"/", b"lowbar": b"_", b"equals": b"=",
}  # fmt: skip
ONE_ALPHABET = bytes.maketrans(b"-_", b"+/")


def _character(escape: re.Match[bytes]) -> bytes:
    code = escape[escape.lastindex or 0]
    if escape.lastindex == 5:
        return _ENTITIES.get(code, escape[0])
    return chr(int(code, 10 if escape.lastindex == 4 else 16)).encode()


def _uncoded(text: bytes) -> bytes:
    if b"%" in text or b"&" in text or b"\\u" in text:
        return pattern(_CODED).sub(_character, text)
    return text


def characters(spelled: bytes) -> bytes:
    """The characters of one stretch of a run, in the alphabet they were written in."""
    if b"\\" in spelled:
        if b"\n" in spelled:
            spelled = spelled.translate(None, b"\r\n \t")
        return _uncoded(spelled).replace(b"\\", b"")
    return _uncoded(spelled)


def one_alphabet(text: bytes) -> bytes:
    return text.translate(ONE_ALPHABET) if b"-" in text or b"_" in text else text


def plain(text: bytes) -> bytes:
    """A short piece of context as a person would see it. Quotes keep their backslashes."""
    escaped = b"\\" in text
    if escaped and b"\n" in text:
        text = pattern(rb"\\(?<!\\\\)((?:\\\\)*)\r?\n[ \t]*(?:\\(?= ))?").sub(rb"\1", text)
    if b"\x1b" in text or b"<" in text or b"^" in text or (escaped and _has_escaped_colour(text)):
        text = pattern(MARKUP).sub(b"", text)
    if b"+" in text and b"%22" in text:  # A form's body, where a plus is a space.
        text = text.replace(b"+", b" ")
    text = _uncoded(text)
    if escaped:
        text = pattern(ESCAPED_NEWLINE).sub(b"\n", text.replace(b"\\t", b" "))
    return text


def _has_escaped_colour(text: bytes) -> bool:
    return bool(pattern(rb"\[[\d;:]*[mK]|\]8;").search(text))


def unwrapped(text: bytes) -> bytes:
    """Plain text with its lines and adjacent literals joined, for a word that was broken in two."""
    return pattern(_LINE_BREAK).sub(b"", pattern(_LITERAL_BREAK).sub(b"", text))


def last_cell(text: bytes) -> bytes:
    """If plain text ends inside a drawn table, only the column that it ends in."""
    rows = [pattern(BORDER).split(line) for line in text.split(b"\n")]
    column = len(rows[-1]) - 1
    return b"\n".join(row[column] for row in rows if len(row) > column) if column else text
