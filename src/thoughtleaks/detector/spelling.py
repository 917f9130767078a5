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

_ESC = rb"(?:\x1b|\\{1,64}(?:u001[bB]|x1[bB]|033|e)|\^\[)"
_COLOUR = _ESC + rb"\[[\d;:]{0,40}[mK]"
_LINK = _ESC + rb"\]8;[^\x1b\\\n]{0,500}" + _ESC + rb"\\\\?"
_TAG = rb"</?(?:span|a|font|b|i|u|em|strong|code|mark|wbr)(?: [^<>\n]{0,500})?>"
MARKUP = either(_COLOUR, _LINK, _TAG)
ANY_ESCAPE = rb"\\+(?:u[\da-fA-F]{4}|x[\da-fA-F]{2}|[nrt])?|%(?:25)*[\da-fA-F]{2}|&(?:amp;)*#?\w{2,8};|[=#;]+"

FOLD = rb"\\\r?\n[ \t]*(?![ \t])(?:\\(?= ))?"
# A notebook, like pprint, ends each line's string and opens the next.
ESCAPED_NEWLINE = rb"\\\\{0,63}(?:r\\{1,64})?n(?:\\*[\"'],?(?:\s|\\+n){1,200}\\*[\"'])?"
BORDER = rb"\xe2[\x94\x95][\x80-\xbf]|\|"
SOURCE_MARGIN = rb"[\w.-]{1,60}\.[a-z]{1,4}:\d+"  # rich's log: "client.py:15"
LINE_MARGIN = rb"[#>*]+(?=[ \t])|//(?= )|\d{4}-\d\d-\d\d[Tt ][\d:.,]{8,20}[Zz]?(?= )"
_BLANKS = b" \t\r|" + bytes(range(0x80, 0xC0)) + b"\xe2"  # With every byte of a border.

_CODED = (
    rb"\\{1,256}u(00[0-7][\da-fA-F]|25[0-7][\da-f])|%(?:25)*([0-7][\da-fA-F])"
    rb"|&(?:amp;)*(?:#[xX]0*([0-7]?[\da-fA-F])|#0*(1[01]\d|12[0-7]|\d\d)|([a-z]{2,6}));"
)
_ENTITIES = {
    b"quot": b'"', b"apos": b"'", b"lt": b"<", b"gt": b">", b"nbsp": b" ", b"colon": b":",
    b"plus": b"+", b"sol": b"/", b"lowbar": b"_", b"equals": b"=",
}  # fmt: skip
# `in` finds a number several times as fast as it finds a string of one byte.
BACKSLASH, NEWLINE, _PERCENT, _AMPERSAND, _ESCAPE, _LESS, _CARET, _PLUS = b"\\\n%&\x1b<^+"


def _character(escape: re.Match[bytes]) -> bytes:
    code = escape[escape.lastindex or 0]
    if escape.lastindex == 5:
        return _ENTITIES.get(code, escape[0])
    return chr(int(code, 10 if escape.lastindex == 4 else 16)).encode()


def _uncoded(text: bytes) -> bytes:
    if _PERCENT in text or _AMPERSAND in text or (BACKSLASH in text and b"\\u" in text):
        return pattern(_CODED).sub(_character, text)
    return text


def characters(spelled: bytes) -> bytes:
    """The characters of one stretch of a run, in the alphabet they were written in."""
    if BACKSLASH in spelled:
        if b"\n" in spelled:
            spelled = spelled.translate(None, b"\r\n \t")
        return _uncoded(spelled).replace(b"\\", b"")
    return _uncoded(spelled)


def one_alphabet(text: bytes) -> bytes:
    return text.replace(b"-", b"+").replace(b"_", b"/")


def plain(text: bytes) -> bytes:
    """A short piece of context as a person would see it. Quotes keep their backslashes."""
    escaped = BACKSLASH in text
    if _ESCAPE in text or (_CARET in text and b"^[" in text) or (escaped and _has_escaped_colour(text)):
        text = pattern(MARKUP).sub(b"", text)
    elif _LESS in text:
        text = pattern(_TAG).sub(b"", text)
    if escaped and NEWLINE in text and (b"\\\n" in text or b"\\\r" in text):
        text = pattern(rb"\\(?<!\\\\)((?:\\\\)*)\r?\n[ \t]*(?:\\(?= ))?").sub(rb"\1", text)
    if _PERCENT in text and _PLUS in text and b"%22" in text:  # A form's body, where a plus is a space.
        text = text.replace(b"+", b" ")
    text = _uncoded(text)
    if escaped:
        text = text.replace(b"\\t", b" ")
        if b"\\n" in text:
            text = pattern(ESCAPED_NEWLINE).sub(b"\n", text)
    return text


def _has_escaped_colour(text: bytes) -> bool:
    return bool(pattern(rb"\[[\d;:]*[mK]").search(text)) or b"]8;" in text


def unwrapped(text: bytes) -> bytes:
    """Plain text with its lines and adjacent literals joined, for a word that was broken in two."""
    joined, *lines = text.split(b"\n")
    for line in lines:
        joined = joined.rstrip(_BLANKS)
        if joined[-1:].isdigit():
            head, _, word = joined.rpartition(b" ")
            joined = head.rstrip(_BLANKS) if pattern(SOURCE_MARGIN).fullmatch(word) else joined
        line = line.lstrip(_BLANKS)
        if line[:1] in b"#>*/2" and (margin := pattern(LINE_MARGIN).match(line)):
            line = line[margin.end() :].lstrip(_BLANKS)
        opening = line.lstrip(b"+ ")
        quote = opening[: len(opening) - len(opening.lstrip(b"\\")) + 1]
        closed = joined.rstrip(b" +.\\") if quote[-1:] in (b'"', b"'") else b""
        joined = closed[: -len(quote)] + opening[len(quote) :] if quote and closed.endswith(quote) else joined + line
    return joined


def last_cell(text: bytes) -> bytes:
    """If plain text ends inside a drawn table, only the column that it ends in."""
    column = len(pattern(BORDER).findall(text, text.rfind(b"\n") + 1))
    rows = map(pattern(BORDER).split, text.split(b"\n"))
    return b"\n".join(row[column] for row in rows if len(row) > column) if column else text
