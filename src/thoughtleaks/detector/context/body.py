"""Base64 or hex that is a wrapper around a text or a container. Only its shape and place tell."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Literal

from ..catalog import bodies
from ..catalog.lookalikes import MEDIA_FORMATS
from ..catalog.sizes import LONGEST_RUN, OPAQUE_RUN, SHORTEST_BLOB, SHORTEST_PIECE
from ..lookup import has_envelope
from ..read.pieces import piece_end
from ..read.wrapping import read_value
from ..records import Body, Key, Span, Value
from ..search import either, pattern
from ..slices import bytes_after, bytes_before
from ..spelling import HEX, QUOTE, plain

_SPELLS_TEXT = either(bodies.BASE64_TEXT, bodies.HEX_TEXT)

_THEN_VALUE = rb"""[\\"']*\s*[:=][\s\\"'|>+\[-]*\Z"""
_START = 64  # Characters, which show the shape of a body.
_EVENT_LENGTHS = 16  # Characters before the first header of an event stream.
_TEXT_SAMPLE = 40  # As many characters as `_SPELLS_TEXT` needs.
_NEAR = 300  # Bytes from a body to its declaration.
_NEAR_KEY = 40
_CHUNK_REACH = 400  # Bytes from one chunk of a stream to the key of the next.
_SAME_STREAM = rb"[^\]:]*(?::[^\]:]*){0,4}"  # A chunk's object may hold its time, but no headers.
# In a list of strings, in a list of pairs with a time, and in YAML.
_NEXT_ITEM = either(
    rb"""\\*["'],(?:\s|\\+n)*\\*["'](?![\w-]*\\*["']:)""",
    rb'"\s*\],\s*\[\s*[\d.]+,\s*"',
    rb"""["']?\r?\n *- (?:!!binary \|\s+)?["']?""",
)
_YAML_LINE = 80  # Characters. A body's last line is no part of it if an ellipsis cuts that line.

MESSAGE_REACH = 16 * 1024  # From a body to the headers of its request or response.
_MESSAGE = rb"""(?i)(?<![\w-])(?:request|response)s?["']?: *[\r\n{]|\n *- body:"""
_CODING = rb"-(?i:encoding(?<=%s)%s(%s)\b)" % (bodies.CODING_HEADER, bodies.HEADER_VALUE, bodies.CODINGS)


def body_at(text: bytes, key: Key, value: Value) -> Body | None:
    """The body that starts with `value`, with the later chunks of its stream."""
    first, start = value.pieces[0], value.core[:_START]
    if has_envelope(start) or start.startswith(MEDIA_FORMATS) or text.startswith(b".e", value.end):
        return None  # A blob, a picture, or the header of a JSON web token.
    is_text = bool(pattern(_SPELLS_TEXT).match(start)) or start.startswith(bodies.TEXT_STARTS)
    has_shape = is_text or _starts_a_container(start)
    is_noticed = first[1] - first[0] >= OPAQUE_RUN or start.startswith(bodies.NOTICED_STARTS)
    span = first[0], value.end
    kind = _declared_kind(text, span)
    if not (kind or (is_noticed and has_shape) or _is_compressed_response(text, span)):
        return None
    codings = [] if is_text or start.startswith(bodies.GZIP_STARTS) else in_message(text, span, _CODING)
    # Other binary data, such as protobuf, comes as whole messages.
    chunks = list(islice(_chunks(text, key, value, is_text=is_text), None if has_shape or codings else 1))
    is_hex = not kind and all(pattern(HEX).fullmatch(chunk.core) for chunk in chunks)
    coding = codings[0][1].decode().lower() if codings else None
    is_excerpt = kind == "yaml-binary" and _is_an_excerpt(text, (span[0], chunks[-1].end))
    return Body("hex" if is_hex else kind or "base64", chunks, kind is not None, is_excerpt, coding)


def _is_an_excerpt(text: bytes, body: Span) -> bool:
    """Whether a string quotes the body's lines, as a transcript does a cassette's, and has no more of them."""
    if not bytes_before(text, body[0], _NEAR).rstrip().endswith(b"\\n"):
        return False
    rest = pattern(rb'(?<!\\)"').split(bytes_after(text, body[1], _NEAR))[0]
    return sum(map(len, pattern(rb"[\w+/]{%d,}" % SHORTEST_PIECE).findall(rest))) <= _YAML_LINE


def _starts_a_container(start: bytes) -> bool:
    is_marked = start.startswith(bodies.CONTAINER_STARTS) or start.startswith(bodies.EVENT_HEADERS, _EVENT_LENGTHS)
    return is_marked or bool(pattern(bodies.HEX_CONTAINER).match(start))


def _declared_kind(text: bytes, value: Span) -> Literal["yaml-binary", "base64"] | None:
    before, after = bytes_before(text, value[0], _NEAR), bytes_after(text, value[1], _NEAR)
    if b"binary" in before and pattern(bodies.YAML_TAG + rb"""[\\"']*\Z""").search(plain(before)):
        return "yaml-binary"
    if b"ase64" not in before + after and b"ASE64" not in before + after and value[0] > _NEAR:
        return None
    before = plain(before).lower()
    if pattern(either(bodies.DECLARING_KEYS) + _THEN_VALUE).search(before):
        return "base64"
    boundary = pattern(rb"[{}]|\n *- ")
    own_object = boundary.split(before)[-1] + boundary.split(plain(after).lower())[0]
    is_declared = pattern(bodies.BASE64_SIBLING).search(own_object)
    return "base64" if is_declared and pattern(either(bodies.BODY_KEYS) + _THEN_VALUE).search(before) else None


def _is_compressed_response(text: bytes, value: Span) -> bool:
    """Brotli and raw deflate have no first bytes to be known by."""
    before = bytes_before(text, value[0], _NEAR_KEY)
    is_long = value[1] - value[0] >= OPAQUE_RUN
    return bool(
        is_long and pattern(either(bodies.BODY_KEYS) + _THEN_VALUE).search(before) and in_message(text, value, _CODING)
    )


def _chunks(text: bytes, key: Key, chunk: Value, *, is_text: bool) -> Iterator[Value]:
    """A stream's later chunks are the next items of a list, or the next values of the same key."""
    key, start = Key(key.name, holder=key.holder), chunk.pieces[0][0]
    opening = bytes_before(text, start, _NEAR)
    opening = opening[opening.rfind(key.name) :] if key.name and key.name in opening else b""
    is_open = not chunk.padding and not pattern(rb"(?:\\+n)?" + QUOTE).match(text, chunk.end)
    # Other values are cut at a limit, and do not trust a quote that has no known key.
    is_near_limit = chunk.end - start > LONGEST_RUN // 2
    if is_near_limit or (key.holder == "string" and is_open):
        chunk = read_value(text, (start, piece_end(text, start, len(text))), key, len(text))
    while True:
        yield chunk
        found = text.find(opening, chunk.end, chunk.end + _CHUNK_REACH) if opening else -1
        if item := pattern(_NEXT_ITEM).match(text, chunk.end):
            start = item.end()
        elif found >= 0 and pattern(_SAME_STREAM).fullmatch(text, chunk.end, found):
            start = found + len(opening)
        else:
            return
        chunk = read_value(text, (start, piece_end(text, start, len(text))), key, len(text))
        if not _goes_on(chunk, text, is_text=is_text):
            return


def _goes_on(chunk: Value, text: bytes, *, is_text: bool) -> bool:
    """Whether a neighbour is more of the stream, and not a blob, another stream or a word."""
    core = chunk.core
    if (
        not core
        or core.startswith(bodies.GZIP_STARTS)
        or not pattern(rb"""\\*["'](?!:)|\r?\n|\Z""").match(text, chunk.end)
    ):
        return False
    if len(core) < SHORTEST_BLOB:
        return (len(core) + chunk.padding) % 2 == 0
    last_groups = core[len(core) // 4 * 4 - _TEXT_SAMPLE :]
    return not has_envelope(core) and (
        not is_text or any(pattern(_SPELLS_TEXT).match(part) for part in (core, last_groups))
    )


def in_message(text: bytes, body: Span, header: bytes) -> list[re.Match[bytes]]:
    """The matches of `header` in the request or response that the body belongs to."""
    start, end = body
    low, high = max(0, start - MESSAGE_REACH), end + MESSAGE_REACH
    found = [*pattern(header).finditer(text, low, start), *pattern(header).finditer(text, end, high)]
    if not found:
        return []
    low = max((boundary.start() for boundary in pattern(_MESSAGE).finditer(text, low, start)), default=low)
    following = pattern(_MESSAGE).search(text, end, high)
    return [one for one in found if low <= one.start() < (following.start() if following else high)]
