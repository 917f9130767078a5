"""From the columns of Parquet and Arrow to rows.

These formats store millions of categories, flags or nulls in a few bytes, and to write each row out would take minutes.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import compress
from typing import Any

from ..containers.content import Limits
from ..detector import SHORTEST_BLOB
from .rows import EmptyLines
from .values import keys_for, records

SIZE_OF_A_CELL = 16  # In memory, beside its value.
_CELLS_PER_VALUE = 16  # So many take as long as one value in a row does. Those of a column that varies count twice.
_ELLIPSIS = re.compile("\\.\\.\\.|\u2026|u2026")


def rows_of(names: list[str], columns: list[list[Any]], limits: Limits) -> Iterable[object]:
    varying = [column for column in columns if column.count(column[0]) < len(column)]
    limits.count_values(sum(map(len, columns + varying)) // _CELLS_PER_VALUE)
    first_row = [column[0] for column in columns]
    if _may_hold_a_blob(first_row) or any(map(_may_hold_a_blob, varying)):
        return records(names, zip(*columns, strict=True))
    return _new_rows(names, columns, _first_lines(varying))


def _may_hold_a_blob(cells: list[Any]) -> bool:
    if not set(map(type, cells)) <= {str, bool, type(None)}:
        return True
    texts = [value for value in set(cells) if isinstance(value, str)]
    if max(map(len, texts), default=0) >= SHORTEST_BLOB:
        return True
    return bool(_ELLIPSIS.search("\n".join(texts)))  # A blob that was cut short can have any length.


def _first_lines(columns: list[list[Any]]) -> list[int]:
    """Those on which some column has a value for the first time."""
    lines = {0}
    for column in columns:
        first = dict(zip(reversed(column), reversed(range(len(column))), strict=True))
        lines.update(first.values())
    return sorted(lines)


def _new_rows(names: list[str], columns: list[list[Any]], lines: list[int]) -> Iterator[object]:
    """Such rows can only show model traffic or a marker, so those with no new value are left out."""
    keys = keys_for(names)
    next_line = 0
    for line in lines:
        if line > next_line:
            yield EmptyLines(line - next_line)
        cells = [column[line] for column in columns]
        fields = zip(keys, cells, strict=True)
        yield dict(compress(fields, cells) if line else fields)  # The first names the empty columns too.
        next_line = line + 1
