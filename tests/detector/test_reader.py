"""Which pieces start a value, and which key that value gets."""

import json
import random

import pytest
from found import amid_filler, found
from make import blob, fingerprint

from thoughtleaks.detector import Finder, Search, Traffic, reader

RANDOM = "xQ7" + blob("RANDOM", 996)
HEX = random.Random(0).randbytes(99).hex()


def matches(data):
    text = amid_filler(data)
    return text, Finder(Search(), Traffic()).matches_in(text)


@pytest.mark.parametrize(
    ("before", "piece", "after", "is_read"),
    [
        (" ", RANDOM[:12], " ", True),
        (" ", RANDOM[:11], " ", False),
        (': "', RANDOM[:47], '",', False),
        (': "', RANDOM[:48], '",', True),
        (': "', RANDOM[:47], "\n", True),
        (" ", "A" * 47, " ", False),
        (" ", "A" * 48, " ", True),
        (" ", "A" * 49, " ", True),
        (" ", "a_name" * 9, " ", False),
        (" ", "-" * 80, " ", False),
        (" ", HEX[:76], " ", True),
        (" ", "0x" + HEX[:76], " ", True),
        (" ", HEX[:75], " ", True),
        (': "', HEX[:75], '",', False),
        (" ", "7b22" + HEX[:50], " ", True),
        (" ", "EqQB" + "Ck", " ", True),
        (" ", "EqQB" + "C", " ", False),
        (" ", "H4sIAA", " ", True),
        ("abc.", RANDOM[:99], " ", False),
        ("abc=.", RANDOM[:99], " ", False),
        ("abc .", RANDOM[:99], " ", True),
        ("a.", RANDOM[:99], " ", False),
        (".", RANDOM[:99], "a", True),
    ],
)
def test_which_pieces_are_worth_reading(before, piece, after, is_read):
    for margin in ("", " " * 1000, " " * 1001, " " * 1002):
        start = len(margin + before)
        assert (
            reader._is_worth_reading((margin + before + piece + after).encode(), start, start + len(piece)) == is_read
        )


@pytest.mark.parametrize(
    ("before", "is_quoted"),
    [(b'"', True), (b' "', True), (b"~'", True), (b'\x1f"', False), (b'\x7f"', False), (b'" ', False), (b"a", False)],
)
def test_a_quote_counts_only_after_a_printable_character(before, is_quoted):
    assert reader._is_quoted(before + b'"x', len(before)) == is_quoted
    for margin in (b"a" * 1000, b"a" * 1001):
        assert reader._is_quoted(margin + before + b"x", len(margin + before)) == is_quoted


@pytest.mark.parametrize(("gap", "shares_the_key"), [("\\n", True), ("\\n" + " " * 7, True), ("\\n" + " " * 8, False)])
def test_a_second_signature_in_the_string_shares_the_key_of_the_first(gap, shares_the_key):
    first, second = (blob("CLAUDE", 447, seed) + "=" for seed in (1, 2))
    text = json.dumps({"type": "thought", "signature": f"{first}GAP{second}"}).replace("GAP", gap + "  ")
    assert [rule for rule, _ in found(text)] == [
        "thought-signature",
        "thought-signature" if shares_the_key else "unkeyed-blob",
    ]


def test_a_run_on_the_next_line_does_not_share_a_key_that_holds_no_string():
    assert found(f"thought_signature={RANDOM[:299]}=\n{RANDOM[300:399]}") == [
        ("thought-signature", fingerprint(RANDOM[:299]))
    ]


@pytest.mark.parametrize(("prefix", "is_hidden"), [(0, True), (5, True), (245, True), (246, False)])
def test_a_signature_is_hidden_only_behind_an_id_of_some_length(prefix, is_hidden):
    value = RANDOM[500:599]
    expected = [("thought-signature", fingerprint(value))] * is_hidden
    assert found(json.dumps({"id": f"{RANDOM[:prefix]}__thought__{value}"})) == expected


def test_an_id_that_ends_with_the_infix_hides_nothing():
    assert found(json.dumps({"thoughtSignature": RANDOM[:60] + "__thought__"}))[0][1] == fingerprint(
        RANDOM[:60] + "__thought__"
    )


@pytest.mark.parametrize("padding", ["", "=", "=="])
def test_a_value_in_binary_data_has_its_own_place_and_length(padding):
    value = (RANDOM[:97] + padding).encode()
    text, (match,) = matches(b"\0\x8c\x11thought_signature\x94\x8c" + bytes([len(value)]) + value + b"\x94")
    assert (text[match.start : match.end], match.length) == (value, len(value))
    assert [text[start:end] for start, end in match.value.pieces] == [value[:97]]


@pytest.mark.parametrize("first_line", range(2, 24, 3))
@pytest.mark.parametrize("gap", ["\n", '"\n  "', "\x1b[0m\n\x1b[32m"])
def test_a_short_first_line_is_found_from_the_next(first_line, gap):
    value = RANDOM[:99]
    text = f'thought_signature = "{value[:first_line]}{gap}{value[first_line:]}"'
    assert found(text) == [("thought-signature", fingerprint(value))]


def test_a_short_first_line_is_found_past_a_later_word_of_the_catalog():
    value = RANDOM[:99]
    text = f'thought_signature = "{value[:9]} signature.py:15\n{value[9:]}"'
    assert found(text) == [("thought-signature", fingerprint(value))]


@pytest.mark.parametrize(("plain", "is_found"), [(250, True), (310, False)])
def test_a_literal_is_found_only_if_its_first_escape_comes_soon(plain, is_found):
    raw = b". " * (plain // 2) + random.Random(0).randbytes(60)
    assert len(found(f"thought_signature={raw!r}")) == is_found


def test_a_padded_run_is_no_key_of_the_run_on_the_next_line():
    first, second = RANDOM[:299].replace("+", "a").replace("/", "b"), RANDOM[300:600]
    assert found(f"{first}=\n{second}") == [("bare-blob", fingerprint(first)), ("bare-blob", fingerprint(second))]
    assert found(f"bitmap=\n{second}") == []
