import csv
import io
import json
import re

import pytest
from found import finds_all, found, rules
from make import blob, fingerprint

from thoughtleaks.detector import Search, Traffic
from thoughtleaks.detector.context import table
from thoughtleaks.detector.context.collection import collections_at
from thoughtleaks.detector.prefilter.words import runs_and_words

ONE, TWO = blob("RANDOM", 72), blob("RANDOM", 72, 1)
NULLS = "null, " * 3000
A = "<RANDOM:72>"


@pytest.mark.parametrize(
    "template",
    [
        f'{{"thought_signatures": [{NULLS}"{A}", {NULLS}"{A}"]}}',
        f'{{"reasoning_signature": [["{A}"], ["{A}", "{A}"]]}}',
        f'{{"thought_signature": {{"0": null, "note": "a", "1": "{A}", "call_a": {{"b": "{A}"}}}}}}',
        f"thought_signatures=('{A}', None, '{A}')",
        f'thought_signatures: vec![None, Some("{A}".into()), Some("{A}".into())],',
        f'ThoughtSignatures: []string{{"", "{A}", "{A}"}},',
        f'["thoughtSignatures"]=>\n  array(2) {{\n    [0]=>\n    NULL\n    [1]=>\n    string(72) "{A}"\n  }}',
        f"<thoughtSignatures>\n  <item>a</item>\n  <item>{A}</item>\n</thoughtSignatures>",
        "a:\n  thought_signatures:\n" + "  - null\n" * 500 + f"  - {A}\n\n  - {A}\n",
        f'"thought_signatures":\n- null\n- {A}\n',
        f"- thought_signature:\r\n    one: {A}\r\n    two: {A}\r\n",
        json.dumps({"yaml": f"a: 1\nthought_signatures:\n- null\n- {A}\n"}),
        f"thought_signatures=[None, '{A}', 'and the log ends here\n",
        json.dumps({"thought_signatures": json.dumps([None, A])}),
        f'thought_signatures,n\n"[None, \'{A}\']",1\n"[null, ""{A}""]",2\n',
    ],
    ids=lambda template: template[:40],
)
def test_a_key_reaches_its_whole_list_or_map(template):
    assert finds_all(template, "thought-signature")


@pytest.mark.parametrize(
    "template",
    [
        f'{{"thought_signatures": [null], "other": [null, "{A}"]}}',
        f'redacted_data = {{"user": "a", "api_key": "{A}"}}',
        f"a:\n  thought_signatures:\n  - null\n  other:\n  - null\n  - {A}\n",
        f"<thoughtSignatures><item/></thoughtSignatures><item>a</item><item>{A}</item>",
        f"if part.thought_signature:\n    send(1, '{A}')\n",
        f"thought_signatures=[None, 'and the log ends here\nnext = [1, '{A}'\n",
        f'{{"type": "redacted_thinking", "data": [null, {{"a": "{A}"}}]}}',
        "thought_signatures=(" * 50 + f"1)\nnext = f(1, '{A}'\n",
    ],
    ids=lambda template: template[:40],
)
def test_a_key_reaches_no_further(template):
    assert rules(template) == []


def test_a_blob_under_a_naming_key_in_a_collection_is_known_by_its_envelope():
    assert finds_all('{"thought_signatures": {"a": 1, "call_id": "<GEMINI:72>"}}', "thought-signature")


HEADINGS = ["id", "type", "note", "signature"]
ROWS = [[1, "thinking", "a, (b] 'c' | d", blob("RANDOM", 72, 1)], [2, "thinking", "e", blob("RANDOM", 72, 2)]]
OTHER = [3, "webhook", blob("RANDOM", 72, 3), blob("RANDOM", 72, 4)]


def delimited(rows, **options):
    output = io.StringIO()
    csv.writer(output, **options).writerows([HEADINGS, *rows])
    return output.getvalue()


def markdown(rows):
    cells = [HEADINGS, ["---"] * 4, *([str(cell).replace("|", "/") for cell in row] for row in rows)]
    return "Text.\n" * 400 + "".join(f"| {' | '.join(row)} |\n" for row in cells) + f"\na | b | thinking | {OTHER[3]}\n"


def html(rows):
    body = "".join("<tr>\n" + "".join(f"<td>{cell}</td>\n" for cell in row) + "</tr>\n" for row in rows)
    return "<table><tr class='a'>\n" + "".join(f"<th>{name}</th>\n" for name in HEADINGS) + f"</tr>{body}</table>"


def sql(rows):
    values = ["(" + ", ".join("'" + str(cell).replace("'", "''") + "'" for cell in row) + ")" for row in rows]
    return f"INSERT INTO runs ({', '.join(HEADINGS)}) VALUES\n" + ",\n".join(values) + ";\n"


TABLES = {
    "csv": delimited,
    "quoted": lambda rows: "\ufeff" + delimited(rows, quoting=csv.QUOTE_ALL, delimiter=";"),
    "titled": lambda rows: "Runs of today\n\n" + delimited(rows, delimiter="\t", lineterminator="\n"),
    "cells of several lines": lambda rows: delimited([[*row[:2], "a\n\nb", row[3]] for row in rows]),
    "markdown": markdown,
    "html": html,
    "sql": sql,
    "split json": lambda rows: json.dumps({"columns": HEADINGS, "index": [0], "data": rows}),
    "indented split json": lambda rows: json.dumps({"columns": HEADINGS, "data": rows}, indent=2),
}


@pytest.mark.parametrize("layout", TABLES)
def test_a_heading_reaches_its_column_and_the_row_supports_it(layout):
    rows = ROWS if layout == "cells of several lines" else [ROWS[0], OTHER, ROWS[1]]
    text = TABLES[layout](rows)
    if layout == "cells of several lines":
        text = text.replace("signature", "thinking_signature")
    expected = [("thinking-signature", fingerprint(row[3])) for row in ROWS]
    assert found(text, anywhere=layout != "cells of several lines") == expected


@pytest.mark.parametrize("by_index", [False, True])
@pytest.mark.parametrize("type_first", [False, True])
def test_a_table_written_column_by_column_needs_envelopes(by_index, type_first):
    rows = [[*row[:3], blob("CLAUDE", 72, row[0])] for row in ROWS]
    columns = {name: [row[index] for row in rows] for index, name in enumerate(HEADINGS)}
    columns = {name: dict(enumerate(cells)) if by_index else cells for name, cells in columns.items()}
    text = json.dumps(columns if type_first else dict(reversed(columns.items())))
    assert found(text) == [("thinking-signature", fingerprint(row[3])) for row in rows]
    assert found(text.replace("thinking", "webhook")) == []
    assert found(repr(columns)) == found(text)


def test_an_element_is_supported_by_its_sibling():
    assert finds_all(f"<row><type>thinking</type><signature>{A}</signature></row>", "thinking-signature")
    assert rules(f"<row><type>push</type><signature>{A}</signature></row>") == []


def test_names_in_source_code_are_no_headings():
    assert rules(f"f(\n    a, thought_signature,\n    1, '{A}',\n)") == []


@pytest.mark.parametrize("first_line", ["x7Q", "Qbzk", "x7QbZ3kPa9LmT2vRw8Yc"])
@pytest.mark.parametrize("others", [NULLS, '"unavailable", ' * 300], ids=["nulls", "words"])
def test_an_item_far_from_its_key_may_have_a_short_first_line(first_line, others):
    value = first_line + blob("RANDOM", 199)
    text = f'{{"thought_signatures": [{others}"{first_line}\n{value[len(first_line) :]}"]}}'
    assert found(text) == [("thought-signature", fingerprint(value))]


@pytest.mark.parametrize("layout", TABLES)
@pytest.mark.parametrize("before", ["", "A line of prose.\n" * 300], ids=["first", "after prose"])
def test_a_heading_reaches_the_last_row_of_a_long_table(layout, before):
    rows = [[number, "text", "a", ""] for number in range(400)]
    text = before + TABLES[layout]([*rows, ROWS[1]]).removeprefix("\ufeff" * bool(before))
    if layout == "cells of several lines":
        text = text.replace("signature", "thinking_signature").replace(before, "")
    assert found(text, anywhere=False) == [("thinking-signature", fingerprint(ROWS[1][3]))]


@pytest.mark.parametrize(
    "template",
    [
        f"n,thought_signature\n1,,{A}\n",
        f"n,thought_signature,note\n1,,{A}\n",
        f"n,thought_signature\n1,It was {A}\n",
        f"Well, we lost its thought_signature, and so it failed again.\n1,2,{A}\n",
        "Prose.\n" * 400 + f"n,thought_signature\n1,\nThe end\n2,{A}\n",
        f"<table><tr><th>n</th><th>thought_signature</th></tr></table><tr><td>1</td><td>{A}</td></tr>",
        f"INSERT INTO a (n, thought_signature) VALUES (1, '');\nINSERT INTO b VALUES (2, '{A}');",
    ],
    ids=range(7),
)
def test_a_heading_reaches_no_further(template):
    assert rules(template) == []


@pytest.mark.parametrize("indentation", [0, 2, 7, 40])
@pytest.mark.parametrize("before", ["", "a: 1\n", "# A comment.\n" * 50], ids=len)
def test_a_yaml_list_ends_at_the_next_key_of_its_own_column(indentation, before):
    inside, outside = blob("RANDOM", 72, 1), blob("RANDOM", 72, 2)
    rows = ["thought_signatures:", "- null", f"- {inside}", "others:", "- null", f"- {outside}"]
    text = before + "".join(f"{' ' * indentation}{row}\n" for row in rows)
    assert found(text) == [("thought-signature", fingerprint(inside))]


def test_each_of_many_collections_has_its_own_key():
    pair = f'"thought_signatures": [null, "{A}"], "reasoning_signature": [[], [[null, "{A}"]]], "ids": [null, "{A}"], '
    assert rules("{" + pair * 20 + "}") == ["thought-signature"] * 40


@pytest.mark.parametrize("rows_before", [0, 20_000])
def test_a_heading_reaches_past_a_long_cell(rows_before):
    text = "n,note,thought_signature\n" + "1234,a,\n" * rows_before + f"1,{'word ' * 40_000},{A}\n"
    assert finds_all(text, "thought-signature")


def test_a_heading_of_three_words_in_another_language_is_no_sentence():
    assert finds_all(f"Durée en secondes,thought_signature,n\n1,{A},2\n", "thought-signature")
    assert rules(f"Voilà ce que nous perdons,thought_signature,n\n1,{A},2\n") == []


def collections(text):
    """The text of each collection, and whether it is still open at the end."""
    data = b"Some prose.\n" * 83 + b"\n" + text.encode()
    words = runs_and_words(data, Search(), Traffic())[1].keys
    return [(data[one.start : one.end].decode(), one.is_open) for one in collections_at(data, words, ())]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('"thought_signatures": [1, [2]], "a": [3]', [("1, [2]", False)]),
        ('"thought_signatures": [1, 2\nmore', [("1, 2", True)]),
        ('"thought_signatures": [1, 2', [("1, 2", True)]),
        ('the signature is lost. "thought_signatures": [[1]] ', [("[1]", False)]),
        ("cot_id: [[1]] ", [("[1]", False)]),
        ("cot_id = read(path, size) ", []),
        ("cot_id: [1] cot_id: [1, 2] ", []),
        ("cot_id: [1, abcdef...] ", [("1, abcdef...", False)]),
        ("cot_id: [1, b'a]b'] ", [("1, b'a]b'", False)]),
        ("cot_id:\n- 1\nnext: 2\n", [("- 1", False)]),
        ("cot_id:\nnext: 2\n", [("", False)]),
        ("a: 1\\ncot_id:\\n- 1\\nnext: 2", [("- 1", False)]),
        ("cot_id:\n- 1", [("- 1", True)]),
        ("<a><thought_signatures><s>1</s></thought_signatures></a>", [("<s>1</s>", False)]),
        ('"features": [1], "failures": {"a": 1}', []),
        ('"thought_signatures": ' + "[" * 16 + "]" * 16 + " ", [("[" * 15 + "]" * 15, False)]),
        ('"thought_signatures": ' + "[" * 17 + "]" * 17 + " ", [("", False)]),
        ("n,cot_id\n1,2\n\nprose", [("\n1,2", False)]),
        ("n,cot_id\n1,2", [("\n1,2", True)]),
        ("cot_id,n\n1,2", [("\n1,2", True)]),
        ("  a,cot_id\n1,2", []),
        ("  | a | cot_id |\n+---+\n  | 1 | 2 |", [("\n+---+\n  | 1 | 2 |", True)]),
    ],
)
def test_where_a_collection_starts_and_ends(text, expected):
    assert collections(text) == expected


@pytest.mark.parametrize(("titles", "is_found"), [(7, True), (8, False)])
def test_the_headings_of_a_file_may_follow_a_few_lines_of_title(titles, is_found):
    text = f"{'A title.' * 20}\n" * titles + f'n,thought_signature\n"a\n\nb",{ONE}\n'
    assert len(found(text, anywhere=False)) == is_found


@pytest.mark.parametrize("cell", ["'it\\'s (a, b)'", "'\\'a\\', \\'(b\\', c'", "'a (b, c'"])
def test_an_escaped_quote_does_not_end_a_cell(cell):
    assert len(found(f"INSERT INTO t (note, thought_signature) VALUES ('a', NULL), ({cell}, '{ONE}');")) == 1


@pytest.mark.parametrize(("gap", "is_supported"), [(1900, True), (2100, False)])
def test_a_row_supports_its_cell_only_so_far_and_no_other_row_does(gap, is_supported):
    text = f"signature,note,type\n{ONE},{'.' * gap},thinking\n{TWO},,other\n,,thinking\n"
    assert found(text) == [("thinking-signature", fingerprint(ONE))] * is_supported


def test_the_end_of_a_table_is_sought_once_however_often_its_headings_repeat(monkeypatch):
    text, crossed = "n,cot_id\n1,2\n" * 50 + "\nprose\nn,cot_id\n3,4", []

    class Counting:
        def search(self, text, start):
            found = re.compile(table._LINES.table_end).search(text, start)
            crossed.append((found.start() if found else len(text)) - start)
            return found

    monkeypatch.setattr(
        table, "pattern", lambda source: Counting() if source == table._LINES.table_end else re.compile(source)
    )
    assert collections(text)[-2:] == [("\n1,2", False), ("\n3,4", True)]
    assert len(crossed) == 51
    assert sum(crossed) < len(text)


@pytest.mark.parametrize(("gap", "is_reached"), [(65_000, True), (66_000, False)])
def test_a_heading_reaches_the_first_64_kib_of_a_list_in_its_cell(gap, is_reached):
    assert len(found(f"n\tthought_signature\n1\t[{'0,' * (gap // 2)}'{ONE}']\n")) == is_reached


def test_a_heading_of_an_html_table_may_stand_on_a_line_of_its_own():
    rows = f"<tr>\n <th>\n  thought_signature\n </th>\n</tr>\n<tr>\n <td>{A}</td>\n</tr>"
    assert finds_all(f"<table>\n{rows}\n</table>", "thought-signature")


def test_the_headings_of_a_wide_table_may_go_on_out_of_sight():
    others = ",".join(f"column_{number}" for number in range(400))
    assert finds_all("Prose.\n" * 9 + f"n,thought_signature,{others}\n1,{A}" + ",2" * 400 + "\n", "thought-signature")


@pytest.mark.parametrize(
    ("heading", "is_sentence"), [("é", False), ("é a b", False), ("é a b c", True), ("a b c d.", True)]
)
def test_only_many_words_with_an_accent_or_a_full_stop_are_a_sentence(heading, is_sentence):
    assert rules(f"{heading},thought_signature,n\n1,{A},2\n") == ["thought-signature"] * (not is_sentence)


def test_the_headings_of_a_file_count_after_long_title_lines():
    titles = ("A title: " + "word " * 300 + "\n") * 3
    rows = '"two\nlines",\n' + "1,\n" * 9
    assert finds_all(f"cot_id is missing below\n{titles}n,cot_id\n{rows}1,{A}\n", "encrypted-reasoning", anywhere=False)


@pytest.mark.parametrize(("last_line", "expected"), [("", []), ("claude", ["bare-blob"])])
def test_a_heading_of_the_catalog_is_a_key_like_any_other(last_line, expected):
    assert rules(f"n,signature\n1,<RANDOM>\n\n{last_line}") == expected
    assert rules(f"n,continuation_token\n1,<RANDOM>\n\n{last_line}") == []


@pytest.mark.parametrize("heading", ["a", "z"])
def test_a_later_table_overrules_the_headings_of_the_file(heading):
    text = f"cot_id,n\n,1\n\nProse\n{heading},thought_signature\nsome,\nother,{A}\n"
    assert finds_all(text, "thought-signature", anywhere=False)
