"""What the stages hand to each other. Offsets count bytes."""

from typing import Literal, NamedTuple

from .catalog.fields import Field

Span = tuple[int, int]
# How a blob is written. A literal is `b'\x12…'`, and numbers are a list with one for each byte.
Form = Literal["base64", "hex", "literal", "numbers"]
Candidate = tuple[int, int, Form]  # A place worth reading: a run, or the first sign of raw bytes.
# What shows how far a value goes: an open quote, a YAML block's indentation, or nothing.
Holder = Literal["string", "block", "nothing"]


class Search(NamedTuple):
    """What to look for in one text."""

    strict: bool = False
    extra_keys: tuple[str, ...] = ()
    name: str = ""  # The file's name, which may declare it encrypted.
    bare_blobs: bool = True  # False where opaque runs are to be expected, as in binary data.
    prefilter: bool = True
    pieces: tuple[bytes, ...] = ()  # Of known blobs. A run that holds one is a candidate.


class Key(NamedTuple):
    """The name that a value stands under."""

    name: bytes = b""
    fields: tuple[Field, ...] = ()  # The catalog's entries for that name.
    separator: bytes = b""  # What stands between the name and the value, as a person sees it.
    holder: Holder = "nothing"
    parent: bytes = b""  # The name before it in a dotted path or in MessagePack, or an attribute's element.
    is_real: bool = False  # It is a key by its punctuation, and not just the word before the value.
    vouched: bool = False  # A gateway's prefix says that the value is a blob.
    collection: Span | None = None  # The list or map through which the key reaches the value.
    labels: bytes = b""  # In a table, the cells that may hold the value's discriminator.


class Value(NamedTuple):
    """A run with its spelling undone."""

    pieces: list[Span]  # Where its characters stand, without the padding.
    end: int  # After the padding.
    core: bytes
    padding: int = 0
    form: Form = "base64"
    doubt: str | None = None  # Why it is not certain which bytes belong to it.
    # In binary data, whether a recorded length or a known blob confirms where it ends.
    framing: Literal["text", "confirmed", "unconfirmed"] = "text"

    @property
    def length(self) -> int:
        return len(self.core) + self.padding


class Verdict(NamedTuple):
    """What a value is. With neither rule, it may still be the copy of a blob."""

    rule: str | None = None
    rule_in_traffic: str | None = None  # The rule instead, should the file show model traffic.
    provider: str | None = None
    field: str | None = None


class Body(NamedTuple):
    """Base64 or hex around a text or a container, for the caller to open."""

    kind: Literal["yaml-binary", "base64", "hex"]
    chunks: list[Value]  # Each was encoded on its own.
    is_declared: bool  # Otherwise only its shape says so.
    is_excerpt: bool  # A string quotes it, and may have left out its end.
    coding: str | None  # The Content-Encoding of the message that it belongs to.
    places: tuple[tuple[int, int], ...] = ()  # The line and column of each chunk.


Last = tuple[Key, int, int]  # The key, start and end of the value that was read last.
Judged = tuple[Value, Verdict | Body]


class Match(NamedTuple):
    """A judged value or a body, at its place in the whole text."""

    start: int
    end: int
    line: int
    column: int
    base: int  # What to add to the offsets in `value` and `body`, which count from their window.
    value: Value
    verdict: Verdict
    fingerprint: str
    length: int  # In characters, with the padding.
    body: Body | None = None
    silenced: bool = False  # Its line has the inline comment.
