"""Puts a placeholder in a blob's place."""

from __future__ import annotations

from functools import partial

from ..detector import Match, placeholder_of, replacement
from ..scanner.findings import Located
from . import neighbours
from .edits import Room, Target
from .escapes import unfolded
from .originals import KEY_DIGITS, Original, Originals
from .patches import Patch, Window
from .refusal import refusal


def targets_for(blobs: list[Located], originals: Originals, *, remove: bool) -> list[Target]:
    """As each target is rewritten, its blob is added to `originals`."""
    return [Target(blob.route, blob.match.start, partial(_patches, blob, originals, remove)) for blob in blobs]


def _patches(blob: Located, originals: Originals, remove: bool, window: Window, room: Room) -> list[Patch]:
    match = blob.match
    written = window.read(match.start, match.end)
    _refuse_a_rest(window, blob, room, remove=remove)
    originals.add(_original(written, match))
    new = replacement(written, match, remove=remove)
    if not remove:
        # A cut blob may be too short for its placeholder to show the key. Then the placeholder is longer than it.
        new += placeholder_of(match.fingerprint, 0)[match.length :]
    return [Patch(match.start, match.end, new)]


def _original(written: bytes, match: Match) -> Original:
    shift = match.base - match.start
    pieces = [written[start + shift : end + shift] for start, end in match.value.pieces if start < end]
    joint = b"," if match.value.form == "numbers" else b""
    return Original(match.fingerprint[:KEY_DIGITS], match.value.form, unfolded(joint.join(pieces)))


def _refuse_a_rest(window: Window, blob: Located, room: Room, *, remove: bool) -> None:
    start, end, value = blob.match.start, blob.match.end, blob.match.value
    if value.form != "base64" or value.framing != "text":
        return
    far = end + neighbours.REACH
    before = window.read(min(max(room.start, start - neighbours.REACH), start), start)
    after = window.read(end, far if room.end is None else max(end, min(far, room.end)))
    in_stream = any(step.body or step.kind == "event-stream" for step in blob.route[-1:])
    # A line break can split the padding. That is no harm beside a placeholder, but the value would not be empty.
    has_more_padding = remove and blob.match.length % 4 and neighbours.has_padding_below(after)
    if has_more_padding or neighbours.may_go_on(
        before, window.read(start, end), after, is_chunk=in_stream and not after
    ):
        raise refusal(f"the rest of the blob in line {blob.finding.line} may stand beside it; delete both by hand")
