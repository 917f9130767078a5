"""The words that the prefilter finds, and where it says that they end."""

import pytest
from make import blob

from thoughtleaks.detector import Search, Traffic
from thoughtleaks.detector.prefilter.words import runs_and_words

SHORT = "xQ7" + blob("RANDOM", 57)
BEFORE = " " * 1001

pytestmark = pytest.mark.usefixtures("each_search")


@pytest.mark.parametrize(
    ("up_to_the_end", "after", "kind"),
    [
        ("Signat", "ure of a thought", "keys"),
        ("ENCRYPTED-CONT", "ENT", "keys"),
        ("reasoningOpa", "que", "keys"),
        ("cot_id", "", "keys"),
        ('ures"', ": [", "keys"),
        (f'tent": "{SHORT[:24]}', SHORT[24:], "value_starts"),
        (f"data={SHORT[:24]}", SHORT[24:], "value_starts"),
        ("!binary", " |", "declarations"),
        ("EqQBCk", "", "blob_starts"),
        ("CAIS", "", "blob_starts"),
        ("Q-PaDg", "", "blob_starts"),
        ("H4sI", "", "body_starts"),
        ("@@ -", "1 +1 @@", "hunks"),
    ],
)
def test_each_kind_of_word(up_to_the_end, after, kind):
    words = runs_and_words((BEFORE + up_to_the_end + after).encode(), Search(), Traffic())[1]
    assert {name: ends for name, ends in words._asdict().items() if ends} == {kind: [len(BEFORE + up_to_the_end)]}


@pytest.mark.parametrize(
    "text",
    [
        "signal",
        "verify(signature, key)",
        "function check(data, signature) {",
        "encrypted-con",
        "cais",
        f'tent": "{SHORT[:23]}"',
        f'ent": "{SHORT}"',
        f'{SHORT} "content": "the_name_that_is_long_enough_for_a_piece"',
        f'"HostId": "{SHORT}"',
        '"content": "a_name_that_is_long_enough_for_a_piece"',
    ],
)
def test_these_are_no_words(text):
    assert not any(runs_and_words(f"{SHORT} {BEFORE}{text}".encode(), Search(), Traffic())[1])


def test_the_inside_of_a_picture_is_not_searched():
    text, traffic = f"cot_id iVBORw0{SHORT * 9}/claude/cot_id/{SHORT * 9} cot_id".encode(), Traffic()
    assert runs_and_words(text, Search(), traffic)[1].keys == [6, len(text)]
    assert not traffic.is_known


@pytest.mark.parametrize(("coding", "count"), [("br", 1), ("deflate", 1), ("gzip", 0)])
def test_any_run_but_a_picture_may_be_a_body_that_only_a_header_calls_compressed(coding, count):
    text = f"Content-Encoding: {coding}\n\nMII{SHORT * 9} iVBORw0{SHORT * 9}"
    assert len(runs_and_words(text.encode(), Search(), Traffic())[0]) == count


@pytest.mark.parametrize("picture", ["", f"iVBORw0{SHORT * 9}"], ids=["plain", "beside pictures"])
def test_a_common_key_is_looked_for_only_within_reach_of_its_support(picture):
    use, far, support = f'"data": "{SHORT}", {picture} ', " " * 300_000, '"type": "redacted", '
    near = " " * 260_000
    parts = [use, far, use, near, support, far, far, support, near, use, far, use]
    text, ends = "".join(parts), [len("".join(parts[:index])) + len('"data": "') + 24 for index in (2, 9)]
    assert runs_and_words(text.encode(), Search(), Traffic())[1].value_starts[1:3] == ends


@pytest.mark.parametrize(
    "reason",
    ["claude", "thought", "gpt#", "extras", "function-call", '"function": {', '"text",', SHORT * 5],
    ids=lambda reason: reason[:14],
)
def test_the_signing_key_counts_beside_what_may_support_it(reason):
    words = runs_and_words(f"verify(signature, key) {reason}".encode(), Search(), Traffic())[1]
    assert words.keys[0] == len("verify(signat")


@pytest.mark.parametrize("key", ["my-signature", "Signature"])
def test_the_signing_key_needs_no_support_if_the_user_has_named_it(key):
    assert runs_and_words(b"get(my_signature, key)", Search(extra_keys=(key,)), Traffic())[1].keys == [13]
