"""The words that the prefilter finds, and where it says that they end."""

import pytest
from make import blob

from thoughtleaks.detector import Search, Traffic
from thoughtleaks.detector.prefilter.words import words_in

SHORT = "xQ7" + blob("RANDOM", 57)
BEFORE = " " * 1001

pytestmark = pytest.mark.usefixtures("each_search")


@pytest.mark.parametrize(
    ("up_to_the_end", "after", "kind"),
    [
        ("Signat", "ure", "keys"),
        ("ENCRYPTED-CONT", "ENT", "keys"),
        ("reasoningOpa", "que", "keys"),
        ("cot_id", "", "keys"),
        ('ures"', ": [", "keys"),
        (f'tent": "{SHORT[:24]}', SHORT[24:], "tails"),
        (f"data={SHORT[:24]}", SHORT[24:], "tails"),
        ("!binary", " |", "declarations"),
        ("CAIS", "", "blob_starts"),
        ("Q-PaDg", "", "blob_starts"),
        ("H4sI", "", "body_starts"),
        ("@@ -", "1 +1 @@", "hunks"),
        ('Content-Encoding": "br"', "", "codings"),
    ],
)
def test_each_kind_of_word(up_to_the_end, after, kind):
    words = words_in((BEFORE + up_to_the_end + after).encode(), Search(), [], Traffic())
    assert {name: ends for name, ends in words._asdict().items() if ends} == {kind: [len(BEFORE + up_to_the_end)]}


@pytest.mark.parametrize(
    "text",
    [
        "signal",
        "encrypted-con",
        "cais",
        f'tent": "{SHORT[:23]}"',
        f'ent": "{SHORT}"',
        f'"HostId": "{SHORT}"',
        '"content": "a_name_that_is_long_enough_for_a_piece"',
        "Content-Encoding: gzip\n",
    ],
)
def test_these_are_no_words(text):
    assert not any(words_in(f"{SHORT} {BEFORE}{text}".encode(), Search(), [], Traffic()))


def test_only_the_given_spans_are_searched():
    text, traffic = b"signature claude signature signature", Traffic()
    assert words_in(text, Search(), [(0, 12), (25, 36)], traffic).keys == [6, 33]
    assert not traffic.is_known
    assert words_in(text, Search(), [(9, 27)], traffic).keys == [23]
    assert traffic.is_known
