"""Support for a common key: the discriminator, sibling or parent that says what its value is."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import islice

from ..catalog.fields import Field
from ..catalog.sizes import KEY_REACH
from ..catalog.words import FILLERS, TYPE_KEYS
from ..lookup import names, normal, supporting_words
from ..records import Key, Span
from ..search import Pattern, Searcher, either, pattern
from ..slices import bytes_before
from ..spelling import MARKUP
from ..view import View
from .outline import readings

_OUTER_LEVELS = 2
# These read an outline in lower case, without `_` and `-`.
# In XML a tag's end stands for a key's colon, and in binary data a length.
_KEY = rb"(?<![a-z])([a-z]+)(?:[\\\"'`\]]*\s*[:=>]|[\0-\x08\x80-\xff])"
# A discriminator follows its key, after whatever punctuation and fillers a language puts between them.
_END_OF_KEY = rb"(?:\\*[\"'],|</key|[\"'] to)?"  # As in a call's arguments, a property list, or Kotlin.
_PUNCTUATION = rb"[^a-z,;]{1,80}"
_FILLER = b"(?:" + _PUNCTUATION + either(*names(FILLERS)) + b"(?![a-z]))?"
_TYPE = either(*names(TYPE_KEYS)) + _END_OF_KEY + _FILLER + _PUNCTUATION + b"(?=([a-z.]+))"
_NOT_LETTERS = bytes(byte for byte in range(256) if not bytes([byte]).islower())
_LABEL = rb"[\w.-]{4,40}"


class Support:
    """Answers for one text."""

    def __init__(self, text: bytes) -> None:
        self._text = text
        self._of_collections: dict[Span, Field | None] = {}  # Their values have one key, and so one support.
        self._has_words: dict[Searcher, bool] = {}

    def field_of(self, key: Key, value: Span) -> Field | None:
        """The one among the key's fields that has the nearest support."""
        view = View(self._text, *(key.collection or value))
        if not key.collection:
            return self._nearest(view, key)
        if key.collection not in self._of_collections:
            self._of_collections[key.collection] = self._nearest(view, key)
        return self._of_collections[key.collection]

    def _nearest(self, view: View, key: Key) -> Field | None:
        """Weak support counts only if there is no other."""
        # A table's heading, which may have the parent, need not be in this text.
        if not (key.parent or self._may_have_support(view, _words_for(key.fields))):
            return None
        weak = None
        for field in _supported(view, key):
            if not field.weak:
                return field
            weak = weak or field
        return weak

    def _may_have_support(self, view: View, words: Searcher | None) -> bool:
        """Reading objects is slow, and finds only such words as stand in the text, whole or broken in two."""
        if not words:
            return False
        if words not in self._has_words:
            self._has_words[words] = bool(words.ends(view.text))
        if self._has_words[words]:
            return True
        # In wrapped or coloured text, a word may be broken far off.
        is_wrapped = view.text.find(b"\n", view.start, view.end) >= 0
        if is_wrapped or pattern(MARKUP).search(bytes_before(view.text, view.start, KEY_REACH)):
            return True
        return bool(words.ends(view.unwrapped_before(KEY_REACH) + b" " + view.unwrapped_after(KEY_REACH)))


@lru_cache(maxsize=64)
def _words_for(fields: tuple[Field, ...]) -> Searcher | None:
    words = supporting_words(fields)
    return Searcher([Pattern(words, once=True)]) if words else None


def _supported(view: View, key: Key) -> Iterator[Field]:
    if key.labels:
        cells = {normal(cell) for cell in pattern(_LABEL).findall(key.labels)}
        yield from (field for field in key.fields if not cells.isdisjoint(names(field.types)))
    if key.parent:
        yield from _fields_in(key.fields, key.parent, b"", _OUTER_LEVELS)
    if key.labels and not key.collection:  # A table's cell has no object around it.
        return
    # The brackets between the key and its value, as in `Some("`, are not yet those of its object.
    opened = max(0, key.separator.count(b"{") + key.separator.count(b"(") - key.separator.count(b")"))
    for objects in readings(view, key):
        for level, (before, after) in enumerate(islice(objects, opened + _deepest(key.fields) + 1)):
            yield from _fields_in(key.fields, before, after, max(0, level - opened))


@lru_cache(maxsize=64)
def _deepest(fields: tuple[Field, ...]) -> int:
    return max(_OUTER_LEVELS if field.under else field.depth for field in fields)


@lru_cache(maxsize=256)
def _fields_in(fields: tuple[Field, ...], before: bytes, after: bytes, depth: int) -> list[Field]:
    """The fields that an object supports, which is `depth` levels out from the value's own."""
    before = before.lower().translate(None, b"_-")
    outline = before + b"," + after.lower().translate(None, b"_-")
    types = _types_in(outline)
    keys = set(pattern(_KEY).findall(outline) if depth == 0 else ())
    # The last word before the nested object.
    parent = before.rstrip(_NOT_LETTERS).removesuffix(b"param") if depth else b""
    return [field for field in fields if _has_type(field, types, depth) or _has_neighbour(field, keys, parent)]


def _types_in(outline: bytes) -> set[bytes]:
    has_type_key = any(word in outline for word in names(TYPE_KEYS))
    return set(pattern(_TYPE).findall(outline) if has_type_key else ())


def _has_type(field: Field, types: set[bytes], depth: int) -> bool:
    return depth <= field.depth and not types.isdisjoint(names(field.types))


def _has_neighbour(field: Field, keys: set[bytes], parent: bytes) -> bool:
    has_siblings = any(keys.issuperset(siblings.split(b"+")) for siblings in names(field.beside))
    return has_siblings or parent.endswith(names(field.under))
