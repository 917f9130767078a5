"""Polly.js looks a request up by a hash of it, so a scrubbed request gets the hash that a replay will send."""

import hashlib
import json

import pytest
from make import blob, placeholder, transcript
from round_trip import Trip

from thoughtleaks import ThoughtleaksError, scrub_bytes

BLOB = blob()
HEADERS = {"accept": ["a", "b"], "authorization": "Bearer none", "content-type": "application/json", "user-agent": "é"}


def recording(value, matched=lambda parts: parts, url="http://127.0.0.1/v1?b=1&a=2"):
    entries = []
    for body in ('{"role": "user"}', transcript(value), transcript(value) + "☃"):
        parts = {"method": "POST", "url": "http://127.0.0.1/v1?a=2&b=1", "headers": HEADERS, "body": body}
        hashed = json.dumps(matched(parts), sort_keys=True, separators=(",", ":"), ensure_ascii=False)
        headers = [{"_fromType": "array", "name": "accept", "value": one} for one in HEADERS["accept"]]
        headers += [{"name": name, "value": one} for name, one in HEADERS.items() if name != "accept"]
        request = {"headers": headers, "method": "POST", "postData": {"text": body}, "url": url}
        response = {"content": {"text": transcript(value)}}
        entries.append({"_id": hashlib.md5(hashed.encode()).hexdigest(), "request": request, "response": response})
    return json.dumps({"log": {"_recordingName": "chat", "entries": entries}}, indent=2).encode()


def without(mapping, *names):
    return {name: value for name, value in mapping.items() if name not in names}


@pytest.mark.parametrize(
    "matched",
    [
        lambda parts: parts,
        lambda parts: without(parts, "headers"),
        lambda parts: without(parts, "body"),
        lambda parts: without(parts, "headers", "url", "method"),
        lambda parts: {**parts, "headers": without(HEADERS, "authorization", "user-agent")},
    ],
    ids=["default", "no headers", "no body", "only the body", "some headers"],
)
def test_a_changed_request_gets_its_new_id(matched):
    trip = Trip()
    assert trip.scrub(recording(BLOB, matched)) == recording(placeholder(BLOB), matched)
    assert trip.restore(recording(placeholder(BLOB), matched)) == recording(BLOB, matched)


def test_an_id_that_cannot_be_worked_out_is_refused_unless_nothing_is_replayed():
    data = recording(BLOB, url="http://127.0.0.1/REDACTED")
    with pytest.raises(ThoughtleaksError, match="record again"):
        scrub_bytes(data)
    assert scrub_bytes(data, remove=True) == data.replace(BLOB.encode(), b"")


def test_a_recording_that_polly_could_not_read_is_plain_text():
    data = recording(BLOB)[:-5]
    assert scrub_bytes(data) == data.replace(BLOB.encode(), placeholder(BLOB).encode())
