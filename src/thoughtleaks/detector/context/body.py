"""Base64 or hex that is a wrapper around a text or a container. Only its shape and place tell."""

import re
from itertools import islice
from typing import Literal

from ..catalog import bodies
from ..catalog.lookalikes import MEDIA_FORMATS
from ..catalog.sizes import OPAQUE_RUN, SHORTEST_PIECE
from ..lookup import has_envelope
from ..read.chunks import SPELLS_TEXT, chunks_from
from ..records import Body, Key, Span, Value
from ..search import either, pattern
from ..slices import bytes_after, bytes_before
from ..spelling import HEX
from ..view import View

_START = 64  # Characters, which show the shape of a body.
_EVENT_LENGTHS = 16  # Characters before the first header of an event stream.
_NEAR = 300  # Bytes from a body to its declaration.
_NEAR_KEY = 40
_YAML_LINE = 80  # Characters. A body's last line is no part of it if an ellipsis cuts that line.

_THEN_VALUE = rb"""[\\"']*\s*[:=][\s\\"'|>+\[-]*\Z"""
_AFTER_YAML_TAG = bodies.YAML_TAG + rb"""[\\"']*\Z"""
_AFTER_DECLARING_KEY = either(bodies.DECLARING_KEYS) + _THEN_VALUE
_AFTER_BODY_KEY = either(bodies.BODY_KEYS) + _THEN_VALUE
_OTHER_OBJECT = rb"[{}]|\n *- "

MESSAGE_REACH = 16 * 1024  # From a body to the headers of its request or response.
_MESSAGE = rb"""(?i)(?<![\w-])(?:request|response)s?["']?: *[\r\n{]|\n *- body:"""
# It starts with a byte that has no letter case, and so is quick to search for.
_CODING = rb"-(?i:encoding(?<=%s)%s(%s)\b)" % (bodies.CODING_HEADER, bodies.HEADER_VALUE, bodies.CODINGS)


def body_at(view: View, key: Key, value: Value) -> Body | None:
    """The body that starts with `value`, with the later chunks of its stream."""
    start = value.core[:_START]
    if start.startswith(MEDIA_FORMATS):  # These hold no text.
        return None
    kind = _declared_kind(view)
    if not kind and not _is_undeclared_body(view, value):
        return None
    coding = _coding(view, start)
    chunks = chunks_from(view.text, key, value, is_text=_starts_a_text(start))
    # Other binary data, such as protobuf, comes as whole messages.
    is_stream = bool(coding) or _has_shape(start)
    read = list(chunks if is_stream else islice(chunks, 1))
    if kind:
        is_excerpt = kind == "yaml-binary" and _is_an_excerpt(view._replace(end=read[-1].end))
        return Body(kind, read, True, is_excerpt, coding)
    is_hex = all(pattern(HEX).fullmatch(chunk.core) for chunk in read)
    return Body("hex" if is_hex else "base64", read, False, False, coding)


def _is_undeclared_body(view: View, value: Value) -> bool:
    return _looks_like_a_body(view, value) or _is_compressed_response(view)


def _looks_like_a_body(view: View, value: Value) -> bool:
    start, first = value.core[:_START], value.pieces[0]
    if has_envelope(start) or view.text.startswith(b".e", view.end):  # A blob, or the header of a JSON web token.
        return False
    is_noticed = first[1] - first[0] >= OPAQUE_RUN or start.startswith(bodies.NOTICED_STARTS)
    return is_noticed and _has_shape(start)


def _has_shape(start: bytes) -> bool:
    if start.startswith(bodies.CONTAINER_STARTS) or start.startswith(bodies.EVENT_HEADERS, _EVENT_LENGTHS):
        return True
    return _starts_a_text(start) or bool(pattern(bodies.HEX_CONTAINER).match(start))


def _starts_a_text(start: bytes) -> bool:
    return start.startswith(bodies.TEXT_STARTS) or bool(pattern(SPELLS_TEXT).match(start))


def _declared_kind(view: View) -> Literal["yaml-binary", "base64"] | None:
    written = bytes_before(view.text, view.start, _NEAR) + bytes_after(view.text, view.end, _NEAR)
    if b"binary" in written and pattern(_AFTER_YAML_TAG).search(view.before(_NEAR)):
        return "yaml-binary"
    may_be_declared = b"base64" in written.lower() or view.start <= _NEAR  # One declaration is a text's first key.
    return "base64" if may_be_declared and _is_declared_base64(view) else None


def _is_declared_base64(view: View) -> bool:
    before, after = view.before(_NEAR).lower(), view.after(_NEAR).lower()
    if pattern(_AFTER_DECLARING_KEY).search(before):
        return True
    own_object = pattern(_OTHER_OBJECT).split(before)[-1] + pattern(_OTHER_OBJECT).split(after)[0]
    return bool(pattern(bodies.BASE64_SIBLING).search(own_object) and pattern(_AFTER_BODY_KEY).search(before))


def _is_compressed_response(view: View) -> bool:
    """Brotli and raw deflate have no first bytes to be known by."""
    text, start, end = view
    if end - start < OPAQUE_RUN or not pattern(_AFTER_BODY_KEY).search(bytes_before(text, start, _NEAR_KEY)):
        return False
    return bool(in_message(text, (start, end), _CODING))


def _coding(view: View, start: bytes) -> str | None:
    """The Content-Encoding of the body's message, unless its first characters say what it is."""
    if _starts_a_text(start) or start.startswith(bodies.GZIP_STARTS):
        return None
    headers = in_message(view.text, (view.start, view.end), _CODING)
    return headers[0][1].decode().lower() if headers else None


def _is_an_excerpt(view: View) -> bool:
    """Whether a string quotes the body's lines, as a transcript does a cassette's, and has no more of them."""
    if not bytes_before(view.text, view.start, _NEAR).rstrip().endswith(b"\\n"):
        return False
    rest_of_string = pattern(rb'(?<!\\)"').split(bytes_after(view.text, view.end, _NEAR))[0]
    return sum(map(len, pattern(rb"[\w+/]{%d,}" % SHORTEST_PIECE).findall(rest_of_string))) <= _YAML_LINE


def in_message(text: bytes, body: Span, header: bytes) -> list[re.Match[bytes]]:
    """The matches of `header` in the request or response that the body belongs to."""
    start, end = body
    low, high = max(0, start - MESSAGE_REACH), end + MESSAGE_REACH
    found = [*pattern(header).finditer(text, low, start), *pattern(header).finditer(text, end, high)]
    if not found:
        return []
    for earlier in pattern(_MESSAGE).finditer(text, low, start):
        low = earlier.start()
    if following := pattern(_MESSAGE).search(text, end, high):
        high = following.start()
    return [one for one in found if low <= one.start() < high]
