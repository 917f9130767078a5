import difflib
import gzip
import json
import textwrap

import make
import pytest
import yaml
from found import found
from make import blob, fingerprint, lines, placeholder, transcript

from thoughtleaks import scrub_bytes
from thoughtleaks.detector import finder

BLOB = "+" + blob("RANDOM")[1:76] + "+" + blob("RANDOM")[77:]
TEXTS = {
    "block": lambda value: "- thought_signature: !!binary |\n" + textwrap.indent("\n".join(lines(value, 76)), "    "),
    "wrapped": lambda value: "{'thought_signature':\n'" + "\n".join(lines(value + "'}", 76)),
    "yaml": lambda value: yaml.safe_dump([{"data": value, "type": "redacted_thinking"}]),
    "list": lambda value: yaml.safe_dump({"thought_signatures": [None, value]}),
}


def patch(old, new):
    return "\n".join(difflib.unified_diff(old.splitlines(), new.splitlines(), "a", "b", n=99, lineterm="")) + "\n"


@pytest.mark.parametrize("kind", TEXTS)
@pytest.mark.parametrize("change", ["added", "removed", "context"])
@pytest.mark.parametrize(
    "spell", [str, lambda text: json.dumps({"patch": text}), lambda text: text.replace("\n", "\r\n")]
)
def test_the_marker_column_is_no_part_of_the_text(kind, change, spell):
    def patched(value):
        text = "first: 1\n" + TEXTS[kind](value)
        old, new = {"added": ("", text), "removed": (text, ""), "context": (text, text + "\nlast: 1")}[change]
        return spell(patch(old, new) + "-- \nA signature line\n")

    assert [fingerprint for _, fingerprint in found(patched(BLOB))] == [fingerprint(BLOB)]
    assert scrub_bytes(patched(BLOB).encode()).decode() == patched(placeholder(BLOB))


@pytest.mark.parametrize(
    ("heading", "marker"),
    [("@@@ -1,1 -1,1 +1,9 @@@", "++"), ("*** Add File: a", "+"), ("*** Update File: a\n@@", "-"), ("```diff", "+")],
)
@pytest.mark.parametrize("spell", [str, json.dumps])
def test_other_kinds_of_patch(heading, marker, spell):
    text = spell(f"Here:\n{heading}\n" + textwrap.indent(TEXTS["block"](BLOB), marker) + "\n")
    assert [one for _, one in found(text)] == [fingerprint(BLOB)]


def test_a_body_keeps_its_number_of_lines():
    text = patch("", make.cassette(gzip.compress(transcript(BLOB).encode())).decode())
    clean = scrub_bytes(text.encode()).decode()
    assert clean.count("\n+") == text.count("\n+") == clean.count("\n") - 2
    body = make.cassette_body("\n".join(line[1:] for line in clean.splitlines()[3:]))
    assert gzip.decompress(body).decode() == transcript(placeholder(BLOB))


def test_after_the_hunk_a_plus_is_a_character_again():
    text = patch("a", "b") + f"Then:\n{TEXTS['wrapped'](BLOB[1:] + 'x').replace('=', 'x')}"
    assert [one for _, one in found(text)] == [fingerprint((BLOB[1:] + "x").replace("=", "x"))]


def test_a_window_that_begins_inside_a_hunk(monkeypatch):
    monkeypatch.setattr(finder, "WINDOW", 1)
    text = patch("", "line\n" * 700_000 + TEXTS["block"](BLOB))
    assert [one for _, one in found(make.gzip.compress(text.encode()))] == [fingerprint(BLOB)]
