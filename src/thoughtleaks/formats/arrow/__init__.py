"""Arrow streams and files, which Feather and Hugging Face's `save_to_disk` write.

They are read from their buffers, as a rewrite must find those anyway. That takes a part of a large record
batch without loading the rest, reaches every type, and lets no damaged size end the process.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import closing

from ...containers.content import Content, Edits, Limits, Part
from ..changes import changes_by
from ..rows import LEFTOVER, row_parts
from .reading import Table
from .schema import refuse_changed_names
from .writing import rewritten


def parts(content: Content, kind: str, limits: Limits) -> Iterator[Part]:
    with closing(Table(content.seekable(), limits)) as table:
        yield from row_parts(table.all_rows(), limits)
        yield Part(LEFTOVER, table.unviewed(), is_leftover=True)


def rebuild(content: Content, kind: str, edits: Edits) -> Iterator[bytes]:
    file = content.seekable()
    with closing(Table(file, Limits())) as table, changes_by(edits, table.all_rows()) as changes:
        refuse_changed_names(table.column_names, changes.applied)
        yield from rewritten(file, table.messages, table.metadata, changes.applied)
