"""What `scrub` takes out, `restore` puts back."""

import base64
import gzip
import json
import pickle
import random
import zlib

import make
import pytest
from make import CONTAINERS, SPELLINGS, blob, placeholder, transcript
from round_trip import Trip

from thoughtleaks import ThoughtleaksError, scan_bytes
from thoughtleaks.containers.content import CHUNK

BLOB = blob()
LEAK, CLEAN = transcript(BLOB).encode(), transcript(placeholder(BLOB)).encode()
RAW = random.Random(1).randbytes(120)


def there_and_back(data, name="a"):
    trip = Trip(name)
    clean = trip.scrub(data)
    assert clean != data
    back = trip.restore(clean)
    assert (trip.lacking, trip.scrub(back)) == (0, clean)
    return back


@pytest.fixture
def trip():
    trip = Trip()
    trip.scrub(LEAK)
    return trip


@pytest.mark.parametrize("spelling", sorted(set(SPELLINGS) - {"php", "php-nested", "yaml-folded"}))
def test_a_text_comes_back_byte_for_byte(spelling):
    for width in range(60, 90, 7):
        items = [
            make.thinking(blob("CLAUDE", 300, width), "x" * width),
            {"type": "reasoning", "encrypted_content": blob("OPENAI", 200, width)},
            {"thoughtSignature": "++/+" + blob("RANDOM", 100, width)},
        ]
        data = SPELLINGS[spelling](json.dumps({"role": "assistant", "content": items}), width).encode()
        try:
            assert there_and_back(data) == data
        except ThoughtleaksError as error:
            assert "cannot be scrubbed" in str(error)
            assert width > 60


@pytest.mark.parametrize("cut", range(1, 60))
@pytest.mark.parametrize("margin", ["", "# ", "worker A | "])
def test_a_line_may_end_anywhere_in_a_placeholder(trip, cut, margin):
    def wrapped(value):
        return f'{margin}"signature": "{value[:cut]}\n{margin}{value[cut:]}"\n'.encode()

    assert trip.restore(wrapped(placeholder(BLOB))) == wrapped(BLOB)


@pytest.mark.parametrize(
    "escapes",
    [("\\u002b", "\\u002f"), ("%2b", "%2F"), ("&plus;", "&sol;"), ("&#043;", "&#x2f;"), ("&amp;#43;", "%252f")],
)
def test_each_escape_comes_back_as_it_was(escapes):
    data = LEAK.replace(b"+", escapes[0].encode()).replace(b"/", escapes[1].encode())
    assert there_and_back(data) == data


def test_each_copy_of_a_blob_gets_its_own_spelling():
    data = (make.dotnet(LEAK.decode()) + SPELLINGS["percent"](LEAK.decode(), 0) + "\n").encode() + LEAK
    assert there_and_back(data) == data


@pytest.mark.parametrize(
    "text",
    [
        f"Part(thought_signature={RAW!r})",
        json.dumps(f"Part(thought_signature={RAW!r})"),
        f"Part(thought_signature={RAW[:50]!r}\n    {RAW[50:]!r})",
        json.dumps({"thought_signature": RAW.hex()}),
        json.dumps({"type": "thinking", "signature": RAW.hex().upper()}),
        json.dumps({"thought_signature": list(RAW)}, indent=1),
        json.dumps({"thought_signature": dict(enumerate(RAW))}),
        json.dumps({"thought_signature": [byte - 128 for byte in RAW]}),
        "ThoughtSignature: []byte{" + ", ".join(map(hex, RAW)) + "}",
        json.dumps({"id": "call_1__thought__" + blob("GEMINI"), "role": "tool"}),
    ],
    ids=range(10),
)
def test_every_form_comes_back(text):
    assert there_and_back(text.encode()) == text.encode()


@pytest.mark.parametrize("width", [25, 28, 61])
def test_wrapped_hex_comes_back(width):
    def wrapped(data):
        return b"\n".join(make.lines(data, width))

    trip, data = Trip(), json.dumps({"thought_signature": RAW.hex()}).encode()
    assert trip.restore(wrapped(trip.scrub(data))) == wrapped(data)


@pytest.mark.parametrize("kind", CONTAINERS)
def test_a_container_comes_back_with_its_content(kind):
    _, wrap, unwrap = CONTAINERS[kind]
    assert unwrap(there_and_back(wrap(LEAK))) == LEAK


def test_a_compressed_body_keeps_the_width_of_its_lines():
    def cassette(value):
        return make.cassette(zlib.compress(transcript(value).encode()), "deflate")

    long, trip = blob(length=4000), Trip()
    assert trip.scrub(cassette(long)) == cassette(placeholder(long))
    assert trip.restore(cassette(placeholder(long))) == cassette(long)


def test_raw_bytes_come_back_though_the_vault_has_the_other_alphabet():
    trip, columns = Trip(), {"thought_signature": [RAW]}
    trip.scrub(json.dumps({"thought_signature": base64.urlsafe_b64encode(RAW).decode()}).encode())
    assert make.parquet_table(trip.restore(trip.scrub(make.parquet(columns)))).to_pydict() == columns


def test_encodings_and_tables_come_back():
    utf16 = LEAK.decode().encode("utf-16")
    assert there_and_back(utf16) == utf16
    columns = {"thought_signature": [RAW, None], "message": [LEAK.decode(), "plain"]}
    assert make.parquet_table(there_and_back(make.parquet(columns))).to_pydict() == columns
    assert make.arrow_table(there_and_back(make.arrow(columns))).to_pydict() == columns
    assert pickle.loads(there_and_back(pickle.dumps(columns), "a.pkl")) == columns


def test_a_blob_in_a_binary_message_comes_back():
    message = b"\x0a\xc0\x03" + BLOB.encode() + b"A\x00\x00"
    data = LEAK + make.har(message)
    assert there_and_back(data) == data


def test_a_placeholder_that_the_vault_lacks_is_left_and_counted(trip):
    other = transcript(placeholder(blob(seed=1))).encode()
    assert trip.restore(other + CLEAN + other) == other + LEAK + other
    assert (trip.blobs, trip.lacking) == (1, 2)


@pytest.mark.parametrize("data", [b"", b"SCRUBBED AAAA", CLEAN[:200] + b"...\n", gzip.compress(CLEAN[:200], 1)])
def test_without_a_whole_placeholder_nothing_changes(trip, data):
    assert trip.restore(data) == data
    assert trip.blobs == 0


def test_a_cut_placeholder_takes_nothing_from_the_next(trip):
    assert trip.restore(CLEAN[:200] + b"...\n" + CLEAN) == CLEAN[:200] + b"...\n" + LEAK


@pytest.mark.parametrize("data", [b"\0\1" + CLEAN, gzip.compress(b"\0\1" + CLEAN)], ids=["plain", "compressed"])
def test_a_binary_file_is_left(trip, data):
    assert trip.restore(data) == data


@pytest.mark.parametrize("before_the_edge", [0, 20, 100, 8192, 8200])
def test_a_placeholder_across_two_chunks_comes_back_once(trip, before_the_edge):
    filler = b" " * (2 * CHUNK - before_the_edge - CLEAN.index(b"SCRUBBED"))
    assert trip.restore(filler + CLEAN) == filler + LEAK
    assert trip.blobs == 1


@pytest.mark.parametrize("written", [28, 29, 100, 440])
def test_a_blob_that_a_kill_left_half_overwritten_comes_back(trip, written):
    assert trip.restore(transcript(placeholder(BLOB)[:written] + BLOB[written:]).encode()) == LEAK


@pytest.mark.parametrize("length", [8, 27, 28, 40])
def test_low_confidence_findings_are_replaced_when_asked_and_come_back(length):
    bare = base64.b64encode(random.Random(2).randbytes(300)).decode()
    data = (transcript(BLOB[:length] + "...") + f"It read {bare} and stopped.\n").encode()
    trip = Trip()
    assert trip.scrub(data) == data
    clean = trip.scrub(data, low_too=True)
    assert (len(scan_bytes(data)), scan_bytes(clean)) == (2, [])
    assert trip.restore(clean) == data
