"""Ciphertext passes each test of randomness, and what programs and people write does not."""

import json
import random

import pytest
from found import found, rules
from make import STANDARD, blob, fingerprint

from thoughtleaks.detector.randomness import is_ciphertext, is_name, looks_random


def test_nearly_every_piece_of_a_blob_looks_random():
    for size, fewest in ((12, 880), (24, 950), (76, 995)):
        assert sum(looks_random(blob("RANDOM", size, seed).encode()) for seed in range(1000)) >= fewest


@pytest.mark.parametrize(
    "word",
    [
        "",
        "internationalisation",
        "MAXIMUM_TOKENS",
        "20260304050607",
        "getResponseText",
        "Aa-Bb-Cc-Dd-",
        "CONTENTLENGTHs2026",
    ],
)
def test_a_word_does_not_look_random(word):
    assert not looks_random(word.encode())


def test_no_blob_is_taken_for_a_name():
    values = [blob("RANDOM", size, seed) for size in (52, 72, 200) for seed in range(150)]
    assert [one for _, one in found(json.dumps({"thought_signatures": values}))] == list(map(fingerprint, values))


@pytest.mark.parametrize(
    "name",
    [
        "TheSignatureThatThisTestExpectsFromTheSecondModelResponse",
        "fixtures/responses/Gemini/second-turn/expected-signature-v2",
        "MOCK_signature_for_the_second_turn_of_the_conversation_01",
        "EXPECTED_SIGNATURE_OF_THE_SECOND_TURN_OF_THE_CONVERSATION",
        "1234567890" * 6,
    ],
)
def test_a_name_under_a_reasoning_key_is_no_blob(name):
    assert found(json.dumps({"thoughtSignature": name})) == []


@pytest.mark.parametrize("length", [256, 600, 5000])
def test_only_a_run_as_even_as_ciphertext_is_a_bare_blob(length):
    rng = random.Random(length)
    for _ in range(20):
        assert rules(blob("RANDOM", length, rng).replace("E", "e", 1).replace("C", "c", 1)) == ["bare-blob"]
        assert rules("".join(rng.choices(STANDARD[1::3], k=length))) == []


@pytest.mark.parametrize(
    ("passes", "fails"),
    [
        ("Aa" + "A" * 14, "Aa" + "A" * 15),
        ("AaAaAa" + "a" * 6, "AaAaAa" + "a" * 7),
        ("AaAaAaAaA+/-", "AaAaAaAa+/-"),
    ],
    ids=["changes of case", "capitals", "symbols"],
)
def test_the_bounds_of_looking_random(passes, fails):
    assert looks_random(passes.encode())
    assert not looks_random(fails.encode())


@pytest.mark.parametrize(
    ("name", "no_name"),
    [
        ("Abcd" * 5 + "Abc" * 10, "Abcd" * 2 + "Abc" * 14),
        ("abcdefgh7X" * 5, "abcdefg7X8" * 5),
        ("Ab_cde" + "_abc" * 11, "Ab_" + "_ab" * 15),
        ("Ab/cde" + "/abcd" * 9, "Ab" + "/ab" * 16),
        ("Abcde" * 20 + blob("RANDOM", 99), "Abcde" * 5 + blob("RANDOM", 99)),
    ],
    ids=["capitals", "words", "underscores", "the length of words", "only the start counts"],
)
def test_the_bounds_of_a_name(name, no_name):
    assert is_name(name.encode())
    assert not is_name(no_name.encode())


def test_the_bounds_of_ciphertext():
    even = STANDARD.encode() * 16
    assert is_ciphertext(even[:-54] + b"Bz" * 27)
    assert is_ciphertext(even[:-76] + b"Bz" * 38)
    assert not is_ciphertext(even[:-78] + b"Bz" * 39)
    assert is_ciphertext(even + b"z" * 999 + b"A" * 11)
    assert not is_ciphertext(even + b"z" * 999 + b"A" * 12)
