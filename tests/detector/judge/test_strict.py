import json

import pytest
from make import blob, fingerprint, placeholder, thinking, transcript

from thoughtleaks.detector import Finder, Search, Traffic

RUN = blob("RANDOM", 299)


def strictly(text):
    matches = Finder(Search(strict=True), Traffic()).matches([text.encode()])
    return [(one.verdict.rule, one.start, one.length, one.fingerprint) for one in matches if one.verdict.rule]


@pytest.mark.parametrize("padding", ["", "=", "=="])
@pytest.mark.parametrize("before", ["token=", "a.", "data:image/png;base64,"])
def test_a_long_run_has_its_place_length_and_fingerprint(before, padding):
    assert strictly(f"{before}{RUN}{padding} and") == [("long-run", len(before), 299 + len(padding), fingerprint(RUN))]


def test_each_run_among_blobs_is_reported_once():
    first, second = blob(seed=1), blob(seed=2)
    text = f"a.{RUN} {transcript(first)} b.{RUN} token={RUN} {transcript(second)} c.{RUN}"
    expected = ["long-run", "thinking-signature", "long-run", "long-run", "thinking-signature", "long-run"]
    assert [rule for rule, *_ in strictly(text)] == expected


@pytest.mark.parametrize("run", [RUN[:255], RUN.lower(), RUN.upper(), "aB" * 200, placeholder(RUN)], ids=range(5))
def test_these_are_no_opaque_runs(run):
    assert strictly(f"a.{run}") == []


def test_each_marker_is_placed_and_a_blob_keeps_its_rule():
    text = "Encrypted_Reasoning " + json.dumps(thinking(RUN)) + " reasoning.encrypted_content"
    assert [one[:3] for one in strictly(text)] == [
        ("reasoning-marker", 0, 19),
        ("thinking-signature", text.index(RUN), 299),
        ("reasoning-marker", text.rindex("reasoning"), 27),
    ]


def test_a_run_that_is_long_only_with_the_letter_of_an_escape_is_placed_as_it_stands():
    run = "MII" + RUN[:252]
    assert strictly(f"It said \\n{run}") == [("long-run", 9, 256, fingerprint("n" + run))]
