import json
import random

import pytest
from found import rules
from make import b64


@pytest.mark.parametrize(
    "template",
    [
        '{"bits": {"bitmap": "<RANDOM>"}}',
        'const (\n\tjwkN = "<RANDOM>"\n\tpub  = "<RANDOM>"\n)',
        "pub: '<RANDOM>'",
        "X-Payload: <RANDOM>\r\n",
        "PAYLOAD=<RANDOM>",
        '<item\n  kind="a"\n  content="<RANDOM>"\n/>',
        '<diagram id="1" name="a"><RANDOM></diagram>',
        'verify("<RANDOM>")',
        'Content-Disposition: form-data; name="part"\r\n\r\n<RANDOM>',
        '{"vectors": ["a", [1], "<RANDOM>", "<RANDOM>", "<RANDOM>"]}',
        "vectors:\n- a\n- <RANDOM>\n- <RANDOM>\n",
        '{"attachments": {"9f2c": "<CLAUDE>"}}',
    ],
)
def test_any_real_key_accounts_for_a_run_only_outside_model_traffic(template):
    assert rules(template) == []
    assert set(rules(template + "\n\n" + "word " * 99 + "claude")) <= {"bare-blob", "unkeyed-blob"}
    assert rules(template + "\n\n" + "word " * 99 + "claude")


@pytest.mark.parametrize(
    "template",
    [
        "<RANDOM>",
        "The server said: <RANDOM> and hung up.",
        "The token is <RANDOM>",
        '["a", "b", "<RANDOM>"]',
        '[\n  "<RANDOM>"\n]',
        "- a\n- <RANDOM>\n",
        '{"messages": [{"role": "user", "content": "<RANDOM>"}]}',
        "data: <RANDOM>\n\n",
        "-----BEGIN A-----\nb\n-----END A-----\n<RANDOM>",
        '[{"mimeType": "image/png"}, {"data": "<RANDOM>"}, {"mimeType": "image/png"}]',
        '{"mimeType": "text/plain", "data": "<RANDOM>"}',
        "See https://example.com/a <RANDOM>",
    ],
)
def test_nothing_accounts_for_these(template):
    assert rules(template, anywhere=not template.startswith("- ")) == ["bare-blob"]


@pytest.mark.parametrize(
    "template",
    [
        "-----BEGIN CERTIFICATE-----\n<RANDOM>\n-----END CERTIFICATE-----",
        "Authorization: Bearer <RANDOM>",
        "https://example.com/play#code=<RANDOM>",
        "https://example.com/r/a.b/<RANDOM>",
        "header.<RANDOM>.<RANDOM>",
        "url(data:font/x;base64,<RANDOM>)",
        '{"NextToken": "a1==:<RANDOM>", "ShardIterator": "arn:aws:stream/2019|1|<RANDOM>"}',
        '{"kty": "RSA", "n": "<RANDOM>", "x5c": ["<RANDOM>"]}',
        '{"ReceiptHandle": "<RANDOM>", "UserData": {"Value": "<RANDOM>"}}',
        '<meta\n  http-equiv="origin-trial"\n  content="<RANDOM>"\n/>',
        '{"image/png": "<RANDOM>"}',
        '{"input_audio": {"data": "<RANDOM>"}}',
        '{"type": "response.audio.delta", "delta": "<RANDOM>"}',
        '{"data": "<RANDOM>", "mimeType": "audio/mpeg"}',
        '{"type": "application/pdf", "data": "<RANDOM>"}',
        '{"format": "wav", "data": "<RANDOM>"}',
        '{"file_type": "model", "data": "<RANDOM>"}',
        "spec:\n  encryptedData:\n    name: <RANDOM>\n",
        '{"encrypted_state": "<OPENAI>"}',
        "\0\0 <RANDOM>",
        "\2\3 <RANDOM>",
        json.dumps({"content": b64(b"#!/bin/sh\necho The quick brown fox, 1234567890 {x}\n" * 9)}),
        b64(b"".join(number.to_bytes(3, "little") for number in random.Random(1).sample(range(99_999), 99))),
        "x<RANDOM:201>AAAAAAAAAAAA<RANDOM:201>",
        "/".join(["Some", "very", "long", "path2"] * 20),
    ],
)
def test_these_are_accounted_for_even_in_model_traffic(template):
    assert rules(template + "\n\n" + "word " * 99 + "claude") == []


@pytest.mark.parametrize(
    ("template", "expected"),
    [
        ('model=gpt-5 Reasoning { content: [Encrypted("<OPENAI:72>")] }', ["unkeyed-blob"]),
        ("Bad value at 'thought_signature' (TYPE_BYTES), cannot decode \"<GEMINI:52>\"", ["unkeyed-blob"]),
        ("The value <CLAUDE:72> is no valid redacted_content block", ["unkeyed-blob"]),
        ('{"by": "claude", "encrypted_state": "<CLAUDE>"}', ["unkeyed-blob"]),
        ('{"by": "gpt-5", "type": "other", "fingerprint": "<OPENAI>"}', ["unkeyed-blob"]),
        ('{"by": "claude", "reasoning_token": "<RANDOM>"}', ["bare-blob"]),
        ('{"reasoning": "high", "session_token": "<OPENAI>"}', []),
        ("A thought. " + "word " * 60 + "<CLAUDE:72>" + " word" * 60, []),
        ("A thought: <CLAUDE:49>", []),
    ],
)
def test_an_envelope_near_a_reasoning_word(template, expected):
    assert rules(template) == expected


def test_a_files_name_may_declare_it():
    assert rules("<RANDOM>", "tests/SealedSecrets-lines.txt") == []


def test_outside_traffic_an_envelope_does_not_make_ciphertext_of_structured_data():
    message = b64(b"\x12\xeb\2\n%/chain.exchange.MsgUpdate " * 9)
    assert rules(json.dumps({"data": message})) == []


@pytest.mark.parametrize("offset", [0, 7, 150, 5000])
def test_a_place_accounts_for_a_run_wherever_in_the_file_it_is(offset):
    before, after = "claude " + "word " * offset + "\n", "\n" + "word " * offset
    certificate = "-----BEGIN CERTIFICATE-----\n" + "<RANDOM:301>\n" * 5 + "-----END CERTIFICATE-----"
    for template in (certificate, "https://example.com/" + "a.b/" * 99 + "?q=1&x=<RANDOM>"):
        assert rules(before + template + after) == []
    far = "word " * 40
    assert rules(f"{before}image/png {far}<RANDOM> {far}image/png{after}") == ["bare-blob"]
    assert rules(f"{before}<CLAUDE:72> is no thought{after}") == ["unkeyed-blob"]
    assert rules(f"{before}<CLAUDE:72> {far}is no thought{after}") == []


def test_a_tables_heading_accounts_for_its_column_outside_model_traffic():
    assert rules("id,payload\n1,<RANDOM>\n", "a.csv") == []
    assert rules("role,payload\nassistant,<RANDOM>\n", "a.csv") == ["bare-blob"]


@pytest.mark.parametrize(("gap", "expected"), [(80, []), (120, ["bare-blob"])])
@pytest.mark.parametrize(
    "layout", ['{{"data": "<RANDOM>",{}"type": "image/png"}}', '{{"type": "image/png",{}"data": "<RANDOM>"}}']
)
def test_a_media_type_speaks_only_for_a_value_near_it(layout, gap, expected):
    assert rules(layout.format(" " * gap)) == expected


@pytest.mark.parametrize(
    ("before", "expected"), [("/a?b=c,", []), ("/a?b=c'", ["bare-blob"]), ("/a?b=c\n", ["bare-blob"])]
)
def test_a_url_ends_at_a_quote_or_a_line(before, expected):
    assert rules(f"See https://example.com{before}<RANDOM>") == expected
    assert rules(json.dumps({"text": f"See https://example.com{before}<RANDOM>"})) == expected


@pytest.mark.parametrize(("gap", "expected"), [(60, ["unkeyed-blob"]), (250, [])])
@pytest.mark.parametrize("layout", ["thought {} <CLAUDE:200>", "<CLAUDE:200> {} thought"])
def test_a_word_for_reasoning_must_be_near_on_either_side(layout, gap, expected):
    assert rules(layout.format("so " * (gap // 3))) == expected


@pytest.mark.parametrize(("width", "expected"), [(76, []), (120, []), (160, ["unkeyed-blob"])])
def test_a_line_goes_on_with_a_run_unless_it_is_twice_as_long(width, expected):
    assert rules(f"{'Zz' * 38}\n<CLAUDE:{width + 1}> was the thought.") == expected


def test_the_first_line_of_a_table_file_has_no_heading():
    assert rules("<RANDOM>\n", "a.csv", anywhere=False) == ["bare-blob"]
    assert rules("\n<RANDOM>\n", "a.csv") == []


@pytest.mark.parametrize(
    ("before", "expected"),
    [
        ('<image href="data:image/png;base64,iVBORw0<RANDOM:9001> ', []),
        ('<image href="data:image/png;base64,iVBORw0<RANDOM:9001> <RANDOM:9000> ', []),
        ('<image href="data:image/png;base64,iVBORw0<RANDOM:9001>"/> <RANDOM:60> ', ["bare-blob"]),
        ('"data:image/png;base64,iVBORw0<RANDOM:9001> ', []),
        ('"data:image/png;base64,iVBORw0<RANDOM:270001> ', []),
        (' "data:text/plain;base64,AAAA" and ', ["bare-blob"]),
        ('A cut "data:image/png;base64,iVBORw0<RANDOM:9001>... and then ', ["bare-blob"]),
    ],
)
def test_a_data_uri_accounts_for_its_parts_after_a_space(before, expected):
    assert rules(before + '<RANDOM>"/>') == expected
