"""Finds the start of a wrapped blob whose first line was too short to be noticed."""

from __future__ import annotations

from .envelopes import provider_of
from .gaps import MASK, gap_at, margin_at
from .keys import THOUGHT_INFIX, Place, lead_of, place_of
from .runs import Hold, follow
from .seeds import BASE64, FLOOR, LONGEST_RUN, SEED, looks_random
from .spelling import last_cell, one_alphabet, pattern, unwrapped
from .stretches import Span, stretch_end, stretches

_REACH = 1500


def true_start(
    data: bytes, start: int, place: Place, floor: int, extra_keys: tuple[str, ...]
) -> tuple[Span, Place] | None:
    """The first stretch and the place of a blob that goes on at `start`. It begins after `floor`."""
    if place.separator.rstrip(b" \\\"'")[-1:] in (b":", b"=", b"(", b",", b"{"):
        return None
    if not _follows_a_head(place.lead, data[start : start + 12], extra_keys):
        return None
    for first in reversed(list(stretches(data, max(floor, start - _REACH), start, start + SEED))[-24:]):
        if first[1] > start:  # YAML has folded the line inside an escape.
            first = first[0], stretch_end(data, first[0], first[0] + LONGEST_RUN)
        elif not gap_at(data, first[1], start + 1) and not margin_at(data, first[1], start + SEED):
            continue
        found = place_of(lead_of(data, first[0]), extra_keys)
        hold: Hold = found.hold if found.fields else "string"
        run = follow(data, first, start + 4 * FLOOR, hold, masks=bool(found.fields))
        # `signature: none`, and something else on the next line.
        is_word = hold == "nothing" and first[1] - first[0] > 3 and not looks_random(run.text[:12])
        if run.end > start and not is_word and (found.fields or _tells(run.text)):
            return first, found
    return None


def _follows_a_head(lead: bytes, sample: bytes, extra_keys: tuple[str, ...]) -> bool:
    """A quick test on plain text: with its lines joined, does it end in the middle of a blob?"""
    joined = unwrapped(last_cell(lead)).rstrip(b"\\")
    if joined[-1:] in b".*]>\xa6":
        joined = pattern(b"(?:" + MASK + rb")\Z").sub(b"", joined)
    elif joined[-1:] in b"\"'":
        joined = pattern(rb"\\*[\"'] *[+.]? *\\*[\"']\Z").sub(b"", joined)
    rest = joined.rstrip(BASE64 + b"\\")
    head = joined[len(rest) :].replace(b"\\", b"")
    if not head:
        return False
    # With the lines joined, an unkeyed head may have the last line's word in front of it.
    starts = (head, lead.rpartition(b"\n")[0].rpartition(b"\n")[2].rpartition(b" ")[2].rstrip())
    return any(_tells(text + sample) for text in starts) or bool(place_of(rest, extra_keys).fields)


def _tells(text: bytes) -> bool:
    return bool(provider_of(one_alphabet(text[:16]))) or THOUGHT_INFIX in text[:256]
