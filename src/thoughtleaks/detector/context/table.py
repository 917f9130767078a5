"""In a table, a value's key is the heading of its column."""

import re
from functools import cache, lru_cache
from typing import NamedTuple

from ..catalog.sizes import SUPPORT_REACH
from ..catalog.words import HEADINGS_KEY
from ..lookup import fields_of, is_common
from ..records import Key
from ..search import either, pattern
from ..slices import bytes_after, bytes_before


class _Layout(NamedTuple):
    heading: bytes  # A pattern for the row of headings, with its cells as the first group.
    after_names: bytes  # One of these bytes follows its names.
    row_start: bytes
    row_end: bytes
    table_end: bytes  # A pattern.
    quote: bytes = b'"'
    delimiter: bytes = b""  # Between a row's cells, if not that between the headings.


_NAME_BYTES = rb"""[\w \t.,;|"'`*\x80-\xff-]"""
_NAMES = b"(" + _NAME_BYTES + b"+)"
# Indented names are a list in source code, unless they are drawn as a table.
_LINE_OF_NAMES = rb"(?m:(?!(?:  |\t)[^|\xe2\n]*$)" + _NAMES + rb"\r?$)"
_END_OF_LINES = rb"\n(?!\+[-=])[^,;\t|\xe2\n]*(?:\n|\Z)"
_LINES = _Layout(b"\n" + _LINE_OF_NAMES, b"\r\n", b"\n", b"\n", _END_OF_LINES)
_PANDAS = rb'(?:(?<="%s":)|(?<="%s": ))\[([\w\s.,"-]+)\]' % (HEADINGS_KEY, HEADINGS_KEY)
_LAYOUTS = (
    _Layout(_PANDAS, b"]\r\n", b"[", b"]", rb"\]\s*\]"),
    _Layout(rb"\(" + _NAMES + rb"\)\s+(?i:values)", b")", b"(", b")", rb"\);", b"'"),  # An SQL dump, and PostgreSQL's.
    _Layout(rb"\nCOPY [^(\n]+\(" + _NAMES + rb"\) FROM stdin", b")", b"\n", b"\n", rb"\n\\\.", b"\0", b"\t"),
    _Layout(rb"<tr[^<>]*>((?:[^<>]*<th[^<>]*>[^<>]*</th>)+)", b"<\r\n", b"<tr", b"</tr", b"</table"),
    _LINES,  # CSV, TSV, Markdown and drawn tables.
)
_DELIMITERS = (b",", b"\t", b";", rb"\|", rb"\xe2\x94[\x82\x83]", rb"</t[dh]>")
_OPENS_A_ROW = rb"\A(?:<tr[^<>]*>|(?s:.))"
_OPENS_A_VALUE = rb"""[\s\["'`]*[bxX]?['"]?(?:<td[^<>]*>)?\Z"""
_MOST_LINES = 200
_LONGEST_HEADING = 2048
_LONGEST_CELL = 64 * 1024
_TITLE_LINES = 8  # A title, or a spreadsheet's own notes, may precede the headings of a file.
# A heading is followed by the end of its cell, and then by another heading or by the end of its row.
_ENDS_A_CELL = rb"""[\w-]{0,20}["'`*]{0,2} *(?:[,;\t|\r\n\])]|</th>|\xe2\x94)"""
# The group is the byte after the names. It is empty if they go on out of sight, and then any layout may fit.
_REST_OF_NAMES = b"(?s)(?=%s)%s{0,%d}((?!%s).|)" % (_ENDS_A_CELL, _NAME_BYTES, _LONGEST_HEADING, _NAME_BYTES)


class Table(NamedTuple):
    start: int
    end: int
    keys: tuple[Key, ...]
    delimiter: bytes
    layout: _Layout


def table_at(text: bytes, word: int, extra_keys: tuple[str, ...], last: Table | None) -> Table | None:
    """The table that has a heading in which a word ends at `word`. Inside the `last` one, it ends with that."""
    names = pattern(_REST_OF_NAMES).match(text, word)
    if not names:
        return None
    for layout in _layouts_before(names[1]):
        heading = _heading_around(text, word, layout)
        if heading and (table := _table(heading[1], layout, extra_keys)):
            known_end = last.end if last and last.layout is layout else 0
            end = pattern(layout.table_end).search(text, max(heading.end(), known_end))
            return table._replace(start=heading.end(), end=end.start() if end else len(text))
    return None


def _heading_around(text: bytes, word: int, layout: _Layout) -> re.Match[bytes] | None:
    row = text.rfind(layout.row_start, max(0, word - _LONGEST_HEADING), word)
    if row < 0:
        return None
    heading = pattern(layout.heading).match(text, row, word + _LONGEST_HEADING)
    return heading if heading and word <= heading.end() else None


@cache
def _layouts_before(byte: bytes) -> list[_Layout]:
    return [layout for layout in _LAYOUTS if byte in layout.after_names]


def table_of_file(head: bytes, extra_keys: tuple[str, ...]) -> Table | None:
    """Headings at the top of a file reach to its end, whatever its cells hold."""
    first_lines = head[: _TITLE_LINES * _LONGEST_HEADING].split(b"\n", _TITLE_LINES)[:_TITLE_LINES]
    for line in b"\n".join(first_lines).splitlines()[:_TITLE_LINES]:
        if pattern(_LINE_OF_NAMES).fullmatch(line) and (table := _table(line, _LINES, extra_keys)):
            return table
    return None


@lru_cache(maxsize=256)
def _table(heading: bytes, layout: _Layout, extra_keys: tuple[str, ...]) -> Table | None:
    delimiter = max(_DELIMITERS, key=lambda one: len(pattern(one).findall(heading)))
    cells = [cell.rpartition(b">")[2].strip(b"\xef\xbb\xbf \r\n\t\"'`*") for cell in pattern(delimiter).split(heading)]
    keys = tuple(_key_of_heading(cell, extra_keys) for cell in cells)
    if any(map(_is_a_sentence, cells)) or not any(key.fields for key in keys):
        return None
    return Table(0, 0, keys, layout.delimiter or delimiter, layout)


def _key_of_heading(cell: bytes, extra_keys: tuple[str, ...]) -> Key:
    parent, _, name = cell.rpartition(b".")
    return Key(name, fields_of(name, extra_keys), b",", parent=parent, is_real=True)


def _is_a_sentence(cell: bytes) -> bool:
    return cell.count(b" ") > 2 and (not cell.isascii() or cell.endswith(b"."))


def key_of_cell(text: bytes, table: Table, start: int, end: int) -> Key | None:
    """The key of a value that begins a cell, or is in the list or map that does. Its row may support that key."""
    if key := _key_of_cell_at(text, table, start, end):
        return key
    before = bytes_before(text, start, _LONGEST_CELL).rpartition(b"\n")[2]
    bracket = max(map(before.rfind, b"[{"))
    if bracket <= max(map(before.rfind, b"]}")):
        return None
    key = _key_of_cell_at(text, table, start - len(before) + bracket, end)
    return None if key and is_common(key.name) else key


def _key_of_cell_at(text: bytes, table: Table, start: int, end: int) -> Key | None:
    layout = table.layout
    if text.endswith(layout.quote, 0, start):
        start -= 1
    before = text[_start_of_row(text, layout, start) : start]
    outside_quotes = b"".join(before.replace(b"\\" + layout.quote, b"").split(layout.quote)[::2])
    column = len(pattern(table.delimiter).findall(outside_quotes))
    opens_a_cell = pattern(either(table.delimiter, _OPENS_A_ROW) + _OPENS_A_VALUE)
    if column >= len(table.keys) or not opens_a_cell.search(outside_quotes[-_LONGEST_HEADING:]):
        return None
    after = bytes_after(text, end, _LONGEST_HEADING).partition(layout.row_end)[0]
    return table.keys[column]._replace(labels=before + after)


def _start_of_row(text: bytes, layout: _Layout, cell: int) -> int:
    """A row starts outside all quotes, and its cells may hold what a row starts with."""
    low, row, quotes = max(0, cell - SUPPORT_REACH), cell, 0
    for _ in range(_MOST_LINES):
        later = row
        carriage_return = text.rfind(b"\r", max(low, row - _LONGEST_HEADING), row)
        row = max(text.rfind(layout.row_start, low, row), carriage_return, low)
        quotes += text.count(layout.quote, row, later) - text.count(b"\\" + layout.quote, row, later)
        if quotes % 2 == 0 or row == low:
            break
    return row
