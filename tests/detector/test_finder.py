import io
import json

import pytest
from conftest import write
from found import found
from make import b64, blob, fingerprint, transcript
from make import run as opaque

from thoughtleaks import scan_bytes, scrub_bytes
from thoughtleaks.containers.content import chunks_of
from thoughtleaks.detector import SUPPORT_REACH, Finder, Resolver, Search, Section, Traffic, finder, reader
from thoughtleaks.detector.context import brackets, indentation
from thoughtleaks.detector.read import chunks

SHORT = blob("RANDOM", 72)
WHOLE = Section()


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
    for owner, name, at in ((brackets, "_outlines", 0), (indentation.Indentation, "_lines", 1)):
        real = getattr(owner, name)
        monkeypatch.setattr(
            owner, name, lambda *given, real=real, at=at, **more: read.append(len(given[at])) or real(*given, **more)
        )
    assert found("reasoning; " + line.format(SHORT) * 500) == []
    assert 0 < sum(read) < 500 * 30_000  # Without the bound, each value would read 60,000 bytes.


def test_lines_and_columns_count_code_points_after_a_byte_order_mark():
    text = "\ufeffé😀" + transcript(SHORT) + "\r\n\n  " + transcript(SHORT)
    column = transcript(SHORT).index(SHORT) + 3
    assert [(one.line, one.column) for one in streamed(text)] == [(1, column), (4, column)]


def test_a_long_text_is_never_held_whole(monkeypatch):
    monkeypatch.setattr(finder, "WINDOW", 100_000)
    chunks = iter([(transcript(SHORT) + " " * 100_000).encode()] * 50)
    assert next(Finder(Search(), Traffic()).matches(chunks)).fingerprint == fingerprint(SHORT)
    assert len(list(chunks)) > 40


def test_the_window_stays_as_it_is_while_nothing_crosses_its_edge(monkeypatch):
    sizes, read = [], finder.runs_and_words
    monkeypatch.setattr(finder, "runs_and_words", lambda text, *rest, **_: sizes.append(len(text)) or read(text, *rest))
    monkeypatch.setattr(finder, "WINDOW", 2 * SUPPORT_REACH)
    assert list(Finder(Search(), Traffic()).matches([b"word " * 1000] * 1000)) == []
    assert max(sizes) <= finder.WINDOW + 2 * SUPPORT_REACH + 5000


def test_a_body_is_read_whole_however_long_it_is(monkeypatch):
    for module in (reader, chunks):
        monkeypatch.setattr(module, "LONGEST_RUN", 4000)
    for words in range(540, 620, 8):  # In some of these, the blob lies across the limit.
        text = json.dumps({"x": b64(("word " * words + transcript(blob())).encode())})
        assert found(text) == [("thinking-signature", fingerprint(blob()))]


@pytest.mark.parametrize(
    ("unread", "size"), [(0, 4), (1, 4), (3, 6), (8, 16), (9, 16.25), (16.25, 16.25), (16.5, 33), (40, 80)]
)
def test_a_window_doubles_but_first_just_fits_the_longest_run(unread, size):
    assert finder._window_size(int(unread * 2**20)) == size * 2**20


@pytest.fixture
def small_windows(monkeypatch):
    monkeypatch.setattr(finder, "WINDOW", 5000)
    monkeypatch.setattr(finder, "SUPPORT_REACH", 1001)


def in_chunks(text, section=WHOLE):
    data = text.encode()[section.base :]
    return list(Finder(Search(), Traffic(), section).matches(data[at : at + 100] for at in range(0, len(data), 100)))


@pytest.mark.usefixtures("small_windows")
def test_each_window_has_its_context_on_both_sides(monkeypatch):
    seen = []
    monkeypatch.setattr(
        Finder, "_read", lambda _, text, base, span, head: seen.append((base, *span, len(text))) or ([], span[1])
    )
    assert in_chunks("." * 14_000) == []
    assert seen == [(0, 0, 5099, 6100), (4098, 1001, 6001, 7002), (9098, 1001, 4902, 4902)]
    seen.clear()
    assert in_chunks("." * 14_000, Section(702, 1703, 9003)) == []
    assert seen == [(702, 1001, 6099, 7100), (5800, 1001, 3203, 7002)]


@pytest.mark.usefixtures("small_windows")
@pytest.mark.parametrize("offset", range(4400, 5200, 37))
def test_what_stands_at_the_edge_of_a_window_has_its_place_and_its_key(offset):
    first, second, encoded = blob("CLAUDE", 299) + "=", blob("CLAUDE", 447, 1), b64(transcript(SHORT).encode())
    copy = f"token=ab{second}cd"
    text = (
        "." * offset
        + f'{{"thoughtSignature": "{first}\\n{second}"}} thought_signature={" " * 500}{SHORT} "{encoded}" {copy}'
    )
    matches = in_chunks(text + "." * 9000)
    assert [text[one.start : one.end] for one in matches] == [first, second, SHORT, encoded, copy[6:]]
    assert [one.verdict.rule for one in matches[:3]] == ["thought-signature"] * 3
    resolver = Resolver()
    for match in matches[:3] + matches[4:]:
        resolver.add(match, Traffic(), None)
    assert [text[one.start : one.end] for one, _ in resolver.close()] == [second]


@pytest.mark.usefixtures("small_windows")
@pytest.mark.parametrize("offset", [0, 1, 4500])
@pytest.mark.parametrize(
    "table",
    ["n,thought_signature\n" + "1,\n" * 2000 + "1,{}\n", '"thought_signatures": [' + "0, " * 2000 + '"{}"]'],
    ids=["table", "list"],
)
def test_a_collection_that_crosses_the_edge_of_a_window_keeps_its_key(table, offset):
    text = "Prose.\n" * (offset // 7) + "\n" * (offset % 7) + table.format(SHORT) + "\n" + "." * 9000
    assert [one.fingerprint for one in in_chunks(text)] == [fingerprint(SHORT)]


def test_a_second_table_has_its_own_headings():
    other = blob("RANDOM", 72, 1)
    assert len(found(f"n,thought_signature\n1,{SHORT}\n\ncot_id,a,b\n{other},1,2\n")) == 2
