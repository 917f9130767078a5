"""A value with no padding ends where it should, whatever stands next to it."""

import json

import pytest
from found import found
from make import blob, event, fingerprint

from thoughtleaks import ThoughtleaksError, scrub_bytes

NEIGHBOURS = ["2", "abcd", "Alice", "call_9dk3Jd82Kslq0Pqm", "550e8400-e29b-41d4-a716-446655440000", "a3f5c2d19e" * 4]
NEIGHBOURS += ["2026-01-02T10:00:00Z"]  # A log's margin looks the same.
LAYOUTS = {
    "quoted csv": '"id","thought_signature"\n"{n}","{a}"\n"{n}","{b}"\n"{n}",""\n',
    "csv": "id,thought_signature\r\n{n},{a}\r\n{n},{b}\r\n{n},\r\n",
    "csv, first column": "thought_signature,id\n{a},{n}\n{b},{n}\n",
    "sqlite's shell": "id|thought_signature\n{n}|{a}\n{n}|{b}\n{n}|\n",
    "markdown": "| id | thought_signature |\n|--|:" + "-" * 80 + "|\n| {n} | {a} |\n| {n} | {b} |\n| {n} | |\n",
    "markdown, first column": "| thought_signature | id |\n|--|--|\n| {a} | {n} |\n| {b} | {n} |\n| none | {n} |\n",
    "grid": "| thought_signature | id |\n+" + "=" * 80 + "+\n| {a} | {n} |\n+" + "-" * 80 + "+\n| {b} | {n} |\n",
    "html, first column": "<tr><th>thought_signature</th><th>id</th></tr>"
    "<tr>\n<td>{a}</td><td>{n}</td></tr><tr class='b'><td>{b}</td><td>{n}</td></tr>",
    "inline elements": "<p>thought_signature: <code>{a}</code><b>{n}</b></p><p>thought_signature: <b>{b}</b>{n}</p>",
    "log": "{n} thought_signature={a}\n{n} thought_signature={b}\n{n} done\n",
    "arguments": 'run --thought-signature "{a}" "{n}"\nrun --thought-signature "{b}" \\\n  "{n}"\n',
    "clojure": '{{:thought-signature "{a}"\n "{n}" 1 :x {{:thought-signature "{b}" "{n}" 2}}}}\n',
}


def placeholder(value):
    return json.loads(scrub_bytes(json.dumps({"thought_signature": value}).encode()))["thought_signature"]


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("length", [72, 400])
def test_a_neighbour_is_no_part_of_the_blob(layout, length):
    a, b = (blob("GEMINI", length, seed).rstrip("=") for seed in (0, 1))
    for neighbour in NEIGHBOURS:
        text = LAYOUTS[layout].format(a=a, b=b, n=neighbour)
        assert [mark for _, mark in found(text)] == [fingerprint(a), fingerprint(b)], neighbour
        assert scrub_bytes(text.encode()).decode() == text.replace(a, placeholder(a)).replace(b, placeholder(b))


def test_a_rule_of_dashes_is_no_blob():
    assert found(json.dumps({"thought_signature": "-" * 80})) == []


def test_a_keyless_blob_in_binary_data_does_not_confirm_its_own_end():
    data = event(b"\0\1gemini\2\0" + blob("GEMINI", 400).rstrip("=").encode() + b"B\3abc")
    with pytest.raises(ThoughtleaksError, match="confirms where"):
        scrub_bytes(data)


@pytest.mark.parametrize("length", [4400, 5004])
def test_the_last_byte_of_a_length_may_look_like_a_quote(length):
    value = (blob("GEMINI", 400).rstrip("=") * 20)[:length]
    data = b"\0\1gemini\x12" + bytes([length % 128 + 128, length // 128]) + value.encode() + b"B\3abc"
    assert [mark for _, mark in found(data)] == [fingerprint(value)]


def test_an_element_inside_a_blob_does_not_end_it():
    value = blob("GEMINI", 400)
    text = f"thought_signature: {value[:100]}<b>{value[100:110]}</b>{value[110:]}"
    assert [mark for _, mark in found(text)] == [fingerprint(value)]
