import random

import pytest
from make import blob, expand

from thoughtleaks import scan_bytes
from thoughtleaks.detector.position import Cursor, SilencedLines


@pytest.mark.parametrize(
    ("template", "reported"),
    [
        ("<RANDOM> # thoughtleaks: allow", []),
        ("<RANDOM> # thoughtleaks: allow\n<RANDOM>", [2]),
        ("<RANDOM>\n<RANDOM> // thoughtleaks: allow\n<RANDOM>\n", [1, 3]),
        ("a\n/* thoughtleaks: allow */ <RANDOM> and <RANDOM>", []),
        ("<RANDOM> # thoughtleaks: allow\n<RANDOM> # thoughtleaks: allow\n" * 2 + "<RANDOM>", [5]),
        ("word " * 99 + "<RANDOM> # A test vector, so thoughtleaks: allow\n", []),
        ("# A comment.\n<RANDOM> thoughtleaks: allow", [2]),
        ("<RANDOM> # thoughtleaks: allowed", [1]),
    ],
    ids=range(8),
)
def test_the_inline_comment_speaks_for_its_own_line(template, reported):
    assert [finding.line for finding in scan_bytes(expand(template)[0].encode())] == reported


@pytest.mark.parametrize("before", ["", " ", "\n", "\n\n\n", "a\r\né ", "\n" * 5 + "😀 é "])
def test_each_finding_has_the_line_and_column_that_an_editor_shows(before):
    values = [blob("RANDOM", 448, seed) for seed in range(4)]
    text = "".join(f"{before}{value}, and " for value in values)
    starts = [text.index(value) for value in values]
    assert [(one.line, one.column) for one in scan_bytes(text.encode())] == [
        (text.count("\n", 0, start) + 1, start - text.rfind("\n", 0, start)) for start in starts
    ]


@pytest.mark.parametrize(("gap", "reported"), [(170, []), (200, [2])])
def test_the_comment_starts_near_its_words(gap, reported):
    text = "." * 999 + f"\n{blob('RANDOM')} #{' ' * gap}thoughtleaks: allow"
    assert [finding.line for finding in scan_bytes(text.encode())] == reported


def test_each_silenced_line_is_given_once_without_its_line_breaks():
    comment = b"# thoughtleaks: allow"
    text = b"a\n" + comment * 2 + b"\nb\n" + comment
    assert [at for at in range(len(text)) if SilencedLines(text).hold(at)] == [*range(2, 44), *range(47, 68)]


@pytest.mark.parametrize("mark", [b"", b"\xef\xbb\xbf"])
def test_a_cursor_counts_alike_in_any_steps_and_windows(mark):
    text, rng = mark + "ab\n\né€😀 c\n".encode() * 99, random.Random(0)
    places = [at for at in range(len(mark), len(text)) if text[at] & 0xC0 != 0x80]
    cursor, base = Cursor(), 0
    for at in sorted(rng.choices(places, k=200)):
        passed = text[len(mark) : at].decode()
        assert cursor.advance(text[base:], base, at - base) == (
            passed.count("\n") + 1,
            len(passed) - passed.rfind("\n"),
        )
        base = max(base, at - 7) if at > 9 else 0
