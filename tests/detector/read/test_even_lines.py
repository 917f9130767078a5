"""Even lines are crossed in a few steps, with the same result as line by line."""

import pytest
from make import blob, lines

from thoughtleaks.detector import Finder, Search, Traffic
from thoughtleaks.detector.read import even_lines as module
from thoughtleaks.detector.read import wrapping
from thoughtleaks.detector.read.even_lines import even_lines

LETTERS = blob("RANDOM", 99_999)


def rows(count, width=60):
    return [row.encode() for row in lines(LETTERS[: count * width], width)]


@pytest.mark.parametrize("gap", [b"\n", b"\r\n", b"\\n", b"\n      "])
@pytest.mark.parametrize("count", [1, 2, 3, 64, 65, 66, 67, 700])
def test_all_but_the_last_line_are_crossed(gap, count):
    text, step = b" " * 1001 + gap.join(rows(count)), 60 + len(gap)
    pieces, characters = even_lines(text, gap, (1001, 1061), len(text))
    assert pieces == [(1001 + step * row, 1061 + step * row) for row in range(1, count - 1)]
    assert characters == b"".join(rows(count)[1:-1])


@pytest.mark.parametrize("odd", [1, 2, 7, 63, 64, 65, 200])
@pytest.mark.parametrize(
    "change",
    [lambda row: row[1:], lambda row: row + b"a", lambda row: b"." + row[1:], lambda row: row[1:] + b"="],
    ids=["short", "long", "a dot", "padding"],
)
def test_the_lines_end_before_an_odd_one(odd, change):
    changed = rows(300)
    changed[odd] = change(changed[odd])
    text = b"\n".join(changed)
    assert even_lines(text, b"\n", (0, 60), len(text))[1] == b"".join(changed[1:odd])


def test_two_short_lines_are_not_taken_for_one():
    changed = rows(9)
    changed[4] = changed[4][:30] + b"\n" + changed[4][31:]
    text = b"\n".join(changed)
    assert even_lines(text, b"\n", (0, 60), len(text))[1] == b"".join(changed[1:4])


def test_no_line_passes_the_limit():
    assert even_lines(b"\n".join(rows(300)), b"\n", (0, 60), 61 * 100)[0][-1] == (61 * 99, 61 * 99 + 60)


@pytest.mark.parametrize(("width", "gap"), [(50, b"\n"), (76, b"\\r\\n"), (300, b"\n  ")])
def test_the_steps_are_few(width, gap, monkeypatch):
    steps, pieces = [], []
    recurrences, piece_end = module._recurrences, wrapping.piece_end
    monkeypatch.setattr(module, "_recurrences", lambda *given: steps.append(len(given[2])) or recurrences(*given))
    monkeypatch.setattr(wrapping, "piece_end", lambda *arguments: pieces.append(1) or piece_end(*arguments))
    count = 90_000 // width
    text = b'{"thoughtSignature": "' + gap.join(rows(count, width)) + b'"}'
    (match,) = Finder(Search(), Traffic()).matches_in(text + b" " * 20_000)
    assert (match.length, len(match.value.pieces)) == (count * width, count)
    assert len(pieces) <= 3
    assert steps[0] == 64
    assert len(steps) <= 4
