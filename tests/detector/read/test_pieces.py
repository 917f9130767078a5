"""Where a piece of a run starts and ends."""

import random
import re

import pytest
from make import blob, placeholder

from thoughtleaks.detector.read import pieces as module
from thoughtleaks.detector.read.pieces import piece_end, pieces

LETTERS = blob("RANDOM", 49_999).encode()
BEFORE = b" " * 1001


def texts(written, **options):
    text = BEFORE + written + b" abc"
    return [text[start:end] for start, end in pieces(text, len(BEFORE), len(BEFORE + written), len(text), **options)]


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        (b"ab\\/cd%2Bef&#43;gh\\u002Bij", [b"ab\\/cd%2Bef&#43;gh\\u002Bij"]),
        (b"ab\\ncd%22ef&quot;gh\\x80ij=kl", [b"ab", b"cd", b"ef", b"gh", b"ij", b"kl"]),
        (b"ab\x1b[0mcd<b>ef</b>", [b"ab", b"cd", b"ef"]),
        (b"ab ", [b"ab"]),
    ],
)
def test_an_escape_of_base64_belongs_to_a_piece_and_any_other_ends_it(written, expected):
    assert texts(written) == expected


def test_in_a_run_the_pieces_that_are_too_short_for_a_value_may_be_left_out():
    assert texts(b"\\x80ab\\x81EqQBC\\x82EqQBCk\\x83a\\/b\\x84", is_run=True) == [b"EqQBCk", b"a\\/b"]


@pytest.mark.parametrize("escape", [b"\x1b[", b"\\u001b[", b"\\u001B[", b"\\033[", b"\\e[", b"^[[", b"a["])
def test_the_end_of_a_colour_starts_no_piece(escape):
    text, start = BEFORE + escape + b"1;32mabc", len(BEFORE + escape)
    assert text[slice(*next(pieces(text, start, len(text), len(text))))] == (b"1" if escape == b"a[" else b"abc")


@pytest.mark.parametrize(("before", "after"), [(b"", b""), (b"x", b""), (b"", b"y"), (b"xyz", b"xyz")])
def test_a_placeholder_is_a_piece_of_its_own(before, after):
    written = placeholder(blob("RANDOM", 71)).encode()
    assert texts(before + written + after) == [piece for piece in (before, written, after) if piece]


def test_knowing_where_the_run_ends_changes_nothing():
    rng = random.Random(0)
    for _ in range(400):
        size = rng.choice([7, 8, 399, 401, 8191, 8192, 8193, 24_576, 24_577, 40_000])
        run = (
            LETTERS[:size] + rng.choice([b"", b"=", b"\\n", b"\\/", b"%22", b"%2B", b"&a", b"#", b";"]) + LETTERS[:500]
        )
        text, limit = BEFORE + run + b" a=b", len(BEFORE) + rng.choice([450, 8192, 99_999])
        assert piece_end(text, len(BEFORE), limit, len(BEFORE + run)) == piece_end(text, len(BEFORE), limit)


def test_a_candidate_among_crumbs_costs_no_more_than_its_own_length(monkeypatch):
    ends, text = [], b"ab=" * 9000

    class Watching:
        def __init__(self, source):
            self.source = source

        def match(self, *arguments):
            found = re.compile(self.source).match(*arguments)
            ends.append(found.end() if found else 0)
            return found

    monkeypatch.setattr(module, "pattern", Watching)
    assert list(pieces(text, 2, 6, len(text), is_run=True)) == []
    assert max(ends) < 40


def test_the_short_lines_of_a_string_are_passed_over_unless_one_starts_a_blob_or_a_body():
    wanted = ["EqQBCk", "Q-PaDgAB", "H4sIAA", "x" * 12]
    text = "\\n".join(["", "1" * 11, wanted[0], "EqQBC", "-7730E-190", *wanted[1:], "y" * 11, ""]).encode()
    found = pieces(text, 0, len(text), len(text), is_run=True)
    assert [text[start:end].decode() for start, end in found] == wanted
