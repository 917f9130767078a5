import json

import pytest
from found import found
from make import blob, fingerprint, lines, placeholder, thinking, transcript

from thoughtleaks import ThoughtleaksError, scan_bytes, scrub_bytes
from thoughtleaks.detector import Finder, Resolver, Search, Traffic, resolve


@pytest.mark.parametrize("first", [True, False])
@pytest.mark.parametrize("length", [139, 447])
def test_a_copy_without_a_key_is_the_same_blob(first, length):
    value = blob("RANDOM", length)
    parts = [json.dumps({"type": "reasoning", "encrypted_content": value}), f"\x12\x03*\x8bq{value}B{value}\x00"]
    text = ("\n" + "word " * 300).join(parts if first else parts[::-1])
    assert found(text) == [("encrypted-reasoning", fingerprint(value))] * 3


def test_a_copy_takes_the_rule_and_extent_of_its_blob():
    def text(value):
        return f"ab{value}xyz token={value}= {json.dumps(thinking(value))}"

    value = blob("CLAUDE", 447)
    findings = scan_bytes(text(value).encode())
    assert [(one.rule, one.column, one.length) for one in findings[:2]] == [
        ("thinking-signature", 3, 447),
        ("thinking-signature", 460, 448),
    ]
    assert scrub_bytes(text(value).encode()).decode() == text(placeholder(value))


def test_a_copy_that_is_wrapped_and_joined_to_other_text_is_left():
    value = blob("CLAUDE", 447)
    text = transcript(value) + "\n".join(lines(value + "Xy1z", 80))
    assert found(text) == [("thinking-signature", fingerprint(value))] * 2
    with pytest.raises(ThoughtleaksError, match="joined to other text"):
        scrub_bytes(text.encode())


def test_a_run_that_only_starts_as_a_blob_does_is_no_copy():
    value = blob("RANDOM")
    assert found(f"{transcript(value)}token={value[:200]}{blob('RANDOM', 400, 1)}") == [
        ("thinking-signature", fingerprint(value))
    ]


def test_the_runs_that_wait_for_their_blob_are_bounded(monkeypatch):
    monkeypatch.setattr(resolve, "MOST_KEPT", 20_000)
    value, resolver, traffic = blob("RANDOM"), Resolver(), Traffic()
    others = " ".join(f"token={blob('RANDOM', 448, seed + 1)}" for seed in range(100))
    for match in Finder(Search(), traffic).matches([f"{transcript(value)} token={value} {others}".encode()]):
        resolver.add(match, traffic, None)
        assert sum(len(waiting[0].value.core) for waiting in (*resolver._waiting, *resolver._compared)) < 20_000
    assert [match.fingerprint for match, _ in resolver.close()] == [fingerprint(value)]
