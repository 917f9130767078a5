"""Which places follow from a text's words. The reader never sees what lies outside them."""

import json
import random

import pytest
from found import amid_filler
from make import blob

from thoughtleaks.detector import Search, Traffic, placeholder_of
from thoughtleaks.detector.prefilter import places
from thoughtleaks.detector.prefilter.runs import long_runs
from thoughtleaks.detector.prefilter.words import Words, runs_and_words

SHORT, LONG = "xQ7" + blob("RANDOM", 57), "xQ7" + blob("RANDOM", 298)
OTHER = "xQ8" + blob("RANDOM", 57, 1)

pytestmark = pytest.mark.usefixtures("each_search")


def candidates(text):
    """The text of each run that is a candidate. It may be cut short, since the reader finds its end."""
    data = amid_filler(text.encode())
    runs, words = long_runs(data), runs_and_words(data, Search(), Traffic())[1]
    runs, spans = places.runs_and_places(data, words, runs)
    found = places.candidates(data, runs, places.merged(spans))
    return sorted({data[start : start + 9].decode() for start, _, form in found if form == "base64"})


@pytest.mark.parametrize(
    "between",
    [
        '": "',
        '": {"value": "',
        ": Final = decode('",
        " = a_name_that_is_longer_than_a_piece('",
        "=Some(bytes('",
        ").toBe(\n    '",
        ":  # what it sent, twice\n  ",
        ': // what it sent, twice\n  "',
        '</b> <span style="color: red; font-style: normal">',
        ": \u2502 some words here \u2502\n\u2502 ",
        '": "Abc client.py:15\n',
        '": "litellm_enc:bW9kZWw=;\n',
        '": "data:application/octet-stream;base64,',
        ":" + " " * 560,
    ],
)
def test_a_key_reaches_its_value(between):
    assert SHORT[:9] in candidates(f"thought_signature{between}{SHORT}")


@pytest.mark.parametrize(
    "between",
    [
        '": "none", "next": "',
        '" : null,\n  "next" : "',
        " of the message, which is ",
        " = sign(message)\nprint ",
        ": none\nX-Request-Id: ",
        f'": "{SHORT}",{" " * 70}"',
        '": "' + "a_long_name/" * 5 + '", "',
        f'": "{LONG}", "',
        ":" + " " * 600,
    ],
    ids=lambda between: between[:30],
)
def test_a_key_reaches_no_further(between):
    assert OTHER[:9] not in candidates(f"thought_signature{between}{OTHER}")


@pytest.mark.parametrize("cut", range(1, len("thought_signature")))
def test_a_key_that_a_line_break_splits_still_reaches_its_value(cut):
    key = "thought_signature"
    assert SHORT[:9] in candidates(f"{key[:cut]}\n{key[cut:]}: {SHORT}")
    assert SHORT[2:11] in candidates(f'{key[:cut]}\n{key[cut:]}: "{SHORT[:2]}\n{SHORT[2:]}')


@pytest.mark.parametrize(
    ("value", "is_read"),
    [
        (SHORT, True),
        ("0a1b2c3d4e" * 8, True),
        ("Ab\n" + " " * 500 + SHORT, True),
        ("Ab\n" + " " * 610 + SHORT, False),
        ("550e8400-e29b-41d4-a716-446655440000", False),
        ("msg_" + "0a1b2c3d4e" * 6, False),
    ],
    ids=lambda case: str(case)[:9],
)
def test_a_common_key_counts_only_with_support_and_a_likely_value(value, is_read):
    def text(parent):
        return f'{{"{parent}": {{"id": "{value}", "next": "{" " * 90}{OTHER}"}}}}'

    assert (value.split()[-1][:9] in candidates(text("thinking"))) == is_read
    assert "\n" in value or OTHER[:9] not in candidates(text("thinking"))
    assert candidates(text("other")) == []


def test_a_common_key_counts_only_near_its_support():
    values = [f"xQ{number}" + blob("RANDOM", 57, number) for number in range(10)]
    rows = [{"id": value} for value in values]
    text = json.dumps([*rows[:5], {"thinking": {}}, *rows[5:]], indent=90)
    assert candidates(text) == [value[:9] for value in values[2:8]]


@pytest.mark.parametrize("declaration", ["!!binary |", "base64_string:", "bodyBase64:", '"encoding": "base64",'])
def test_a_declaration_reaches_a_body(declaration):
    assert candidates(declaration + " " * 550 + SHORT) == [SHORT[:9]]
    assert candidates(declaration + " " * 600 + SHORT) == []
    assert candidates(f"{declaration} {LONG} {OTHER}") == [LONG[:9]]
    assert candidates(f"import base64\n{SHORT}") == []


@pytest.mark.parametrize(("start", "deepest"), [("EqQB" + "Ck", 209), ("H4sI", 11)])
def test_first_characters_count_only_near_the_start_of_a_piece(start, deepest):
    rest = SHORT[:30]
    assert candidates(f"a {'z' * deepest}{start}{rest}") == ["z" * 9]
    assert candidates(f"a z{'z' * deepest}{start}{rest}") == []
    assert candidates(f"{'z' * 99}%22{start}{rest}") == ["z" * 9]


@pytest.mark.parametrize(
    ("word", "is_a_key", "is_a_start"),
    [(984, True, True), (985, False, True), (1001, False, True), (1002, False, False), (1284, False, False),
     (1285, True, False), (1301, True, False), (1302, True, True), (2985, False, True), (3001, False, True)],
)  # fmt: skip
def test_a_long_run_answers_the_words_before_it_and_in_it(word, is_a_key, is_a_start):
    text, runs = b"." * 4000, [(300, 600), (1001, 1301), (3001, 3301)]
    assert bool(places.runs_and_places(text, Words(keys=[word]), runs)[1]) == is_a_key
    assert bool(places.runs_and_places(text, Words(blob_starts=[word]), runs)[1]) == is_a_start


@pytest.mark.parametrize(("at", "may_be_raw"), [(1000, False), (1001, True), (1016, True), (1017, False)])
def test_a_run_that_starts_with_an_escape_may_be_raw_bytes(at, may_be_raw):
    text, runs = b"." * at + b"\\" + b"." * 999, [(1001, 1301)]
    assert bool(places.runs_and_places(text, Words(keys=[999]), runs)[1]) == may_be_raw
    assert places.runs_and_places(text, Words(blob_starts=[1100]), runs)[1] == []


def test_places_that_overlap_or_touch_are_read_as_one():
    rng = random.Random(0)
    for _ in range(200):
        spans = [(start, start + rng.randrange(1, 9)) for start in rng.choices(range(40), k=6)]
        covered = {at for span in spans for at in range(*span)}
        starts, ends = (sorted(at for at in covered if at + step not in covered) for step in (-1, 1))
        assert places.merged(spans) == [(start, end + 1) for start, end in zip(starts, ends, strict=True)]


@pytest.mark.parametrize("between", [' = "', "' => '", ' := "', ': ptr("', ": String::from('", ": `", ": >-\n  "])
def test_a_common_key_reaches_its_value_in_source_code(between):
    assert SHORT[:9] in candidates(f'Block(type="redacted_thinking", data{between}{SHORT}')


@pytest.mark.parametrize("quote", ['"', '\\"'])
def test_a_whole_string_under_a_key_is_a_run_and_needs_no_place(quote):
    text = f'{{"thoughtSignature": "{SHORT}==", "next": 1}}'.replace('"', quote).encode()
    start = text.index(SHORT.encode())
    words = Words(keys=[text.index(b"ure")], blob_starts=[start + 6])
    assert places.runs_and_places(text, words, []) == ([(start, start + len(SHORT) + 2)], [])


@pytest.mark.parametrize("length", [52, 5000])
def test_a_placeholder_under_a_key_is_no_candidate(length):
    placeholder = placeholder_of("0123456789abcdef", length).decode()
    text = f'{{"thoughtSignature": "{placeholder}"}}'.encode()
    runs, words = runs_and_words(text, Search(), Traffic())
    assert words.keys
    assert places.runs_and_places(text, words, runs) == ([], [])
    assert candidates(f'{{"thoughtSignature": "{placeholder[:52]}{SHORT}"}}') == [placeholder[:9]]
