"""Goes back down the routes that a scan found, and writes placeholders at their ends."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import partial

from ..containers import bodies
from ..containers.bodies import Patch
from ..containers.content import UnopenedError
from ..containers.kinds import module_for
from ..detector.fingerprint import placeholder_for
from ..detector.marks import Body, Mark
from ..detector.seeds import is_binary
from ..detector.spelling import CHAR, ESCAPED_CHAR, characters, pattern
from ..records import ThoughtleaksError
from ..scanner.sites import Located, Step


def rewritten(data: bytes, blobs: list[Located], depth: int = 0) -> bytes:
    """`data` is what the first `depth` steps of every blob's route lead to."""
    patches: list[Patch] = []
    deeper: dict[Step, list[Located]] = defaultdict(list)
    for blob in blobs:
        if len(blob.route) == depth:
            patches += _placeholder_patches(data, blob.mark)
        else:
            deeper[blob.route[depth]].append(blob)
    edits = {}
    for (kind, part), inside in deeper.items():
        if isinstance(part, Body):
            old = bodies.opened(b"".join(characters(data[start:end]) for start, end in part.pieces))
            patches += bodies.patches(data, part, old, rewritten(old, inside, depth + 1))
        else:
            container, edits[part] = kind, partial(rewritten, blobs=inside, depth=depth + 1)
    return _rebuilt(data, container, edits) if edits else _patched(data, patches)


def _rebuilt(data: bytes, kind: str, edits: dict[int, partial[bytes]]) -> bytes:
    try:
        return module_for(kind).rebuild(data, kind, dict(edits))
    except (ThoughtleaksError, MemoryError):
        raise
    except Exception as error:  # noqa: BLE001 - A library's message may quote data.
        reason = str(error) if isinstance(error, UnopenedError) else "is damaged"
    raise ThoughtleaksError(f"cannot be scrubbed: its {kind} data {reason}")


def _patched(data: bytes, patches: list[Patch]) -> bytes:
    view, pieces, done = memoryview(data), list[bytes | memoryview](), 0
    for start, end, text in sorted(patches):
        if start >= done:  # Two bodies of one message may both correct its length.
            pieces += (view[done:start], text)
            done = end
    result = b"".join((*pieces, view[done:]))
    if len(result) != len(data) and is_binary(data):
        raise ThoughtleaksError("cannot be scrubbed: it is binary, and the length of a value would change")
    return result


def _placeholder_patches(data: bytes, mark: Mark) -> Iterator[Patch]:
    """Overwrites the blob's characters one for one, and leaves whatever stands between them."""
    placeholder = placeholder_for(mark.fingerprint, mark.size)
    at = -mark.skip
    for start, end, escaped in _units(data, mark):
        width = 1 if escaped else end - start
        first, last = max(at, 0), min(at + width, mark.size)
        if first < last and escaped:
            yield start, end, _spelled_like(data[start:end], placeholder[at])
        elif first < last:
            yield start + first - at, start + last - at, placeholder[first:last]
        at += width


def _units(data: bytes, mark: Mark) -> Iterator[tuple[int, int, bool]]:
    """The blob's plain spans, and its escapes one by one."""
    for start, end in mark.pieces:
        if mark.verbatim or (len(mark.pieces) == 1 and end - start == mark.size and not mark.skip):
            yield start, end, False
        else:
            units = pattern(CHAR + b"+|(" + ESCAPED_CHAR + b")").finditer(data, start, end)
            yield from ((*unit.span(), bool(unit[1])) for unit in units)


def _spelled_like(escape: bytes, letter: int) -> bytes:
    """The letter in the same escape, which keeps recorded lengths right. `\\/` has no such form."""
    if numeric := re.fullmatch(rb"(.*(?:u00|%(?:25)*|#[xX]0*))[\da-fA-F]{2}(;?)", escape, re.DOTALL):
        return b"%s%02X%s" % (numeric[1], letter, numeric[2])
    if entity := re.fullmatch(rb"(&(?:amp;)*)(#?\w+);", escape):
        return b"%s#%0*d;" % (entity[1], len(entity[2]) - 1, letter)
    fold = re.search(rb"\\\r?\n[ \t]*", escape)
    return (fold[0] if fold else b"") + bytes([letter])
