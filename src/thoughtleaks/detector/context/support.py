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
from ..slices import bytes_after, bytes_before
from ..spelling import MARKUP
from .outline import readings, seen

_OUTER_LEVELS = 2
# In XML a tag's end stands for a key's colon, and in binary data a length.
_KEY = rb"(?<![a-z])([a-z]+)(?:[\\\"'`\]]*\s*(?::|=|>)|[\0-\x08\x80-\xff])"
# A discriminator follows its key, after whatever punctuation and fillers a language puts between them.
_PUNCTUATION = rb"[^a-z,;]{1,80}"
_TYPE = (
    either(*names(TYPE_KEYS))
    + rb"(?:\\*[\"'],|</key|[\"'] to)?"
    + (b"(?:" + _PUNCTUATION + either(*names(FILLERS)) + b"(?![a-z]))?" + _PUNCTUATION)
    + b"(?=([a-z.]+))"
)
_NOT_LETTERS = bytes(byte for byte in range(256) if not bytes([byte]).islower())


class Support:
    """Answers for one text. The values of a collection share their key, and so its support."""

    def __init__(self, text: bytes) -> None:
        self._text = text
        self._shared: dict[Span, Field | None] = {}
        self._has_words: dict[Searcher, bool] = {}

    def field_of(self, key: Key, value: Span) -> Field | None:
        words = _words_for(key.fields)
        # A table's heading, which may have the parent, need not be in this text.
        if not (words and (key.parent or self._may_have(words, key, value))):
            return None
        if not key.collection:
            return _best(_supported(self._text, key, value))
        if key.collection not in self._shared:
            self._shared[key.collection] = _best(_supported(self._text, key, key.collection))
        return self._shared[key.collection]

    def _may_have(self, words: Searcher, key: Key, value: Span) -> bool:
        """Reading objects is slow, and finds only such words as stand in the text, whole or broken in two."""
        if words not in self._has_words:
            self._has_words[words] = bool(words.ends(self._text))
        if self._has_words[words] or self._text.find(b"\n", *value) >= 0:  # In wrapped text, one may be broken far off.
            return True
        start, end = key.collection or value
        return _may_be_near(words, bytes_before(self._text, start, KEY_REACH), bytes_after(self._text, end, KEY_REACH))


@lru_cache(maxsize=64)
def _words_for(fields: tuple[Field, ...]) -> Searcher | None:
    words = supporting_words(fields)
    return Searcher([Pattern(words, once=True)]) if words else None


@lru_cache(maxsize=512)  # The versions of a file repeat most of their text.
def _may_be_near(words: Searcher, before: bytes, after: bytes) -> bool:
    """Colours can push a word further off than these two reach."""
    return bool(pattern(MARKUP).search(before) or words.ends(b" ".join(seen(before, after))))


def _best(fields: Iterator[Field]) -> Field | None:
    """The field with the nearest support. Weak support counts only if there is no other."""
    weak = None
    for field in fields:
        if not field.weak:
            return field
        weak = weak or field
    return weak


def _supported(text: bytes, key: Key, value: Span) -> Iterator[Field]:
    if key.labels:
        cells = {normal(cell) for cell in pattern(rb"[\w.-]{4,40}").findall(key.labels)}
        yield from (field for field in key.fields if not cells.isdisjoint(names(field.types)))
    if key.parent:
        yield from _fields_in(key.fields, key.parent, b"", _OUTER_LEVELS)
    if key.labels and not key.collection:  # A table's cell has no object around it.
        return
    # The brackets between the key and its value, as in `Some("`, are not yet those of its object.
    opened = max(0, key.separator.count(b"{") + key.separator.count(b"(") - key.separator.count(b")"))
    deepest = max(_OUTER_LEVELS if field.under else field.depth for field in key.fields)
    for objects in readings(text, key, value):
        for depth, (before, after) in enumerate(islice(objects, opened + deepest + 1)):
            yield from _fields_in(key.fields, before, after, max(0, depth - opened))


@lru_cache(maxsize=256)
def _fields_in(fields: tuple[Field, ...], before: bytes, after: bytes, depth: int) -> list[Field]:
    """The fields that an object supports, which is `depth` levels out from the value's own."""
    before = before.lower().translate(None, b"_-")
    outline = before + b"," + after.lower().translate(None, b"_-")
    keys = set(pattern(_KEY).findall(outline) if depth == 0 else ())
    types = set(pattern(_TYPE).findall(outline) if any(word in outline for word in names(TYPE_KEYS)) else ())
    parent = before.rstrip(_NOT_LETTERS).removesuffix(b"param")  # The last word before the nested object.
    return [
        field
        for field in fields
        if (depth <= field.depth and not types.isdisjoint(names(field.types)))
        or (parent.endswith(names(field.under)) if depth else not keys.isdisjoint(names(field.beside)))
    ]
