"""A blob in an id is known by its envelope, whatever mark stands before it."""

import base64
import json
import random

import pytest
import yaml
from found import found, rules
from make import SPELLINGS, blob, fingerprint, placeholder

from thoughtleaks import scan_bytes, scrub_bytes

MARKS = [
    "call_71ab_ts_{}",
    "toolu_01XbZ3kPa9LmT2vRw8YcN4eH_thoughtsig_b{}",
    "googleai-ts1:Y2FsbF8xMjM0.{}",
    "get_weather-1743267600000-0_TSIG_{}",
    "call_x7QbZ3kPa9LmT2vRw8YcSig{}",
    "550e8400-e29b-41d4-a716-446655440000::{}",
    "fc_" + "0a1b2c3d4e" * 15 + "-sig-{}",
    "sig{}.call_1",
    "call_1|{}",
    "call_1~{}",
    "call_1#sig={}",
    "call_1;ts:{}",
    "call_1@{}",
    "call_1/{}",
]
KEYS = ["id", "call_id", "tool_call_id", "toolCallId", "tool_use_id", "callID", "item_id", "ToolUseId"]


def signature(kind="GEMINI", length=600):
    return blob(kind, length).replace("+", "-").replace("/", "_")


def chat(call_id):
    return {"messages": [{"role": "assistant", "tool_calls": [{"id": call_id}]}, {"tool_call_id": call_id}]}


@pytest.mark.parametrize("mark", MARKS, ids=lambda mark: mark[:24])
@pytest.mark.parametrize("write", [json.dumps, yaml.safe_dump, repr], ids=["json", "yaml", "repr"])
def test_any_mark_at_any_length(mark, write):
    for value in (signature("GEMINI", 52), signature("CLAUDE", 139), signature(), blob("GEMINI")):
        text = write(chat(mark.format(value)))
        assert found(text) == [("thought-signature", fingerprint(value))] * 2
        assert scrub_bytes(text.encode()).decode() == text.replace(value, placeholder(value))


@pytest.mark.parametrize("key", KEYS)
def test_any_key_of_an_id(key):
    assert rules(json.dumps({"by": "gemini", key: "a_ts_<GEMINI:72>"})) == ["thought-signature"]
    assert rules(json.dumps({"by": "gemini", f"{key}s": ["a_ts_<GEMINI:72>"]})) == ["thought-signature"]
    assert rules(json.dumps({"by": "gemini", key: "<CLAUDE:72>"})) == ["unkeyed-blob"]


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_in_each_spelling(spelling):
    value = signature(length=200)
    for width in (61, 80):
        text = SPELLINGS[spelling](json.dumps({"role": "assistant", "call_id": f"call_71ab_ts_{value}"}), width)
        assert found(text, anywhere=False) == [("thought-signature", fingerprint(value))]


@pytest.mark.parametrize(
    "start", ["EqQB CkYI", "EvgF Cv", "CtkE AQzG", "CoQB Af", "Ci QB", "Ci IB", "Ej QK", "AY8 9a1"]
)
@pytest.mark.parametrize("length", [72, 600])
def test_a_signature_that_is_encoded_once_more(start, length):
    value = base64.urlsafe_b64encode((start.replace(" ", "") + blob("RANDOM", length)).encode()).decode().rstrip("=")
    assert found(json.dumps(chat(f"gemsig-{value}.call_1"))) == [("thought-signature", fingerprint(value))] * 2


def test_a_blob_that_the_file_also_has_under_its_key_keeps_that_rule_and_extent():
    value = blob("CLAUDE", 447)
    text = json.dumps({"type": "thinking", "signature": value, "id": f"call_1_ts_{value}_2"})
    assert found(text) == [("thinking-signature", fingerprint(value))] * 2


@pytest.mark.parametrize(
    "entry",
    [
        {"id": "call_ts_<GEMINI:49>"},
        {"id": "call_<RANDOM>"},
        {"id": "call_ts_<GEMINI>", "by": "no model"},
        {"session_id": "<OPENAI>"},
        {"valid": "a_ts_<GEMINI:72>"},
        {"id": "x7QbZ3kPa9Lm<GEMINI>"},
    ],
    ids=str,
)
def test_these_hide_nothing(entry):
    assert rules(json.dumps({"by": "claude", **entry})) == []


def test_thousands_of_long_random_ids_hide_nothing():
    rng = random.Random(0)
    rows = [{"item_id": base64.b64encode(rng.randbytes(300)).decode()} for _ in range(3000)]
    assert scan_bytes(json.dumps({"by": "gpt-5", "rows": rows}).encode()) == []


@pytest.mark.parametrize(
    "layout",
    [
        "role,tool_call_id\ntool,{}\n",
        "claude ran {} and stopped",
        '{{"tool_calls": ["a", "{}"]}}',
        '{{"gemini": "{}"}}',
    ],
)
@pytest.mark.parametrize("start", ["call_", "toolu_"])
def test_the_id_of_a_tool_call_is_known_by_its_start_with_no_key(layout, start):
    for value in (signature(length=72), signature()):
        assert found(layout.format(f"{start}71ab_ts_{value}")) == [("thought-signature", fingerprint(value))]
