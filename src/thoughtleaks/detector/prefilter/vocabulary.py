"""The patterns that the prefilter looks for. They are derived from the catalog."""

from collections.abc import Iterator
from functools import cache, lru_cache

from ..catalog.bodies import CODING_HEADER, CODINGS, DECLARING_WORDS, HEADER_VALUE, NOTICED_STARTS
from ..catalog.envelopes import ENVELOPES, INFIX
from ..catalog.fields import FIELDS, Field
from ..catalog.sizes import SHORTEST_CUT, SHORTEST_PIECE
from ..catalog.words import COMMON_KEYS, PATCH_HEADINGS
from ..lookup import all_fields, shortest, spellings
from ..search import Pattern, Searcher, either
from ..traffic import TRAFFIC

# A line break may split a key. Then either its last four letters or all before the last three are whole.
LOST_LETTERS, _TAIL, _SHORTEST_HEAD = 3, 4, 6
_ASSIGNS = rb"""\\*["']?[:=] ?\\*["']?"""
_RUN = rb"[\w+/-][\w+/\\%%-]{%d}" % (SHORTEST_PIECE - 1)
# What follows a common key, if its value is long, wrapped, coloured, escaped or raw.
_BREAK = rb"""[\r\n\x1b<|&%\xe2]|\\+[\d/nux\r\n]| [ |\xe2]|["'] ?\+?\r?\n"""
_SPELLED_VALUE = rb"""b\\*["']|\[\s*-?\d|>-|[\\"'`]*(?:[\w+/-]{24}|[\w+/-]{0,23}""" + either(_BREAK) + b")"
_ASSIGNS_IN_CODE = rb" ?(?::=?|=>?) ?(?:[\w.:]{1,16}\()?"
_MAY_HOLD_A_BLOB = rb"""[\\"']*(?:[>\r\n\x1b<&%]|\\[nu]|""" + _ASSIGNS_IN_CODE + either(_SPELLED_VALUE) + b")"
_ENDS_A_WORD = rb"""[\\"':=<>&%,\r\n\x1b]"""
_ENDS_A_VALUE = rb"""[\\"']*(?:[,})<&%\r\n\x1b]|["'] [^:]|\\[nu])"""
_OPENS_OBJECT = rb"""[\\"']*(?: ?[:=]? ?[\[{(\r\n]|\.[a-z]|[<&%\x1b\xe2]|\\[nu]|: (?:\\+[^\\"]|\xe2))"""


@lru_cache(maxsize=8)
def word_searcher(extra_keys: tuple[str, ...]) -> tuple[Searcher, list[str]]:
    """With the meaning of each pattern: a kind of word, or the common key that it supports."""
    rows: list[tuple[str, Pattern]] = [
        *_keys(extra_keys),
        ("traffic", TRAFFIC),
        *(("blob_starts", one) for one in envelope_starts() if not _is_slow(one)),
        ("body_starts", Pattern(NOTICED_STARTS, keeps_case=True)),
        *(("declarations", Pattern(*one)) for one in DECLARING_WORDS),
        ("hunks", Pattern(PATCH_HEADINGS)),
        ("codings", Pattern((CODING_HEADER,), HEADER_VALUE + either(CODINGS) + rb"\W")),
        *_supports(),
    ]
    return Searcher([one for _, one in rows]), [meaning for meaning, _ in rows]


@cache
def slow_envelope_searcher() -> Searcher:
    return Searcher(list(filter(_is_slow, envelope_starts())))


def _is_slow(envelope: Pattern) -> bool:
    """With so few fixed letters, it takes as long to search for as all the words together."""
    return b"." in envelope.then


@cache
def key_searcher(common_key: str) -> Searcher:
    return Searcher([Pattern((common_key.encode(),), _MAY_HOLD_A_BLOB)])


def _keys_of(field: Field) -> set[str]:
    return {key.lstrip("*").lower().replace("-", "_") for key in field.keys.split()}


def _head(key: str) -> str:
    return key[: max(_SHORTEST_HEAD, len(key) - LOST_LETTERS)]


def _keys(extra_keys: tuple[str, ...]) -> Iterator[tuple[str, Pattern]]:
    keys = {key for field in all_fields(extra_keys) for key in _keys_of(field)}
    heads = set(map(_head, keys.difference(COMMON_KEYS.split())))
    yield "keys", Pattern(spellings(shortest(heads)))
    tails = spellings(key[-_TAIL:] for key in keys - {INFIX.decode()} - heads if len(key) >= _TAIL)
    yield "tails", Pattern(tails, _ASSIGNS + _RUN)
    # A plural holds a list or a map. It ends before its bracket, as a whole key does.
    yield "plurals", Pattern(tuple(tail for tail in tails if tail.endswith(b"s")), rb"""_{0,2}\\*["']""")


def _supports() -> Iterator[tuple[str, Pattern]]:
    for key in COMMON_KEYS.split():
        fields = [field for field in FIELDS if key in field.keys.split()]
        for kind, then in (("types", _ENDS_A_VALUE), ("beside", _ENDS_A_WORD), ("under", _OPENS_OBJECT)):
            names = {name for field in fields for name in getattr(field, kind).split()}
            # A name of several words is rare whatever follows it, and a bare literal is quicker to compile.
            yield from ((key, Pattern(spellings([name]), then if name.isalpha() else b"")) for name in sorted(names))


def envelope_starts() -> Iterator[Pattern]:
    """Only as much of each as a truncated blob is sure to keep."""
    for envelope in (one for envelopes in ENVELOPES.values() for one in envelopes):
        source = "".join(envelope.split()[:SHORTEST_CUT]).replace("[+]", "[+-]").replace("/", "[/_]").rstrip(".")
        literal = source.partition("[")[0].partition(".")[0]
        yield Pattern((literal.encode(),), source[len(literal) :].encode(), keeps_case=True)
