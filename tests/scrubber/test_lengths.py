"""When a body gets shorter, the length recorded for it is corrected, or the file is refused."""

import gzip
import json

import make
import pytest
import yaml
from make import blob, php, placeholder, transcript
from round_trip import Trip

from thoughtleaks import ThoughtleaksError, scrub_bytes

BLOB = blob()
BODY = 'data: {"text": "It\'s é, ☃ and 😀.  Two spaces"}\n\n' * 3 + transcript(BLOB) * 2


def message(body):
    return {"body": {"string": body}, "headers": {"Content-Length": [str(len(body.encode()))]}}


def cassette(body):
    as_long = message("y" * len(BODY.encode()))
    return {"interactions": [{"request": message(body + "x"), "response": message(body)}, {"request": as_long}]}


def har(body):
    size = len(body.encode())
    response = {"bodySize": size, "content": {"size": size, "text": body}}
    return {
        "log": {"entries": [{"response": {**response, "headers": [{"name": "content-length", "value": str(size)}]}}]}
    }


class BlockDumper(yaml.SafeDumper):
    def represent_scalar(self, tag, value, style=None):
        return super().represent_scalar(tag, value, "|" if "\n" in value else style)


WRITERS = {
    "json": json.dumps,
    "json-utf8": lambda data: json.dumps(data, indent=2, ensure_ascii=False),
    "json-php": lambda data: php(json.dumps(data)),
    "yaml": yaml.safe_dump,
    "yaml-single": lambda data: yaml.safe_dump(data, allow_unicode=True),
    "yaml-block": lambda data: yaml.dump(data, Dumper=BlockDumper, allow_unicode=True),
}


@pytest.mark.parametrize("writer", WRITERS)
@pytest.mark.parametrize("recording", [cassette, har])
@pytest.mark.parametrize("spell", [str, php])
@pytest.mark.parametrize("remove", [False, True])
def test_a_recorded_length_follows_its_body(writer, recording, spell, remove):
    clean = scrub_bytes(WRITERS[writer](recording(spell(BODY))).encode(), remove=remove)
    loaded = json.loads(clean) if writer.startswith("json") else yaml.safe_load(clean)
    assert loaded == recording(BODY.replace(BLOB, "" if remove else placeholder(BLOB)))


@pytest.mark.parametrize("writer", WRITERS)
@pytest.mark.parametrize("recording", [cassette, har])
def test_a_recorded_length_follows_its_body_when_that_is_restored(writer, recording):
    cut = BODY + transcript(blob(seed=1)[:12] + "...")  # Its placeholder is longer than it.
    trip, data = Trip(), WRITERS[writer](recording(cut)).encode()
    clean = trip.scrub(data, low_too=True)
    assert len(clean) > len(data)
    assert trip.restore(clean).replace(b"\\/", b"/") == data.replace(b"\\/", b"/")


def test_lengths_are_corrected_across_the_steps_of_a_large_text(monkeypatch):
    monkeypatch.setattr("thoughtleaks.scrubber.edits._STEP", 5000)
    monkeypatch.setattr("thoughtleaks.scrubber.edits._MARGIN", 3000)

    def log(value):
        return "".join(json.dumps({"response": message("x" * n + transcript(value) * 3)}) + "\n" for n in range(99))

    assert scrub_bytes(log(BLOB).encode(), remove=True).decode() == log("")


@pytest.mark.parametrize(
    "layout",
    [
        lambda body: b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\nServer: a\r\n\r\n%s" % (len(body), body),
        lambda body: b"HTTP/1.1 200 OK\r\n\r\n%x\r\n%s\r\n0\r\n\r\n" % (len(body), body),
        lambda body: b'a:1:{i:0;s:%d:"%s";}' % (len(body), body),
        lambda body: json.dumps({"content-length": len(body) + 1, "body": body.decode()}).encode(),
        lambda body: json.dumps({"content-length": 10**7, "body": body.decode()}).encode(),
        lambda body: make.cassette(b"\n" + bytes([len(body) & 127 | 128, len(body) >> 7]) + body),
    ],
    ids=["http", "chunks", "php", "nearly", "too long to tell", "protobuf"],
)
def test_a_length_that_cannot_be_corrected_is_refused(layout):
    with pytest.raises(ThoughtleaksError, match=r"length|binary"):
        scrub_bytes(layout(transcript(BLOB).encode()), remove=True)


def test_the_length_of_something_else_is_left():
    row = {
        "output": "HTTP/1.1 200 OK\r\nContent-Length: 99999999\r\n\r\n",
        "headers": {"content-length": 200},
        "size": 10**9,
    }
    text = json.dumps({**row, "body": transcript(BLOB), "thoughtSignature": BLOB})
    assert scrub_bytes(text.encode(), remove=True).decode() == text.replace(BLOB, "")


def test_removing_from_an_encoded_body():
    clean = scrub_bytes(make.har(gzip.compress(transcript(BLOB).encode())), remove=True)
    assert gzip.decompress(make.har_body(clean)).decode() == transcript("")
