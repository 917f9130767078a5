import json

import pytest
from found import found
from make import blob, fingerprint, lines, placeholder, thinking, transcript

from thoughtleaks import ThoughtleaksError, scan_bytes, scrub_bytes
from thoughtleaks.detector import Finder, Resolver, Search, Traffic
from thoughtleaks.detector.judge import resolve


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


@pytest.mark.parametrize("glued", [0, 1, 7, 60])
@pytest.mark.parametrize("tail", ["", "xyz", "=="])
def test_each_copy_in_one_run_has_its_own_place(glued, tail):
    first, second = blob("RANDOM", 299, 1), blob("RANDOM", 447, 2)

    def text(first, second):
        return f"{transcript(first)}{transcript(second)}token={'x' * glued}{first}{'y' * glued}{second}{tail}\n"

    findings = scan_bytes(text(first, second).encode())[2:]
    assert [(one.column, one.length, one.fingerprint) for one in findings] == [
        (7 + glued, 299, fingerprint(first)),
        (306 + 2 * glued, 447 + tail.count("="), fingerprint(second)),
    ]
    assert scrub_bytes(text(first, second).encode()).decode() == text(placeholder(first), placeholder(second))


def test_of_two_blobs_that_start_alike_a_copy_is_the_longer():
    longer = blob("RANDOM", 447)
    text = transcript(longer[:299]) + transcript(longer) + f"token={longer} token={longer[:299]}"
    assert [one for _, one in found(text)][2:] == [fingerprint(longer), fingerprint(longer[:299])]


@pytest.mark.parametrize("length", [52, 139, 255])
def test_a_short_copy_with_no_envelope_is_found_far_from_any_key(length):
    value = blob("RANDOM", length)
    assert found(transcript(value) + "word " * 999 + value) == [("thinking-signature", fingerprint(value))] * 2


def test_a_copy_waits_for_its_blob_across_megabytes_of_other_runs():
    value = blob("RANDOM")
    text = f"token={value} " + f"token={blob('RANDOM', 99_999)} " * 30 + transcript(value)
    assert found(text) == [("thinking-signature", fingerprint(value))] * 2


@pytest.mark.parametrize(("glued", "is_a_copy"), [(64, True), (65, False)])
def test_a_copy_starts_within_64_characters_of_the_run_or_of_the_copy_before(glued, is_a_copy):
    value = blob("RANDOM", 447)
    assert len(found(f"{transcript(value)}token={'x' * glued}{value}")) == 1 + is_a_copy
    assert len(found(f"{transcript(value)}token=x{value}{'x' * glued}{value}")) == 2 + is_a_copy


def test_a_run_with_the_probe_and_length_of_a_blob_is_no_copy():
    value = blob("RANDOM", 447)
    others = " ".join(f"token={value[:99]}{blob('RANDOM', 349, seed)[:348]}" for seed in range(8))
    assert len(found(transcript(value) + others)) == 1


def test_only_sixteen_blobs_that_start_alike_are_compared():
    values = [blob("RANDOM", 99) + blob("RANDOM", 299, seed) for seed in range(18)]
    text = "".join(transcript(value) * 2 for value in values) + "".join(f"token={value}\n" for value in values)
    assert len(found(text, anywhere=False)) == 2 * 18 + 16


def test_a_blob_shows_model_traffic():
    unkeyed = json.dumps({"attachment": blob("CLAUDE", 447, 1)})
    assert found(unkeyed) == []
    assert [rule for rule, _ in found(unkeyed + json.dumps({"cot_id": blob("RANDOM")}))] == [
        "unkeyed-blob",
        "encrypted-reasoning",
    ]


@pytest.mark.parametrize(
    ("kind", "length", "is_plain"), [("RANDOM", 255, True), ("RANDOM", 257, False), ("CLAUDE", 255, False)]
)
def test_only_a_short_blob_with_no_envelope_needs_a_second_pass(kind, length, is_plain):
    resolver, traffic = Resolver(), Traffic()
    for match in Finder(Search(), traffic).matches_in(transcript(blob(kind, length)).encode()):
        assert resolver.add(match, traffic, None)
    assert [len(piece) for piece in resolver.plain_pieces] == [16] * is_plain


@pytest.mark.parametrize("has_compared", [False, True])
def test_a_copy_is_found_by_the_blob_of_another_section(has_compared, monkeypatch):
    monkeypatch.setattr(resolve, "MOST_KEPT", 0 if has_compared else 10**6)
    value, first, whole, traffic = blob("RANDOM"), Resolver(), Resolver(), Traffic()
    for match in Finder(Search(), traffic).matches_in(f"{transcript(value)}token={blob('RANDOM', 447)}".encode()):
        first.add(match, traffic, None)
    assert len(list(whole.absorb(first))) == (not has_compared)
    whole.add(*Finder(Search(), traffic).matches_in(f"token={value}".encode()), traffic, None)
    assert [match.fingerprint for match, _ in whole.close()] == [fingerprint(value)]


def test_a_blob_that_is_sure_of_its_end_settles_that_of_a_copy():
    def text(value):
        return f"{transcript(value)}token={value[:80]}\n{value[80:]}\n"

    value = blob("CLAUDE", 139)
    assert scrub_bytes(text(value).encode()).decode() == text(placeholder(value))
