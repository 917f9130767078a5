"""Whether the value of a known key has the support that its field needs, and what it is then called."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

from . import signs
from .envelopes import agrees_with_envelope, provider_of
from .fields import Field
from .keys import Place, fields_of, normal
from .lookalikes import is_known_format
from .marks import Mark, Search
from .seeds import DIGITS

_ALWAYS_NEAR = (b"id", b"content", b"reasoning")  # Common keys, and no long text parts them from their signs.


class Verdict(NamedTuple):
    field: Field
    certain: bool  # Otherwise it holds only if the file shows model traffic.


class _Fallback(NamedTuple):
    """The entry that holds in model traffic, and those that a sign would put before it."""

    verdict: Verdict
    earlier: tuple[Field, ...]
    hint: tuple[re.Pattern[bytes], ...]


def verdict_on(data: bytes, place: Place, mark: Mark, search: Search, bounds: signs.Bounds) -> Verdict | None:
    """Which of its key's fields the value is."""
    if place.fields[0].otherwise == "nothing":
        return Verdict(place.fields[0], True)
    enveloped = agrees_with_envelope(mark.core[:16])
    fallback = _fallback(place.key, search.extra_keys, enveloped)
    span = mark.start, mark.end
    if fallback and search.traffic.so_far():
        if not fallback.hint or not signs.may_be_near(data, fallback.hint, span):
            return fallback.verdict
        field = signs.supported_field(data, place._replace(fields=fallback.earlier), span, bounds, far=False)
        return Verdict(field, True) if field else fallback.verdict
    key = normal(place.key)
    if not enveloped and key in (b"data", b"content") and is_known_format(mark.core):
        return None
    field = signs.supported_field(data, place, span, bounds, far=False)
    if not field and key not in _ALWAYS_NEAR:
        field = signs.supported_field(data, place, span, bounds, far=True)
        mark.lacks_sign = not field
    if field:
        return Verdict(field, enveloped or not field.weak or place.vouched)
    if place.vouched:
        return Verdict(max(reversed(place.fields), key=lambda one: (one.otherwise != "never", not one.weak)), True)
    if not fallback:
        return None
    # Any Fernet token starts as OpenAI's blobs do. For a rare key, another envelope is as good as traffic.
    field = fallback.verdict.field
    return Verdict(field, field.otherwise == "traffic" and provider_of(mark.core) not in (None, "openai"))


@lru_cache(maxsize=256)
def _fallback(key: bytes, extra_keys: tuple[str, ...], enveloped: bool) -> _Fallback | None:
    fields = fields_of(key, extra_keys)
    for index, field in enumerate(fields):
        if field.otherwise == "traffic" or (enveloped and field.otherwise == "envelope and traffic"):
            return _Fallback(Verdict(field, True), fields[:index], signs.hint_for(fields[:index]) if index else ())
    return None


def name(mark: Mark, place: Place, verdict: Verdict, rule: str) -> None:
    """Gives the mark its rule, provider and field."""
    if verdict.certain:
        mark.rule = rule
    else:
        mark.if_traffic = rule
    is_fernet = mark.core.startswith(b"gAAAAA")
    mark.provider = "openai" if is_fernet else verdict.field.provider or provider_of(mark.core)
    mark.field = _printable(place.key) or verdict.field.keys.split()[0].lstrip("*")


@lru_cache(maxsize=256)
def _printable(key: bytes) -> str | None:
    """A key is printed, so it must be a name and not the end of some run."""
    is_name = key.isascii() and (len(key) <= 20 or (len(key) <= 48 and key.translate(None, DIGITS) == key))
    return key.decode() if is_name else None
