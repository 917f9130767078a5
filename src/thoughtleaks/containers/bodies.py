"""Base64 that its place in a text declares to be a body: in a cassette, a HAR or an event."""

from __future__ import annotations

import re
from binascii import a2b_base64, b2a_base64
from itertools import pairwise

from ..detector.keys import Place, normal
from ..detector.marks import Body
from ..detector.runs import follow
from ..detector.seeds import BASE64, LONGEST_RUN
from ..detector.spelling import PAD, STRETCH, characters, one_alphabet, pattern, plain
from ..detector.stretches import Span, stretch_end

Patch = tuple[int, int, bytes]

_Q = rb"[\\\"']*"
_YAML_TAG = rb"(?:!!?binary|!<tag:yaml\.org,2002:binary>)\s+(?:[|>][-+\d]*\s+|" + _Q + rb")\Z"
_DECLARING_KEYS = (b"base64string", b"base64body", b"bodybase64", b"base64content")
# Keys that hold a body if a sibling says that it is base64.
_BODY_KEYS = (b"text", b"body", b"string", b"content")
_IS_BASE64 = rb"(?i)(?:encoding" + _Q + rb"\s*[:=]\s*" + _Q + rb"base64|base64_?encoded" + _Q + rb"\s*[:=]\s*true)"
# Polly.js keeps a compressed body as a JSON list of chunks, in a string.
_CHUNKS_OPEN = rb'"text": ?"\[\\"(?=(?:[A-Za-z0-9+/=]{0,64}\\",\\")*\Z)'
_MESSAGE = rb"(?i)(?<![\w-])(?:request|response)s?[\"']?: *[\r\n{]|\n *- body:"
_VALUE = rb"[\"']?(?:[\s:,\[\"'-]|value)*"  # From a header's name to its value, in YAML or a HAR.
_CODING = rb"-(?i:encoding(?<=content-encoding)" + _VALUE + rb"(br|deflate)\b)"
_REACH = 16 * 1024


def claim(data: bytes, first: Span, place: Place, *, in_event: bool) -> Body | None:
    """The body that starts with the stretch `first`, if the text around it declares one."""
    tail = place.lead[-120:]
    if tail.endswith((b'[\\"', b',\\"')) and (chunks := _chunk_list(data, first[0])):
        return chunks
    kind = "yaml-binary" if b"binary" in tail and pattern(_YAML_TAG).search(tail) else "base64"
    key = _key(tail) if kind == "base64" else b""
    certain = (
        kind == "yaml-binary"
        or key in _DECLARING_KEYS
        or (key == b"bytes" and (in_event or b"chunk" in tail[-40:]))
        or (place.key == b"script" and b'id="session-data"' in tail)  # pi's HTML export.
    )
    if not certain and key not in _BODY_KEYS:
        return None
    if first[1] - first[0] > LONGEST_RUN // 2:  # A body is not cut into parts, as other runs are.
        first = first[0], stretch_end(data, first[1], len(data), len(data))
    run = follow(data, first, len(data), place.hold)
    # A HAR may declare its encoding after the text, and so beyond this window. The next one will hold it.
    is_cut = run.end >= len(data) - 8 and len(run.text) > LONGEST_RUN // 2 and b"mimeType" in tail
    if not certain and not is_cut and not _sibling_declares(data, first[0], run.end):
        return None
    return _body(data, kind, run.pieces, run.end, run.text)


def _key(tail: bytes) -> bytes:
    head, colon, rest = tail.rpartition(b":")
    word = head.rstrip(b"\\\"' ")
    return normal(word[len(word.rstrip(BASE64)) :]) if colon and not rest.strip(b"\\\"' \r\n|>+-") else b""


def _sibling_declares(data: bytes, start: int, end: int) -> bool:
    before = pattern(rb"[{}]|\n *- ").split(plain(data[max(0, start - 300) : start]))[-1]
    after = pattern(rb"[{}]|\n *- ").split(plain(data[end : end + 300]))[0]
    return bool(pattern(_IS_BASE64).search(before + b"\n" + after))


def _chunk_list(data: bytes, start: int) -> Body | None:
    opening = pattern(_CHUNKS_OPEN).search(data, max(0, start - 400), start)
    if not opening:
        return None
    pieces, texts, at = [], [], opening.end()
    chunk = pattern(b"(" + STRETCH + PAD + rb'{0,2})(\\",\\")?')
    while found := chunk.match(data, at):
        pieces.append(found.span(1))
        texts.append(characters(found[1]))
        at = found.end()
        if not found[2]:
            break
    cut = at >= len(data)  # By the end of a window; the next one will hold all of it.
    if not cut and not _sibling_declares(data, opening.start(), at):
        return None
    return _body(data, "base64", pieces, at, b"".join(texts))


def _body(data: bytes, kind: str, pieces: list[Span], end: int, text: bytes) -> Body:
    body = Body(pieces, end, text)
    body.kind = kind
    body.coding = None
    # gzip, JSON and events need no header to be known.
    if not text.startswith((b"H4sI", b"eyJ", b"ewo", b"ZGF0YT", b"ZXZlbn")):
        found = _in_message(data, body, _CODING)
        body.coding = found[0][1].decode().lower() if found else None
    return body


def _in_message(data: bytes, body: Body, header: bytes) -> list[re.Match[bytes]]:
    """The matches of `header` in the request or response that the body belongs to."""
    low, high = max(0, body.start - _REACH), body.end + _REACH
    found = [*pattern(header).finditer(data, low, body.start), *pattern(header).finditer(data, body.end, high)]
    if not found:
        return []
    low = max((boundary.start() for boundary in pattern(_MESSAGE).finditer(data, low, body.start)), default=low)
    following = pattern(_MESSAGE).search(data, body.end, high)
    return [one for one in found if low <= one.start() < (following.start() if following else high)]


def opened(text: bytes) -> bytes:
    """The bytes of a body. A list of chunks may have padding after each."""
    segments = one_alphabet(text).split(b"=")
    # One character too many is what a cut leaves, and it holds no whole byte.
    return b"".join(a2b_base64(part[: len(part) - (len(part) % 4 == 1)] + b"==") for part in segments if part)


def patches(data: bytes, body: Body, old: bytes, new: bytes) -> list[Patch]:
    """What puts `new` in the body's place, on lines of the same widths, and corrects its length."""
    text = b2a_base64(new, newline=False)
    pieces = body.pieces
    lines = [characters(data[start:end]) for start, end in pieces]
    if any(b"-" in line or b"_" in line for line in lines):
        text = text.translate(bytes.maketrans(b"+/", b"-_"))
    widths = [len(line) for line in lines[:-1]]
    gaps = [data[left[1] : right[0]] for left, right in pairwise(pieces)]
    output: list[bytes] = []
    at = line = 0
    while at < len(text):
        width = widths[min(line, len(widths) - 1)] if widths else len(text)
        output += (gaps[min(line - 1, len(gaps) - 1)] if line else b"", text[at : at + width])
        at, line = at + width, line + 1
    result = [(body.start, body.end, b"".join(output))]
    if len(new) != len(old):
        # Where a response has no Content-Length, Polly.js records the length of the base64 text.
        for before, after in ((len(old), len(new)), (body.size + -body.size % 4, len(text))):
            length = rb"(?i)(?:content[-_]?length|\"(?:body)?size)" + _VALUE + rb"(%d)\b" % before
            result += [(*found.span(1), b"%d" % after) for found in _in_message(data, body, length)]
    return result
