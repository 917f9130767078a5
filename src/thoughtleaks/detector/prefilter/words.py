"""The words that the prefilter looks for. They are derived from the catalog."""

from bisect import bisect
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from ..catalog.bodies import CODING_HEADER, CODINGS, DECLARING_WORDS, HEADER_VALUE, NOTICED_STARTS
from ..catalog.envelopes import ENVELOPES, INFIX
from ..catalog.sizes import SHORTEST_CUT, SHORTEST_PIECE
from ..catalog.words import COMMON_KEYS, PATCH_HEADINGS, REASONING_WORDS
from ..lookup import all_fields
from ..randomness import is_name
from ..records import Search, Span
from ..search import Pattern, Searcher, either
from ..traffic import TRAFFIC, Traffic

# A line break may split a key. Then either its last four letters or all before the last three are whole.
LOST_LETTERS, _TAIL, _SHORTEST_HEAD = 3, 4, 6
_NEAREST = 3  # Uses of a common key on each side of its support. Further ones are in other objects.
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


class Words(NamedTuple):
    """Where each kind of word ends, from left to right."""

    keys: Sequence[int] = ()
    common_keys: Sequence[int] = ()  # These end at the start of the value, or inside it.
    tails: Sequence[int] = ()  # Of keys that a line break may have split, and of known blobs. All end in a value.
    declarations: Sequence[int] = ()  # Of an encoded body.
    blob_starts: Sequence[int] = ()
    body_starts: Sequence[int] = ()
    hunks: Sequence[int] = ()  # Of a patch.
    codings: Sequence[int] = ()  # Headers that name a compression with no first bytes of its own.


_NO_WORDS = Words()
_UNRELATED_TO_BLOBS = {"tails", "declarations", "body_starts", "hunks", "codings"}


def words_in(text: bytes, search: Search, spans: list[Span], traffic: Traffic) -> Words:
    """Those in the `spans`, or without any in all the text. Tells `traffic` if it passes a word for that."""
    searcher, meanings = word_searcher(search.extra_keys)
    found: dict[str, list[int]] = {}
    for end, index in searcher.ends(text, spans):
        found.setdefault(meanings[index], []).append(end)
    if found.pop("traffic", None):
        traffic.is_known = True
    if search.skims and not traffic.is_known:
        traffic.was_skimmed = True
        if not found:
            return _NO_WORDS
    # Envelopes take as long to search for as all the rest, and outside model traffic they count only near a word.
    if not search.skims or traffic.is_known or found.keys() - _UNRELATED_TO_BLOBS:
        found["blob_starts"] = [end for end, _ in envelope_searcher().ends(text, spans)]
    found.pop("near_blobs", None)
    common_keys = [
        use for key in COMMON_KEYS.split() if key in found for use in _uses(text, spans, key, found.pop(key))
    ]
    tails = [end for end in found.pop("tails", ()) if not is_name(text[end - SHORTEST_PIECE : end])]
    tails += [end for end, _ in _piece_searcher(search.pieces).ends(text, spans)] if search.pieces else []
    return Words(common_keys=sorted(common_keys), tails=sorted(tails), **found)


def _uses(text: bytes, spans: list[Span], key: str, supports: list[int]) -> list[int]:
    """Those of a common key that one of its `supports` may belong to."""
    uses = [end for end, _ in _key_searcher(key).ends(text, spans)]
    nearest = {bisect(uses, one) + step for one in supports for step in range(-_NEAREST, _NEAREST)} if uses else ()
    return [use for index, use in enumerate(uses) if index in nearest]


@lru_cache(maxsize=1)
def _piece_searcher(pieces: tuple[bytes, ...]) -> Searcher:
    return Searcher([Pattern((piece,), keeps_case=True) for piece in pieces])


@lru_cache(maxsize=1)
def envelope_searcher() -> Searcher:
    return Searcher(list(_envelopes()))


@lru_cache(maxsize=32)
def _key_searcher(key: str) -> Searcher:
    return Searcher([Pattern((key.encode(),), _MAY_HOLD_A_BLOB)])


@lru_cache(maxsize=8)
def word_searcher(extra_keys: tuple[str, ...]) -> tuple[Searcher, list[str]]:
    """With the meaning of each pattern: a kind of word, or the common key that it supports."""
    rows: list[tuple[str, Pattern]] = [
        *_keys(extra_keys),
        ("traffic", TRAFFIC),
        ("near_blobs", Pattern(_spellings(REASONING_WORDS.split()), once=True)),
        ("body_starts", Pattern(NOTICED_STARTS, keeps_case=True)),
        *(("declarations", Pattern(*one)) for one in DECLARING_WORDS),
        ("hunks", Pattern(PATCH_HEADINGS)),
        ("codings", Pattern((CODING_HEADER,), HEADER_VALUE + either(CODINGS) + rb"\W")),
        *_supports(),
    ]
    return Searcher([one for _, one in rows]), [meaning for meaning, _ in rows]


def _keys(extra_keys: tuple[str, ...]) -> Iterator[tuple[str, Pattern]]:
    keys = {key.lstrip("*").lower().replace("-", "_") for field in all_fields(extra_keys) for key in field.keys.split()}
    heads = {key[: max(_SHORTEST_HEAD, len(key) - LOST_LETTERS)] for key in keys.difference(COMMON_KEYS.split())}
    # A head that holds a shorter one adds nothing.
    yield "keys", Pattern(_spellings(head for head in heads if not any(other in head for other in heads - {head})))
    tails = {key[-_TAIL:] for key in keys - {INFIX.decode()} - heads if len(key) >= _TAIL}
    yield "tails", Pattern(_spellings(tails), _ASSIGNS + _RUN)
    envelopes = either(*(one.expression().lower() for one in _envelopes()))
    yield "near_blobs", Pattern(_spellings(tails), _ASSIGNS + envelopes, once=True)
    # A plural holds a list or a map. It ends before its bracket, as a whole key does.
    yield "keys", Pattern(_spellings(tail for tail in tails if tail.endswith("s")), rb"""_{0,2}\\*["']""")


def _supports() -> Iterator[tuple[str, Pattern]]:
    for key in COMMON_KEYS.split():
        fields = [field for field in all_fields(()) if key in field.keys.split()]
        for kind, then in (("types", _ENDS_A_VALUE), ("beside", _ENDS_A_WORD), ("under", _OPENS_OBJECT)):
            if names := [name for field in fields for name in getattr(field, kind).split()]:
                yield key, Pattern(_spellings(names), then)


def _spellings(names: Iterable[str]) -> tuple[bytes, ...]:
    """Each name with every way of joining its words."""
    spelled = {
        name if name.startswith("_") else name.replace("_", joint) for name in names for joint in ("_", "-", " ", "")
    }
    return tuple(sorted(name.encode() for name in spelled))


def _envelopes() -> Iterator[Pattern]:
    """Only as much of each as a truncated blob is sure to keep."""
    for envelope in (one for envelopes in ENVELOPES.values() for one in envelopes):
        source = "".join(envelope.split()[:SHORTEST_CUT]).replace("[+]", "[+-]").replace("/", "[/_]").rstrip(".")
        literal = source.partition("[")[0].partition(".")[0]
        yield Pattern((literal.encode(),), source[len(literal) :].encode(), keeps_case=True)
