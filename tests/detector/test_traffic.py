"""Model traffic and blobs count for the whole file, wherever in it they show."""

import gzip
import json

import pytest
from found import found
from make import b64, blob, fingerprint, zipped

from thoughtleaks import scan_bytes
from thoughtleaks.containers.content import Content
from thoughtleaks.detector import finder
from thoughtleaks.records import Outcome, Policy
from thoughtleaks.scanner import scan

PLAIN, ENVELOPED = blob("RANDOM", 72), blob("CLAUDE", 72)
# Each of these is a finding only in model traffic.
IN_TRAFFIC = [
    (f'{{"function": {{}}, "signature": Some(Some("{PLAIN}"))}}', PLAIN),
    (f'{{"function": {{}}, "signature": "{PLAIN}"}}', PLAIN),
    (f"{{'data'  :  '{ENVELOPED}'}}", ENVELOPED),
    (f'{{"payload": "{blob("RANDOM")}"}}', blob("RANDOM")),
]


@pytest.mark.parametrize(("text", "value"), IN_TRAFFIC, ids=range(len(IN_TRAFFIC)))
@pytest.mark.parametrize("pack", [bytes, gzip.compress], ids=["plain", "gzip"])
def test_traffic_that_shows_only_in_a_body_counts_for_the_text_around_it(text, value, pack):
    def beside(role):
        body = b64(gzip.compress(json.dumps({"role": role}).encode()))
        return [name for _, name in found(pack(f"{text}\n\nbody: !!binary |\n  {body}\n".encode()))]

    assert (beside("user"), beside("assistant")) == ([], [fingerprint(value)])


@pytest.mark.parametrize(("text", "value"), IN_TRAFFIC, ids=range(len(IN_TRAFFIC)))
def test_traffic_in_a_later_window_counts_for_an_earlier_one(text, value, monkeypatch):
    monkeypatch.setattr(finder, "WINDOW", 2000)
    data = gzip.compress(text.encode() + b"\nfiller" * 400_000 + b"\nassistant")
    assert [name for _, name in found(data)] == [fingerprint(value)]


@pytest.mark.parametrize("value", [ENVELOPED, blob("RANDOM")], ids=["short", "long"])
def test_a_blob_in_an_archive_makes_a_finding_of_its_copy_in_the_text_around_it(value):
    archive = b64(zipped({"a.json": json.dumps({"cot_id": value}).encode()}))
    text = f"token = '{value}'\n\nbody: !!binary |\n  {archive}\n"
    assert found(text) == [("encrypted-reasoning", fingerprint(value))] * 2


@pytest.mark.parametrize("pack", [bytes, gzip.compress], ids=["plain", "gzip"])
def test_a_strict_scan_reads_a_named_value_whole(pack):
    first, second = blob("RANDOM", 301)[:296], blob("RANDOM", 101, 1)[:96]
    outcome = Outcome()
    scan(Content(pack(f"bitmap: |\n  {first}\n  {second}\n".encode())), "", Policy(strict=True), outcome)
    assert [finding.fingerprint for finding in outcome.findings] == [fingerprint(first + second)]


def test_an_ordinary_file_is_read_once(monkeypatch):
    texts, read = [], finder.runs_and_words
    monkeypatch.setattr(
        finder, "runs_and_words", lambda text, *rest, **more: texts.append(text) or read(text, *rest, **more)
    )
    claims = json.dumps({"sub": "someone " * 9}).encode()
    data = json.dumps({"signature": blob("RANDOM"), "claims": b64(claims)}).encode()
    assert (scan_bytes(data), texts) == ([], [data, claims])
