"""Runs are found by sampling and searching, and must be exactly those that a plain pattern finds."""

import random
import re

import pytest
from make import b64, blob

from thoughtleaks.detector.prefilter import runs, values

PROSE = b"Some words, and (a few) more. "
PICTURE = b"iVBORw0" + blob("RANDOM", 4993).encode()


def value(length, seed=0):
    return b"xQ7" + blob("RANDOM", 99_999, seed)[: length - 3].encode()


@pytest.mark.usefixtures("each_search")
def test_long_runs_are_exact():
    rng, letters = random.Random(1), value(99_999)
    gaps = [b" ", b'","', b"\n", PROSE, b'","data":"', b'"a/b:c/d:e/f:g/h:i/j:k/l":"' * 4, b"\\/", b"==", b"\0"]
    for _ in range(300):
        sizes = rng.choices([0, 9, 120, 250, 255, 256, 257, 264, 500, 4200, 4360, 4400, 9000], k=4)
        text = PROSE * rng.randrange(40) + b"".join(rng.choice(gaps) + letters[size : 2 * size] for size in sizes)
        assert runs.long_runs(text) == [run.span() for run in re.finditer(rb"[\w+/=\\%&#;-]{256,}", text)]


@pytest.mark.parametrize(
    ("body", "most"),
    [(value(90_000), 0), (b'abcdefg"' * 40, 0), (value(4000), 4016)],
    ids=["long", "chance", "middling"],
)
def test_only_a_run_of_middling_length_is_looked_at_byte_by_byte(body, most, monkeypatch):
    seen = []
    monkeypatch.setattr(runs, "runs_in", lambda place, *_: seen.append(len(place)) or [])
    for offset in range(8000, 8016):
        runs.long_runs(b" " * offset + body + b" " * 9000)
    assert max(seen, default=0) <= most


@pytest.mark.parametrize(
    ("run", "is_suspect"),
    [
        (value(300), True),
        (value(300) + b"==\\", True),
        (b"\\n" + value(300), True),
        (b"L1234567890L\\n" * 30 + value(24) + b"\\", True),
        (b"L123456789xL\\n" * 30, False),
        (b"\\uD83D\\udc00Z" * 30, False),
        (PICTURE, False),
        (PICTURE + b"==" + b"\\" * 14, False),
        (PICTURE + b"=" + value(16), True),
        (PICTURE + b"%22" + value(16), True),
        (PICTURE + b"&#43;" + value(16), True),
        (PICTURE[:255] + b"\\n" + value(300), False),
        (PICTURE[:256] + b"\\n" + value(300), True),
        (random.Random(0).randbytes(150).hex().encode(), False),
        (random.Random(0).randbytes(150).hex().upper().encode(), False),
        (b"1234567890" * 30, False),
        (PROSE.hex().encode() * 5, True),
        (b"body=0x" + PROSE.hex().encode() * 5, True),
    ],
    ids=lambda case: None if isinstance(case, bool) else case[:12].decode(),
)
def test_which_long_runs_are_read_without_a_key(run, is_suspect):
    for offset in (0, 1, 777, 4099):
        text = b"=" * offset + run + b" a=b " + value(30)
        assert runs.is_suspect(text, offset, offset + len(run)) == is_suspect


@pytest.mark.parametrize(
    ("run", "is_skipped"),
    [
        (PICTURE[:300], True),
        (PICTURE.replace(b"/", b"\\/"), True),
        (PICTURE + b"==\\n\\n", True),
        (PICTURE + b"\\n" + value(16), False),
        *((PICTURE + escape + value(16), False) for escape in (b"=", b"%", b"&")),
        (value(4097), True),
        (value(4096), False),
        (b"key=" + value(5000) + b"==\\", True),
        *((value(16) + escape + value(5000), False) for escape in (b"=", b"\\", b"%", b"&", b"#", b";")),
    ],
    ids=lambda case: None if isinstance(case, bool) else str(len(case)),
)
def test_words_are_not_looked_for_inside_one_long_value(run, is_skipped):
    before = b"a=b\\n " * 1001
    text, start = before + run + before, len(before)
    end = start + len(run)
    expected = [(0, start + 16), (end - 16, len(text))] if is_skipped else [(0, len(text))]
    assert runs.outside_of(text, [(start, end)]) == expected


@pytest.mark.parametrize(
    ("run", "is_a_candidate"),
    [
        (value(24), True),
        (value(23), False),
        (b"XMLHttpRequest", False),
        (b"a_long_name_in_snake_case_of_some_kind", False),
        (b"a_long_name_in_snake_case/" * 3, False),
        (b"ContentBlockStartEventUnion" * 3, False),
        (b"Aa1b" + b"a1b" * 14 + b"a", True),
        (b"aB" + b"xyz" * 15, False),
        (b"aB" + b"xyz" * 15 + b"x", True),
        (b"a_name_that_is_very_long_" * 5 + b"=" + value(24) + b";a=b", True),
        (b"a_name_that_is_very_long=" + value(11), False),
        (b"A" * 47, False),
        (b"A" * 49, True),
        (b"-" * 80, False),
        (b"#" * 80, False),
        (b"sum=" + b"68657369" * 6, True),
        (b"sum=" + (b"68657369" * 6)[1:], False),
        (b"%41%62%43%64%45%66%47%68", True),
        (b"one_line_of_text\\nanother_line_of_text", False),
    ],
)
def test_which_short_runs_are_candidates(run, is_a_candidate):
    text = b" " * 1003 + run + b" end"
    assert list(values.values_in(text, 999, len(text))) == [(1003, 1003 + len(run), "base64")] * is_a_candidate
    assert values.has_any_value(run + b" ") == is_a_candidate


@pytest.mark.parametrize("stop", [2, 25, 99])
def test_whether_a_run_is_a_value_does_not_depend_on_where_the_place_ends(stop):
    assert list(values.values_in(b" " + b"z" * 99, 0, stop)) == []
    assert list(values.values_in(b" " + b"a" * 40 + value(59), 0, stop)) == [(1, 100, "base64")]


@pytest.mark.parametrize("ending", [b"\n", b"\r\n", b"\\n", b" |", b"\x1b[0m", b'" +\n', b"'\n"])
def test_a_short_run_is_a_value_only_at_the_end_of_a_line(ending):
    assert values.has_any_value(b" xQ7bZ3kPa9Lm" + ending)
    assert not values.has_any_value(b" xQ7bZ3kPa9L" + ending)
    assert not values.has_any_value(b" xQ7bZ3kPa9Lm(" + ending)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (b"'\\x99' 1234567890", [(1, 4, "literal")]),
        (b"'\\x99' 123456789", []),
        (b"'\\x79' 1234567890", []),
        (b"'\\377' 123456789", [(1, 5, "literal")]),
        (b"[ " + b"1, " * 37 + b"1]", [(2, 3, "numbers")]),
        (b"[ " + b"1, " * 36 + b"1]", []),
    ],
)
def test_the_first_signs_of_raw_bytes(text, expected):
    assert list(values.values_in(text, 0, len(text))) == expected
    assert values.has_any_value(text) == bool(expected)


@pytest.mark.parametrize("ellipsis", ["...", "\u2026", "\\u2026"])
def test_a_value_that_is_cut_short_is_a_value(ellipsis):
    assert values.has_any_value(f"{b64(b'abcdef')}{ellipsis}".encode())
    assert not values.has_any_value(b"Wait ... or not...")


@pytest.mark.parametrize("length", [0, 1, 77, 256, 257, 900])
def test_the_start_of_a_run_is_sought_only_so_far(length):
    assert values.run_start(b" " * 1001 + b"a" * length, 1001 + length) == 1001 + max(0, length - 256)


@pytest.mark.parametrize(("heading", "is_suspect"), [(b"-----BEGIN PUBLIC ", False), (b"-----END PUBLIC ", True)])
def test_a_pem_block_in_a_string_is_not_read_but_what_follows_it_is(heading, is_suspect):
    text = PROSE * 9 + heading + b"KEY-----\\n" + value(300)
    assert runs.is_suspect(text, len(PROSE * 9 + heading), len(text)) == is_suspect
