"""Goes back down the routes that a scan found, and writes placeholders at their ends."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Iterator
from functools import partial
from itertools import count
from typing import NamedTuple

from ..containers import bodies
from ..containers.content import CHUNK, Content, Edits, looks_like_text
from ..containers.kinds import module_for
from ..detector import MESSAGE_REACH, Match, is_binary, replacement
from ..scanner.findings import Located
from . import neighbours, polly
from .lengths import LONGEST_BODY, length_patches
from .patches import Patch, Window
from .pieces import Pieces
from .refusal import failures_refused, refusal

# A text is rewritten a step at a time. The margin on each side of a step holds a body whose length changes.
_STEP = 8 * CHUNK
_MARGIN = LONGEST_BODY + MESSAGE_REACH
_FRAME = 16  # Bytes in which a binary format would state a value's length.


class Job(NamedTuple):
    remove: bool
    pieces: Pieces  # Gathers what is replaced, for the check of the result.


class _Target(NamedTuple):
    """A blob in a text, or an encoded body there with the blobs inside it."""

    match: Match
    blobs: list[Located]


def rewritten(content: Content, blobs: list[Located], job: Job, depth: int = 0) -> Iterator[bytes]:
    """`content` is what the first `depth` steps of every blob's route lead to."""
    targets = [_Target(blob.match, [blob]) for blob in blobs if len(blob.route) == depth]
    deeper: dict[int, list[Located]] = defaultdict(list)
    for blob in blobs:
        if len(blob.route) > depth:
            deeper[blob.route[depth].part].append(blob)
    edits: Edits = {}
    for inside in deeper.values():
        kind, part, body = inside[0].route[depth]
        if body:
            targets.append(_Target(body, inside))
        else:
            container, edits[part] = kind, partial(rewritten, blobs=inside, job=job, depth=depth + 1)
    targets.sort(key=lambda target: target.match.start)
    if edits:
        with failures_refused(container):
            yield from module_for(container).rebuild(content, container, edits)
    elif polly.is_recording(content.head) and not job.remove:
        whole = Content.of(content.chunks(), polly.LARGEST_RECORDING)
        if whole.rest:
            raise refusal("it is a Polly.js recording of over 32 MiB, too large to correct its ids; record it in parts")
        yield polly.with_new_ids(whole.head, b"".join(_text(whole, targets, job, depth)))
    else:
        yield from _text(content, targets, job, depth)


def _text(content: Content, targets: list[_Target], job: Job, depth: int) -> Iterator[bytes]:
    window, waiting = Window(content.chunks()), deque(targets)
    patches: list[Patch] = []
    previous_end = 0
    for edge in count(_STEP, _STEP):
        while waiting and waiting[0].match.start < edge + _MARGIN:
            match, blobs = waiting.popleft()
            if match.body:
                old = Content(b"".join(bodies.opened(match.body)))
                patches += _body_patches(window, match, b"".join(rewritten(old, blobs, job, depth + 1)))
            else:
                _refuse_a_rest(window, blobs[0], previous_end, waiting[0].match.start if waiting else None, job)
                patches.append(_blob_patch(window, match, job))
            previous_end = match.end
        patches = sorted(set(patches))
        if resized := [patch for patch in patches if edge - _STEP <= patch.start < edge and patch.resizes]:
            _refuse_binary(window, content.head, resized)
            patches = sorted({*patches, *_length_patches(window, edge + _MARGIN, patches, resized)})
        if (end := window.reach(edge)) < edge:
            yield window.pass_on(end, patches)
            return
        yield window.pass_on(edge - _MARGIN, patches)


def _blob_patch(window: Window, match: Match, job: Job) -> Patch:
    written, shift = window.read(match.start, match.end), match.base - match.start
    job.pieces.add(
        match.fingerprint, b"".join(written[start + shift : end + shift] for start, end in match.value.pieces)
    )
    return Patch(match.start, match.end, replacement(written, match, remove=job.remove))


def _body_patches(window: Window, match: Match, new: bytes) -> list[Patch]:
    start = max(window.start, match.start - MESSAGE_REACH)
    text = window.read(start, match.end + MESSAGE_REACH)
    return [Patch(*patch).moved(start) for patch in bodies.patches(text, start, match, new)]


def _refuse_a_rest(window: Window, blob: Located, previous_end: int, next_start: int | None, job: Job) -> None:
    start, end, value = blob.match.start, blob.match.end, blob.match.value
    if value.form != "base64" or value.framing != "text":
        return
    far = end + neighbours.REACH
    before = window.read(min(max(previous_end, start - neighbours.REACH), start), start)
    after = window.read(end, far if next_start is None else max(end, min(far, next_start)))
    in_stream = any(step.body or step.kind == "event-stream" for step in blob.route[-1:])
    # A line break can split the padding. That is no harm beside a placeholder, but the value would not be empty.
    has_more_padding = job.remove and blob.match.length % 4 and neighbours.has_padding_below(after)
    if has_more_padding or neighbours.may_go_on(
        before, window.read(start, end), after, is_chunk=in_stream and not after
    ):
        raise refusal(f"the rest of the blob in line {blob.finding.line} may stand beside it; delete both by hand")


def _refuse_binary(window: Window, head: bytes, resized: list[Patch]) -> None:
    """Binary formats state a length just before a value, or near their own start."""
    frames = (window.read(max(window.start, patch.start - _FRAME), patch.start) for patch in resized)
    # The first bytes of a frame may be the last of a character.
    samples = (head[:_FRAME], *(frame.lstrip(bytes(range(0x80, 0xC0))) + b" " for frame in frames))
    if is_binary(head) or not all(map(looks_like_text, samples)):
        raise refusal("it is binary, and the length of a value would change")


def _length_patches(window: Window, end: int, patches: list[Patch], resized: list[Patch]) -> list[Patch]:
    offset = window.start
    held, due = ([patch.moved(-offset) for patch in some if patch.end <= end] for some in (patches, resized))
    return [patch.moved(offset) for patch in length_patches(window.read(offset, end), held, due)]
