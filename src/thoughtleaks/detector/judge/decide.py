"""The one decision: given a value and its keys, which rule is it under?"""

from functools import lru_cache
from hashlib import sha256

from ..catalog import lookalikes
from ..catalog.envelopes import FERNET, FERNET_PROVIDER
from ..catalog.fields import Field
from ..catalog.sizes import OPAQUE_RUN, SHORTEST_BLOB, SHORTEST_CUT
from ..context.accounting import continues_a_run, declares_ciphertext, has_real_key, is_named, is_near_reasoning
from ..context.body import body_at
from ..context.support import Support
from ..lookup import is_telling, provider_of
from ..placeholder import fingerprint_of
from ..randomness import is_ciphertext, is_name
from ..read.framing import is_in_binary
from ..read.gaps import ELLIPSIS
from ..read.pieces import PLACEHOLDER
from ..records import Body, Key, Search, Value, Verdict
from ..search import pattern

_MAYBE_A_COPY = Verdict()
_FEWEST_HEX_DIGITS = 12  # Different ones. A placeholder in hex has eight.
_LONGEST_PRINTED_KEY = 48


def decide(text: bytes, keys: list[Key], value: Value, search: Search, support: Support) -> Verdict | Body | None:
    """`keys` are the value's own key and, if it is in a collection, that one's."""
    span = value.pieces[0][0], value.end
    length = len(value.core) + value.padding
    provider = provider_of(value.core) if value.form == "base64" and length >= SHORTEST_CUT else None
    is_cut = length < SHORTEST_BLOB and provider is not None and bool(pattern(ELLIPSIS).match(text, value.end))
    may_be_blob = is_cut or (length >= SHORTEST_BLOB and not _is_stand_in(value))

    for key in keys if may_be_blob else ():
        field, is_certain = _field_of(key, value, provider, support)
        if field:
            rule = "truncated-blob" if is_cut else field.rule
            provider = FERNET_PROVIDER if value.core.startswith(FERNET) else field.provider or provider
            return _keyed(rule, is_certain, provider, key.name, field)

    if value.form in ("literal", "numbers") or any(is_telling(key.fields) for key in keys):
        return None
    if body := body_at(text, keys[0], value):
        return body
    is_known_format = value.form == "hex" or value.core.startswith(lookalikes.KNOWN_FORMATS)
    if is_known_format or is_cut or not may_be_blob:
        return None

    key = keys[-1]
    is_bare = search.bare_blobs and _is_opaque(value) and not is_in_binary(text, span[0])
    if not (provider or is_bare) or (not key.is_real and continues_a_run(text, value.pieces[0])):
        return _MAYBE_A_COPY
    is_near = provider is not None and is_near_reasoning(text, span)
    cipher_words = lookalikes.CIPHER_WORDS if provider in (None, FERNET_PROVIDER) and not is_near else ""
    if is_named(text, key, span, cipher_words if provider else f"{cipher_words} {lookalikes.DIGEST_WORDS}"):
        return _MAYBE_A_COPY
    if is_near:
        return Verdict("unkeyed-blob", "unkeyed-blob", provider)
    bare = "bare-blob" if is_bare and is_ciphertext(value.core) and not declares_ciphertext(text, search.name) else None
    # Under a common key such as `data`, an envelope counts at any length.
    in_traffic = "unkeyed-blob" if provider and (key.fields or length >= OPAQUE_RUN) else bare
    return Verdict(bare if bare and not has_real_key(text, key, span[0], search.name) else None, in_traffic, provider)


def _field_of(key: Key, value: Value, provider: str | None, support: Support) -> tuple[Field | None, bool]:
    """Which of the key's fields the value is, and whether that holds outside model traffic too."""
    if not key.fields:
        return None, False
    if is_telling(key.fields):
        return key.fields[0], True
    if value.core.startswith(lookalikes.KNOWN_FORMATS) and all(field.alone == "never" for field in key.fields):
        return None, False
    if field := support.field_of(key, (value.pieces[0][0], value.end)):
        return field, not field.weak or provider is not None or key.vouched
    if key.vouched:
        return min(key.fields, key=lambda field: (field.alone == "never", field.weak)), True
    for field in key.fields:
        if field.alone == "in traffic":  # For so rare a key, an envelope that only blobs have is as good.
            return field, provider not in (None, FERNET_PROVIDER)
        if field.alone == "enveloped in traffic" and provider:
            return field, False
    return None, False


def _is_stand_in(value: Value) -> bool:
    """Whether the value is a provider's dummy, a placeholder, or a name in source code."""
    core = value.core
    if value.form != "base64":
        return value.form == "hex" and len(set(core[:OPAQUE_RUN])) < _FEWEST_HEX_DIGITS
    if is_name(core) or pattern(PLACEHOLDER).match(core):
        return True
    if (dummy := lookalikes.DUMMIES.get(len(core) + value.padding)) and fingerprint_of(core) == dummy:
        return True
    if len(core) + value.padding == lookalikes.LONG_DUMMY[0]:
        return sha256(core + b"=" * value.padding).hexdigest() == lookalikes.LONG_DUMMY[1]
    is_redacted = lookalikes.REDACTION in core[: 2 * SHORTEST_BLOB]
    return is_redacted and len(core.replace(lookalikes.REDACTION, b"").strip(b"A")) < SHORTEST_BLOB


def _is_opaque(value: Value) -> bool:
    """Whether the run is long without joining any lines, and has a digit."""
    longest = max(end - start for start, end in value.pieces)
    return min(longest, len(value.core)) + value.padding >= OPAQUE_RUN and bool(pattern(rb"\d").search(value.core))


@lru_cache(maxsize=256)  # A million findings then share a few of these.
def _keyed(rule: str, is_certain: bool, provider: str | None, key: bytes, field: Field) -> Verdict:
    """The key goes into reports, so it must be a name, and not the end of some run."""
    is_short = len(key) <= _LONGEST_PRINTED_KEY and not pattern(rb"\d.{16}|[^ -~]").search(key)
    printed = key.decode() if is_short else field.keys.split()[0].lstrip("*")
    return Verdict(rule if is_certain else None, rule, provider, printed)
