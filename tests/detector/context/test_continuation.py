"""What continues an accounted value is accounted for."""

import json
import random

import pytest
import yaml
from found import found, rules
from make import b64, blob, fingerprint, lines

from thoughtleaks.detector.context import continuation

PICTURE = b64(b"\xff\xd8\xff\xe0\x00\x10JFIF" + random.Random(0).randbytes(4500))
UNKNOWN = blob("RANDOM", 6000)
BREAKS = ["\n", "\r\n", "\n    ", "\n\t", " ", "\\n", "\\r\\n  ", "&#10;", "\\\n  ", '" +\n  "', "\n# "]


@pytest.mark.parametrize("gap", BREAKS)
@pytest.mark.parametrize("content", [PICTURE, UNKNOWN], ids=["picture", "unknown"])
@pytest.mark.parametrize("first_line", [40, 1000])
def test_the_next_lines_of_a_data_uri(gap, content, first_line):
    wrapped = gap.join([content[:first_line], *lines(content[first_line:], 1000)])
    assert found(f'claude <img src="data:image/*;base64,{wrapped}"/>\n') == []


def test_a_data_uri_may_start_on_its_next_line():
    assert found("url(data:image/png;base64,\n  " + "\n  ".join(lines(UNKNOWN, 1000)) + ")") == []


@pytest.mark.parametrize("write", [str, json.dumps, lambda text: yaml.safe_dump({"body": text}, default_style="|")])
def test_a_picture_of_many_lines(write):
    picture = "\n".join(lines(PICTURE[:6000] + blob("RANDOM", 300_000), 9999))
    assert found(write(f'<img src="data:image/png;base64,{picture}"/>')) == []


def test_each_line_is_followed_back_only_once(monkeypatch):
    steps, step = [], continuation._part_before
    monkeypatch.setattr(continuation, "_part_before", lambda *given: steps.append(1) or step(*given))
    assert found("data:font/x;base64," + "\n".join(lines(blob("RANDOM", 30_000), 300)), anywhere=False) == []
    assert len(steps) <= 101


@pytest.mark.parametrize("joint", [".", "..", "~", "!", "$", "*", "@", "|", "=.", "%3A", "\n    "])
def test_the_later_parts_of_a_keyed_token(joint):
    value = joint.join(["<RANDOM:199>", "<RANDOM:301>", "<RANDOM:301>", "<RANDOM:21>"])
    assert rules(f"opt = {{zone: 'a', md: '{value}'}};") == []
    assert rules(f"claude = {{zone: 'a', token: '{value}'}};") == []


@pytest.mark.parametrize("joint", [",", ";", ":", "&", "..."])
def test_any_punctuation_may_join_the_parts_of_a_keyed_token(joint):
    assert rules(f"opt = {{zone: 'a', md: '<RANDOM:41>{joint}<RANDOM>'}};") == []


@pytest.mark.parametrize("joint", ["..", "~", "\n"])
def test_the_later_parts_of_a_value_that_nothing_accounts_for(joint):
    assert rules(f"data: <RANDOM:299>{joint}<RANDOM:301>") == ["bare-blob"] * 2
    assert rules(f"claude = {{md: 'abc{joint}<RANDOM:301>'}};") == ["bare-blob"]


@pytest.mark.parametrize("gap", ['"/>\n', "==\n", "\n\nIt said\n", "...", " and "])
def test_a_run_after_the_end_of_a_data_uri_is_not_part_of_it(gap):
    assert rules(f'<img src="data:image/png;base64,{PICTURE[:1000]}{gap}<RANDOM>') == ["bare-blob"]


def test_a_blob_on_the_line_after_a_picture_is_known_by_its_envelope():
    value = blob("CLAUDE")
    text = f"claude data:image/png;base64,{PICTURE[:1000]}\n{value}\n"
    assert found(text) == [("unkeyed-blob", fingerprint(value))]


def test_what_may_be_the_rest_of_a_blob_is_not_accounted_for():
    assert rules("claude\nencrypted_content=<RANDOM:299>\n<RANDOM:301>") == [
        "encrypted-reasoning",
        "bare-blob",
    ]


def test_each_of_many_lines_that_nothing_accounts_for_is_a_finding():
    assert rules("\n".join(lines("x" + blob("RANDOM", 299_999), 3000))) == ["bare-blob"] * 100
