import ast
import io
import json
import pprint
import random
import re
import textwrap

import pytest
import yaml
from make import (
    CONTAINERS,
    SPELLINGS,
    b64,
    blob,
    expand,
    fingerprint,
    in_csv,
    leaks,
    lines,
    notebook,
    placeholder,
    printed,
    thinking,
)

from thoughtleaks import ThoughtleaksError, scan_bytes, scrub_bytes
from thoughtleaks.detector import finder
from thoughtleaks.detector.catalog.fields import FIELDS

EXAMPLES = [(field.rule, text) for field in FIELDS for text in field.examples if text.startswith('{"')]
EXAMPLES.append(("thought-signature", '{"id": "call_1__thought__<GEMINI>"}'))
RAW = random.Random(0).randbytes(300) + b"'\"\\"


def fingerprints(text):
    return [finding.fingerprint for finding in scan_bytes(text.encode())]


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_spelling_has_the_plain_fingerprint_and_scrubs_to_the_placeholder(spelling):
    for width in (47, 80, 131):
        value = blob("RANDOM", 600 + width, width)
        text = SPELLINGS[spelling](json.dumps({"content": [thinking(value)], "role": "assistant"}), width)
        assert fingerprints(text) == [fingerprint(value)]
        clean = scrub_bytes(text.encode()).decode()
        assert not leaks(clean, value)
        assert clean.count("\n") == text.count("\n")
        assert len(clean) == len(text) or "\\/" in text.replace("\\\n", "")


@pytest.mark.parametrize("seed", range(8))
def test_any_blob_field_spelling_containers_offset_and_window(seed, monkeypatch):
    rng = random.Random(seed)
    for _ in range(40):
        rule, example = rng.choice(EXAMPLES)
        length = rng.choice([72, 136, 232, rng.randrange(100, 3000), 4 * rng.randrange(25, 500)])
        text, (value,) = expand(re.sub(r"(:\d+)?>", f":{length}>", example), rng)
        text = SPELLINGS[rng.choice(list(SPELLINGS))](text, rng.randrange(60, 140))
        data = ("filler line\n" * rng.randrange(1500) + text + "\n" + "filler line\n" * rng.randrange(800)).encode()
        stack = rng.choices(list(CONTAINERS), k=rng.randrange(4))
        for name in stack:
            data = CONTAINERS[name][1](data)
        monkeypatch.setattr(finder, "SUPPORT_REACH", 8192)
        monkeypatch.setattr(finder, "WINDOW", rng.choice([1, 500, 5000, 10**7]))
        (finding,) = scan_bytes(data)
        within = tuple(kind for name in reversed(stack) for kind in CONTAINERS[name][0])
        assert (finding.rule, finding.fingerprint, finding.within) == (rule, fingerprint(value), within)


@pytest.mark.parametrize("cut", range(1, 72, 3))
def test_a_line_break_anywhere_in_the_shortest_blobs(cut):
    value = blob("GEMINI", 72)
    assert fingerprints(f'{{"thoughtSignature": "{value[:cut]}\n{value[cut:]}"}}') == [fingerprint(value)]


@pytest.mark.parametrize(
    "layout",
    [
        "thought_signature: {0}\nrole: model\n",
        "thought_signature: {0}\n- text\n",
        "thought_signature={0}\nDone\n",
        "thought_signature={0} role=model\n",
        'run --thought-signature "{0}" "next"\n',
        '"thought_signature": "{0}"\n"role": "model"\n',
        "thought_signature: |\n  {2}\nrole: model\n",
        "thought_signature: >-\n  {2}\nend\n",
        "thought_signature={1}\nINFO next entry\n",
        "thought_signature={1} role=model\n",
        "model claude answered\n{1}\nDone\n",
        "web-1  | thought_signature='{3}'\n",
        "[12:00:01] a thought_signature='{4}', role='model'\n",
    ],
)
@pytest.mark.parametrize("length", [320, 323, 364])
def test_the_next_word_is_not_part_of_the_blob(layout, length):
    value = blob("CLAUDE", length, 2)

    def laid_out(text):
        breaks = {"\n": 80, "\n  ": 76, "\nweb-1  | ": 70, "\n[12:00:01] a ": 70}
        return layout.format(text, *(gap.join(lines(text, width)) for gap, width in breaks.items()))

    assert fingerprints(laid_out(value)) == [fingerprint(value)]
    assert scrub_bytes(laid_out(value).encode()).decode() == laid_out(placeholder(value))


def test_rich_log_with_its_margins():
    import logging

    from rich.console import Console
    from rich.logging import RichHandler

    for colour in (False, True):
        value, console = blob("RANDOM"), Console(file=io.StringIO(), width=80, force_terminal=colour)
        record = logging.LogRecord("n", logging.INFO, "/src/client.py", 15, f"thought_signature='{value}'", (), None)
        RichHandler(console=console).emit(record)
        record.msg = json.dumps({"thoughtSignature": value}, separators=(",", ":"))
        RichHandler(console=console).emit(record)
        assert fingerprints(console.file.getvalue()) == [fingerprint(value)] * 2


@pytest.mark.parametrize("width", [60, 64, 76])
@pytest.mark.parametrize("newline", ["\n", "\r\n  ", "\\n"])
def test_evenly_wrapped_lines(width, newline):
    for length in (width * 90, width * 90 + 4, width * 90 - 1):
        value = blob("RANDOM", length)
        layout = '{"thoughtSignature": "%s", "next": 1}'
        text = layout % newline.join(lines(value, width))
        assert fingerprints(text) == [fingerprint(value)]
        assert scrub_bytes(text.encode()).decode() == layout % newline.join(lines(placeholder(value), width))


def test_a_line_in_the_middle_of_wrapped_audio_starts_nothing():
    audio = blob("RANDOM", 761)[:760] + blob("CLAUDE", 760)
    assert fingerprints("model: claude\nsound:\n" + "\n".join(lines(audio, 76))) == []


@pytest.mark.parametrize(
    "spell",
    [
        str,
        lambda text: json.dumps({"out": text}),
        in_csv,
        notebook,
    ],
)
def test_a_bytes_literal_is_found_and_scrubbed(spell):
    text = spell(f"Part(text='Hi', thought_signature={RAW!r}, role='model')\n")
    (finding,) = scan_bytes(text.encode())
    assert finding.rule == "thought-signature"
    stand_in = scrub_bytes(text.encode()).decode()
    assert re.sub("SCRUBBED[A-Z]+", "", stand_in) == spell("Part(text='Hi', thought_signature=b'', role='model')\n")


@pytest.mark.parametrize(
    "text",
    [
        "\n".join(lines(f"thought_signature={RAW!r}", 80)),
        printed(json.dumps(f"Part(thought_signature={RAW!r})"), 80, "object", "ansi"),
        printed(json.dumps(f"Part(thought_signature={RAW!r})"), 80, "object", "html"),
    ],
    ids=["wrapped", "ansi", "html"],
)
def test_a_broken_bytes_literal_is_found_and_not_rewritten(text):
    assert [finding.rule for finding in scan_bytes(text.encode())] == ["thought-signature"]
    with pytest.raises(ThoughtleaksError, match="bytes literal"):
        scrub_bytes(text.encode())


@pytest.mark.parametrize(("remove", "value"), [(False, rb"SCRUBBED[ABEFQRUV]{20}A+"), (True, b"")])
def test_adjacent_bytes_literals_are_scrubbed_as_one(remove, value):
    text = pprint.pformat({"thought_signature": RAW, "z": b"other"})
    clean = ast.literal_eval(scrub_bytes(text.encode(), remove=remove).decode())
    assert re.fullmatch(value, clean.pop("thought_signature"))
    assert (clean, text.count("\n") > 2) == ({"z": b"other"}, True)


def test_protobuf_text_format():
    octal = "".join(f"\\{byte:03o}" for byte in RAW)
    assert len(fingerprints(f'parts {{\n  thought_signature: "{octal}"\n}}')) == 1


@pytest.mark.parametrize("text", [f"signature = {RAW!r}", f"thought_signature={RAW[:6]!r}", f"key={RAW!r}"], ids=len)
def test_other_bytes_are_left_alone(text):
    assert fingerprints(text) == []


def test_yaml_binary_under_a_reasoning_key_is_a_blob():
    text = yaml.safe_dump({"thought_signature": RAW, "role": "model"})
    (finding,) = scan_bytes(text.encode())
    assert (finding.fingerprint, finding.within) == (fingerprint(b64(RAW)), ())
    assert b64(yaml.safe_load(scrub_bytes(text.encode()))["thought_signature"]) == placeholder(b64(RAW))


@pytest.mark.parametrize("length", [72, 104, 232, 323, 448, 6000])
def test_length_prefixes_of_binary_formats_are_not_part_of_the_blob(length):
    value = blob("RANDOM", length)
    packed = b"\x81\xb1thought_signature\xda" + length.to_bytes(2, "big") + value.encode() + b"A\xc0"
    assert [finding.fingerprint for finding in scan_bytes(b"\0\1" + packed)] == [fingerprint(value)]


def test_a_blob_whose_end_is_lost_is_not_half_scrubbed():
    value = blob("RANDOM", 600)
    text = f'"thought_signature": "{value[:200]} <- "note"\n' + textwrap.indent("\n".join(lines(value[200:], 70)), "~")
    with pytest.raises(ThoughtleaksError, match="hides where it ends"):
        scrub_bytes(text.encode())


@pytest.mark.parametrize("indent", [None, 1])
def test_a_stream_kept_as_strings_may_be_cut_anywhere(indent):
    value = blob("CLAUDE", 232)
    stream = "data: " + json.dumps({"delta": {"type": "signature_delta", "signature": value}}) + "\n\n"
    for cut in range(len(stream)):
        text = json.dumps({"chunks": [stream[:cut], stream[cut:]]}, indent=indent)
        assert fingerprints(text) == [fingerprint(value)], cut
