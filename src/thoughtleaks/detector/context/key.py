"""The key that a value stands under, read backwards from the value."""

from functools import lru_cache

from ..catalog.envelopes import BYTES_PREFIX, GATEWAY_PREFIXES
from ..catalog.sizes import SHORTEST_BLOB
from ..catalog.words import BYTES_MAKERS, FILLERS
from ..lookup import ends_a_key, fields_of, is_rare, is_telling, names, normal
from ..randomness import BASE64
from ..records import Holder, Key
from ..search import Pattern, either, pattern
from ..slices import bytes_before
from ..spelling import last_cell, plain_before, unwrapped

_WORD = BASE64.translate(None, b"+/")
_NOT_WORD = bytes(set(range(256)) - set(_WORD)) + b"-"
_QUOTES = (b'"', b"'", b"`")
_LONGEST_KEY = 64
_MOST_FILLERS = 8

# A key as JSON and YAML write it. Nothing further back can change what it means.
_SIMPLE_KEY = rb'(?:[^\\]"[\w-]+"|\\"[\w-]+\\+"|  [\w-]+) ?: ?(?:\\*"|[\[{])?'
# A comma or a semicolon may end the key, as in `put("key", "`. A later one has ended its value.
_SEPARATOR = rb"(?:[\\\"'`]*[,;])?(?:[^},;.]|\.\d)*"
# The value has begun already, with characters that were taken for punctuation or for a filler, or a PEM block has.
_BEGUN = rb"\A-----|[\"']\\*(?:[+/-](?!\s*\w)|[\w+/-]+(?:\W*\n[^\"']*|\\*)\Z)"
_BEFORE_VALUE = rb"(?=\s*b?[\"']?\Z)"
_BEFORE_A_LIST = rb"(?=\(\[?\s*\Z| \{)(?: \{\s*\w+:(?= \[\s*\Z))?"
_MAKES_BYTES = rb"\.?\b(?i:" + either(*names(BYTES_MAKERS)) + b")" + _BEFORE_A_LIST
# These are no keys: a closing tag, what opens a fenced block or a here-document, PHP's class of a private property,
# a YAML anchor, what makes bytes of a list, and the last word of a comment that stands before the value.
_NO_KEY = either(
    rb"</\w+>",
    rb"```\w*(?=\r?\n|\Z)",
    rb"<<[~-]?[A-Z_]*(?=\r?\n|\Z)",
    rb"(?<=: )&\w+(?=\s)",
    _MAKES_BYTES,
    rb':"[\w\\]+"(?=:private)',
    rb"#[^\n\"':=]*(?=\n)" + _BEFORE_VALUE,
    rb"/(?:/[^\n\"':=]*(?=\n)|\*[^\n]*\*/)" + _BEFORE_VALUE,
)
_ENDS_IN_PADDING = rb"=(?<=[\w+/-]{%d}=)=?\s+\Z" % SHORTEST_BLOB  # The line before is a run, and assigns nothing.
_GATEWAY = either(*(Pattern(*prefix).expression() for prefix in GATEWAY_PREFIXES)) + rb"\Z"
# A dot or, in MessagePack, the marks of a map and of its first key. A database's log holds those unparsed.
_JOINS_A_PARENT, _LONGEST_JOINT = rb"(?:\.|(?<=\w)[\x81-\x8f][\xa1-\xbf])\Z", 2
_ELEMENT = rb"<([\w:-]+)\s[^<>]*\Z"


def key_before(text: bytes, start: int, extra_keys: tuple[str, ...]) -> Key:
    near = bytes_before(text, start, _LONGEST_KEY)
    opening = len(near.rstrip(b'\\": [{').rstrip(_WORD)) - 2
    if opening >= 0 and (key := _simple_key(near[opening:], extra_keys)):
        return key
    return _key_in(plain_before(text, start), extra_keys)


@lru_cache(maxsize=512)  # The versions of a file repeat most of their text.
def _key_in(before: bytes, extra_keys: tuple[str, ...]) -> Key:
    before = pattern(_NO_KEY).sub(b"", before)
    key = _last_key(before, extra_keys)
    if b"\n" in before and _may_be_split(before, key, extra_keys):
        joined = _last_key(unwrapped(last_cell(before)), extra_keys)  # A line break may have split it.
        if joined.fields:
            return joined
    return key


@lru_cache(maxsize=1024)
def _simple_key(before: bytes, extra_keys: tuple[str, ...]) -> Key | None:
    """A file repeats the same few keys, so they are read once."""
    if not pattern(_SIMPLE_KEY).fullmatch(before) or _is_filler(before[2:].strip(b'\\": [{')):
        return None
    return _last_key(before, extra_keys)


def _may_be_split(before: bytes, key: Key, extra_keys: tuple[str, ...]) -> bool:
    quote = key.separator.lstrip(b"\\")[:1]
    if quote in _QUOTES and not before[: before.rfind(key.name)].endswith(quote):
        return True  # It has a closing quote, and no opening one.
    return not key.fields and (not key.is_real or b"\n" in key.separator or ends_a_key(key.name, extra_keys))


def _last_key(before: bytes, extra_keys: tuple[str, ...]) -> Key:
    """What the plain text `before` says of the value that follows it."""
    gateway = before[-1:] in b";#:" and pattern(_GATEWAY).search(before)
    before = before[: gateway.start()] if gateway else before.removesuffix(BYTES_PREFIX)
    rest, name, separator = _split(before)
    is_attribute = separator[-1:] == b">" and not is_telling(fields_of(name, extra_keys))
    if is_attribute and (element := pattern(_ELEMENT).search(before[:-1])):
        rest, name, separator = before[: element.start(1)], element[1], before[element.end(1) :]
    holder = _holder(rest, separator)
    if not _separates(separator) or (b"\n" in separator and pattern(_ENDS_IN_PADDING).search(before)):
        name = b""
    # Logs and headings write a key as two words.
    two_words = rest[len(rest[:-1].rstrip(_WORD)) :] + name if rest.endswith(b" ") and name else name
    if is_rare(fields_of(two_words, extra_keys)) and not is_rare(fields_of(name, extra_keys)):
        name = two_words
    is_real = bool(name) and (_is_real(rest, separator) or before.startswith(b"--", len(rest)))  # Or an option.
    return Key(name, fields_of(name, extra_keys), separator, holder, _parent(rest), is_real, bool(gateway))


def _split(before: bytes) -> tuple[bytes, bytes, bytes]:
    """What precedes the last word that is no filler, that word, and what follows it."""
    rest, nearest = before, None
    for _ in range(_MOST_FILLERS):
        through_word = rest.rstrip(_NOT_WORD)
        rest = through_word.rstrip(_WORD)
        name, separator = through_word[len(rest) :].lstrip(b"-")[-_LONGEST_KEY:], before[len(through_word) :]
        if nearest and not (name and _separates(separator)):
            break  # So the filler was a key itself.
        if not _is_filler(name) or (len(name) <= 2 and name.isalpha() and separator[:1].isspace()):
            return rest, name, separator
        nearest = rest, name, separator
    return nearest or (before, b"", b"")


def _is_filler(word: bytes) -> bool:
    """A number is one too: a length, an index, a byte in hex, or a line's number such as `L12`."""
    return normal(word) in names(FILLERS) or bool(pattern(rb"0x|x[\da-f]{2}\Z|L?\d+\Z").match(word))


def _separates(separator: bytes) -> bool:
    """Whether the word before `separator` can be the key of the value after it."""
    return bool(separator and pattern(_SEPARATOR).fullmatch(separator)) and not pattern(_BEGUN).search(separator)


def _is_real(rest: bytes, separator: bytes) -> bool:
    """A word in a sentence is no key, even with a colon after it."""
    if separator.strip() == b":":
        return not (rest.endswith(b" ") and rest[-2:-1].isalpha())
    is_argument = rest.rstrip(b"\\\"'").endswith((b"(", b"name="))  # As in `put("key", "`, or a form's part.
    return is_argument or bool(pattern(rb"[:=>(\t|]").search(separator))


def _holder(rest: bytes, separator: bytes) -> Holder:
    if separator[-1:] in _QUOTES or (separator == b":" and rest[-1:] in _QUOTES):
        return "string"
    last_line, newline, _ = separator.rpartition(b"\n")
    if newline and b":" in last_line and last_line.rstrip(b"-+2\r ")[-1:] in (b"|", b">"):
        return "block"
    return "string" if newline and last_line.rstrip()[-1:] in _QUOTES else "nothing"


def _parent(rest: bytes) -> bytes:
    if joint := pattern(_JOINS_A_PARENT).search(rest, max(0, len(rest) - _LONGEST_JOINT)):
        return rest[len(rest[: joint.start()].rstrip(_WORD)) : joint.start()]
    element = pattern(_ELEMENT).search(rest) if b"<" in rest else None
    return b"<" + element[1] if element else b""
