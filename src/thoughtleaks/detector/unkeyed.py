"""The rules for a run that no field claims."""

from __future__ import annotations

from . import lookalikes
from .envelopes import provider_of
from .keys import Place
from .marks import Mark
from .runs import Run
from .seeds import DIGITS, FLOOR, OPAQUE_RUN
from .spelling import characters, pattern

_CONTROL = rb"[\x00-\x06\x0e-\x1a\x1c\x1d\x1f]"


def judge_unkeyed(data: bytes, mark: Mark, run: Run, place: Place, *, binary: bool) -> bool:
    """Gives the mark whatever rule applies. False if it could not even be the copy of a blob."""
    provider = provider_of(mark.core)
    if not provider and lookalikes.is_known_format(mark.core):
        return False
    # Under `data` or `content` an envelope is support enough, at any length.
    if mark.size + mark.padding < (FLOOR if place.fields and provider else OPAQUE_RUN):
        return True
    is_bare = _is_bare(data, run, provider) and not (
        binary or pattern(_CONTROL).search(data, max(0, mark.start - 32), mark.start)
    )
    if (provider or is_bare) and not lookalikes.is_accounted_for(data, mark.start, run.end, place):
        bare = "bare-blob" if is_bare else None
        mark.provider = provider
        mark.if_traffic = "unkeyed-blob" if provider else bare
        mark.rule = None if lookalikes.names_signature(place) else bare
    return True


def _is_bare(data: bytes, run: Run, provider: str | None) -> bool:
    """Whether the run is opaque without joining any lines."""
    start, end = max(run.pieces, key=lambda piece: piece[1] - piece[0])
    text = run.text + b"=" * run.padding if len(run.pieces) == 1 else characters(data[start:end])
    if len(text) < OPAQUE_RUN or not any(digit in text for digit in DIGITS):
        return False
    return bool(provider) or not lookalikes.is_not_random(text)
