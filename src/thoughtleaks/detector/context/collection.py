"""A key reaches all that stands under it: the items of its list or map, and the cells of its column."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from functools import partial
from itertools import filterfalse
from typing import NamedTuple

from ..catalog.sizes import KEY_REACH
from ..lookup import is_common
from ..prefilter.values import has_any_value
from ..records import Key
from ..search import either, pattern
from ..slices import bytes_before, find_or_end
from ..spelling import MARKUP, NOISE, QUOTE
from .key import key_before
from .table import Table, key_of_cell, table_at

_OPENER = rb"[\[{(]|%(?:25)*[57]B"
_CLOSER = rb"[\]})]|%(?:25)*[57]D"
_BYTES_LITERAL = rb"""\bb(?:'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*")"""
_BRACKET = b"(?P<opens>" + _OPENER + b")|(?P<closes>" + _CLOSER + b")"
_NEXT_BRACKET = rb"(?=[\x1b\\^<b%\[\]{}()])" + either(MARKUP, _BYTES_LITERAL, _BRACKET)

# From inside a key to the start of its collection. The lookaheads only save time.
_NO_BLANK = rb"""[ A-Za-z:="'(\[{,;.)]"""
_BLANKS = rb"(?: +(?! )|(?!" + _NO_BLANK + b")" + either(NOISE, rb"\+", rb"%(?:25)*20") + b"){0,200}"
_LETTERS = rb"[\w-]{0,40}(?![\w-])"
_ON_NEXT_LINE = rb"(?=[\r\n\\]| +[\r\n\xe2])" + _BLANKS + rb"(?=[\w-])" + _LETTERS
_REST_OF_KEY = _LETTERS + b"(?:" + _ON_NEXT_LINE + b")?" + QUOTE + rb"{0,2}\]?"
_ASSIGNS = _BLANKS + rb"(?::|=>?|%(?:25)*3A)" + _BLANKS
_TYPE_NAME = rb"(?:[\w.:!&*]{1,30}(?:\(\d+\) | (?=\{))?|\[\][\w\[\]]{1,30})?"  # `vec!`, `array(2) `, `[]string`.
# The list may stand in a string, as it does in a database's text column.
_IN_BRACKETS = _REST_OF_KEY + _ASSIGNS + either(QUOTE, _TYPE_NAME) + b"(" + _OPENER + b")"
_BLOCK = rb"[\w-]{0,40}(?:[\"']?:[ \r]*|(?=>\s*<\w))(\n|\\+n|>)"  # In YAML, or in XML.
_OPENING = either(_IN_BRACKETS, _BLOCK)
# All of one that holds no other bracket, markup or bytes literal, such as the arguments of a call.
_FLAT = rb"(?<=[\[{(])[^\[\]{}()%<\x1bb]*(?:b(?![\"'])[^\[\]{}()%<\x1bb]*)*[\]})]"
_LONGEST_TAG, _LONGEST_LINE = 64, 200
# This rules out the usual key with a string, and most words in prose, before the patterns above.
_OPENS_NOTHING = rb'[\w-]{0,20}(?:\\*": ?\\*"[\w+/-]|: [\w+/]{20}| [a-zA-Z]|[(.+/])|[\w-]{20}'
_DEEPEST = 16  # Brackets that nest deeper are never closed, and are no collection.


class Collection(NamedTuple):
    start: int
    end: int
    is_open: bool  # The text ends before the collection does.
    head: Key | Table  # What its values stand under.


def collections_at(text: bytes, words: Sequence[int], extra_keys: tuple[str, ...]) -> list[Collection]:
    """The lists, maps and tables that belong to the keys in which the `words` end, in order."""
    found: dict[int, Collection] = {}
    last_table = None
    for word in filterfalse(partial(pattern(_OPENS_NOTHING).match, text), words):
        if opening := pattern(_OPENING).match(text, word):
            if opening.end() not in found and (collection := _list_or_map(text, opening, extra_keys)):
                found[collection.start] = collection
        elif table := table_at(text, word, extra_keys, last_table):
            last_table = table
            found[table.start] = Collection(table.start, table.end, table.end == len(text), table)
    return [found[start] for start in sorted(found)]


def key_around(text: bytes, collections: list[Collection], start: int, end: int) -> Key | None:
    """The key of the innermost collection that holds the value from `start` to `end`."""
    index = bisect_right(collections, start, key=lambda collection: collection.start)
    for _, last, _, head in reversed(collections[max(0, index - _DEEPEST) : index]):
        if start < last:
            return key_of_cell(text, head, start, end) if isinstance(head, Table) else head
    return None


def _list_or_map(text: bytes, opening: re.Match[bytes], extra_keys: tuple[str, ...]) -> Collection | None:
    start = opening.end()
    flat = pattern(_FLAT).match(text, start, start + KEY_REACH)
    if flat and not has_any_value(flat[0]):
        return None
    key = key_before(text, start, extra_keys)
    if not key.fields or is_common(key.name):
        return None
    end = _end(text, start, opening[1] or opening[2])
    is_open = end in (-1, len(text))
    if end < 0:  # A log may have cut it.
        end = find_or_end(text, b"\n", start)
    return Collection(start, end, is_open, key._replace(collection=(start, end)))


def _end(text: bytes, start: int, opener: bytes) -> int:
    """-1 if it is never closed."""
    if opener.endswith((b"\n", b"n")):
        return _end_of_block(text, start, opener)
    if opener != b">":
        return _closing_bracket(text, start)
    name = bytes_before(text, start, _LONGEST_TAG).rpartition(b"<")[2]
    return text.find(b"</" + name, start) if pattern(rb"[\w:-]+>").fullmatch(name) else start


def _closing_bracket(text: bytes, start: int) -> int:
    depth = 1
    for token in pattern(_NEXT_BRACKET).finditer(text, start):
        if token.lastgroup:
            depth += 1 if token.lastgroup == "opens" else -1
        if depth == 0:
            return token.start()
        if depth > _DEEPEST:
            return start
    return -1


def _end_of_block(text: bytes, start: int, newline: bytes) -> int:
    """A YAML list or mapping goes on while its lines are indented further than its key, or are its items."""
    line = bytes_before(text, start - len(newline), _LONGEST_LINE).rpartition(newline)[2]
    column = len(line) - len(line.lstrip(b" -"))
    if b" " in line[column:].rstrip():
        return start  # The key is the end of a sentence or of a statement.
    inside = rb" {%d}(?:- |[ \r\n])|[ \r]*\n" % column
    outside = pattern(newline.replace(b"\\", b"\\\\") + b"(?!" + inside + b")").search(text, start - len(newline))
    return max(start, outside.start()) if outside else len(text)
