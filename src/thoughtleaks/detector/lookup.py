"""The questions that the stages ask of the catalog: about a key, and about a run's first characters."""

import re
from collections.abc import Iterable
from functools import lru_cache

from .catalog import fields as catalog
from .catalog.envelopes import ENVELOPES, INFIX
from .catalog.fields import Field
from .catalog.lookalikes import ALPHABET_WORDS, DIGEST_WORDS, NAMING_ENDS, NAMING_KEYS, NAMING_WORDS
from .catalog.words import COMMON_KEYS, REASONING_WORDS
from .search import either, pattern

_MOST_SUFFIXES = 3  # Words or numbers after a known key, as in `thought_signature_b64_1`.
_LONGEST_ENVELOPE = 8
_WORD = rb"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d[\da-z]*"


def normal(name: bytes) -> bytes:
    """One form for `thoughtSignature`, `THOUGHT_SIGNATURE` and `thought signature`."""
    return name.lower().translate(None, b"_- ")


@lru_cache(maxsize=256)
def names(words: str) -> tuple[bytes, ...]:
    return tuple(normal(word) for word in words.encode().split())


def spellings(names: Iterable[str]) -> tuple[bytes, ...]:
    """Each name with every way of joining its words."""
    spelled = {
        name if name.startswith("_") else name.replace("_", joint) for name in names for joint in ("_", "-", " ", "")
    }
    return tuple(sorted(name.encode() for name in spelled))


def supporting_words(fields: Iterable[Field]) -> tuple[bytes, ...]:
    """The support of any of the `fields` holds one of these."""
    return spellings(shortest({word for one in fields for word in f"{one.types} {one.beside} {one.under}".split()}))


def shortest(words: set[str]) -> set[str]:
    """In a search, a word that holds a shorter one adds nothing."""
    return {word for word in words if not any(other in word for other in words - {word})}


def all_fields(extra_keys: tuple[str, ...]) -> tuple[Field, ...]:
    """The user's own keys, and then the catalog."""
    extra = [Field("encrypted-reasoning", None, key, (), alone="always") for key in extra_keys]
    return (*extra, *catalog.FIELDS)


@lru_cache(maxsize=4096)
def fields_of(key: bytes, extra_keys: tuple[str, ...] = ()) -> tuple[Field, ...]:
    """The entries for `key`, which may carry an index or a suffix that does not name another thing."""
    if key == INFIX:
        return tuple(field for field in catalog.FIELDS if INFIX.decode() in field.keys)
    known, words = _known_keys(extra_keys), pattern(_WORD).findall(key)
    for kept in range(len(words), max(0, len(words) - _MOST_SUFFIXES - 1), -1):
        stem, suffix = b"".join(words[:kept]).lower(), words[kept:]
        if stem.endswith(tuple(known)) and not _names_another_thing(suffix):
            is_exact = all(word.isdigit() for word in suffix)
            rows = sorted(row for name in known if stem.endswith(name) for row in known[name])
            found = [field for _, name, field in rows if name is None or (is_exact and name == stem)]
            if found:  # An entry that needs no support leaves nothing for the others to decide.
                return tuple([field for field in found if field.alone == "always"][:1] or dict.fromkeys(found))
    return ()


def _names_another_thing(suffix: list[bytes]) -> bool:
    """Only the first word may be a naming one, since `thought_signatures_by_id` still holds blobs."""
    return any(map(is_naming, suffix[:1])) or any(word.lower() in names(ALPHABET_WORDS) for word in suffix)


@lru_cache(maxsize=8)
def _known_keys(extra_keys: tuple[str, ...]) -> dict[bytes, list[tuple[int, bytes | None, Field]]]:
    """For each name its entries: their order, the name again unless a longer key may hold it, and the entry."""
    known: dict[bytes, list[tuple[int, bytes | None, Field]]] = {}
    keys = [(key, field) for field in all_fields(extra_keys) for key in field.keys.encode().split() if key != INFIX]
    for order, (key, field) in enumerate(keys):
        name = normal(key.lstrip(b"*"))
        known.setdefault(name, []).append((order, None if key.startswith(b"*") else name, field))
    return known


@lru_cache(maxsize=1024)
def ends_a_key(word: bytes, extra_keys: tuple[str, ...]) -> bool:
    return any(name.endswith(normal(word)) for name in _known_keys(extra_keys))


def is_telling(fields: tuple[Field, ...]) -> bool:
    """Whether these are the entries of a key that only ever holds a blob."""
    return bool(fields) and fields[0].alone == "always"


def is_rare(fields: tuple[Field, ...]) -> bool:
    """Whether these are the entries of a key that, in model traffic, only ever holds a blob."""
    return any(field.alone in ("always", "in traffic") for field in fields)


def is_catalog_key(key: str) -> bool:
    return bool(fields_of(key.encode(errors="replace")))


def is_rare_key(key: str) -> bool:
    """Whether a column of this name is reason enough to expect blobs."""
    return is_rare(fields_of(key.encode(errors="replace")))


def is_common(key: bytes) -> bool:
    """Whether a key is too common to reach the items of its list or map."""
    return normal(key) in names(COMMON_KEYS)


@lru_cache(maxsize=4096)
def is_naming(key: bytes, more_words: str = DIGEST_WORDS) -> bool:
    """Whether a key says what its value is: a token, an image, a certificate."""
    name = normal(key)
    if any(word in name for word in names(REASONING_WORDS)):
        return False
    words = {word.lower().removesuffix(plural) for word in pattern(_WORD).findall(key) for plural in (b"", b"s")}
    return (
        not words.isdisjoint(names(f"{NAMING_WORDS} {more_words}"))
        or name.endswith(names(NAMING_ENDS))
        or name in names(NAMING_KEYS)
    )


@lru_cache(maxsize=16)
def _envelopes(length: int) -> re.Pattern[bytes]:
    """The first `length` characters of each envelope, in a group named for its provider."""
    groups = [
        b"(?P<%s>%s)" % (provider.encode(), either(*("".join(one.split()[:length]).encode() for one in envelopes)))
        for provider, envelopes in ENVELOPES.items()
    ]
    return re.compile(either(*groups))


def provider_of(core: bytes) -> str | None:
    """The provider whose envelope `core` agrees with, as far as both go."""
    found = _envelopes(min(len(core), _LONGEST_ENVELOPE)).match(core)
    return found.lastgroup if found else None


def one_alphabet(text: bytes) -> bytes:
    """In the standard alphabet of base64, in which the catalog writes its envelopes."""
    return text.replace(b"-", b"+").replace(b"_", b"/")


def has_envelope(characters: bytes) -> bool:
    """In either alphabet."""
    return bool(characters) and bool(provider_of(one_alphabet(characters[:_LONGEST_ENVELOPE])))
