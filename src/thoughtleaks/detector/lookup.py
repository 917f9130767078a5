"""The questions that the stages ask of the catalog: about a key, and about a run's first characters."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from .catalog import fields as catalog
from .catalog.envelopes import ENCODED_ENVELOPES, ENVELOPES, INFIX
from .catalog.fields import Field
from .catalog.lookalikes import ALPHABET_WORDS, DIGEST_WORDS, NAMING_ENDS, NAMING_KEYS, NAMING_WORDS
from .catalog.sizes import LONGEST_MARK, SHORTEST_CUT
from .catalog.words import COMMON_KEYS, ID_WORD, REASONING_WORDS
from .records import Value
from .search import either, pattern

_MOST_SUFFIXES = 3  # Words or numbers after a known key, as in `thought_signature_b64_1`.
_LONGEST_ENVELOPE = 8
_WORD = rb"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d[\da-z]*"
# In a long random id, an envelope may stand anywhere by chance. A gateway's mark is not random up to its end.
_ENDS_A_MARK = rb"""(?x)
    (?: \A | [+/] ) (?: [a-z\d]* | [A-Z\d]* | [A-Z][a-z]* ) \Z   # Punctuation, and at most one word.
  | \A [a-z]{2,} [+/] .{0,64} \Z                                 # Anything soon after a word such as `call_`.
"""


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


def supporting_words(fields: Sequence[Field]) -> tuple[bytes, ...]:
    """The support of any of the `fields` holds one of these."""
    kinds = ("types", "beside", "under")
    return spellings(shortest({name for kind in kinds for name in support_names(fields, kind)}))


def support_names(fields: Iterable[Field], kind: str) -> set[str]:
    """Of several keys that must stand together, the last stands for all."""
    return {name.rpartition("+")[2] for field in fields for name in getattr(field, kind).split()}


def shortest(words: set[str]) -> set[str]:
    """In a search, a word that holds a shorter one adds nothing."""
    return {word for word in words if not any(other in word for other in words - {word})}


@lru_cache(maxsize=8)
def all_fields(extra_keys: tuple[str, ...]) -> tuple[Field, ...]:
    """The user's own keys, and then the catalog."""
    extra = [Field("encrypted-reasoning", None, key, (), alone="always") for key in extra_keys]
    return (*extra, *catalog.FIELDS)


@lru_cache(maxsize=4096)
def fields_of(key: bytes, extra_keys: tuple[str, ...] = ()) -> tuple[Field, ...]:
    """The entries for `key`, which may carry an index or a suffix that does not name another thing."""
    if key == INFIX:
        return tuple(field for field in catalog.FIELDS if INFIX.decode() in field.keys)
    words = pattern(_WORD).findall(key)
    for kept in range(len(words), max(0, len(words) - _MOST_SUFFIXES - 1), -1):
        if found := _entries(b"".join(words[:kept]).lower(), words[kept:], extra_keys):
            telling = [field for field in found if field.alone == "always"]  # That leaves the others nothing to decide.
            return tuple(telling[:1] or found)
    return ()


def _entries(stem: bytes, suffix: list[bytes], extra_keys: tuple[str, ...]) -> list[Field]:
    known = _known_keys(extra_keys)
    if not stem.endswith(_known_names(extra_keys)) or _names_another_thing(suffix):
        return []
    is_exact = all(word.isdigit() for word in suffix)
    found = [
        field
        for name, may_be_longer, field in known
        if (may_be_longer and stem.endswith(name)) or (is_exact and stem == name)
    ]
    return list(dict.fromkeys(found))


def _names_another_thing(suffix: list[bytes]) -> bool:
    """Only the first word may be a naming one, since `thought_signatures_by_id` still holds blobs."""
    return any(map(is_naming, suffix[:1])) or any(word.lower() in names(ALPHABET_WORDS) for word in suffix)


@lru_cache(maxsize=8)
def _known_keys(extra_keys: tuple[str, ...]) -> list[tuple[bytes, bool, Field]]:
    """Each name, whether a longer key may hold it, and its entry."""
    keys = [(key, field) for field in all_fields(extra_keys) for key in field.keys.encode().split() if key != INFIX]
    return [(normal(key.lstrip(b"*")), key.startswith(b"*"), field) for key, field in keys]


@lru_cache(maxsize=8)
def _known_names(extra_keys: tuple[str, ...]) -> tuple[bytes, ...]:
    return tuple({name for name, _, _ in _known_keys(extra_keys)})


@lru_cache(maxsize=1024)
def ends_a_key(word: bytes, extra_keys: tuple[str, ...]) -> bool:
    return any(name.endswith(normal(word)) for name in _known_names(extra_keys))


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


@lru_cache(maxsize=1024)
def is_id(key: bytes) -> bool:
    words = pattern(_WORD).findall(key.removesuffix(b"s"))
    return bool(words) and words[-1].lower() == ID_WORD


def names_a_secret(id_key: bytes) -> bool:
    """Whether it is the id of a session or the like, which ordinary programs encrypt."""
    return is_naming(b"_".join(pattern(_WORD).findall(id_key.removesuffix(b"s"))[:-1]))


def one_alphabet(text: bytes) -> bytes:
    """In the standard alphabet of base64, in which the catalog writes its envelopes."""
    return text.replace(b"-", b"+").replace(b"_", b"/")


def provider_of(value: Value) -> str | None:
    """The provider whose envelope the value agrees with, as far as both go."""
    return _provider(value.core[:_LONGEST_ENVELOPE]) if value.form == "base64" else None


def has_envelope(characters: bytes) -> bool:
    """In either alphabet."""
    return bool(_provider(one_alphabet(characters[:_LONGEST_ENVELOPE])))


def envelope_after_mark(core: bytes) -> int | None:
    """Where in an id an envelope starts."""
    for envelope in _any_envelope().finditer(core, 0, LONGEST_MARK + _LONGEST_ENVELOPE):
        if pattern(_ENDS_A_MARK).search(core, 0, envelope.start()):
            return envelope.start()
    return None


def _provider(start: bytes) -> str | None:
    found = _envelopes(len(start)).match(start) if len(start) >= SHORTEST_CUT else None
    return found.lastgroup if found else None


@lru_cache(maxsize=_LONGEST_ENVELOPE)
def _envelopes(length: int) -> re.Pattern[bytes]:
    """The first `length` characters of each envelope, in a group named for its provider."""
    groups = [b"(?P<%s>%s)" % (provider.encode(), _starts(ones, length)) for provider, ones in ENVELOPES.items()]
    return re.compile(either(*groups))


@lru_cache(maxsize=1)
def _any_envelope() -> re.Pattern[bytes]:
    envelopes = [one for ones in ENVELOPES.values() for one in ones]
    return re.compile(_starts([*envelopes, *ENCODED_ENVELOPES], _LONGEST_ENVELOPE))


def _starts(envelopes: Iterable[str], length: int) -> bytes:
    return either(*("".join(envelope.split()[:length]).encode() for envelope in envelopes))
