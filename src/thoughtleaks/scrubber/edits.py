"""Goes back down the routes that a scan found, and writes placeholders at their ends."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from functools import partial

from ..containers import bodies
from ..containers.bodies import Patch
from ..containers.content import Content, Edits, UnopenedError
from ..containers.kinds import module_for
from ..detector.marks import Body
from ..detector.placeholder import replacement
from ..detector.seeds import is_binary
from ..detector.spelling import characters
from ..records import ThoughtleaksError
from ..scanner.sites import Located, Step


def rewritten(content: Content, blobs: list[Located], depth: int = 0, *, remove: bool) -> Iterator[bytes]:
    """`content` is what the first `depth` steps of every blob's route lead to."""
    here = [blob for blob in blobs if len(blob.route) == depth]
    deeper: dict[Step, list[Located]] = defaultdict(list)
    for blob in blobs:
        if len(blob.route) > depth:
            deeper[blob.route[depth]].append(blob)
    edits: Edits = {}
    for (kind, part), inside in deeper.items():
        if not isinstance(part, Body):
            container, edits[part] = kind, partial(rewritten, blobs=inside, depth=depth + 1, remove=remove)
    if edits:
        yield from _rebuilt(content, container, edits)
        return
    data = b"".join(content.chunks())
    patches: list[Patch] = []
    for blob in here:
        start, end = blob.mark.start, blob.mark.end
        patches.append((start, end, replacement(data[start:end], blob.mark, remove=remove)))
    for (_, part), inside in deeper.items():
        if isinstance(part, Body):
            old = bodies.opened(b"".join(characters(data[start:end]) for start, end in part.pieces))
            new = b"".join(rewritten(Content(old), inside, depth + 1, remove=remove))
            patches += bodies.patches(data, part, old, new)
    yield _patched(data, patches)


def _rebuilt(content: Content, kind: str, edits: Edits) -> Iterator[bytes]:
    try:
        yield from module_for(kind).rebuild(content, kind, edits)
        return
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
