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
from .values import record, records

SIZE_OF_A_CELL = 16  # In memory, beside its value.
_CELLS_PER_VALUE = 16  # Taking so many from a column takes as long as writing one value out.
_ELLIPSIS = re.compile("\\.\\.\\.|\u2026|u2026")


def rows_of(names: list[str], columns: list[list[Any]], limits: Limits) -> Iterable[object]:
    limits.count_values(sum(map(len, columns)) // _CELLS_PER_VALUE)
    if any(map(_may_hold_a_blob, columns)):
        return records(names, zip(*columns, strict=True))
    return _new_rows(names, columns)


def _may_hold_a_blob(column: list[Any]) -> bool:
    if not set(map(type, column)) <= {str, bool, type(None)}:
        return True
    texts = [value for value in set(column) if isinstance(value, str)]
    if max(map(len, texts), default=0) >= SHORTEST_BLOB:
        return True
    return bool(_ELLIPSIS.search("\n".join(texts)))  # A blob that was cut short can have any length.


def _new_rows(names: list[str], columns: list[list[Any]]) -> Iterator[object]:
    """Such rows can only show model traffic or a marker, so one that repeats another is left out."""
    rows = list(zip(*columns, strict=True))
    first_lines = dict(zip(reversed(rows), reversed(range(len(rows))), strict=True))
    next_line = 0
    for line in sorted(first_lines.values()):
        if line > next_line:
            yield EmptyLines(line - next_line)
        fields = zip(names, rows[line], strict=True)
        yield record(compress(fields, rows[line]) if line else fields)  # The first names the empty columns too.
        next_line = line + 1
