import pytest
from make import blob, expand

from thoughtleaks import scan_bytes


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
