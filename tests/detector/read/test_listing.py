import gzip
import json
import textwrap

import make
import pytest
from found import found
from make import blob, fingerprint, lines, placeholder, transcript

from thoughtleaks import scrub_bytes
from thoughtleaks.detector.read.listing import without_line_numbers

BLOB = blob("RANDOM")
MARGINS = ["{:6}\t", "{:6}→", "{:05}| ", "L{}: ", "{}: ", "tests/a-1.yaml:{}:", "a.yaml-{}-"]
SPELLINGS = {
    "plain": str,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "json": json.dumps,
    "json as it is": lambda text: json.dumps(text, ensure_ascii=False),
    "json twice": lambda text: json.dumps(json.dumps(text)),
}


def numbered(text, margin):
    """The numbers gain a digit inside the block."""
    return "".join(f"{margin.format(number)}{line}\n" for number, line in enumerate(text.splitlines(), 85))


@pytest.mark.parametrize("margin", MARGINS)
@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_cassettes_body_is_read_and_scrubbed_between_its_numbers(margin, spelling):
    def listed(value):
        return SPELLINGS[spelling](numbered(make.cassette(b"\xff" + transcript(value).encode()).decode(), margin))

    assert [name for _, name in found(listed(BLOB))] == [fingerprint(BLOB)]
    assert scrub_bytes(listed(BLOB).encode()).decode() == listed(placeholder(BLOB))


@pytest.mark.parametrize("margin", MARGINS)
def test_a_compressed_body_is_read(margin):
    text = json.dumps(numbered(make.cassette(gzip.compress(transcript(BLOB).encode())).decode(), margin))
    assert [name for _, name in found(text)] == [fingerprint(BLOB)]
    assert found(scrub_bytes(text.encode())) == []


@pytest.mark.parametrize("margin", MARGINS)
def test_a_block_under_a_reasoning_key_is_one_blob(margin):
    text = "- thought_signature: !!binary |\n" + textwrap.indent("\n".join(lines(BLOB, 76)), "    ") + "\n- next"
    assert found(json.dumps(numbered(text, margin))) == [("thought-signature", fingerprint(BLOB))]


@pytest.mark.parametrize("margin", MARGINS[:5])
def test_a_number_may_stand_between_a_key_and_its_value(margin):
    short = blob("RANDOM", 72)
    text = numbered(f"  thoughtSignature:\n    '{short}',", margin)
    assert found(json.dumps(text)) == [("thought-signature", fingerprint(short))]


def test_only_the_numbers_of_the_block_are_blanked():
    text = b"1: a: !!binary |\n2:   AAAA\n3:   AA==\n4:   b: c\n5:   AAAA\n"
    blanked = b"1: a: !!binary |\n     AAAA\n     AA==\n4:   b: c\n5:   AAAA\n"
    assert without_line_numbers(text, [text.index(b" |")] * 2) == blanked
    assert without_line_numbers(text, [text.index(b"binary")]) == text
