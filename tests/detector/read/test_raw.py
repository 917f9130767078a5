import ast
import json
import random
import re

import pytest
from found import found
from make import blob, lines

from thoughtleaks import ThoughtleaksError, scan_bytes, scrub_bytes

RAW = random.Random(0).randbytes(90)
ESCAPED = "".join(f"\\x{byte:02x}" for byte in RAW[:60])


def numbers(text):
    inside = re.sub(r'\\*"\d+\\*":', "", re.split(r"[\[{<]", text)[-1])
    return bytes(int(number, 0) % 256 for number in re.findall(r"0x\w+|-?\d+", inside))


@pytest.mark.parametrize(
    "text",
    [
        json.dumps({"redactedContent": list(RAW)}),
        json.dumps({"redactedContent": list(blob("CLAUDE", 99).encode())}),
        json.dumps({"redactedContent": list(RAW)}, indent=4),
        json.dumps(json.dumps({"redactedContent": list(RAW)}, indent=1)),
        json.dumps({"redactedContent": {"type": "Buffer", "data": list(RAW)}}),
        json.dumps({"redactedContent": dict(enumerate(RAW))}),
        json.dumps({"thoughtSignatures": [None] * 200 + [[byte - 128 for byte in RAW]]}),
        "ThoughtSignature:[]uint8{" + ", ".join(map(hex, RAW)) + "}",
        "ThoughtSignature:[" + " ".join(map(str, RAW)) + "]",
        "thought_signature: <<" + ", ".join(map(str, RAW)) + ">>",
        f"thoughtSignature: Buffer.from({list(RAW)})",
        f"redacted_content: Blob {{\n  inner: {list(RAW)},\n}}",
    ],
    ids=range(12),
)
def test_a_list_of_numbers_is_found_and_scrubbed_as_one(text):
    (finding,) = scan_bytes(text.encode())
    clean = scrub_bytes(text.encode()).decode()
    assert finding.confidence == "high"
    assert re.fullmatch(rb"SCRUBBED[ABEFQRUV]{20}A+", numbers(clean))
    assert len(numbers(clean)) == len(numbers(text))
    assert ("0x" in clean) == ("0x" in text)


def test_a_yaml_list_of_numbers_is_found():
    text = "a:\n  redacted_content:\n" + "".join(f"  - {byte}\n" for byte in RAW)
    assert found(text) == found(json.dumps({"redacted_content": list(RAW)})) != []


@pytest.mark.parametrize("escape", ["\\x%02x", "\\%03o"])
def test_a_literal_in_which_every_byte_is_escaped(escape):
    literal = "".join(escape % byte for byte in RAW)
    assert [len(found(" " * offset + f"thought_signature=b'{literal}'")) for offset in range(8)] == [1] * 8


def test_hex_in_an_sql_dump():
    text = f"INSERT INTO t(a,thought_signature) VALUES(1,X'{RAW.hex()}');"
    assert found(text) == found(json.dumps({"thought_signature": RAW.hex()})) != []


def test_numbers_have_one_fingerprint_in_any_layout():
    assert len({found(json.dumps({"cot_id": list(RAW)}, indent=indent))[0] for indent in (None, 2)}) == 1


@pytest.mark.parametrize("value", [RAW.hex(), RAW.hex().upper(), RAW[:38].hex()])
def test_hex_is_scrubbed_as_hex(value):
    clean = json.loads(scrub_bytes(json.dumps({"thought_signature": value}).encode()))["thought_signature"]
    assert re.fullmatch(rb"SCRUBBED[ABEFQRUV]{20}A+", bytes.fromhex(clean))
    assert len(clean) == len(value)


def test_each_literal_of_a_list():
    text = repr({"thought_signatures": [RAW, None, RAW[::-1]]})
    assert len(found(text)) == 2
    assert [
        item and item[:8] for item in ast.literal_eval(scrub_bytes(text.encode()).decode())["thought_signatures"]
    ] == [
        b"SCRUBBED",
        None,
        b"SCRUBBED",
    ]


@pytest.mark.parametrize(
    "value",
    [list(RAW[:37]), [0, 1, 2] * 50, list(range(200, 300)), [byte + 0.5 for byte in RAW], RAW[:37].hex(), "0f" * 99],
)
def test_other_values_are_no_raw_blob(value):
    assert found(json.dumps({"thought_signature": value})) == []


def test_a_list_that_a_log_has_cut_is_found_and_left():
    text = json.dumps({"redactedContent": list(RAW)})[:-20] + " (cut)\n"
    assert len(found(text)) == 1
    with pytest.raises(ThoughtleaksError, match="not closed"):
        scrub_bytes(text.encode())


@pytest.mark.parametrize(("low", "high", "count"), [(0, 255, 1), (-128, 127, 1), (0, 256, 0), (-129, 127, 0)])
def test_the_numbers_are_bytes_signed_or_not(low, high, count):
    assert len(found(json.dumps({"thought_signature": [*range(1, 37), low, high]}))) == count


@pytest.mark.parametrize("after", ["", "\n", ", 1", ")", "}", "]", ";", " x"])
def test_a_literal_that_is_closed_is_scrubbed(after):
    clean = scrub_bytes(f"thought_signature={RAW!r}{after}".encode()).decode()
    assert re.sub("SCRUBBED[A-Z]+", "", clean) == f"thought_signature=b''{after}"


@pytest.mark.parametrize("ending", ["", "\n\nIt's over.", "'s"])
def test_a_literal_that_is_not_closed_is_found_and_left(ending):
    for indentation in range(64):
        text = " " * indentation + f"thought_signature=b'{ESCAPED}{ending}"
        assert len(found(text)) == 1
        with pytest.raises(ThoughtleaksError, match="bytes literal"):
            scrub_bytes(text.encode())


@pytest.mark.parametrize("quote", ["'", '"'])
def test_adjacent_literals_are_one_blob(quote):
    whole = found(f"thought_signature=b'{ESCAPED}'")
    assert len(whole) == 1
    assert found(f"thought_signature=(b'{ESCAPED[:120]}'\n    b{quote}{ESCAPED[120:]}{quote})") == whole
    assert found(f"thought_signature=b'{ESCAPED}' 'and a text'") == whole


@pytest.mark.parametrize(
    ("escapes", "letters", "is_a_blob"), [(8, 18, True), (8, 17, False), (7, 99, False), (9, 99, True)]
)
def test_a_literal_has_fifty_characters_and_eight_escapes(escapes, letters, is_a_blob):
    assert (
        len(found("thought_signature=b'" + "\\x99" * escapes + ". " * (letters // 2) + "." * (letters % 2) + "'"))
        == is_a_blob
    )


@pytest.mark.parametrize(("first", "second"), [("'", '"'), ('"', "'"), ("'", "'")])
def test_each_adjacent_literal_has_its_own_quote(first, second):
    halves = ESCAPED[:120], ESCAPED[120:]
    for indentation in range(4):
        text = f"thought_signature=(b{first}{halves[0]}{first}\n{' ' * indentation}b{second}{halves[1]}{second})"
        assert found(text) == found(f"thought_signature=b'{ESCAPED}'")


@pytest.mark.parametrize("width", [50, 61, 90])
def test_hex_may_be_wrapped(width):
    text = json.dumps({"thought_signature": RAW.hex()})
    assert found("\n".join(lines(text, width))) == found(text) != []


@pytest.mark.parametrize("spell", [str, json.dumps])
def test_a_literal_that_is_cut_short_ends_there_whichever_quote_opened_it(spell):
    def text(first, second):
        return spell(f"Part(\n  thought_signature=b\"{first}'\n),\nPart(\n  thought_signature=b'{second}'\n), \"a\"\n")

    cut = text(f"{ESCAPED[:120]}'{ESCAPED[120:]}...", f"{ESCAPED}...")
    assert len(found(cut)) == 2
    assert re.sub("SCRUBBED[A-Z]+", "", scrub_bytes(cut.encode()).decode()) == text("", "")
