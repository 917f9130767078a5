"""A value that no key makes a blob may still be one by its envelope, or by being opaque and unaccounted for."""

from ..catalog.envelopes import FERNET_PROVIDER
from ..catalog.lookalikes import CIPHER_WORDS, CLOSED_FORMATS, DIGEST_WORDS
from ..catalog.sizes import OPAQUE_RUN
from ..context.accounting import declares_ciphertext, has_real_key, is_named, is_near_reasoning
from ..context.continuation import Parts, follows_a_dot, is_a_later_line
from ..context.key import key_before
from ..lookup import is_rare, provider_of
from ..randomness import is_ciphertext
from ..read.framing import is_in_binary
from ..records import Key, Search, Value, Verdict
from ..search import pattern
from ..view import View

_MAYBE_A_COPY = Verdict()
_NAMES_OF_ANY_RUN = f"{CIPHER_WORDS} {DIGEST_WORDS}"


def by_looks(view: View, key: Key, value: Value, search: Search, parts: Parts) -> Verdict:
    if follows_a_dot(view.text, view.start):
        return _MAYBE_A_COPY
    if provider := provider_of(value):
        return _enveloped(view, key, value, search, provider)
    if not _is_bare(view, value, search) or is_named(view, key, _NAMES_OF_ANY_RUN):
        return _MAYBE_A_COPY
    first = parts.first(view.start)
    if first == view.start:
        return _bare(has_real_key(view, key, search.name))
    return _later_part(view, key, first, search)


def _enveloped(view: View, key: Key, value: Value, search: Search, provider: str) -> Verdict:
    start, end = value.pieces[0]
    if not key.is_real and is_a_later_line(view, end - start):
        return _MAYBE_A_COPY
    is_near = is_near_reasoning(view)
    # A blob is ciphertext too, so such words overrule only the envelope that ordinary programs also use.
    may_be_ordinary = provider == FERNET_PROVIDER and not is_near
    if is_named(view, key, CIPHER_WORDS if may_be_ordinary else ""):
        return _MAYBE_A_COPY
    if is_near:
        return Verdict("unkeyed-blob", "unkeyed-blob", provider)
    verdict = _bare(has_real_key(view, key, search.name)) if _is_bare(view, value, search) else _MAYBE_A_COPY
    if key.fields or value.length >= OPAQUE_RUN:  # Under a common key such as `data`, any length counts.
        return Verdict(verdict.rule, "unkeyed-blob", provider)
    return verdict


def _later_part(view: View, key: Key, first: int, search: Search) -> Verdict:
    """What continues a value is accounted for if that value is."""
    if view.text.startswith(CLOSED_FORMATS, first):
        return _MAYBE_A_COPY
    whole = view._replace(start=first)
    first_key = key_before(view.text, first, search.extra_keys)
    if is_rare(first_key.fields):  # It may be the rest of a blob.
        return _bare(has_real_key(view, key, search.name))
    if is_named(whole, first_key, _NAMES_OF_ANY_RUN):
        return _MAYBE_A_COPY
    return _bare(has_real_key(whole, first_key, search.name) or has_real_key(view, key, search.name))


def _bare(is_under_a_key: bool) -> Verdict:
    """Outside model traffic, any key accounts for a run."""
    return Verdict(None if is_under_a_key else "bare-blob", "bare-blob")


def _is_bare(view: View, value: Value, search: Search) -> bool:
    """Whether it is an opaque run in a text that gives no reason to expect one."""
    if not search.bare_blobs or not _is_opaque(value) or is_in_binary(view.text, view.start):
        return False
    return is_ciphertext(value.core) and not declares_ciphertext(view.text, search.name)


def _is_opaque(value: Value) -> bool:
    """Whether the run is long without joining any lines, and has a digit."""
    longest = max(end - start for start, end in value.pieces)
    return min(longest, len(value.core)) + value.padding >= OPAQUE_RUN and bool(pattern(rb"\d").search(value.core))
