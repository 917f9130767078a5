"""Puts a placeholder in each blob's place, and makes sure that no rest of the blob stands beside it."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import partial

from ..detector import Match, fingerprint_of, placeholder_of, replacement, spelled_like
from ..scanner.findings import Located
from . import neighbours
from .edits import Room, Target
from .escapes import Unit, core_of, has_escapes, letters, unfolded, units
from .originals import KEY_DIGITS, Original, Originals
from .patches import Patch, Window, applied
from .refusal import refusal

_LONGEST_REST = 1024 * 1024
_FILLER = b"A"
_SHORTEST_PLACEHOLDER = len(placeholder_of("0", 0))
# A placeholder may be longer than what can be seen of it before a blob.
_ENDS_IN_A_PLACEHOLDER = re.compile(rb"(?:SCRUBBED[ABEFQRUV]{20}|\AA{100})A*\Z")


class Replacing:
    """Replaces the blobs of one file, and adds each to `originals`."""

    def __init__(self, originals: Originals, *, remove: bool) -> None:
        self._originals, self._remove = originals, remove
        self._doubts: dict[bytes, str] = {}  # By their letters, the blobs that may go on, and the words for that.

    def targets(self, blobs: list[Located]) -> list[Target]:
        return [Target(blob.route, blob.match.start, partial(self._patches, blob)) for blob in blobs]

    def refuse_doubts(self) -> None:
        """Once all are replaced. What only quotes the start of another blob has a rest that is a piece of that."""
        for original in self._originals if self._doubts else ():
            whole = letters(original.written)
            for start in [start for start in self._doubts if len(start) < len(whole) and whole.startswith(start)]:
                del self._doubts[start]
        for reason in self._doubts.values():
            raise refusal(reason)

    def _patches(self, blob: Located, window: Window, room: Room) -> list[Patch]:
        match = blob.match
        written = window.read(match.start, match.end)
        original = _original(written, match)
        self._originals.add(original)
        before = window.read(min(max(room.start, match.start - neighbours.REACH), match.start), match.start)
        rest, doubt = self._rest(blob, before, written, partial(_after, window, match, room))
        if doubt:
            self._doubts.setdefault(letters(original.written), doubt)
        if before.endswith(_FILLER) and _ENDS_IN_A_PLACEHOLDER.search(before):
            # A kill has stopped an earlier scrub in the middle of this blob, so its placeholder only lacks the end.
            own = [patch.moved(match.start) for patch in _filled(written, match)]
        else:
            own = [Patch(match.start, match.end, self._new_text(written, match, original))]
        return own + [patch.moved(match.end) for patch in rest]

    def _new_text(self, written: bytes, match: Match, original: Original) -> bytes:
        is_plain = original.form == "base64" and written.startswith(original.written) and not has_escapes(written)
        if is_plain and not self._remove:  # As nearly every blob is. Only its padding follows.
            return placeholder_of(match.fingerprint, len(original.written)) + written[len(original.written) :]
        new = replacement(written, match, remove=self._remove)
        if self._remove or match.length >= _SHORTEST_PLACEHOLDER:
            return new
        # A cut blob may be too short to show the key. Then its placeholder is longer than it.
        return new + placeholder_of(match.fingerprint, 0)[match.length :]

    def _rest(
        self, blob: Located, before: bytes, written: bytes, read_after: Callable[[int], bytes]
    ) -> tuple[list[Patch], str | None]:
        """What overwrites the blob's rest after a truncation mark, and why more of it may be left."""
        value, after = blob.match.value, read_after(neighbours.REACH)
        if value.form != "base64" or value.framing != "text":
            return [], None
        in_stream = any(step.body or step.kind == "event-stream" for step in blob.route[-1:])
        may_go_on = partial(neighbours.may_go_on, before, written, is_chunk=in_stream and not after)
        # A line break can split the padding. That is no harm beside a placeholder, but the value would not be empty.
        if self._remove and blob.match.length % 4 and neighbours.has_padding_below(after):
            return [], _may_stand_beside(blob)
        if not (value.doubt or may_go_on(after)):
            return [], None

        after = read_after(_LONGEST_REST)
        rest = list(overwritten(after, neighbours.rest_after_a_mask(after)))
        if may_go_on(applied(after, 0, rest)[: neighbours.REACH]):
            return rest, _may_stand_beside(blob)
        return rest, None if rest else value.doubt


def overwritten(text: bytes, piece: list[Unit]) -> Iterator[Patch]:
    """Each letter and digit becomes an `A` in the same spelling, so that no length changes and no syntax."""
    for unit in piece:
        if not unit.is_escape:
            yield Patch(unit.start, unit.end, re.sub(rb"[A-Za-z0-9]", _FILLER, unit.characters))
        elif unit.characters.isalnum():
            yield Patch(unit.start, unit.end, _escaped_filler(text[unit.start : unit.end]))


def _escaped_filler(escape: bytes) -> bytes:
    return escape[:-2] + b"41" if escape[-4:-2] == b"\\x" else spelled_like(escape, ord(_FILLER))


def _filled(written: bytes, match: Match) -> Iterator[Patch]:
    shift = match.base - match.start
    for start, end in match.value.pieces:
        for unit in units(written, start + shift, end + shift):
            filler = _escaped_filler(written[unit.start : unit.end]) if unit.is_escape else None
            yield Patch(unit.start, unit.end, filler or _FILLER * len(unit.characters))


def _original(written: bytes, match: Match) -> Original:
    shift = match.base - match.start
    pieces = [written[start + shift : end + shift] for start, end in match.value.pieces if start < end]
    joint = b"," if match.value.form == "numbers" else b""
    original = Original(match.fingerprint[:KEY_DIGITS], match.value.form, unfolded(joint.join(pieces)))
    if original.form == "base64" and fingerprint_of(core_of(original.written)) != match.fingerprint:
        raise refusal(match.value.doubt or "a blob is written in a way that could not be undone")
    return original


def _after(window: Window, match: Match, room: Room, reach: int) -> bytes:
    end = match.end + reach
    return window.read(match.end, end if room.end is None else max(match.end, min(end, room.end)))


def _may_stand_beside(blob: Located) -> str:
    return f"the rest of the blob in line {blob.finding.line} may stand beside it; delete both by hand"
