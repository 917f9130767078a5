"""Puts each blob back in the place of its placeholder, and in that one's spelling."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import partial

from ..containers.content import Content
from ..detector import Match, Search, placeholder_of, spelled_like
from ..records import Policy
from ..scanner.findings import Place
from .edits import Room, Target
from .escapes import TO_STANDARD, Unit, has_escapes, unfolded, units
from .originals import Load, Original
from .patches import Patch, Window, applied
from .placeholders import HEAD_REACH, Head, heads_in, is_placeholder, numbers_at, pieces_at
from .texts import TextWalk

_WIDEST_SPELLING = 64  # Bytes for a character, with its part of the margins, the colours and a table's other cells.
_LONGEST_SPELLING = 64 * 1024 * 1024
_START_IN_BASE64 = (b"U0NSVUJCRU", b"NDUlVCQkVE", b"TQ1JVQkJFR")  # `SCRUBBED` after 0, 1 and 2 other bytes.
# These are followed by bytes in the standard alphabet, whichever one the vault has the blob in.
_DECLARES_BYTES = re.compile(rb"(?:;base64,|!binary [|>-]*\s*)\Z")
_LONGEST_DECLARATION = 100


class Restoration:
    """Finds the placeholders of one file, and counts what becomes of them."""

    def __init__(self, load: Load) -> None:
        self._load = load
        self.blobs = 0
        self.lacking = 0

    def targets_in(self, content: Content, name: str, policy: Policy) -> list[Target]:
        search = _Search(name, policy)
        search.run(content)
        # Leftover bytes repeat what has been read properly.
        intact = {head.key for place, head in search.heads if not place.is_leftover}
        heads = [(place, head) for place, head in search.heads if not (place.is_leftover and head.key in intact)]
        is_known = {key: self._load(key) is not None for key in {head.key for _, head in heads}}
        self.lacking = sum(not is_known[head.key] for _, head in heads)
        return [
            Target(place.route, head.start, partial(self._patches, head)) for place, head in heads if is_known[head.key]
        ]

    def _patches(self, head: Head, window: Window, room: Room) -> list[Patch]:
        """Empty for a placeholder that is not whole, as where a transcript quotes one and cuts it short."""
        original = self._load(head.key)
        if not original or head.start < room.start or original.form.replace("literal", "base64") != head.form:
            return []
        if original.form == "base64" and _holds_bytes(window, head):
            original = original._replace(written=original.written.translate(TO_STANDARD))
        patch = _plain_patch(window, head, original) or _spelled_patch(window, head, original)
        if not patch:
            return []
        self.blobs += 1
        return [patch]


class _Search(TextWalk):
    overlap = HEAD_REACH

    def __init__(self, name: str, policy: Policy) -> None:
        super().__init__(name, policy)
        self.heads: list[tuple[Place, Head]] = []

    def search(self, text: bytes, offset: int, stop: int, place: Place) -> None:
        if not _can_be_rewritten(place):
            return
        self.heads += [
            (place, head._replace(start=offset + head.start)) for head in heads_in(text) if head.start < stop
        ]

    def search_at(self, place: Place) -> Search:
        """A body that is little more than a placeholder is too regular to be noticed otherwise."""
        return super().search_at(place)._replace(pieces=_START_IN_BASE64)

    def take(self, matches: Iterable[Match], place: Place) -> None:
        """Only encoded bodies matter here. A placeholder spells text, and so may look like one."""
        super().take((match for match in matches if match.body and not is_placeholder(match.value.core)), place)


def _can_be_rewritten(place: Place) -> bool:
    """Of all leftover bytes only a spreadsheet's are kept: its XML, with the formulas."""
    if place.why_unscrubbable or (place.is_binary and place.is_whole_file):
        return False
    return not place.is_leftover or any(step.kind in ("xlsx", "ods") for step in place.route)


def _holds_bytes(window: Window, head: Head) -> bool:
    before = window.read(max(window.start, head.start - _LONGEST_DECLARATION), head.start)
    return not before.endswith(b'"') and bool(_DECLARES_BYTES.search(before))


def _plain_patch(window: Window, head: Head, original: Original) -> Patch | None:
    """Most placeholders stand in one piece, and most blobs have no escapes."""
    if original.form != "base64" or _has_escapes(original):
        return None
    placeholder = _placeholder(original, len(original.written))
    end = head.start + len(placeholder)
    return Patch(head.start, end, original.written) if window.read(head.start, end) == placeholder else None


def _spelled_patch(window: Window, head: Head, original: Original) -> Patch | None:
    reach = HEAD_REACH + min(_WIDEST_SPELLING * len(original.written), _LONGEST_SPELLING)
    text = window.read(head.start, head.start + reach)
    changes = _numbers(text, original) if original.form == "numbers" else _characters(text, original)
    if not changes:
        return None
    end = changes[-1].end
    return Patch(head.start, head.start + end, applied(text[:end], 0, changes))


def _numbers(text: bytes, original: Original) -> list[Patch]:
    numbers = original.written.split(b",")
    found = numbers_at(text, 0, len(numbers))
    if b"".join(unit.characters for unit in found) != _placeholder(original, len(numbers)):
        return []
    return [Patch(unit.start, unit.end, number) for unit, number in zip(found, numbers, strict=True)]


def _characters(text: bytes, original: Original) -> list[Patch]:
    blob, escapes = _taken_apart(original)
    changes, at = [], 0
    for unit in _pieces(text, blob, _placeholder(original, len(blob))):
        new = blob[at : at + len(unit.characters)]
        if unit.is_escape and new:
            new = _escaped(new[0], text[unit.start : unit.end], unit, escapes.get(at))
        changes.append(Patch(unit.start, unit.end, new))
        at += len(unit.characters)
    return changes


def _pieces(text: bytes, blob: bytes, placeholder: bytes) -> list[Unit]:
    def is_placeholder_there(at: int, part: bytes) -> bool:
        return placeholder.startswith(part, at)

    def is_either_there(at: int, part: bytes) -> bool:
        """A kill may have stopped a scrub in the middle of the blob."""
        end = at + len(part)
        choices = zip(placeholder[at:end], blob[at:end].translate(TO_STANDARD), strict=False)
        return end <= len(blob) and all(map(tuple.__contains__, choices, part.translate(TO_STANDARD)))

    length = len(placeholder)
    return pieces_at(text, 0, length, is_placeholder_there) or pieces_at(text, 0, length, is_either_there)


def _taken_apart(original: Original) -> tuple[bytes, dict[int, bytes]]:
    """The blob's characters, and by their positions the escapes that some were written with."""
    if not _has_escapes(original):
        return original.written, {}
    characters, escapes = bytearray(), {}
    for unit in units(original.written):
        if unit.is_escape:
            escapes[len(characters)] = original.written[unit.start : unit.end]
        characters += unit.characters
    return bytes(characters), escapes


def _has_escapes(original: Original) -> bool:
    return original.form != "literal" and has_escapes(original.written)


def _escaped(character: int, written: bytes, unit: Unit, own: bytes | None) -> bytes:
    """`written` is the placeholder's escape. If it was made from the blob's `own`, that one comes back."""
    if own and spelled_like(own, unit.characters[0]) == unfolded(written):
        return own if b"\n" not in written else written[:-2] + own[-2:]
    return spelled_like(written, character)


def _placeholder(original: Original, length: int) -> bytes:
    placeholder = placeholder_of(original.key + "0", length)
    return placeholder.hex().encode()[:length] if original.form == "hex" else placeholder
