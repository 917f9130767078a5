"""Parquet files, read from their pages. A rewrite changes the stored strings and copies all else.

The one library for this that is small enough, arro3, ends the whole process on some damaged pages,
and cannot write a table back with the same schema.
"""

from __future__ import annotations

from collections.abc import Iterator
from importlib.util import find_spec

from ...containers.content import Content, Edits, Limits, Part, UnopenedError
from ..changes import changes_by
from ..rows import row_parts
from .footer import footer_of


def parts(content: Content, kind: str, limits: Limits) -> Iterator[Part]:
    if not find_spec("cramjam"):  # It has no wheel for Python 3.10 on Windows on Arm.
        raise UnopenedError("needs Python 3.11 or later on this platform", sound=True)
    from .reading import all_rows

    file = content.seekable()
    yield from row_parts(all_rows(file, footer_of(file, limits), limits), limits)


def rebuild(content: Content, kind: str, edits: Edits) -> Iterator[bytes]:
    from .reading import all_rows
    from .writing import rewritten

    file = content.seekable()
    footer = footer_of(file, Limits())
    with changes_by(edits, all_rows(file, footer, Limits())) as changes:
        yield from rewritten(file, footer, changes.applied)
