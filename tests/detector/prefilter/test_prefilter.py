"""The prefilter, the search library and the windows are shortcuts, and change no finding."""

import json
import random
import re
import sys
from urllib.parse import quote

import pytest
from conftest import use_search_library
from make import SPELLINGS, b64, blob, dotnet, entities, expand, fingerprint, php, transcript

from thoughtleaks import scan_bytes
from thoughtleaks.detector import Finder, Search, Section, Traffic, finder
from thoughtleaks.detector.catalog.fields import FIELDS
from thoughtleaks.detector.catalog.rules import RULES
from thoughtleaks.detector.context import outline

EXAMPLES = [text for entry in (*FIELDS, *RULES) for text in (*entry.examples, *getattr(entry, "near_misses", ()))]
RAW = random.Random(0).randbytes(300)
OTHERS = [
    f"thought_signature={RAW!r}",
    json.dumps({"type": "redacted_thinking", "data": list(RAW)}),
    json.dumps({"thought_signatures": [None] * 300 + [blob("RANDOM", 52)]}),
    f"x = '{b64(transcript(blob()).encode())}'",
    f"é {blob('RANDOM', 9000)} " + "é" * 3000,
    "x" * 9000,
    "The signature of a feature's data: see the content of token = 1.",
]


def random_text(rng, count):
    texts = []
    for _ in range(count):
        length = rng.choice([52, 72, 136, 255, 256, 448, 2000])
        text = expand(re.sub(r"([A-Z])>", rf"\1:{length}>", rng.choice(EXAMPLES)), rng)[0]
        if text.startswith('{"') and rng.random() < 0.7:
            text = SPELLINGS[rng.choice(list(SPELLINGS))](text, rng.randrange(60, 140))
        texts.append(rng.choice([text, text, text, rng.choice(OTHERS)]))
    return ("\n" + "filler " * 200 + "\n").join(texts).encode()


def matches(data, size=None, **options):
    """Without the runs that could only be copies, which the resolver asks for when it needs them."""
    chunks = [data[at : at + size] for at in range(0, len(data), size)] if size else [data]
    return [
        (one.start, one.end, one.line, one.column, one.verdict, one.fingerprint, bool(one.body))
        for one in Finder(Search(**options), Traffic()).matches(chunks)
        if one.fingerprint or one.body
    ]


@pytest.mark.parametrize("seed", range(2))
def test_the_findings_are_the_same_with_the_prefilter_off(seed):
    rng = random.Random(seed)
    texts = [random_text(rng, 1) for _ in range(150)]
    assert sum(bool(matches(text)) for text in texts) > 90
    for text in texts:
        assert matches(text) == matches(text, prefilter=False), text[:300]


@pytest.mark.parametrize("seed", range(2))
def test_a_scan_is_the_same_in_a_small_job_in_a_large_one_and_with_no_prefilter(seed, monkeypatch):
    rng = random.Random(f"scan {seed}")
    texts = [random_text(rng, 1) for _ in range(300)]
    use_search_library(monkeypatch, False)
    small = list(map(scan_bytes, texts))
    assert sum(map(bool, small)) > 150
    use_search_library(monkeypatch, True)
    assert list(map(scan_bytes, texts)) == small
    start = Finder.__init__
    monkeypatch.setattr(Finder, "__init__", lambda it, asked, *rest: start(it, asked._replace(prefilter=False), *rest))
    assert list(map(scan_bytes, texts)) == small


@pytest.mark.parametrize("strict", [False, True])
def test_windows_change_nothing(strict, monkeypatch):
    data = random_text(random.Random(5), 120)
    monkeypatch.setattr(outline, "_REACHES", (1024, 4096))
    whole = matches(data, strict=strict)
    assert len(whole) > 70
    monkeypatch.setattr(finder, "SUPPORT_REACH", 4096)
    for window in (2000, 9000):
        monkeypatch.setattr(finder, "WINDOW", window)
        windowed = matches(data, 499, strict=strict)
        # A marker's companion counts within one window.
        assert [one for one in windowed if one[4].rule != "reasoning-marker"] == [
            one for one in whole if one[4].rule != "reasoning-marker"
        ]


def test_an_unrelated_word_changes_no_keyed_rule():
    rng = random.Random(8)
    compared = 0
    for _ in range(300):
        text = random_text(rng, 1)
        before = {one[5]: one[4] for one in matches(text) if one[4].field}
        word = rng.choice([b"assistant", b"thinking", b"tool", b"search", b"redacted", b"signature"])
        assert {one[5]: one[4] for one in matches(text + b"\n\n" + word) if one[4].field} == before
        compared += len(before)
    assert compared > 150


def test_ids_and_tokens_never_reach_the_stages(monkeypatch):
    monkeypatch.setitem(sys.modules, "thoughtleaks.detector.window", None)
    rows = [{"id": blob("RANDOM", 60, seed), "sha": RAW.hex(), "path": "A/Long/Path_" * 9} for seed in range(50)]
    assert matches(json.dumps(rows).encode()) == []


def test_words_that_only_start_as_a_key_does_never_reach_the_stages(monkeypatch):
    monkeypatch.setitem(sys.modules, "thoughtleaks.detector.window", None)
    text = f"She thought about the reason, encrypted it, and redacted the signal {blob('RANDOM', 60)}."
    assert matches(text.encode()) == []


@pytest.mark.parametrize("length", [255, 256, 257, 263, 264])
def test_a_long_run_is_seen_whole_at_any_offset(length):
    value = "x" + blob("RANDOM", 301)[: length - 1]
    for offset in range(17):
        for after in ("", " ", " word" * 9):
            places = [one[:2] for one in matches((" " * offset + value + after).encode())]
            assert places == [(offset, offset + length)] * (length >= 256)


@pytest.mark.parametrize("value", [f'"{blob("RANDOM", 52)}"', repr(RAW[:45]), str(list(RAW[:45]))], ids=len)
def test_a_short_value_is_seen_beside_long_runs_and_other_keys(value):
    run = f"token={blob('RANDOM', 299)} "
    for offset in (0, 1, 15, 700, 5000):
        for gap in ("", " " * 40, " " * 250):
            pair = f"thought_signature={gap}{value}, "
            text = " " * offset + pair + run + pair + pair + " " * offset + run + pair
            assert [one[4].rule for one in matches(text.encode())] == ["thought-signature"] * 4


@pytest.mark.parametrize("size", [None, 499])
def test_a_section_has_the_matches_that_begin_in_it(size, monkeypatch):
    data = "".join(transcript(blob("RANDOM", 72, seed)) for seed in range(90)).encode()
    whole, row = matches(data), len(data) // 90
    monkeypatch.setattr(finder, "SUPPORT_REACH", 1024)
    monkeypatch.setattr(finder, "WINDOW", 2000)
    for first, last in ((0, 30), (30, 31), (31, 77), (77, None)):
        base = max(0, first * row - 1024)
        part = Finder(Search(), Traffic(), Section(base, first * row, last and last * row, first + 1))
        chunks = [data[at : at + size] for at in range(base, len(data), size)] if size else [data[base:]]
        assert [one[:4] for one in part.matches(chunks)] == [one[:4] for one in whole[first:last]]
        assert last is None or (part.cursor.line, part.cursor.column) == (last + 1, 1)


def test_pictures_certificates_and_test_vectors_never_reach_the_stages(monkeypatch):
    monkeypatch.setitem(sys.modules, "thoughtleaks.detector.window", None)
    runs = ["iVBORw0" + blob("RANDOM", 9001), "MII" + blob("RANDOM", 901), RAW.hex(), "\\uD83D" * 99]
    assert matches(json.dumps({"data": runs[0], "others": runs}).encode()) == []


@pytest.mark.parametrize("spell", [str, php, dotnet, entities, lambda text: quote(text, safe=",:")])
@pytest.mark.parametrize("after", ["", "\\n", "\\nSome_words_that_follow_it"])
def test_a_picture_hides_no_blob_after_it_and_is_none_itself(spell, after):
    picture = "iVBORw0" + blob("RANDOM", 3001) + "/EqQB" + "Ck+signature/" + blob("RANDOM", 3001, 1)
    value = blob("RANDOM", 72)
    text = spell(f'{{"url": "data:image/png;base64,{picture}{after}" "thought_signature":"{value}"}}')
    assert [one[5] for one in matches(text.encode())] == [fingerprint(value)]
