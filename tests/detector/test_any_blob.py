"""A finding depends on the file and the settings: not on a blob's random characters, nor on the size of the job."""

import base64
import json
import random
import sys
import textwrap

import pytest
from conftest import run, use_search_library, write
from make import SPELLINGS, STARTS, fingerprint, in_csv, lines, thinking

from thoughtleaks import scan_bytes
from thoughtleaks.detector import Finder, Search, Traffic

COUNT = 2000
PLAIN_WORDS = "Some plain words.\n" * 500

SCAN = (sys.executable, "-m", "thoughtleaks", "scan", "--format", "json")


def random_blob(rng):
    """Of any length from the shortest on, in either alphabet, with or without an envelope and padding."""
    start = rng.choice(["", "", *STARTS.values()])
    encode = rng.choice([base64.b64encode, base64.urlsafe_b64encode])
    value = start + encode(rng.randbytes(rng.choice([rng.randrange(39, 80), rng.randrange(80, 240)]))).decode()
    return value.rstrip("=") if rng.random() < 0.2 else value


def each(text):
    return lambda values: "".join(text(value) + "\n" for value in values)


def part(value):
    return json.dumps({"text": "Hi.", "thoughtSignature": value})


def wrapped(width, margin=""):
    def text(value):
        line = json.dumps({"text": "." * (len(value) % width), "thoughtSignature": value})
        return textwrap.indent("\n".join(lines(line, width)), margin)

    return each(text)


def by_random_ids(values):
    rng = random.Random(0)
    ids = (base64.urlsafe_b64encode(rng.randbytes(18)).decode() for _ in values)
    return json.dumps({"thought_signatures": {f"call_{one}": value for one, value in zip(ids, values, strict=True)}})


LAYOUTS = {
    "json lines": each(part),
    "thinking": each(lambda value: json.dumps(thinking(value))),
    "repr": each(lambda value: f"Part(text='Hi.', thought_signature='{value}')"),
    "log": each(lambda value: f"INFO thought_signature={value}\nINFO done"),
    "in a string": each(lambda value: json.dumps({"body": part(value)})),
    "dotnet": each(lambda value: SPELLINGS["dotnet"](part(value), 0)),
    "percent": each(lambda value: SPELLINGS["percent"](part(value), 0)),
    "csv cells": each(lambda value: in_csv(part(value))),
    "yaml": each(lambda value: f"- text: Hi.\n  thought_signature: {value}"),
    "yaml block": each(lambda value: "- thought_signature: |\n    " + "\n    ".join(lines(value, 20))),
    "list": lambda values: json.dumps({"thought_signatures": values}),
    "yaml list": lambda values: "thought_signatures:\n" + "".join(f"- {value}\n" for value in values),
    "numbered map": lambda values: json.dumps({"thought_signature": dict(enumerate(values))}, indent=1),
    "compact numbered map": lambda values: json.dumps({"thought_signature": dict(enumerate(values))}),
    "numbered repr": lambda values: repr({"thought_signature": dict(enumerate(values))}),
    "numbered yaml": lambda values: "thought_signature:\n" + "".join(f"  {n}: {v}\n" for n, v in enumerate(values)),
    "map of random ids": by_random_ids,
    "column": lambda values: "n,thought_signature\n" + "".join(f"{n},{v}\n" for n, v in enumerate(values)),
    "wrapped at 20": wrapped(20),
    "wrapped at 80": wrapped(80),
    "commented": wrapped(40, "# "),
    "concatenated": each(lambda value: 'thought_signature = "' + '" +\n  "'.join(lines(value, 60)) + '";'),
}


def fingerprints(text):
    return [finding.fingerprint for finding in scan_bytes(text.encode()) if finding.confidence == "high"]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_random_blob_is_found(layout):
    rng = random.Random(layout)
    values = [random_blob(rng) for _ in range(COUNT)]
    # A scan would read the file again for copies, which could hide a miss.
    matches = Finder(Search(), Traffic()).matches_in(LAYOUTS[layout](values).encode())
    assert [match.fingerprint for match in matches if match.verdict.rule] == list(map(fingerprint, values))


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_file_has_the_same_findings_alone_and_in_a_large_job(layout, monkeypatch):
    rng = random.Random(layout)
    values = [random_blob(rng) for _ in range(15)]
    texts, expected = [LAYOUTS[layout]([value]) for value in values], [[fingerprint(value)] for value in values]
    for is_large in (False, True):
        use_search_library(monkeypatch, is_large)
        assert list(map(fingerprints, texts)) == expected
        assert fingerprints(PLAIN_WORDS + texts[0]) == expected[0]


def test_a_narrowly_wrapped_blob_fails_a_scan_with_or_without_a_large_file_beside_it():
    write("a.log", wrapped(20)([random_blob(random.Random(0))]))
    alone = run(*SCAN)
    write("words.txt", PLAIN_WORDS * 100)
    assert alone.report["findings"] == run(*SCAN).report["findings"] != []
