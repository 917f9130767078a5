"""Puts a placeholder in each blob's place, and makes sure that no rest of the blob stands beside it."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from ..detector import Match, fingerprint_of, placeholder_of, replacement, spelled_like
from ..scanner.findings import Located
from . import neighbours
from .edits import Room, Target
from .escapes import Unit, core_of, has_escapes, letters, unfolded
from .originals import KEY_DIGITS, Original, Originals
from .patches import Patch, Window, applied
from .refusal import refusal

_LONGEST_REST = 1024 * 1024
_LONGEST_COMMON_START = 200  # Of two different blobs, which may both name a model and an account.
_FILLER = b"A"
# A placeholder may be longer than what can be seen of it before a blob.
_ENDS_IN_A_PLACEHOLDER = re.compile(rb"(?:SCRUBBED[ABEFQRUV]{20}|\AA{100})A*\Z")


class _Doubt(NamedTuple):
    """A blob that may go on past the end that was found for it."""

    key: str
    start: bytes  # Its letters, as far as they are sure.
    reason: str


class Replacing:
    """Replaces the blobs of one file, and adds each to `originals`."""

    def __init__(self, originals: Originals, *, remove: bool) -> None:
        self._originals, self._remove = originals, remove
        self._doubts: dict[str, _Doubt] = {}

    def targets(self, blobs: list[Located]) -> list[Target]:
        return [Target(blob.route, blob.match.start, partial(self._patches, blob)) for blob in blobs]

    def refuse_doubts(self) -> None:
        """Once all are replaced. What only quotes the start of another blob has a rest that is a piece of that."""
        doubts = list(self._doubts.values())
        for original in self._originals:
            if not doubts:
                return
            whole = letters(original.written)
            doubts = [doubt for doubt in doubts if doubt.key == original.key or not whole.startswith(doubt.start)]
        if doubts:
            raise refusal(doubts[0].reason)

    def _patches(self, blob: Located, window: Window, room: Room) -> list[Patch]:
        match = blob.match
        written = window.read(match.start, match.end)
        original = _original(written, match)
        self._originals.add(original, is_sure=blob.finding.confidence == "high")
        before = window.read(min(max(room.start, match.start - neighbours.REACH), match.start), match.start)
        rest, doubt = self._rest(blob, before, written, partial(_after, window, match, room))
        if doubt:
            self._doubts.setdefault(original.key, _Doubt(original.key, _sure_start(written, match), doubt))
        own = Patch(match.start, match.end, self._new_text(before, written, match, original))
        return [own, *(patch.moved(match.end) for patch in rest)]

    def _new_text(self, before: bytes, written: bytes, match: Match, original: Original) -> bytes:
        if self._remove:
            return replacement(written, match, remove=True)
        if original.form != "base64" or has_escapes(written) or not written.startswith(original.written):
            # A cut blob may be too short to show the key. Then its placeholder is longer than it.
            return replacement(written, match) + placeholder_of(match.fingerprint, 0)[match.length :]
        # Nearly every blob stands in one piece.
        length, padding = len(original.written), written[len(original.written) :]
        if before.endswith(_FILLER) and _ENDS_IN_A_PLACEHOLDER.search(before):
            return _FILLER * length + padding  # A kill has stopped an earlier scrub in the middle of this blob.
        return placeholder_of(match.fingerprint, length) + padding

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
    if escape[-4:-2] == b"\\x":  # No blob is written with these, and so the detector does not know them.
        return escape[:-2] + _FILLER.hex().encode()
    return spelled_like(escape, ord(_FILLER))


def _sure_start(written: bytes, match: Match) -> bytes:
    """A blob's letters. Where a line has cut it, the first word of the next may have been taken for its end."""
    pieces = [letters(piece) for piece in _pieces(written, match)]
    start = b"".join(pieces[:-1])
    return start if len(start) >= _LONGEST_COMMON_START else start + pieces[-1]


def _pieces(written: bytes, match: Match) -> list[bytes]:
    shift = match.base - match.start
    return [written[start + shift : end + shift] for start, end in match.value.pieces if start < end]


def _original(written: bytes, match: Match) -> Original:
    joint = b"," if match.value.form == "numbers" else b""
    original = Original(match.fingerprint[:KEY_DIGITS], match.value.form, unfolded(joint.join(_pieces(written, match))))
    if original.form == "base64" and fingerprint_of(core_of(original.written)) != match.fingerprint:
        raise refusal(match.value.doubt or "a blob is written in a way that could not be undone")
    return original


def _after(window: Window, match: Match, room: Room, reach: int) -> bytes:
    end = match.end + reach
    return window.read(match.end, end if room.end is None else max(match.end, min(end, room.end)))


def _may_stand_beside(blob: Located) -> str:
    return f"the rest of the blob in line {blob.finding.line} may stand beside it; delete both by hand"
