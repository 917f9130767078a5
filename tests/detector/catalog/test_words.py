"""Each envelope, known format and listed word does its job, and the lists are the ones that were measured."""

import json
import re

import pytest
from found import found, rules
from make import b64, blob, fingerprint, transcript

from thoughtleaks import scan_bytes
from thoughtleaks.detector.catalog import bodies, lookalikes, words
from thoughtleaks.detector.catalog.envelopes import ENVELOPES

# One real start for each envelope, so that a mistake in a pattern, or a lost one, shows.
STARTS = {
    "openai": ["gAAAAA Bp", "gAAAAA B-", "gAAAAA C1", "rsn_"],
    "anthropic": ["EoQB Ci", "EvgF Cv", "CAIS qwIK", "RXU4 RUN"],
    "google": ["CoQB AQ", "CvQB Af", "Ci QB", "Ci IB", "Ej QK", "AY8 9a1"],
    "meta": ["Q-P aDg"],
}
# How real files start, as bytes, so that a mistake in the catalog's base64, or a lost entry, shows.
FIRST_BYTES = (
    b"\x89PNG\r\n", b"\xff\xd8\xff", b"GIF89", b"RIFF\0", b"II*\0\0", b"\0\0\1\0\1\0", b"%PDF-",
    b"\xff\xf1X", b"\xff\xf9X",  # AAC frames.
    b"\xff\xfb\x90", b"\xff\xf3D", b"\xff\xf3\x80", b"ID3",  # MP3.
    b"OggS\0", b"fLaC\0", b"\x1aE\xdf\xa3", b"\0\0\0\x18ftypm",
    b"wOFF", b"wOF2", b"\0\1\0\0\0", b"OTTO\0",
    b"0\x82\1", b"0\x81\x89",  # DER sequences.
    b"\0\0\0\7ssh-rsa", b"\0\0\0\x0bssh-ed", b"\0\0\0\x13ecdsa", b"openssh-k", b"Salted__",
    b"\0asm\1", b"\x7fELF", b"MZ\x90", b"\xac\xed\0\5", b"\x93NUMPY",
    b"\1\1\1", b"\1\2\2",  # AWS's receipt handles and encrypted keys.
    b"\1\n\3aws", b"\x17\n\x06er/aws", b"\x15\n\x06er/aws", b"\x21\n\x09origin_ec",  # AWS's session tokens.
)  # fmt: skip
TOKEN_HEADER = b'{"alg":"RS256","x5c":["'
EVEN_BYTES = bytes(step * number % 256 for step in (101, 157) for number in range(256))
RUN = blob("RANDOM")


def test_every_envelope_has_a_real_start():
    for provider, envelopes in ENVELOPES.items():
        starts = [start.replace(" ", "").replace("-", "+").replace("_", "/") for start in STARTS[provider]]
        assert all(any(re.match(one.replace(" ", ""), start) for start in starts) for one in envelopes)


@pytest.mark.parametrize(("provider", "start"), [(one, start) for one, starts in STARTS.items() for start in starts])
def test_each_envelope_supports_a_run_that_has_no_key(provider, start):
    value = start.replace(" ", "") + RUN[8:]
    (finding,) = scan_bytes(f"claude\nnote: {value}\n".encode())
    assert (finding.rule, finding.provider) == ("unkeyed-blob", provider)
    assert found(f"Bad thought <{value[:60]}>") == [("unkeyed-blob", fingerprint(value[:60]))]
    assert rules(f'{{"thoughtSignature": "{value[:6]}..."}}') == ["truncated-blob"]
    assert rules(f"claude\nnote: x{value}\n") == ["bare-blob"]


@pytest.mark.parametrize("start", lookalikes.KNOWN_FORMATS)
def test_each_known_format_accounts_for_a_run_but_overrules_no_key(start):
    value = start.decode() + RUN[12:]
    assert found(json.dumps({"by": "claude", "content": value})) == []
    assert found(json.dumps({"thoughtSignature": value})) == [("thought-signature", fingerprint(value))]


def test_every_known_format_has_real_first_bytes():
    files = [b64(magic + EVEN_BYTES).encode() for magic in (*FIRST_BYTES, TOKEN_HEADER)]
    assert [start for start in lookalikes.KNOWN_FORMATS if not any(file.startswith(start) for file in files)] == []


@pytest.mark.parametrize("magic", FIRST_BYTES)
def test_real_formats_are_known(magic):
    assert found(b64(magic + EVEN_BYTES)) == []
    assert rules(b64(b"\xaa\xbb" + EVEN_BYTES)) == ["bare-blob"]


def test_the_long_header_of_a_json_web_token_is_known():
    header, claims = b64(TOKEN_HEADER + RUN.encode() + b'"]}').rstrip("="), b64(b'{"sub":"ab"}')
    assert found(json.dumps({"type": "redacted_thinking", "data": f"{header}.{claims}.{RUN}"})) == []


def test_the_traffic_words_are_the_documented_ones():
    assert len(words.TRAFFIC_WORDS.split()) == 16


@pytest.mark.parametrize("word", words.TRAFFIC_WORDS.split())
def test_each_traffic_word_in_any_case_and_place(word):
    item = json.dumps({"encrypted_content": RUN})
    for text in (f"{word} {item}", f"{item}{' ' * 20_000}x{word.upper()}x"):
        assert found(text) == [("encrypted-reasoning", fingerprint(RUN))]
    assert found(f"{word[:-1]} {item}") == []


@pytest.mark.parametrize(
    "word", f"{lookalikes.NAMING_WORDS} {lookalikes.CIPHER_WORDS} {lookalikes.DIGEST_WORDS}".split()
)
def test_each_naming_word_accounts_for_a_run_in_traffic(word):
    for key in (f"my_{word}", f"the{word.title()}s"):
        assert found(json.dumps({"by": "claude", key: RUN})) == []
    assert found(json.dumps({"by": "claude", word: RUN})) == []


@pytest.mark.parametrize("word", lookalikes.ALPHABET_WORDS.split())
def test_each_alphabet_word_excuses_only_a_reasoning_key_that_it_follows(word):
    for key in (
        f"thought_signature_{word}",
        f"THOUGHT_SIGNATURE_BASE64_{word.upper()}",
        f"thoughtSignatureValid{word.title()}",
    ):
        assert found(f'{key} = "{blob("RANDOM", 64)}"') == []
    assert rules(f'{word}_thought_signature = "{blob("RANDOM", 64)}"') == ["thought-signature"]
    assert rules(json.dumps({"by": "claude", f"{word}_data": blob()})) == ["unkeyed-blob"]


@pytest.mark.parametrize("key", [f"my{end}" for end in lookalikes.NAMING_ENDS.split()] + lookalikes.NAMING_KEYS.split())
def test_each_other_naming_key(key):
    assert found(json.dumps({"by": "claude", key: RUN})) == []


@pytest.mark.parametrize("key", lookalikes.VAGUE_KEYS.split())
def test_a_vague_key_accounts_for_nothing(key):
    assert rules(json.dumps({key: RUN})) == rules(json.dumps({f"{key}s": ["a", RUN]})) == ["bare-blob"]


@pytest.mark.parametrize("filler", words.FILLERS.split())
def test_each_filler_is_read_through(filler):
    assert rules(f'thought_signature = {filler}("<RANDOM:72>")') == ["thought-signature"]
    assert rules(f'{{"type": "thinking", "signature": {filler}("<RANDOM:72>")}}') == ["thinking-signature"]


@pytest.mark.parametrize("scheme", lookalikes.SCHEMES.split())
def test_each_scheme_names_its_run(scheme):
    assert rules(f"claude said {scheme} <RANDOM>") == []


@pytest.mark.parametrize("name", lookalikes.ENCRYPTED_FILES)
def test_each_encrypted_name_excuses_only_bare_runs(name):
    assert rules("<RANDOM>", f"a{name.upper()}") == []
    assert rules(transcript(blob()), f"a{name}") == ["thinking-signature"]


@pytest.mark.parametrize("declaration", lookalikes.DECLARATIONS)
def test_each_declaration_excuses_only_bare_runs(declaration):
    assert rules(f"{declaration.decode().upper()}\n\n<RANDOM>\n\nopenai") == []
    assert rules(f"{declaration.decode()}\n\n<CLAUDE>\n\nopenai") == ["unkeyed-blob"]


@pytest.mark.parametrize(
    "text", ['{"a": 1, ', '{\n  "a": 1, ', '{\r\n "a": 1, ', '[{"a": 1, ', "event: a\n{", "data: {"]
)
def test_each_start_of_a_short_body(text):
    body = b64(f'{text}"thoughtSignature": "{blob("RANDOM", 52)}"}}'.encode())
    assert body.encode().startswith(bodies.TEXT_STARTS)
    assert found(f"x = '{body}'") == [("thought-signature", fingerprint(blob("RANDOM", 52)))]
