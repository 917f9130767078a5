"""The XML of a spreadsheet, in Excel's dialect or OpenDocument's: its texts with their places, and its rows."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple
from xml.parsers import expat

from ...detector import is_catalog_key
from ..values import record

_TEXTS = ("si", "c", "table-cell", "covered-table-cell")  # A shared string, and the cells.
_ROWS = ("row", "table-row")
_NOT_THE_VALUE = ("f", "rPh", "annotation")  # A formula, a reading aid and a comment.
_WHITE_SPACE = {"p": "\n", "line-break": "\n", "s": " ", "tab": "\t"}  # OpenDocument writes it as elements.
_LONGEST_HEADING = 48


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
    kind: str | None  # "s" if the text is the number of a shared string, and "b" for a boolean.

    @property
    def whole(self) -> str:
        return "".join(piece.text for piece in self.pieces)


def texts(chunks: Iterable[bytes]) -> Iterator[Text]:
    reader = _Reader()
    for chunk in chunks:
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
        self._path.append(name := tag.rpartition(":")[2])
        if self._text:
            if name in _WHITE_SPACE and (self._text.pieces or name != "p") and self._is_in_value():
                at = self.parser.CurrentByteIndex
                self._text.pieces.append(Piece(at, at, _WHITE_SPACE[name]))
        elif name in _TEXTS:
            column = _column_of(attributes["r"]) if "r" in attributes else self._next_column
            self._next_column = column + int(attributes.get("table:number-columns-repeated", 1))
            is_number = attributes.get("t", "n") == "n" and name == "c"
            self._text = Text([], self._sheet, self._row, column, "n" if is_number else attributes.get("t"))
        elif name in _ROWS:
            self._row, self._next_column = int(attributes.get("r", self._next_row + 1)) - 1, 0
            self._next_row = self._row + int(attributes.get("table:number-rows-repeated", 1))
        elif name == "table":
            self._sheet, self._next_row = self._sheet + 1, 0

    def _end(self, tag: str) -> None:
        self._end_piece()
        if self._path.pop() in _TEXTS and self._text:
            self.done += [self._text] if self._text.kind != "n" else []
            self._text = None

    def _characters(self, text: str) -> None:
        self._end_piece()
        if self._text and self._is_in_value():
            self._piece = self.parser.CurrentByteIndex, text

    def _is_in_value(self) -> bool:
        path = self._path
        return (path[-1] in ("t", "v") or "p" in path) and not any(name in path for name in _NOT_THE_VALUE)

    def _end_piece(self) -> None:
        """The parser tells where something starts, so a piece ends with whatever comes next."""
        if self._piece and self._text:
            self._text.pieces.append(Piece(self._piece[0], self.parser.CurrentByteIndex, self._piece[1]))
        self._piece = None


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
        values = {cell.column: _value(cell, shared) for cell in group if cell.pieces}
        headings, last_sheet = headings if sheet == last_sheet else {}, sheet
        row = record((headings.get(column, ""), value) for column, value in values.items())
        yield number, row, sum(len(str(value)) + 1 for value in values.values())
        # The first text of a column is its heading, unless that was a title and a wider row of names follows.
        names = {
            column: text for column, text in values.items() if isinstance(text, str) and len(text) <= _LONGEST_HEADING
        }
        if len(names) == len(values) > len(headings):
            headings = {column: name for column, name in headings.items() if is_catalog_key(name)}
        headings = names | headings


def _value(cell: Text, shared: list[str]) -> str | bool:
    if cell.kind == "s":
        return shared[int(cell.whole)]
    return cell.whole == "1" if cell.kind == "b" else cell.whole
