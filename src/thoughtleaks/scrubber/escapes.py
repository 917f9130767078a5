"""Text as a person would see it.

The checks of a result have this reader of their own, so that they do not repeat a mistake of the detector's.
"""

from __future__ import annotations

import re
import string
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

_BACKSLASHED = re.compile(
    rb"""(?x) \\ (?:
        u (?P<unicode> [\da-fA-F]{4} )
        | x (?P<ascii> [0-7][\da-fA-F] )
        | (?P<name> t | 033 )
        | r
        | \r?\n [ \t]* (?: \\ (?=[ ]) )?  # A YAML fold stands for nothing.
    )"""
)
_BY_NAME = {b"t": b"\t", b"033": b"\x1b"}
_PERCENT = re.compile(rb"%(?:25){0,8}([0-7][\da-fA-F])")
_ENTITY = re.compile(rb"&(?:amp;){0,8}(?:#[xX]0{0,8}([0-7]?[\da-fA-F])|#0{0,8}(1[01]\d|12[0-7]|\d\d)|([a-z]{2,6}));")
_NAMED = {b"quot": b'"', b"apos": b"'", b"plus": b"+", b"sol": b"/", b"equals": b"=", b"lowbar": b"_"}
_COLOUR = re.compile(rb"\x1b\[[\d;:]{0,40}[mK]")
_TAG = re.compile(rb"</?(?:span|font|a|b|i|u|em|strong|code|mark|wbr|br)(?:[ /][^<>\n]{0,500})?>")

_FOLD = rb"\\\r?\n[ \t]*"
BASE64 = (string.ascii_letters + string.digits + "+/_-").encode()
_BACKSLASH, _PERCENT_SIGN, _AMPERSAND = b"\\%&"  # `in` finds a number sooner than a string of one byte.
TO_STANDARD = bytes.maketrans(b"-_", b"+/")
_LETTERS = (string.ascii_letters + string.digits).encode()
_NO_LETTERS = bytes(byte for byte in range(256) if byte not in _LETTERS)


class Unit(NamedTuple):
    """Base64 characters that stand as they are, or one that is escaped."""

    start: int
    end: int
    characters: bytes

    @property
    def is_escape(self) -> bool:
        return self.end - self.start != len(self.characters)


def unescaped(text: bytes) -> bytes:
    """Without folds and colours, and with a character for each escape. A quote keeps its backslashes."""
    if b"\\" in text:
        text = _BACKSLASHED.sub(_escaped_character, text).replace(b"\\n", b"\n")
    if b"%" in text:
        text = _PERCENT.sub(lambda escape: bytes([int(escape[1], 16)]), text)
    if b"<" in text:
        text = _TAG.sub(b"", text)
    if b"&" in text:
        text = _ENTITY.sub(_entity_character, text)
    return _COLOUR.sub(b"", text) if b"\x1b" in text else text


def _escaped_character(escape: re.Match[bytes]) -> bytes:
    code = escape["unicode"] or escape["ascii"]
    if not code:
        return _BY_NAME.get(escape["name"], b"")
    character = chr(int(code, 16)).encode(errors="surrogatepass")
    return b"\\" + character if character in b"\"'" else character


def _entity_character(entity: re.Match[bytes]) -> bytes:
    in_hex, in_decimal, name = entity.groups()
    return _NAMED.get(name, b" ") if name else bytes([int(in_hex, 16) if in_hex else int(in_decimal)])


def letters(text: bytes) -> bytes:
    """Only the letters and digits, which are the same in both alphabets of base64."""
    if _BACKSLASH in text:
        for escape in (b"\\n", b"\\t"):  # These are most of all escapes, and keeping the length is quickest.
            text = text.replace(escape, b"  ")
    return unescaped(text).translate(None, _NO_LETTERS)


def has_escapes(written: bytes) -> bool:
    return _BACKSLASH in written or _PERCENT_SIGN in written or _AMPERSAND in written


def core_of(written: bytes) -> bytes:
    """A blob's characters in the standard alphabet."""
    if has_escapes(written):
        written = b"".join(unit.characters for unit in units(written))
    return written.translate(TO_STANDARD)


def unfolded(text: bytes) -> bytes:
    """Without YAML's folds, which may stand even inside an escape."""
    return re.sub(_FOLD, b"", text) if b"\n" in text else text


def units(text: bytes, start: int = 0, end: int | None = None) -> Iterator[Unit]:
    """The base64 characters that `unescaped` would leave, with their places."""
    for token in _tokens().finditer(text, start, len(text) if end is None else end):
        if token.lastgroup == "plain":
            yield Unit(*token.span(), token[0])
        elif token.lastgroup == "escape" and (character := _base64_character(token[0])):
            yield Unit(*token.span(), character)


@lru_cache(maxsize=256)
def _base64_character(escape: bytes) -> bytes:
    if b"\n" in escape:  # The fold's backslash may also be the escape's.
        escape = b"\\" + escape.rpartition(b"\n")[2].lstrip()
    character = unescaped(escape).lstrip(b"\\")
    return character if len(character) == 1 and character in BASE64 else b""


@cache
def _tokens() -> re.Pattern[bytes]:
    return re.compile(
        rb"""(?x)
        (?P<plain> [A-Za-z0-9+/_-]+ )
        | (?: \x1b | \\+(?:u001[bB]|x1[bB]|033|e) | \^\[ ) \[ [\d;:]{0,40} [mK]  # A colour.
        | (?P<escape>
            \\+ (?:\r?\n[\ \t]*\\*)? (?: u[\da-fA-F]{4} | x[\da-fA-F]{2} )
            | \\+ [/+_-]
            | %(?:25)* [\da-fA-F]{2}
            | &(?:amp;)* \#?\w{2,10} ;
        )
        | \\+ [nrt]?
        | """
        + _TAG.pattern
    )
