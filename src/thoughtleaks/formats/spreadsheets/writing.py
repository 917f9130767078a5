"""A sheet's XML with new texts in some cells. All other bytes stay."""

from __future__ import annotations

import html
import re
from collections.abc import Iterator
from contextlib import closing
from typing import IO

from ...containers.content import Content, Edit, Limits, UnopenedError
from ..changes import Changes
from ..values import Splice, spliced
from .sheets import COPY_ATTRIBUTE, Text, texts

_ATTRIBUTE = rb"""\s+ (?P<name>[^\s=]+) \s*=\s* (?P<value>"[^"]*"|'[^']*')"""
_FIRST_READ = 4096


def rewritten(changes: Changes, edit: Edit | None, member: Content) -> Iterator[bytes]:
    """`edit` is for the blobs that stand in no row."""
    with closing(Content.kept(edit(member) if edit else member.chunks())) as xml:
        file, splices = xml.seekable(), []
        for text in texts(xml.chunks(), Limits()):
            old = text.whole
            new = changes.applied(old.encode()).decode()
            if new != old:
                splices += [*_splices_of_copy(file, text, new), *_splices_of_pieces(text, new)]
        yield from spliced(file, splices)


def _splices_of_copy(file: IO[bytes], text: Text, new: str) -> Iterator[Splice]:
    """XML keeps white space differently in an attribute, so the copy is changed a word at a time."""
    if not text.copy:
        return
    new_words = dict(zip(_words(text.whole), _words(new), strict=True))
    new_copy = "".join(new_words.get(word, word) for word in _words(text.copy))
    start, end = _extent_of_copy(file, text)
    yield Splice(start, end, b'"%s"' % _escaped(new_copy))


def _words(text: str) -> list[str]:
    """With each character of white space as a word, and an empty word between two of those."""
    return re.split(r"(\s)", text)


def _extent_of_copy(file: IO[bytes], text: Text) -> tuple[int, int]:
    """The parser tells only where the tag starts."""
    size = _FIRST_READ
    while True:
        file.seek(text.start)
        tag = file.read(size)
        for attribute in re.finditer(_ATTRIBUTE, tag, re.VERBOSE):
            if attribute["name"] == COPY_ATTRIBUTE.encode():
                return text.start + attribute.start("value"), text.start + attribute.end("value")
        if len(tag) < size:
            raise ValueError
        size *= 2


def _escaped(value: str) -> bytes:
    return re.sub(r"[\t\n\r]", lambda space: f"&#{ord(space[0])};", html.escape(value)).encode()


def _splices_of_pieces(text: Text, new: str) -> Iterator[Splice]:
    """Each piece keeps the characters before and after what has changed, and so its formatting."""
    if not text.pieces:
        return
    at = 0
    for piece, size in zip(text.pieces, _new_sizes(text, new), strict=True):
        if new[at : at + size] != piece.text:
            if piece.start == piece.end:
                raise UnopenedError("holds a blob in a cell of several lines")
            yield Splice(piece.start, piece.end, html.escape(new[at : at + size], quote=False).encode())
        at += size


def _new_sizes(text: Text, new: str) -> list[int]:
    """If the text has shrunk, as few pieces as possible shrink: those between an equal start and an equal end."""
    sizes = [len(piece.text) for piece in text.pieces]
    if len(new) == sum(sizes):
        return sizes
    first, last = 0, len(sizes) - 1
    start, end = 0, len(new)
    while first < last and new.startswith(text.pieces[first].text, start):
        start += sizes[first]
        first += 1
    while first < last and new.endswith(text.pieces[last].text, start, end):
        end -= sizes[last]
        last -= 1
    return [*sizes[:first], end - start, *[0] * (last - first), *sizes[last + 1 :]]
