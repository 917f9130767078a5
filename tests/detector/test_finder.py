import io
import json

import pytest
from conftest import write
from found import found
from make import b64, blob, fingerprint, transcript
from make import run as opaque

from thoughtleaks import scan_bytes, scrub_bytes
from thoughtleaks.containers.content import chunks_of
from thoughtleaks.detector import SUPPORT_REACH, Finder, Search, Traffic, finder, reader
from thoughtleaks.detector.context import body, outline

SHORT = blob("RANDOM", 72)


def streamed(text):
    return list(Finder(Search(), Traffic()).matches(chunks_of(io.BytesIO(text.encode()))))


def test_a_discriminator_across_the_edge_of_a_window():
    block = json.dumps({"part_kind": "thinking", "content": "word " * 40_000, "signature": SHORT})
    text = " " * (finder.WINDOW + 2 * SUPPORT_REACH) + block + " " * finder.WINDOW
    for start in range(0, 4 * SUPPORT_REACH, SUPPORT_REACH // 2):
        assert [(one.verdict.rule, one.column) for one in streamed(text[start:])] == [
            ("thinking-signature", text.index(SHORT) - start + 1)
        ]


@pytest.mark.parametrize(
    "layout",
    [
        lambda filler: f'{{"thought_signatures": [{"null, " * filler}"{SHORT}"]}}',
        lambda filler: "thought_signatures:\n" + "- null\n" * filler + f"- {SHORT}\n",
        lambda filler: "n,thought_signature\n" + "1234,\n" * filler + f"1,{SHORT}\n",
    ],
    ids=["list", "yaml", "csv"],
)
def test_a_key_reaches_across_windows(layout):
    assert [one.fingerprint for one in streamed(layout(1_500_000))] == [fingerprint(SHORT)]


def test_an_endless_run_is_read_in_parts_and_scrubbed_whole(monkeypatch):
    monkeypatch.setattr(reader, "LONGEST_RUN", 4000)
    text = json.dumps({"thoughtSignature": opaque(11_000)}).encode()
    assert [finding.length for finding in scan_bytes(text)] == [4000, 4000, 3000]
    assert b"abcdef" not in scrub_bytes(text)


@pytest.mark.parametrize("piped", [False, True])
def test_traffic_far_away_in_a_large_file(scan, piped):
    filler = "filler " * 700_000
    path = write("a", f"{filler}claude {filler}{blob()} {filler}")
    assert (scan("-", stdin=path.read_bytes()) if piped else scan()).column("rule") == ["unkeyed-blob"]


@pytest.mark.parametrize(
    "line", ['"signature": "{}", ', "put('signature', '{}')\n", "signature: {}\n", "signature={} "]
)
def test_the_search_for_support_is_linear(line, monkeypatch):
    read = []
    for name in ("_bracketed", "_indented"):
        real = getattr(outline, name)
        monkeypatch.setattr(
            outline,
            name,
            lambda text, *more, real=real, **options: read.append(len(text)) or real(text, *more, **options),
        )
    assert found("reasoning; " + line.format(SHORT) * 2000) == []
    assert 0 < sum(read) < 2000 * 30_000  # Without the bound, each value would read 90,000 bytes on each side.


def test_lines_and_columns_count_code_points_after_a_byte_order_mark():
    text = "\ufeffé😀" + transcript(SHORT) + "\r\n\n  " + transcript(SHORT)
    column = transcript(SHORT).index(SHORT) + 3
    assert [(one.line, one.column) for one in streamed(text)] == [(1, column), (4, column)]


def test_a_long_text_is_never_held_whole(monkeypatch):
    monkeypatch.setattr(finder, "WINDOW", 100_000)
    chunks = iter([(transcript(SHORT) + " " * 100_000).encode()] * 50)
    assert next(Finder(Search(), Traffic()).matches(chunks)).fingerprint == fingerprint(SHORT)
    assert len(list(chunks)) > 40


def test_a_body_is_read_whole_however_long_it_is(monkeypatch):
    for module in (reader, body):
        monkeypatch.setattr(module, "LONGEST_RUN", 4000)
    for words in range(540, 620, 8):  # In some of these, the blob lies across the limit.
        text = json.dumps({"x": b64(("word " * words + transcript(blob())).encode())})
        assert found(text) == [("thinking-signature", fingerprint(blob()))]
