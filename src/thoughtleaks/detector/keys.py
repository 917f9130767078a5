"""The key that a value stands under, read from the text before it."""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

from .fields import FIELDS, Field
from .runs import Hold
from .seeds import DIGITS, LOWER, UPPER
from .spelling import either, last_cell, pattern, plain, unwrapped

THOUGHT_INFIX = b"__thought__"  # LiteLLM hides a signature in a tool call's id, after this.
LOOKBACK = 200

_WORD = UPPER + LOWER + DIGITS + b"_-"
_NOT_WORD = bytes(set(range(256)) - set(_WORD)) + b"-"
_STATEMENT = bytes(byte if byte in _WORD else ord("\n" if byte in b"\n,;{}\"'`" else " ") for byte in range(256))
# Words that source code and serialisers put between a key and its value.
_FILLERS = frozenset(
    b"b r u f rb br binary str string stringvalue value byte bytes some ptr new snapshot optional".split()
)
_QUOTE_MARKS = (b'"', b"'", b"`")
_QUOTES = rb"[\\\"'`]*"
_SEPARATOR = either(
    rb"(?:\\*[\"']\])?(?:\[\]|[^]}),;.{])*",  # `"key": "`, `key=b'`, `["key"] = "`, `<key>`, `key: |`
    _QUOTES + rb",[^]}),;.{]*(?:\{[^]}),;.{]*)?",  # `put("key", "`, `"key", "value": {"stringValue": "`
)
# A string's tag and length in a pickle or MessagePack. The last byte may have joined the run.
_FRAMING = rb"(?s)(?<=[a-z])" + either(rb"(?:\x94|q.)(?:X...\0|\x8c.?)", rb"\xd9.?|\xda..?|\xdb\0...?") + rb"\Z"
_GATEWAY = either(
    rb"litellm_(?:enc|turn_settings):[^;\s]*;\Z",
    rb"(?:claude|anthropic|gemini|google|openai|gpt|codex)#\Z",  # CLIProxyAPI.
    rb"openrouter\.reasoning:\Z",
)
_COLLECTION = rb"(?i)([\w-]*signatures_*)" + _QUOTES + rb"\s*(?::|=>?)"


class Place(NamedTuple):
    key: bytes = b""  # As written.
    fields: tuple[Field, ...] = ()
    lead: bytes = b""  # Plain text up to the value.
    separator: bytes = b""
    vouched: bool = False  # A gateway's prefix says what the value is.
    listed: bool = False  # The value is one item of the key's list or map.
    hold: Hold = "nothing"


@lru_cache(maxsize=1024)
def _hold(separator: bytes) -> Hold:
    if separator[-1:] in _QUOTE_MARKS:
        return "string"
    head, newline, _ = separator.partition(b"\n")
    if newline and head.rstrip(b"-+2\r ")[-1:] in (b"|", b">") and b":" in head:
        return "block"
    return "string" if newline and head.rstrip()[-1:] in _QUOTE_MARKS else "nothing"


@lru_cache(maxsize=1024)
def normal(name: bytes) -> bytes:
    return name.lower().translate(None, b"_-")


@lru_cache(maxsize=4096)
def fields_of(key: bytes, extra_keys: tuple[str, ...] = ()) -> tuple[Field, ...]:
    """The entries for `key`. One that needs no support stands alone."""
    name = normal(key)
    found = [
        field
        for known, is_suffix, field in _known_keys(extra_keys)
        if (name == known or (is_suffix and name.endswith(known))) and (known != b"thought" or key == THOUGHT_INFIX)
    ]
    return tuple([field for field in found if field.otherwise == "nothing"][:1] or dict.fromkeys(found))


@lru_cache(maxsize=8)
def _known_keys(extra_keys: tuple[str, ...]) -> list[tuple[bytes, bool, Field]]:
    """Each name, whether longer keys may end with it, and its entry."""
    extra = (Field("encrypted-reasoning", None, key, (), otherwise="nothing") for key in extra_keys)
    keys = ((key, field) for field in (*extra, *FIELDS) for key in field.keys.encode().split())
    return [(normal(key.lstrip(b"*")), key.startswith(b"*"), field) for key, field in keys]


def lead_of(data: bytes, start: int) -> bytes:
    """Enough plain text before `start` to hold a key, however noisy its spelling is."""
    reach = LOOKBACK
    while True:
        lead = plain(data[max(0, start - reach) : start])
        if start <= reach or reach > 8192 or len(lead.translate(None, b"\\ \xe2\x94\x80\x81\x82")) >= 80:
            return lead
        reach *= 4


def plain_place(data: bytes, start: int, extra_keys: tuple[str, ...]) -> Place | None:
    """The place of a value that follows its key as in JSON or YAML. A file repeats the same few."""
    before = data[max(0, start - 64) : start]
    key_start = len(before.rstrip(b'\\": ').rstrip(_WORD))
    return _plain_place(before[key_start - 1 :], extra_keys) if key_start else None


@lru_cache(maxsize=256)
def _plain_place(lead: bytes, extra_keys: tuple[str, ...]) -> Place | None:
    if not pattern(rb'(?:"[\w-]+\\*"| [\w-]+): ?\\*"?').fullmatch(lead):
        return None
    place = _place_of(lead, extra_keys)
    return place if place.fields else None


def place_of(lead: bytes, extra_keys: tuple[str, ...]) -> Place:
    """What the plain text `lead` says of the value that follows it."""
    place = _place_of(lead, extra_keys)
    if b"\n" in lead and (_is_cut(place) if place.fields else _may_be_cut(place)):
        joined = _place_of(unwrapped(last_cell(lead)), extra_keys)
        if joined.fields:
            return joined
    return place


def _may_be_cut(place: Place) -> bool:
    """Whether a line break stands in or just after the key, or the last word is a margin's."""
    if place.separator.lstrip(b"\\\"'")[:1] == b":" and b"\n" not in place.separator and not _ends_a_key(place.key):
        return _is_cut(place) or (b"ure" in place.lead and b"__" in place.lead)
    return b"\n" in place.lead[-(len(place.separator) + len(place.key) + 100) :]


@lru_cache(maxsize=1024)
def _ends_a_key(word: bytes) -> bool:
    return any(name.endswith(normal(word)) for name, _, _ in _known_keys(()))


def _is_cut(place: Place) -> bool:
    """Whether the key has a closing quote, but no opening one."""
    if place.separator.lstrip(b"\\")[:1] not in (b'"', b"'"):
        return False
    before = place.lead[: place.lead.rfind(place.key)]
    return not before.endswith(place.separator.lstrip(b"\\")[:1])


def _place_of(lead: bytes, extra_keys: tuple[str, ...]) -> Place:
    gateway = lead[-1:] in (b";", b"#", b":") and pattern(_GATEWAY).search(lead)
    if gateway:
        lead = lead[: gateway.start()]
    if (not lead[-6:].isascii() or lead.endswith(b"\0")) and (
        framing := pattern(_FRAMING).search(lead, max(0, len(lead) - 8))
    ):
        lead = lead[: framing.start()] + b"="
    rest, key, separator = lead, b"", b""
    for _ in range(5):
        through_word = rest.rstrip(_NOT_WORD)
        separator = rest[len(through_word) :] + separator
        rest = through_word.rstrip(_WORD)
        key = through_word[len(rest) :].lstrip(b"-")[-64:]
        if normal(key) not in _FILLERS or (len(key) < 3 and separator.lstrip(b"\\")[:1].isspace()):
            break
    if separator[-1:] == b">" and (tag := pattern(rb"<([\w:-]+) [^<>]*>\Z").search(lead)):
        key, separator = tag[1], b">"
    if separator == b":" and key.startswith(b"litellm_"):  # A prefix, inside the value's own quotes.
        separator = rest[-1:]
    fields = fields_of(key, extra_keys) if _separates(separator) else ()
    is_item = may_name_collection(lead) and pattern(rb"[,\[:]|\n *- ").search(separator)
    other = _collection(lead) if is_item and not _holds_symbols(separator) else None
    listed = bool(other and fields_of(other, extra_keys))
    if not fields and not listed and (separator[-1:] in _QUOTE_MARKS or rest.endswith(b"&")):
        other = _named_in_statement(lead, extra_keys)
    if other and fields_of(other, extra_keys):
        key, fields = other, fields_of(other, extra_keys)
    return Place(key, fields, lead, separator, bool(gateway), listed, _hold(separator))


@lru_cache(maxsize=1024)
def _separates(separator: bytes) -> bool:
    return bool(pattern(_SEPARATOR).fullmatch(separator)) and not _holds_symbols(separator)


def _holds_symbols(separator: bytes) -> bool:
    """Whether the value has already begun, with base64 symbols that no word is made of."""
    return bool(pattern(rb"[\"']\\*[+/-](?!\s*\w)").search(separator))


def _named_in_statement(lead: bytes, extra_keys: tuple[str, ...]) -> bytes | None:
    """A telling key with code before its value: `KEY: Final = decode("`, `expect(a.key).toBe("`, `key: &anchor `."""
    code = lead.rstrip(b"\\\"'`")[-80:].translate(_STATEMENT).rpartition(b"\n")[2]
    for word in code.split() if len(code) > 12 else ():
        if any(field.otherwise == "nothing" for field in fields_of(word, extra_keys)):
            return word
    return None


def may_name_collection(text: bytes) -> bool:
    return b"ignatures" in text or b"IGNATURES" in text


def _collection(lead: bytes) -> bytes | None:
    """The key of a list or map of signatures that is still open at the end of `lead`."""
    opened = list(pattern(_COLLECTION).finditer(lead))
    if not opened:
        return None
    key = opened[-1]
    items = lead[key.end() :]
    if items.lstrip()[:1] in (b"[", b"{"):
        return None if b"]" in items or b"}" in items else key[1]
    column = key.start() - lead.rfind(b"\n", 0, key.start()) - 1
    first, *lines = items.split(b"\n")
    inside = all(line[: column + 1].isspace() or line[column : column + 2] == b"- " for line in lines)
    return key[1] if lines and inside and not first.strip() else None
