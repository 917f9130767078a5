import codecs
import gzip
import json

import make
import pytest
import yaml
from conftest import write
from make import b64, blob, fingerprint, placeholder, transcript

from thoughtleaks import ThoughtleaksError, scan_bytes, scrub_bytes

BLOB = blob()
LEAK = transcript(BLOB).encode()
CLEAN = transcript(placeholder(BLOB)).encode()
PROSE = "".join(f"line {number * 7919 % 10007} of an ordinary log\n" for number in range(4000)).encode()


def fingerprints(data, name=""):
    return [finding.fingerprint for finding in scan_bytes(data, name=name)]


def polly(chunks):
    text = json.dumps([b64(chunk) for chunk in chunks], separators=(",", ":"))
    return json.dumps({"content": {"encoding": "base64", "mimeType": "application/json", "text": text}})


@pytest.mark.parametrize(
    "text",
    [
        json.dumps({"body": {"encoding": "UTF-8", "base64_string": codecs.encode(LEAK, "base64").decode()}}),
        yaml.safe_dump({"body": b64(LEAK), "body_encoding": "base64"}),
        yaml.safe_dump({"body": gzip.compress(LEAK)}, default_flow_style=True),
        f"body: !!binary {b64(LEAK)}\n",
        json.dumps({"body": b64(LEAK), "isBase64Encoded": True}).replace("/", "\\/"),
        json.dumps({"chunk": {"bytes": b64(LEAK)}}),
        f'<script id="session-data" type="application/json">{b64(LEAK)}</script>',
        polly([gzip.compress(LEAK)[:10], gzip.compress(LEAK)[10:200], gzip.compress(LEAK)[200:]]),
        make.cassette(LEAK).decode().replace("\n", "\r\n"),
    ],
    ids=["betamax", "rig", "flow", "go", "lambda", "chunk", "pi", "polly", "crlf"],
)
def test_declared_bodies(text):
    assert fingerprints(text.encode()) == [fingerprint(BLOB)]
    clean = scrub_bytes(text.encode())
    assert fingerprints(clean) == []
    assert type(yaml.safe_load(clean)) is type(yaml.safe_load(text))


@pytest.mark.parametrize("text", [json.dumps({"text": b64(LEAK)}), json.dumps({"bytes": b64(LEAK)})], ids=len)
def test_a_body_is_known_by_its_shape(text):
    assert fingerprints(text.encode()) == [fingerprint(BLOB)]


def test_a_keyless_copy_in_protobuf_is_found_and_scrubbed():
    value = blob("RANDOM", 6000 - 1)
    raw = b"\n\x02id*" + bytes([len(value) & 127 | 128, len(value) >> 7]) + value.encode() + b"2\x01x"
    data = yaml.safe_dump({"json": {"encrypted_content": value, "role": "ROLE_ASSISTANT"}, "raw": raw}).encode()
    assert fingerprints(data) == [fingerprint(value)] * 2
    assert yaml.safe_load(scrub_bytes(data))["raw"] == raw.replace(value.encode(), placeholder(value).encode())


@pytest.mark.parametrize("keyed", [False, True])
@pytest.mark.parametrize("length", [447, 5999])
def test_a_protobuf_tag_after_a_blob_is_not_overwritten(keyed, length):
    value = blob("CLAUDE", length)
    raw = b"\n\x06claude*" + bytes([length & 127 | 128, length >> 7]) + value.encode() + b"2\x01x"
    data = raw + (transcript(value).encode() if keyed else b"")
    assert set(fingerprints(data)) == {fingerprint(value)}
    with pytest.raises(ThoughtleaksError, match="binary file"):
        scrub_bytes(data)
    cassette = yaml.safe_dump({"body": raw, "note": transcript(value) if keyed else "claude"}).encode()
    assert yaml.safe_load(scrub_bytes(cassette))["body"] == raw.replace(value.encode(), placeholder(value).encode())


def test_a_har_body_longer_than_any_run(scan):
    content = {"mimeType": "text/plain", "text": b64(b"Some words, 123. " * 1_600_000 + LEAK), "encoding": "base64"}
    write("a.har", json.dumps({"content": content}))
    assert scan().column("within") == [["base64"]]


def test_each_recorded_length_is_corrected_in_its_own_message():
    bodies = [gzip.compress(LEAK, mtime=0), gzip.compress(b"{}", mtime=0).ljust(len(gzip.compress(LEAK)), b"\0")]
    responses = [
        {"response": {"body": {"string": body}, "headers": {"Content-Length": [len(body)]}}} for body in bodies
    ]
    for interaction in yaml.safe_load(scrub_bytes(yaml.safe_dump(responses).encode())):
        assert interaction["response"]["headers"]["Content-Length"] == [len(interaction["response"]["body"]["string"])]
