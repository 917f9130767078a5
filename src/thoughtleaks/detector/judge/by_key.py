"""A value is a blob if it stands under a key of the catalog that has the support it needs."""

from functools import lru_cache

from ..catalog.envelopes import FERNET, FERNET_PROVIDER
from ..catalog.fields import Field
from ..catalog.lookalikes import KNOWN_FORMATS
from ..catalog.sizes import SHORTEST_BLOB
from ..context.support import Support
from ..lookup import is_telling, provider_of
from ..records import Key, Value, Verdict
from ..search import pattern

_LONGEST_PRINTED_KEY = 48
_IS_NO_NAME = rb"\d.{16}|[^ -~]"
_Choice = tuple[Field, bool]  # A field, and whether it holds outside model traffic too.


def by_key(keys: list[Key], value: Value, support: Support) -> Verdict | None:
    envelope = provider_of(value)
    for key in keys:
        if choice := _choice(key, value, envelope, support):
            field, is_certain = choice
            rule = field.rule if value.length >= SHORTEST_BLOB else "truncated-blob"
            provider = FERNET_PROVIDER if value.core.startswith(FERNET) else field.provider or envelope
            return _verdict(rule, is_certain, provider, key.name, field.keys)
    return None


def _choice(key: Key, value: Value, envelope: str | None, support: Support) -> _Choice | None:
    if is_telling(key.fields):
        return key.fields[0], True
    if not key.fields or _is_another_format(key, value):
        return None
    field = support.field_of(key, (value.pieces[0][0], value.end))
    if field and (envelope or not field.needs_envelope):
        return field, not field.weak or bool(envelope) or key.vouched
    if key.vouched:
        return min(key.fields, key=lambda field: (field.alone == "never", field.weak)), True
    return _without_support(key.fields, envelope)


def _is_another_format(key: Key, value: Value) -> bool:
    """Under the commonest keys, such as `data`, a picture is a picture whatever stands beside it."""
    return value.core.startswith(KNOWN_FORMATS) and all(field.alone == "never" for field in key.fields)


def _without_support(fields: tuple[Field, ...], envelope: str | None) -> _Choice | None:
    for field in fields:
        if field.alone == "in traffic":  # For so rare a key, an envelope that only blobs have is as good.
            return field, envelope not in (None, FERNET_PROVIDER)
        if field.alone == "enveloped in traffic" and envelope:
            return field, False
    return None


@lru_cache(maxsize=256)  # A million findings then hold only a few of these.
def _verdict(rule: str, is_certain: bool, provider: str | None, key: bytes, catalog_keys: str) -> Verdict:
    return Verdict(rule if is_certain else None, rule, provider, _printed(key, catalog_keys))


def _printed(key: bytes, catalog_keys: str) -> str:
    """The key goes into reports, so it must be a name, and not the end of some run."""
    if len(key) <= _LONGEST_PRINTED_KEY and not pattern(_IS_NO_NAME).search(key):
        return key.decode()
    return catalog_keys.split()[0].lstrip("*")
