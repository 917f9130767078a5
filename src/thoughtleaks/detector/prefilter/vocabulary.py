"""The patterns that the prefilter looks for. They are derived from the catalog."""

from collections.abc import Iterable, Iterator
from functools import cache, lru_cache

from ..catalog.bodies import CODING_HEADER, CODINGS, DECLARING_WORDS, HEADER_VALUE, NOTICED_STARTS
from ..catalog.envelopes import ENCODED_ENVELOPES, ENVELOPES, FERNET_PROVIDER, GATEWAY_PREFIXES, INFIX
from ..catalog.fields import FIELDS, Field
from ..catalog.sizes import SHORTEST_CUT, SHORTEST_PIECE
from ..catalog.words import COMMON_KEYS, PATCH_HEADINGS, REASONING_WORDS, SIGNING_KEY
from ..lookup import all_fields, shortest, spellings, support_names, supporting_words
from ..search import Pattern, Searcher, either
from ..traffic import TRAFFIC

# A line break may split a key. Then either its head or its tail is whole.
LOST_LETTERS = 3  # A head is all but these.
_SHORTEST_HEAD = 6
_TAIL = 4

# Hyperscan reads these patterns too, so they have no lookarounds.
_QUOTES = rb"""[\\"']*"""
_PIECE = rb"[\w+/-]{%d}" % SHORTEST_PIECE
_SHORT_PIECE = rb"[\w+/-]{0,%d}" % (SHORTEST_PIECE - 1)
_SPELLING = rb"[<&%\r\n\x1b]|\\[nu]"  # A line break, a tag, an escape or a colour, after which anything may follow.

# What follows the tail of a key: a long piece, or a string that a terminal has wrapped.
_ESCAPED_PIECE = rb"""\\*["']?[\w+/-][\w+/\\%%-]{%d}""" % (SHORTEST_PIECE - 1)
_OPEN_STRING = rb"""\\*["']""" + _SHORT_PIECE + rb"(?:[\r\n\x1b]| [|\xe2])"
_IN_A_NOTEBOOK = rb'\\"' + _SHORT_PIECE + rb'\\n"'
_AFTER_A_TAIL = rb"""\\*["']?[:=] ?""" + either(_ESCAPED_PIECE, _OPEN_STRING, _IN_A_NOTEBOOK)

# What follows a common key, if its value is long, wrapped, coloured, escaped, cut or raw.
_ASSIGNS = rb" ?(?::=?|=>?) ?(?:[\w.:]{1,16}\()?"  # With a call, as in `data: ptr(`.
_BREAK = rb"""[\r\n\x1b<|&%\xe2]|\\+[\d/nux\r\n]| [ |\xe2]|["'] ?\+?\r?\n"""
_RAW_BYTES = rb"""b\\*["']|\[\s*-?\d"""
_VALUE = either(_RAW_BYTES, b">-", rb"""[\\"'`]*""" + either(_PIECE, _SHORT_PIECE + either(_BREAK)))
_AFTER_A_COMMON_KEY = _QUOTES + either(b">", _SPELLING, _ASSIGNS + _VALUE)

# What follows each kind of support, if it is one plain word.
_OPENS_AN_OBJECT = rb""" ?[:=]? ?[\[{(\r\n]|: ?[\\"']+\{"""  # It may fill a string.
_AFTER_SUPPORT = {
    "types": _QUOTES + either(rb"[,})]", rb"""["'] [^:]""", _SPELLING),
    "beside": rb"""[\\"':=<>&%,\r\n\x1b]""",
    "under": _QUOTES + either(_OPENS_AN_OBJECT, rb"\.[a-z]", rb"\xe2|: (?:\\+[^\\\"]|\xe2)", _SPELLING),
}


@lru_cache(maxsize=8)
def word_searcher(extra_keys: tuple[str, ...]) -> tuple[Searcher, list[str]]:
    """With the meaning of each pattern: a kind of word, or the common key that it supports."""
    rows = [
        *_keys(extra_keys),
        ("traffic", TRAFFIC),
        ("reasoning word", Pattern(spellings(REASONING_WORDS.split()), once=True)),
        *(("blob_starts", one) for one in _envelopes(slow=False)),
        ("body_starts", Pattern(NOTICED_STARTS, keeps_case=True)),
        *(("declarations", Pattern(*one)) for one in DECLARING_WORDS),
        ("hunks", Pattern(PATCH_HEADINGS)),
        ("codings", Pattern((CODING_HEADER,), HEADER_VALUE + either(CODINGS) + rb"\W")),
        *((key, one) for key in COMMON_KEYS.split() for one in _supports(_fields_with(key))),
    ]
    return Searcher([one for _, one in rows]), [meaning for meaning, _ in rows]


@cache
def slow_envelope_searcher() -> Searcher:
    return Searcher(_envelopes(slow=True))


def _envelopes(*, slow: bool) -> list[Pattern]:
    """One that has gaps has so few fixed letters that it is slow to search for."""
    encoded = (_in_either_alphabet(envelope.split()) for envelope in ENCODED_ENVELOPES)
    return [one for one in (*envelope_starts(), *encoded) if (b"." in one.then) == slow]


@cache
def key_searcher(common_key: str) -> Searcher:
    return Searcher([Pattern((common_key.encode(),), _AFTER_A_COMMON_KEY)])


@cache
def signing_searcher() -> Searcher:
    """All that can support the signing key. Its weak support is too common to count wherever it stands."""
    fields = _fields_with(SIGNING_KEY) + _fields_with(SIGNING_KEY + "s")
    gateways = tuple(word for words, _ in GATEWAY_PREFIXES for word in words)
    strong = Pattern(supporting_words([field for field in fields if not field.weak]) + gateways)
    weak = _supports([field for field in fields if field.weak])
    return Searcher([one._replace(once=True) for one in (strong, *weak)])


def envelope_starts() -> Iterator[Pattern]:
    """Only as much of each as a truncated blob is sure to keep."""
    for envelopes in ENVELOPES.values():
        for envelope in envelopes:
            yield _in_either_alphabet(envelope.split()[:SHORTEST_CUT])


def _in_either_alphabet(characters: list[str]) -> Pattern:
    source = "".join(characters).replace("[+]", "[+-]").replace("/", "[/_]").rstrip(".")
    literal = source.partition("[")[0].partition(".")[0]
    return Pattern((literal.encode(),), source[len(literal) :].encode(), keeps_case=True)


def _keys_of(fields: Iterable[Field]) -> set[str]:
    return {key for field in fields for key in _bare(field.keys)}


@lru_cache(maxsize=128)
def _bare(keys: str) -> list[str]:
    return [key.lstrip("*") for key in keys.lower().replace("-", "_").split()]


def _fields_with(key: str) -> list[Field]:
    return [field for field in FIELDS if key in _bare(field.keys)]


def _head(key: str) -> str:
    return key[: max(_SHORTEST_HEAD, len(key) - LOST_LETTERS)]


def _keys(extra_keys: tuple[str, ...]) -> Iterator[tuple[str, Pattern]]:
    fields = all_fields(extra_keys)
    signing = {SIGNING_KEY, SIGNING_KEY + "s"}.difference(map(str.lower, extra_keys))
    heads = set(map(_head, _keys_of(fields).difference(COMMON_KEYS.split(), signing)))
    yield "keys", Pattern(spellings(shortest(heads)))
    yield "signing", Pattern(spellings([_head(SIGNING_KEY)]))
    # A tail costs time, and a Fernet token is noticed by its envelope anyway.
    keys = _keys_of(field for field in fields if field.provider != FERNET_PROVIDER) - {INFIX.decode()} - heads
    tails = spellings(key[-_TAIL:] for key in keys if len(key) >= _TAIL)
    yield "tails", Pattern(tails, _AFTER_A_TAIL)
    # A plural holds a list or a map. It ends before its bracket, as a whole key does.
    yield "keys", Pattern(tuple(tail for tail in tails if tail.endswith(b"s")), rb"""_{0,2}\\*["']""")


def _supports(fields: list[Field]) -> Iterator[Pattern]:
    for kind, then in _AFTER_SUPPORT.items():
        for name in sorted(support_names(fields, kind)):
            # A name of several words is rare whatever follows it, and a bare literal is quicker to compile.
            yield Pattern(spellings([name]), then if name.isalpha() else b"")
