"""The words that the prefilter looks for. All but a patch's heading are derived from the catalog."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from .catalog.bodies import DECLARING_WORDS, GZIP_STARTS, TEXT_STARTS
from .catalog.envelopes import ENVELOPES, INFIX
from .catalog.sizes import SHORTEST_CUT
from .catalog.words import COMMON_KEYS
from .lookup import all_fields
from .search import Searcher

_Pattern = tuple[bytes, bytes, bool]

# A line break may split a key. Then either its last four letters or all before the last three are whole.
_TAIL = 4
_SHORTEST_HEAD = 6
_KEY_ENDS = rb"""_{0,2}[\\"']+[:=]"""
# After a common word, a run that is longer than a UUID shows that it may be such a tail.
_RUN_FOLLOWS = rb"""[\\"']+[:=][ \\"']+[\w+/-]{37}"""
# Code and YAML open an object with these, and colours and escapes start with the rest.
_OPENS_OBJECT = rb"""[\\"']*(?: ?[:=]? ?[\[{(\r\n]|\.[a-z]|[<&%\x1b\xe2]|\\[nu]|: [\\\xe2])"""


class Words(NamedTuple):
    """Where each kind of word ends."""

    keys: list[int]
    declarations: list[int]  # Of an encoded body.
    starts: list[int]  # The first characters of a blob or a body.
    hunks: list[int]  # Of a patch.


def words_in(text: bytes, extra_keys: tuple[str, ...]) -> Words | None:
    searcher, meanings = _searcher(extra_keys)
    ends = searcher.ends(text)
    if not ends:
        return None
    found: dict[str | bytes, list[int]] = {kind: [] for kind in Words._fields}
    for end, index in ends:
        found.setdefault(meanings[index], []).append(end)
    words = Words(*[found.pop(kind) for kind in Words._fields])
    for key in found:  # What is left are the common keys whose support the text holds.
        words.keys.extend(end for end, _ in _key_searcher(key).ends(text))
    words.keys.sort()
    return words


@lru_cache(maxsize=32)
def _key_searcher(key: bytes) -> Searcher:
    return Searcher([(key, rb"""[\\"':=<>&%\x1b]""", False)])


@lru_cache(maxsize=8)
def _searcher(extra_keys: tuple[str, ...]) -> tuple[Searcher, list[str | bytes]]:
    """With the meaning of each pattern: a kind of word, or the common key that it supports."""
    starts = [(start, b"", True) for start in (*GZIP_STARTS, *TEXT_STARTS)]
    rows: list[tuple[str | bytes, _Pattern]] = [
        *(("keys", one) for one in _keys(extra_keys)),
        *(("declarations", (word, b"", False)) for word in DECLARING_WORDS),
        *(("starts", one) for one in (*_envelopes(), *starts)),
        ("hunks", (b"@@ -", b"", True)),
        *_supports(),
    ]
    rows = list(dict.fromkeys(rows))
    return Searcher([one for _, one in rows]), [meaning for meaning, _ in rows]


def _keys(extra_keys: tuple[str, ...]) -> Iterator[_Pattern]:
    common = COMMON_KEYS.encode().split()
    keys = {key.lstrip(b"*") for field in all_fields(extra_keys) for key in field.keys.encode().split()}
    keys = {key.lower().replace(b"-", b"_") for key in keys}
    heads = {key[: max(_SHORTEST_HEAD, len(key) - _TAIL + 1)] for key in keys.difference(common)}
    # A head that holds a shorter one adds nothing.
    yield from (_phrase(head) for head in sorted(heads) if not any(other in head for other in heads - {head}))
    for key in sorted(keys - {INFIX}):
        last_word = key.rpartition(b"_")[2]
        if len(last_word) >= _TAIL:
            yield last_word[-_TAIL:], _RUN_FOLLOWS if last_word in common else _KEY_ENDS, False


def _supports() -> Iterator[tuple[bytes, _Pattern]]:
    for field in all_fields(()):
        for key in set(field.keys.encode().split()).intersection(COMMON_KEYS.encode().split()):
            for name in f"{field.types} {field.beside}".encode().split():
                yield key, _phrase(name, rb"""[\\"':=<&%,\r\n\x1b]""")
            for name in field.under.encode().split():
                yield key, _phrase(name, _OPENS_OBJECT)


def _phrase(name: bytes, then: bytes = b"") -> _Pattern:
    """A name of several words, however they are joined."""
    if INFIX.startswith(name):
        return name, then, False
    first, *others = name.replace(b".", b"_").strip(b"_").split(b"_")
    return first, b"".join(b"[_. -]?" + word for word in others) + then, False


def _envelopes() -> Iterator[_Pattern]:
    """Only as much of each as a truncated blob is sure to keep."""
    for envelope in (one for envelopes in ENVELOPES.values() for one in envelopes):
        source = "".join(envelope.split()[:SHORTEST_CUT]).replace("[+]", "[+-]").replace("/", "[/_]").rstrip(".")
        literal = source.partition("[")[0].partition(".")[0]
        yield literal.encode(), source[len(literal) :].encode(), True
