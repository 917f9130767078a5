"""Goes back down the routes that a scan found, and writes placeholders at their ends."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from functools import partial

from ..containers import bodies
from ..containers.bodies import Patch
from ..containers.content import Content, Edits, UnopenedError
from ..containers.kinds import module_for
from ..detector import is_binary, replacement
from ..records import ThoughtleaksError
from ..scanner.findings import Located


def rewritten(content: Content, blobs: list[Located], depth: int = 0, *, remove: bool) -> Iterator[bytes]:
    """`content` is what the first `depth` steps of every blob's route lead to."""
    here = [blob for blob in blobs if len(blob.route) == depth]
    deeper: dict[int, list[Located]] = defaultdict(list)
    for blob in blobs:
        if len(blob.route) > depth:
            deeper[blob.route[depth].part].append(blob)
    edits: Edits = {}
    for inside in deeper.values():
        kind, part, body = inside[0].route[depth]
        if not body:
            container, edits[part] = kind, partial(rewritten, blobs=inside, depth=depth + 1, remove=remove)
    if edits:
        yield from _rebuilt(content, container, edits)
        return
    data = b"".join(content.chunks())
    patches: list[Patch] = []
    for blob in here:
        start, end = blob.match.start, blob.match.end
        patches.append((start, end, replacement(data[start:end], blob.match, remove=remove)))
    for inside in deeper.values():
        if (body := inside[0].route[depth].body) and body.body:
            old = b"".join(bodies.opened(body.body))
            new = b"".join(rewritten(Content(old), inside, depth + 1, remove=remove))
            patches += bodies.patches(data, 0, body, new)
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
