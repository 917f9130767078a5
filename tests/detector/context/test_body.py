import base64
import bz2
import gzip
import json
import lzma
import pickle
import textwrap
import zlib
from functools import partial

import make
import pytest
import yaml
from found import amid_filler, found
from make import STARTS, b64, blob, fingerprint, placeholder, transcript

from thoughtleaks import scan_bytes, scrub_bytes
from thoughtleaks.detector import Finder, Search, Traffic
from thoughtleaks.detector.read import chunks
from thoughtleaks.detector.read.wrapping import read_value

BLOB = blob()
EVENT = f"event: delta\ndata: {transcript(BLOB)}\n".encode()
EXPECTED = [("thinking-signature", fingerprint(BLOB))]
ENCODINGS = {
    "base64": (b64, base64.b64decode),
    "url-safe": (lambda data: base64.urlsafe_b64encode(data).decode(), lambda text: base64.b64decode(text, "-_")),
    "hex": (bytes.hex, bytes.fromhex),
    "upper hex": (lambda data: data.hex().upper(), bytes.fromhex),
}


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize(
    "pack", [bytes, lambda data: b"A log of the calls made today: " + data, gzip.compress, zlib.compress]
)
def test_a_body_is_opened_under_any_key_and_written_back_alike(encoding, pack):
    encode, decode = ENCODINGS[encoding]
    text = json.dumps({"x": encode(pack(EVENT))})
    assert found(text) == EXPECTED
    clean = json.loads(scrub_bytes(text.encode()))["x"]
    data = decode(clean)
    assert encode(data) == clean
    assert placeholder(BLOB).encode() in (data if b"delta" in data[:60] else zlib.decompress(data, 47))


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize(
    "pack",
    [
        *(bz2.compress, lzma.compress, make.zstd().compress, lambda data: make.zipped({"a": data})),
        *(partial(zlib.compress, level=level) for level in (1, 4, 6, 9)),
        *(partial(lambda protocol, data: pickle.dumps({"a": data.decode()}, protocol), number) for number in (2, 4, 5)),
        *(partial(lambda codec, data: data.decode().encode(codec), name) for name in ("utf-8-sig", "utf-16")),
    ],
)
def test_each_container_is_known_by_its_first_bytes(encoding, pack):
    assert found(f"x = '{ENCODINGS[encoding][0](pack(EVENT))}'") == EXPECTED


def test_an_event_stream_is_known_by_its_first_header():
    assert found(f"x = '{b64(make.event(EVENT))}'") == EXPECTED


def test_a_body_in_a_string_that_is_wrapped_widely():
    assert found('{"x": "' + "\n".join(make.lines(b64(EVENT), 300)) + '"}') == EXPECTED


def test_hex_may_have_a_prefix():
    assert found(f"INSERT INTO t VALUES (1,0x{EVENT.hex().upper()}),(2,0x{EVENT.hex()});") == EXPECTED * 2


@pytest.mark.parametrize(
    "layout",
    [
        lambda chunks: json.dumps({"chunks": chunks}),
        lambda chunks: json.dumps({"chunks": [{"ms": 1, "b64": chunk, "n": 2} for chunk in chunks]}, indent=1),
        lambda chunks: "".join(json.dumps({"t": 1.5, "data": chunk}) + "\n" for chunk in chunks),
        lambda chunks: json.dumps([[0.5, chunk] for chunk in chunks]),
        lambda chunks: yaml.safe_dump({"chunks": chunks}),
        lambda chunks: json.dumps({"text": json.dumps(chunks)}),
    ],
)
@pytest.mark.parametrize("encoding", ["base64", "hex"])
@pytest.mark.parametrize(("pack", "cuts"), [(bytes, (100, 333)), (bytes, (40, 300, 310)), (gzip.compress, (10, 200))])
def test_the_chunks_of_a_stream_are_one_body(layout, encoding, pack, cuts):
    data = pack(EVENT)
    text = layout(
        [ENCODINGS[encoding][0](data[start:end]) for start, end in zip((0, *cuts), (*cuts, None), strict=True)]
    )
    assert found(text) == EXPECTED
    assert found(scrub_bytes(text.encode())) == []


def test_a_finding_is_placed_at_its_own_chunk():
    text = json.dumps([b64(b"event: ping\n\n" * 9), b64(EVENT), b64(b"event: ping\n\n" * 9)], indent=1)
    assert [(finding.line, finding.column) for finding in scan_bytes(text.encode())] == [(3, 3)]


def test_a_neighbour_is_no_chunk():
    other = blob(seed=1)
    text = json.dumps({"by": "claude", "items": [b64(EVENT), other, b64(EVENT), blob("RANDOM")]})
    assert [rule for rule, _ in found(text)] == [
        "thinking-signature",
        "unkeyed-blob",
        "thinking-signature",
        "bare-blob",
    ]


@pytest.mark.parametrize("gap", ["\n", "\n    ", "\\n"])
def test_a_wrapped_body_with_no_declaration(gap):
    assert found('body: "' + gap.join(textwrap.wrap(b64(EVENT), 60)) + '"\n') == EXPECTED


def test_brotli_in_hex_is_known_by_its_header():
    import brotli

    call = {"response": [brotli.compress(EVENT).hex()], "rawHeaders": {"content-encoding": "br"}}
    assert found(json.dumps([call])) == EXPECTED


def test_brotli_is_known_by_its_header_in_a_cassette_that_a_string_holds():
    import brotli
    import yaml

    response = {"body": {"string": brotli.compress(EVENT)}, "headers": {"Content-Encoding": ["br"]}}
    assert found(json.dumps({"file": yaml.dump([{"response": response}])})) == EXPECTED


def test_the_value_of_a_reasoning_key_is_never_opened():
    for value in (b64(EVENT), b64(gzip.compress(EVENT))):
        for item in ({"thoughtSignature": value}, {"type": "redacted_thinking", "data": value}):
            assert [(one.fingerprint, one.within) for one in scan_bytes(json.dumps(item).encode())] == [
                (fingerprint(value), ())
            ]


def test_a_body_known_only_by_its_shape_raises_no_alarm():
    inner = json.dumps({"by": "claude", "content": blob("RANDOM")}).encode()
    assert found(json.dumps({"x": b64(inner), "y": b64(gzip.compress(inner))[:300]})) == []
    assert [rule for rule, _ in found(yaml.safe_dump({"x": inner}))] == ["bare-blob"]


@pytest.mark.parametrize("cuts", [(200, 300), (200, 400, 500)])
def test_a_body_in_a_string_may_have_lines_of_any_width(cuts):
    body = b64(EVENT)
    rows = [body[start:end] for start, end in zip((0, *cuts), (*cuts, None), strict=True)]
    assert found('{"x": "' + "\n".join(rows) + '"}') == EXPECTED


@pytest.mark.parametrize("filler", [0, 5000])
@pytest.mark.parametrize("header_first", [False, True])
def test_a_compression_header_speaks_only_for_its_own_message(filler, header_first):
    import brotli

    header, body = "  content-encoding: br\n", f"  body: {b64(brotli.compress(EVENT))}\n"
    first, second = (header, body) if header_first else (body, header)
    between = "  note: a\n" * (filler // 10)
    assert found(f"response:\n{first}{between}{second}response:\n") == EXPECTED
    assert found(f"response:\n{first}{between}response:\n{second}") == []


@pytest.mark.parametrize(
    ("layout", "is_declared"),
    [
        ('{"base64_string": "%s"}', True),
        ('{"bytes": "%s"}', True),
        ('{"encoding": "base64", "text": "%s"}', True),
        ('{"body": "%s", "isBase64Encoded": true}', True),
        ('{"ENCODING": "BASE64", "BODY": "%s"}', True),
        ('{"body": "%s", "isBase64Encoded": false}', False),
        ('{"encoding": "base64", "other": "%s"}', False),
        ('[{"encoding": "base64"}, {"text": "%s"}, {"encoding": "base64"}]', False),
    ],
)
def test_a_declared_body_is_opened_whatever_it_starts_with(layout, is_declared):
    text = layout % b64(b"\0\0\0 " + EVENT)  # It starts as a video does.
    assert found(text, anywhere="bytes" not in layout) == EXPECTED * is_declared


def bodies(text):
    """The length of each chunk of each body, and its coding."""
    data = amid_filler(text.encode())
    matches = [one for one in Finder(Search(prefilter=False), Traffic()).matches_in(data) if one.body]
    assert all(data[one.start - 1] in b"\"' \n" for one in matches)
    return [([len(chunk.core) + chunk.padding for chunk in one.body.chunks], one.body.coding) for one in matches]


PROSE = b64(b"Words of a text that is long enough. " * 30)
NOISE = "xQ7" + blob("RANDOM", 996)


@pytest.mark.parametrize(("size", "is_a_body"), [(255, False), (256, True), (257, True)])
def test_a_body_with_no_known_start_must_be_a_long_run(size, is_a_body):
    assert bodies(f'"a": "{PROSE[:size]}"') == [([size], None)] * is_a_body
    header = '{"response": {"headers": {"Content-Encoding": "BR"}, '
    assert bodies(f'{header}"body": "{NOISE[:size]}"}}}}') == [([size], "br")] * is_a_body


def test_the_header_of_a_web_token_is_no_body():
    header = b64(b'{"alg": "none", "kid": "' + b"a" * 40 + b'"}')
    assert bodies(f'"{header}"') == [([len(header)], None)]
    assert bodies(f'"{header}.{header}."') == []


@pytest.mark.parametrize(("gap", "is_near"), [(20, True), (40, False)])
def test_a_compressed_response_stands_straight_after_its_key(gap, is_near):
    assert len(bodies(f"response:\n  content-encoding: br\n  body:{' ' * gap}{NOISE[:300]}\n")) == is_near


@pytest.mark.parametrize("is_before", [False, True])
@pytest.mark.parametrize(("gap", "is_near"), [(16_356, True), (16_366, False)])
def test_a_header_speaks_for_a_body_within_16_kib(gap, is_near, is_before):
    parts = ["content-encoding: br", "." * gap, f"body: {NOISE[:300]}"]
    assert len(bodies("\n".join(parts if is_before else parts[::-1]))) == is_near


def test_the_first_of_two_headers_names_the_coding():
    assert bodies(f"content-encoding: br\nbody: {NOISE[:300]}\n.\ncontent-encoding: deflate\n") == [([300], "br")]


@pytest.mark.parametrize(
    ("chunk", "goes_on"),
    [
        (PROSE[400:500], True),
        (NOISE[:60] + PROSE[400:440], True),
        (NOISE[:60] + PROSE[400:442], True),
        (NOISE[:64] + PROSE[400:436], False),
        (NOISE[:100], False),
        (NOISE[:48], True),
        (NOISE[:47], False),
        (NOISE[:47] + "=", True),
        (NOISE[:46] + "=", False),
        (NOISE[:50], False),
        (STARTS["CLAUDE"] + PROSE[400:500], False),
    ],
    ids=lambda case: str(case)[-9:],
)
def test_the_next_item_is_a_chunk_if_it_is_short_or_spells_text(chunk, goes_on):
    assert bodies(json.dumps([PROSE[:400], chunk]))[0] == ([400, *[len(chunk)] * goes_on], None)


@pytest.mark.parametrize(
    ("between", "goes_on"),
    [
        ('}, {"time": 1, ', True),
        ("}, " + " " * 380 + "{", True),
        ("}, " + " " * 400 + "{", False),
        ("}], [{", False),
        ('}, {"a": 1, "b": 1, "c": 1, "d": 1, "e": 1, ', False),
    ],
    ids=lambda case: str(case)[-9:],
)
def test_the_next_value_of_the_same_key_is_a_chunk_if_it_is_near(between, goes_on):
    text = f'[{{"part": "{PROSE[:400]}"{between}"part": "{PROSE[400:800]}"}}]'
    assert [chunks for chunks, _ in bodies(text)] == ([[400, 400]] if goes_on else [[400], [400]])


@pytest.mark.parametrize(
    ("layout", "reads"), [('"a": "{}"', 0), ("a: {}\n", 0), ("a: |\n  {}\n", 0), ('"a": "{}\n', 1)]
)
def test_the_first_chunk_is_read_again_only_if_it_may_go_on(layout, reads, monkeypatch):
    again = []
    monkeypatch.setattr(chunks, "read_value", lambda *arguments: again.append(1) or read_value(*arguments))
    assert bodies(layout.format(PROSE[:400])) == [([400], None)]
    assert len(again) == reads


@pytest.mark.parametrize("kind", ["CLAUDE", "GEMINI", "OPENAI"])
@pytest.mark.parametrize(
    "layout",
    [
        "body: !!binary |\n  %s\n",
        "string: !binary |-\n  %s\n",
        '{"base64_string": "%s"}',
        '{"encoding": "base64", "text": "%s"}',
        "response:\n  content-encoding: br\n  body: %s\n",
    ],
)
def test_a_declared_body_is_a_container_even_if_it_starts_as_a_blob_does(kind, layout):
    start = base64.b64decode(STARTS[kind])
    telemetry = "claude\n" + layout % b64(start + b"\x12\x30*\x0cTask Created" * 40)
    assert (found(telemetry), scrub_bytes(telemetry.encode()).decode()) == ([], telemetry)
    if "br" not in layout:
        assert found("claude\n" + layout % b64(start + EVENT)) == EXPECTED
