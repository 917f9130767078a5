"""The key that a value stands under: the last word before it that is no filler."""

from functools import lru_cache
from typing import NamedTuple

from ..catalog.envelopes import BYTES_PREFIX, GATEWAY_PREFIXES
from ..catalog.sizes import SHORTEST_BLOB
from ..catalog.words import BYTES_MAKERS, FILLERS
from ..lookup import ends_a_key, fields_of, is_rare, is_telling, names, normal
from ..randomness import BASE64, is_name
from ..records import Holder, Key
from ..search import Pattern, either, pattern
from ..slices import bytes_before
from ..view import View, own_column, unwrapped

_WORD = BASE64.translate(None, b"+/")
_NOT_WORD = bytes(set(range(256)) - set(_WORD)) + b"-"
_QUOTES = (b'"', b"'", b"`")
_LONGEST_KEY = 64
_MOST_FILLERS = 8

# A key as JSON and YAML write it. Nothing further back can change what it means.
_SIMPLE_KEY = rb'(?:[^\\]"[\w-]+"|\\"[\w-]+\\+"|  [\w-]+) ?: ?(?:\\*"|[\[{])?'
_SIMPLE_SEPARATOR = b'\\": [{'

_BEFORE_THE_VALUE = rb"(?=\s*b?[\"']?\Z)"
_NO_KEY = either(
    rb"</\w+>",  # A closing tag.
    rb"```\w*(?=\r?\n|\Z)",  # What opens a fenced block,
    rb"<<[~-]?[A-Z_]*(?=\r?\n|\Z)",  # or a here-document.
    rb"&(?<=: &)\w+(?=\s)",  # A YAML anchor.
    rb':"[\w\\]+"(?=:private)',  # PHP's class of a private property.
    rb"#[^\n\"':=]*(?=\n)" + _BEFORE_THE_VALUE,  # A comment.
    rb"/(?<![\"'\w]/)(?:/[^\n\"':=]*(?=\n)|\*[^\n]*\*/)" + _BEFORE_THE_VALUE,
)
_MAKES_BYTES = rb"\.?\b(?i:" + either(*names(BYTES_MAKERS)) + rb")(?=\(\[?\s*\Z| \{\Z)"
_GATEWAY = either(*(Pattern(*prefix).expression() for prefix in GATEWAY_PREFIXES)) + rb"\Z"

_FILLING_NUMBER = rb"0x|x[\da-f]{2}\Z|L?\d+\Z"  # An address, a byte, a length, an index, or a line's number.
# A comma or a semicolon may end the key, as in `put("key", "`. A later one has ended its value.
_SEPARATOR = rb"(?:[\\\"'`]*[,;])?(?:[^},;.]|\.\d)*"
_VALUE_HAS_BEGUN = rb"""(?x)
    \A-----                                   # A PEM block.
  | ["']\\* [+/-] (?!\s*\w)                   # A string, with a character that was taken for punctuation,
  | ["']\\* [\w+/-]+ (?:\W*\n[^"']*|\\*) \Z   # or with some that were taken for a filler.
"""
# A dot or, in MessagePack, the marks of a map and of its first key. A database's log holds those unparsed.
_JOINS_A_PARENT = rb"(?:\.|(?<=\w)[\x81-\x8f][\xa1-\xbf])\Z"
_LONGEST_JOINT = 2
_ELEMENT = rb"<([\w:-]+)\s[^<>]*\Z"
# The key of a longer value that goes on with the run, as in `"NextToken": "a1==:`.
_OUTER_KEY = rb"(?<![\w-])([\w-]+)[\\\"']*\s*[:=](?:\s*\\*[\"']| )[^\s\"']+\Z"


class _Split(NamedTuple):
    """The plain text before a value, around one of its words."""

    rest: bytes
    name: bytes
    separator: bytes


def key_before(text: bytes, start: int, extra_keys: tuple[str, ...]) -> Key:
    near = bytes_before(text, start, _LONGEST_KEY)
    opening = len(near.rstrip(_SIMPLE_SEPARATOR).rstrip(_WORD)) - 2
    if opening >= 0 and (key := _simple_key(near[opening:], extra_keys)):
        return key
    return _key_in(View(text, start, start).lead(), extra_keys)


def outer_key(view: View) -> bytes:
    """If the run is only the end of a longer value, the key of that."""
    found = pattern(_OUTER_KEY).search(view.lead())
    return found[1] if found else b""


@lru_cache(maxsize=1024)
def _simple_key(before: bytes, extra_keys: tuple[str, ...]) -> Key | None:
    """A file repeats the same few keys, so they are read once."""
    if not pattern(_SIMPLE_KEY).fullmatch(before) or _is_filler(before[2:].strip(_SIMPLE_SEPARATOR)):
        return None
    return _last_key(before, extra_keys)


@lru_cache(maxsize=512)  # The versions of a file repeat most of their text.
def _key_in(before: bytes, extra_keys: tuple[str, ...]) -> Key:
    before = pattern(_NO_KEY).sub(b"", before)
    if before.rstrip().endswith((b"(", b"[", b"{")):
        before = pattern(_MAKES_BYTES).sub(b"", before)
    key = _last_key(before, extra_keys)
    if b"\n" in before and _may_be_split(before, key, extra_keys):
        joined = _last_key(unwrapped(own_column(before)), extra_keys)
        if joined.fields:
            return joined
    return key


def _may_be_split(before: bytes, key: Key, extra_keys: tuple[str, ...]) -> bool:
    """Whether the key may be only the part of one that follows a line break."""
    quote = key.separator.lstrip(b"\\")[:1]
    if quote in _QUOTES and not before[: before.rfind(key.name)].endswith(quote):
        return True  # It has a closing quote, and no opening one.
    if key.fields:
        return False
    return not key.is_real or b"\n" in key.separator or ends_a_key(key.name, extra_keys)


def _last_key(before: bytes, extra_keys: tuple[str, ...]) -> Key:
    """What the plain text `before` says of the value that follows it."""
    gateway = pattern(_GATEWAY).search(before) if before.endswith((b";", b"#", b":")) else None
    before = before[: gateway.start()] if gateway else before.removesuffix(BYTES_PREFIX)
    split = _at_element(before, _at_last_word(before), extra_keys)
    holder, parent = _holder(split), _parent(split.rest)
    if not _may_be_a_key(before, split):
        return Key(separator=split.separator, holder=holder, parent=parent, vouched=bool(gateway))
    name = _whole_name(split, extra_keys)
    is_real = before.startswith(b"--", len(split.rest)) or _is_punctuated(split)  # An option is a key too.
    return Key(name, fields_of(name, extra_keys), split.separator, holder, parent, is_real, bool(gateway))


def _at_last_word(before: bytes) -> _Split:
    """The last word that is no filler. A filler with no key of its own before it is a key itself."""
    filler = None
    for _ in range(_MOST_FILLERS):
        through_word = (filler.rest if filler else before).rstrip(_NOT_WORD)
        rest = through_word.rstrip(_WORD)
        split = _Split(rest, through_word[len(rest) :].lstrip(b"-")[-_LONGEST_KEY:], before[len(through_word) :])
        if filler and not _may_be_a_key(before, split):
            break
        if not _is_filler(split.name) or _is_a_short_word(split):
            return split
        filler = split
    return filler or _Split(before, b"", b"")


def _is_filler(word: bytes) -> bool:
    return normal(word) in names(FILLERS) or bool(pattern(_FILLING_NUMBER).match(word))


def _is_a_short_word(split: _Split) -> bool:
    """A literal's prefix, such as `b`, has no space after it."""
    return len(split.name) <= 2 and split.name.isalpha() and split.separator[:1].isspace()


def _may_be_a_key(before: bytes, split: _Split) -> bool:
    if not split.name or not split.separator:
        return False
    if not pattern(_SEPARATOR).fullmatch(split.separator) or pattern(_VALUE_HAS_BEGUN).search(split.separator):
        return False
    # The end of the value before this one is no key, whatever word it happens to spell.
    has_ended = b"\n" in split.separator or b"," in split.separator
    if not has_ended:
        return True
    through_word = before[: -len(split.separator)]
    run = through_word[len(through_word.rstrip(BASE64)) :]
    return len(run) < SHORTEST_BLOB - 2 or is_name(run)


def _at_element(before: bytes, split: _Split, extra_keys: tuple[str, ...]) -> _Split:
    """The text of an element stands under the element's name, and not under its last attribute."""
    if not split.separator.endswith(b">") or is_telling(fields_of(split.name, extra_keys)):
        return split
    element = pattern(_ELEMENT).search(before[:-1])
    return _Split(before[: element.start(1)], element[1], before[element.end(1) :]) if element else split


def _whole_name(split: _Split, extra_keys: tuple[str, ...]) -> bytes:
    """Logs and headings write a key as two words."""
    rest, name, _ = split
    if not rest.endswith(b" ") or is_rare(fields_of(name, extra_keys)):
        return name
    two_words = rest[len(rest[:-1].rstrip(_WORD)) :] + name
    return two_words if is_rare(fields_of(two_words, extra_keys)) else name


def _is_punctuated(split: _Split) -> bool:
    """Whether the word is written as a key. One in a sentence is not, even with a colon after it."""
    rest, _, separator = split
    if separator.strip() == b":":
        return not (rest.endswith(b" ") and rest[-2:-1].isalpha())
    is_argument = rest.rstrip(b"\\\"'").endswith((b"(", b"name="))  # As in `put("key", "`, or a form's part.
    return is_argument or bool(pattern(rb"[:=>(\t|]").search(separator))


def _holder(split: _Split) -> Holder:
    rest, _, separator = split
    if separator.endswith(_QUOTES) or (separator == b":" and rest.endswith(_QUOTES)):
        return "string"
    line_before = separator.rpartition(b"\n")[0]
    if b":" in line_before and line_before.rstrip(b"-+2\r ").endswith((b"|", b">")):
        return "block"
    return "string" if line_before.rstrip().endswith(_QUOTES) else "nothing"


def _parent(rest: bytes) -> bytes:
    if joint := pattern(_JOINS_A_PARENT).search(rest, max(0, len(rest) - _LONGEST_JOINT)):
        return rest[len(rest[: joint.start()].rstrip(_WORD)) : joint.start()]
    element = pattern(_ELEMENT).search(rest) if b"<" in rest else None
    return b"<" + element[1] if element else b""
