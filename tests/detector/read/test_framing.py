"""In binary data, the length before a value says where it ends."""

import json

import pytest
from found import found
from make import blob, event, fingerprint, payloads, placeholder

from thoughtleaks import ThoughtleaksError, detect, scrub_bytes
from thoughtleaks.detector import Finder, Search, Traffic
from thoughtleaks.detector.read.framing import frame_of

KEY = b"\0\1thought_signature"


def varint(size):
    return bytes([size] if size < 128 else [size & 127 | 128, size >> 7])


# By name: the header for a length, the longest that it can state, and how many letters may follow the value.
HEADERS = {
    "pickle": (lambda size: b"\x8c" + bytes([size]), 255, 9),
    "messagepack 8": (lambda size: b"\xd9" + bytes([size]), 255, 9),
    "messagepack 16": (lambda size: b"\xda" + size.to_bytes(2, "big"), 65_535, 9),
    "java": (lambda size: b"\x7f" + size.to_bytes(2, "big"), 65_535, 2),
    "protobuf": (lambda size: b"\x12" + varint(size), 16_383, 2),
    "little-endian 32": (lambda size: b"\2" + size.to_bytes(4, "little"), 2**32, 2),
}


def extents(data):
    matches = Finder(Search(), Traffic()).matches([data])
    return [(data[one.start : one.end].decode(), one.value.framing) for one in matches if one.verdict.rule]


@pytest.mark.parametrize("header", HEADERS)
def test_a_length_confirms_the_extent_of_a_blob_whatever_follows_it(header):
    write, longest, most_glued = HEADERS[header]
    for size in (50, 52, 72, 124, 127, 128, 132, 255, 256, 323, 448, 1140, 5204, 16_380, 70_004):
        value = blob("GEMINI", size)
        for glued in (0, 1, most_glued) if size <= longest else ():
            data = KEY + write(size) + value.encode() + b"B" * glued + b"\0"
            assert extents(data) == [(value, "confirmed")], (size, glued)
            assert found(data) == [("thought-signature", fingerprint(value))]


@pytest.mark.parametrize("stated", [12, 400, 444, 448, 700])
def test_a_length_that_does_not_fit_confirms_nothing(stated):
    value = blob("GEMINI", 447)
    data = KEY + b"\2" + stated.to_bytes(4, "little") + value.encode() + b"\0"
    assert extents(data) == [(value, "unconfirmed")]
    with pytest.raises(ThoughtleaksError, match="binary"):
        scrub_bytes(event(data))


def test_a_quoted_value_in_binary_data_ends_at_its_quote():
    def payload(value):
        return b"\1\2" + json.dumps({"thoughtSignature": value}).encode()

    value = blob("GEMINI")
    assert extents(payload(value)) == [(value, "text")]
    assert list(payloads(scrub_bytes(event(payload(value))))) == [payload(placeholder(value))]


@pytest.mark.parametrize(
    ("before", "is_text"),
    [(b"\2" + b" " * 20, False), (b"\xff", False), (b"\xff ", False), (b"\2" + b" " * 40, True), ("é ".encode(), True)],
)
def test_a_run_is_no_bare_blob_straight_after_bytes_that_are_no_text(before, is_text):
    assert bool(detect(b" " * 99 + before + blob("RANDOM").encode())) == is_text


@pytest.mark.parametrize(
    ("header", "size", "start"),
    [
        (b"\x8c\x8f", 0x8F, 2),
        (b"\xda\x01\x8f", 0x18F, 3),
        (b"\x74\x01\x8f", 0x18F, 3),
        (b"\x8f\x03", 0x18F, 2),
        (b"\x8f\x01\x01\x00", 0x1018F, 4),
        (b"\x8f\x01\x00\x01", 0x100018F, 4),
    ],
)
@pytest.mark.parametrize("padding", [0, 1, 2])
def test_where_a_header_starts_and_what_it_announces(header, size, start, padding):
    for before in (b"", b"\xff" * 9):
        text, first = before + header + b"a" * (size - padding) + b"=" * padding + b"\0", len(before + header)
        assert frame_of(text, (first, first + size - padding)) == (first - start, (first, first + size))


@pytest.mark.parametrize(
    ("parent", "key", "rule"),
    [
        (b"extras", b"signature", "thought-signature"),
        (b"reasoningText", b"signature", "thinking-signature"),
        (b"redactedContent", b"data", "redacted-thinking"),
        (b"commit", b"signature", None),
    ],
)
@pytest.mark.parametrize("keys_in_map", [1, 15])
def test_the_first_key_of_a_messagepack_map_has_its_parent(parent, key, rule, keys_in_map):
    value = blob("RANDOM", 72)
    names = bytes([0xA0 + len(parent)]) + parent + bytes([0x80 + keys_in_map, 0xA0 + len(key)]) + key
    data = b"\0\1\xa4text\xa3Hi." + names + b"\xd9\x48" + value.encode() + b"\xa2id\xc0"
    assert found(data) == ([(rule, fingerprint(value))] if rule else [])
