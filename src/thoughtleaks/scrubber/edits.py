"""Goes back down the routes that a walk took, and changes the texts at their ends."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from functools import partial
from itertools import count
from typing import NamedTuple

from ..containers import bodies
from ..containers.content import CHUNK, Content, Edits, looks_like_text
from ..containers.kinds import module_for
from ..detector import MESSAGE_REACH, Match, is_binary
from ..scanner.findings import Step
from . import polly
from .lengths import LONGEST_BODY, length_patches
from .patches import Patch, Window
from .refusal import failures_refused, refusal

# A text is rewritten a step at a time. The margin on each side of a step holds a body whose length changes.
_STEP = 8 * CHUNK
_MARGIN = LONGEST_BODY + MESSAGE_REACH
_FRAME = 16  # Bytes in which a binary format would state a value's length.
_CONTINUATION_BYTES = bytes(range(0x80, 0xC0))


class Room(NamedTuple):
    """The text that a target has to itself."""

    start: int  # Where the change before it ends.
    end: int | None  # Where the next target starts.


class Target(NamedTuple):
    """A place to change: a blob, a placeholder, a quoted piece, or an encoded body that holds some of those."""

    route: tuple[Step, ...]
    start: int
    patches: Callable[[Window, Room], list[Patch]]


def rewritten(content: Content, targets: list[Target], depth: int = 0, *, is_replayed: bool = True) -> Iterator[bytes]:
    """`content` is what the first `depth` steps of every target's route lead to.

    A recording that no longer `is_replayed` need not keep its requests' ids right.
    """
    here = [target for target in targets if len(target.route) == depth]
    by_part: dict[int, list[Target]] = defaultdict(list)
    for target in targets:
        if len(target.route) > depth:
            by_part[target.route[depth].part].append(target)

    edits: Edits = {}
    for part, inside in by_part.items():
        step = inside[0].route[depth]
        edit = partial(rewritten, targets=inside, depth=depth + 1, is_replayed=is_replayed)
        if step.body:
            here.append(Target((), step.body.start, partial(_body_patches, step.body, edit)))
        else:
            edits[part] = edit

    here.sort(key=lambda target: target.start)
    if edits:
        yield from _container(content, step.kind, edits)
    elif is_replayed and polly.is_recording(content.head):
        yield _recording(content, here)
    else:
        yield from _text(content, here)


def _container(content: Content, kind: str, edits: Edits) -> Iterator[bytes]:
    with failures_refused(kind):
        yield from module_for(kind).rebuild(content, kind, edits)


def _recording(content: Content, targets: list[Target]) -> bytes:
    whole = Content.of(content.chunks(), polly.LARGEST_RECORDING)
    if whole.rest:
        raise refusal("it is a Polly.js recording of over 32 MiB, too large to correct its ids; record it in parts")
    return polly.with_new_ids(whole.head, b"".join(_text(whole, targets)))


def _text(content: Content, targets: list[Target]) -> Iterator[bytes]:
    window, waiting = Window(content.chunks()), deque(targets)
    patches: deque[Patch] = deque()
    previous_end = 0
    for edge in count(_STEP, _STEP):
        while waiting and waiting[0].start < edge + _MARGIN:
            target = waiting.popleft()
            if new := target.patches(window, Room(previous_end, waiting[0].start if waiting else None)):
                previous_end = max(patch.end for patch in new)
                patches += new
        patches = deque(_with_lengths(window, content.head, sorted(set(patches)), edge))
        if (end := window.reach(edge)) < edge:
            yield from window.pass_on(end, patches)
            return
        yield from window.pass_on(edge - _MARGIN, patches)


def _with_lengths(window: Window, head: bytes, patches: list[Patch], edge: int) -> list[Patch]:
    """Adds the corrections of the lengths that the patches of this step make wrong."""
    resized = [patch for patch in patches if edge - _STEP <= patch.start < edge and patch.resizes]
    if not resized:
        return patches
    _refuse_binary(window, head, resized)
    return sorted({*patches, *_length_patches(window, edge + _MARGIN, patches, resized)})


def _body_patches(match: Match, edit: Callable[[Content], Iterator[bytes]], window: Window, _: Room) -> list[Patch]:
    assert match.body is not None
    new = b"".join(edit(Content(b"".join(bodies.opened(match.body)))))
    start = max(window.start, match.start - MESSAGE_REACH)
    text = window.read(start, match.end + MESSAGE_REACH)
    return [Patch(*patch).moved(start) for patch in bodies.patches(text, start, match, new)]


def _refuse_binary(window: Window, head: bytes, resized: list[Patch]) -> None:
    """Binary formats state a length just before a value, or near their own start."""
    frames = (window.read(max(window.start, patch.start - _FRAME), patch.start) for patch in resized)
    # The first bytes of a frame may be the last of a character.
    samples = (head[:_FRAME], *(frame.lstrip(_CONTINUATION_BYTES) + b" " for frame in frames))
    if is_binary(head) or not all(map(looks_like_text, samples)):
        raise refusal("it is binary, and the length of a value would change")


def _length_patches(window: Window, end: int, patches: list[Patch], resized: list[Patch]) -> list[Patch]:
    offset = window.start
    held = [patch.moved(-offset) for patch in patches if patch.end <= end]
    due = [patch.moved(-offset) for patch in resized if patch.end <= end]
    return [patch.moved(offset) for patch in length_patches(window.read(offset, end), held, due)]
