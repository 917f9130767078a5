"""The outlines of the objects around a value, innermost first.

An object's outline is its text without long strings, which are prose, and without the objects in it.
"""

from collections.abc import Iterable, Iterator
from itertools import islice, zip_longest

from ..catalog.sizes import KEY_REACH, SUPPORT_REACH
from ..records import Key
from ..search import pattern
from ..slices import bytes_after, bytes_before
from ..view import View
from .brackets import ONLY_BRACES, Brackets, Half, brackets_around
from .indentation import Indentation, indentation_at

_NEAR = 1024  # Within this, another use of the key may belong to an object inside.
_REACHES = (256, 2048, 8192, SUPPORT_REACH)  # Most objects are small, so the search widens step by step.
# Between a key and its value. A formatter may move the whole string to the next line, which is no noise.
_NOISE = rb"\n(?![ *#/]* \\?[\"'][\w+/-])|[\x1b<&%]|\\u00"

Outlines = Iterator[tuple[bytes, bytes]]  # Each object's, before and after the value.


def readings(view: View, key: Key) -> Iterator[Outlines]:
    """The ways to read the objects around a value: as they are written, and then as they are seen."""
    text, start, end = view
    name = text.rfind(key.name, max(0, start - KEY_REACH), start)
    written_key = b"".join(text[name:start].partition(b":")[:2]) if name >= 0 else key.name
    if name >= 0 and key.separator.startswith(b":") and (indentation := indentation_at(text, name)):
        yield _as_written(view, indentation, written_key)
        return
    brackets = brackets_around(key.separator, key.holder)
    yield _as_written(view, brackets, written_key)
    # Undoing spellings is slow, so it goes far only if the key or the value has one.
    is_plain = name >= 0 and not pattern(_NOISE).search(text, name, start + 1) and text.find(b"\n", start, end) < 0
    yield _as_seen(view, brackets, written_key, (KEY_REACH,) if is_plain else _REACHES)
    # An apostrophe in prose looks like a quote, and in code a value's object is a block.
    yield _as_seen(view, brackets._replace(tokens=ONLY_BRACES), written_key, (KEY_REACH,))


def _as_written(view: View, syntax: Brackets | Indentation, written_key: bytes) -> Outlines:
    text, start, end = view
    back, on = _reaches_back(view, written_key, _REACHES), _reaches_on(view, written_key, _REACHES)
    before = (syntax.outlines_before(bytes_before(text, start, reach), is_cut=reach < start) for reach in back)
    after = (syntax.outlines_after(bytes_after(text, end, reach)) for reach in on)
    return zip_longest(_each_once(before), _each_once(after), fillvalue=b"")


def _as_seen(view: View, syntax: Brackets, written_key: bytes, reaches: tuple[int, ...]) -> Outlines:
    back, on = _reaches_back(view, written_key, reaches), _reaches_on(view, written_key, reaches)
    before = (syntax.outlines_before(view.unwrapped_before(reach)) for reach in back)
    after = (syntax.outlines_after(view.unwrapped_after(reach)) for reach in on)
    return zip_longest(_each_once(before), _each_once(after), fillvalue=b"")


def _reaches_back(view: View, written_key: bytes, reaches: tuple[int, ...]) -> Iterator[int]:
    """The widest step stops at another use of the key, which keeps the work linear."""
    text, start, _ = view
    for reach in reaches:
        use = text.rfind(written_key, max(0, start - reach), start - _NEAR) if reach == SUPPORT_REACH else -1
        yield reach if use < 0 else start - use
        if reach >= start:
            return


def _reaches_on(view: View, written_key: bytes, reaches: tuple[int, ...]) -> Iterator[int]:
    text, _, end = view
    for reach in reaches:
        use = text.find(written_key, end + _NEAR, end + reach) if reach == SUPPORT_REACH else -1
        yield reach if use < 0 else use - end
        if end + reach >= len(text):
            return


def _each_once(widening: Iterable[Iterator[Half]]) -> Iterator[bytes]:
    """Each outline from the first of the `widening` readings that holds all of it. The last may be incomplete."""
    given, incomplete = 0, b""
    for halves in widening:
        for outline, is_whole in islice(halves, given, None):
            if not is_whole:
                incomplete = outline
                break
            given += 1
            yield outline
        else:
            return
    yield incomplete
