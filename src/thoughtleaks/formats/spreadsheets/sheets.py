"""The XML of a spreadsheet, in Excel's dialect or OpenDocument's: its texts with their places, and its rows."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple
from xml.parsers import expat

from ...containers.content import CHUNK, Limits
from ...detector import is_catalog_key
from ..values import SIZE_OF_A_COLLECTION, record

# Excel writes a control character as `_x000D_`, and so must write the underscore of such a text as `_x005F_`.
EXCEL_ESCAPE = "_x(00[01][0-9A-Fa-f]|005[Ff])_"
_ESCAPE_SIZE = len("_x000D_")
COPY_ATTRIBUTE = "office:string-value"  # In which an OpenDocument cell may repeat its text.

_TEXTS = ("si", "c", "table-cell", "covered-table-cell")  # A shared string, and the cells.
_ROWS = ("row", "table-row")
_NOT_THE_VALUE = {"f", "rPh", "annotation"}  # A formula, a reading aid and a comment.
_WHITE_SPACE = {"p": "\n", "line-break": "\n", "s": " ", "tab": "\t"}  # OpenDocument writes it as elements.
_LONGEST_HEADING = 48
_MOST_DEPTH = 100
_VALUES_PER_TAG = 2  # Reading one takes as long as that many values do.


class Piece(NamedTuple):
    start: int
    end: int  # The same as `start` for white space that is written as an element.
    text: str


class Text(NamedTuple):
    """A shared string or a cell. Formatting can divide it into pieces."""

    pieces: list[Piece]
    sheet: int  # OpenDocument has all its sheets in one member.
    row: int
    column: int
    kind: str | None  # "s" if the text is the number of a shared string, "b" for a boolean and "n" for a number.
    start: int  # Of its opening tag.
    copy: str  # The value of COPY_ATTRIBUTE, which may stand in for the pieces.

    @property
    def whole(self) -> str:
        return "".join(piece.text for piece in self.pieces) or self.copy


def with_whole_escapes(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """The same bytes, never cut within an escape. Python's parser would cut a whole chunk again."""
    escapes = re.compile(EXCEL_ESCAPE.encode())
    rest = b""
    try:
        for piece in (chunk[at : at + CHUNK // 2] for chunk in chunks for at in range(0, len(chunk), CHUNK // 2)):
            xml = rest + piece
            cut = max(0, len(xml) - _ESCAPE_SIZE)
            near = escapes.search(xml, max(0, cut - _ESCAPE_SIZE + 1))
            if near and near.start() < cut:
                cut = near.end()
            yield xml[:cut]
            rest = xml[cut:]
    except Exception:  # What came before the damage is still searched.
        yield rest
        raise
    yield rest


def texts(chunks: Iterable[bytes], limits: Limits) -> Iterator[Text]:
    reader = _Reader()
    for chunk in with_whole_escapes(chunks):
        breaks = chunk.count(b"&") + chunk.count(b"\n") + chunk.count(b"_x")  # Each ends a piece of text.
        limits.count_values(_VALUES_PER_TAG * chunk.count(b"<") + breaks)
        limits.hold(len(chunk) + SIZE_OF_A_COLLECTION * breaks)
        reader.parser.Parse(chunk)
        yield from reader.done
        reader.done = []
    reader.parser.Parse(b"", True)
    yield from reader.done


class _Reader:
    def __init__(self) -> None:
        self.done: list[Text] = []
        self.parser = expat.ParserCreate()
        self.parser.StartElementHandler, self.parser.EndElementHandler = self._start, self._end
        self.parser.CharacterDataHandler = self._characters
        # An entity could unfold without bound.
        self.parser.StartDoctypeDeclHandler = self._refuse
        self.parser.StartCdataSectionHandler = self.parser.EndCdataSectionHandler = self._end_piece
        self._text: Text | None = None
        self._piece: tuple[int, str] | None = None
        self._path: list[str] = []
        self._sheet = self._row = self._next_row = self._next_column = 0

    def _refuse(self, *_: object) -> None:
        raise ValueError

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        self._end_piece()
        name = tag.rpartition(":")[2]
        self._path.append(name)
        if len(self._path) > _MOST_DEPTH:
            self._refuse()
        if self._text:
            self._add_white_space(self._text, name)
        elif name in _TEXTS:
            self._start_text(name, attributes)
        elif name in _ROWS:
            self._row = int(attributes["r"]) - 1 if "r" in attributes else self._next_row
            self._next_column = 0
            self._next_row = self._row + int(attributes.get("table:number-rows-repeated", 1))
        elif name == "table":
            self._sheet += 1
            self._next_row = 0

    def _start_text(self, name: str, attributes: dict[str, str]) -> None:
        column = _column_of(attributes["r"]) if "r" in attributes else self._next_column
        self._next_column = column + int(attributes.get("table:number-columns-repeated", 1))
        kind = attributes.get("t", "n" if name == "c" else None)
        copy = attributes.get(COPY_ATTRIBUTE, "")
        self._text = Text([], self._sheet, self._row, column, kind, self.parser.CurrentByteIndex, copy)

    def _add_white_space(self, text: Text, name: str) -> None:
        is_first_paragraph = name == "p" and not text.pieces
        if name in _WHITE_SPACE and not is_first_paragraph and self._is_in_value():
            at = self.parser.CurrentByteIndex
            text.pieces.append(Piece(at, at, _WHITE_SPACE[name]))

    def _end(self, tag: str) -> None:
        self._end_piece()
        if self._path.pop() in _TEXTS and self._text:
            if self._text.kind != "n":
                self.done.append(self._text)
            self._text = None

    def _characters(self, text: str) -> None:
        self._end_piece()
        if not self._text or not self._is_in_value():
            return
        at = self.parser.CurrentByteIndex
        if "p" not in self._path and "_x" in text:
            at, text = _add_up_to_the_last_escape(self._text.pieces, at, text)
        self._piece = at, text

    def _is_in_value(self) -> bool:
        path = self._path
        return (path[-1] in ("t", "v") or "p" in path) and _NOT_THE_VALUE.isdisjoint(path)

    def _end_piece(self) -> None:
        """The parser tells where something starts, so a piece ends with whatever comes next."""
        if self._piece and self._text:
            self._text.pieces.append(Piece(self._piece[0], self.parser.CurrentByteIndex, self._piece[1]))
        self._piece = None


def _add_up_to_the_last_escape(pieces: list[Piece], at: int, text: str) -> tuple[int, str]:
    """Makes each of Excel's escapes a piece, so that it stays as it is written. Returns the rest, with its start."""
    done = 0
    for escape in re.finditer(EXCEL_ESCAPE, text):
        before = text[done : escape.start()]
        start = at + len(before.encode())
        end = start + len(escape[0])
        pieces += [Piece(at, start, before), Piece(start, end, chr(int(escape[1], 16)))]
        at, done = end, escape.end()
    return at, text[done:]


def _column_of(reference: str) -> int:
    column = 0
    for letter in reference.rstrip("0123456789"):
        column = column * 26 + ord(letter) - ord("A") + 1
    return column - 1


def rows(cells: Iterable[Text], shared: list[str]) -> Iterator[tuple[int, object, int]]:
    """Each row's number from 0, its cells under their columns' headings, and its size."""
    headings: dict[int, str] = {}
    last_sheet = 0
    for (sheet, number), group in groupby(cells, lambda cell: (cell.sheet, cell.row)):
        if sheet != last_sheet:
            headings, last_sheet = {}, sheet
        values = {cell.column: _value(cell, shared) for cell in group if cell.pieces or cell.copy}
        row = record((headings.get(column, ""), value) for column, value in values.items())
        yield number, row, sum(len(str(value)) + 1 for value in values.values())
        headings = _headings_after(values, headings)


def _headings_after(row: dict[int, str | bool], headings: dict[int, str]) -> dict[int, str]:
    """The first text of a column is its heading, unless that was a title and a wider row of names follows."""
    names = {column: text for column, text in row.items() if isinstance(text, str) and len(text) <= _LONGEST_HEADING}
    if len(names) == len(row) > len(headings):
        headings = {column: name for column, name in headings.items() if is_catalog_key(name)}
    return names | headings


def _value(cell: Text, shared: list[str]) -> str | bool:
    if cell.kind == "s":
        return shared[int(cell.whole)]
    return cell.whole == "1" if cell.kind == "b" else cell.whole
