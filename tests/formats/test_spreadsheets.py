import io
import zipfile

import make
import pytest
from conftest import write
from make import blob, fingerprint, placeholder, transcript

from thoughtleaks import scan_bytes, scrub_bytes

BLOB = blob("RANDOM", 99)  # Only its heading can show what it is.
SHEET = "xl/worksheets/sheet1.xml"


def found(data):
    return [(finding.line, finding.fingerprint) for finding in scan_bytes(data)]


def member(data, name):
    return zipfile.ZipFile(io.BytesIO(data)).read(name).decode()


def xlsx(rows, shared=""):
    sheet = f"<worksheet><sheetData>{rows}</sheetData></worksheet>"
    return make.zipped(
        {"[Content_Types].xml": "<Types/>", SHEET: sheet, "xl/sharedStrings.xml": f"<sst>{shared}</sst>"}
    )


LAYOUTS = {
    "heading": lambda value: [["n", "thought_signature"], [1, None], [2, value]],
    "title": lambda value: [["Runs"], ["n", "thought_signature"], [2, value]],
    "sibling": lambda value: [["signature", "type"], [], [value, "thinking"]],
    "boolean": lambda value: [["type", "reasoning", "redacted"], ["a", "b", False], ["reasoning", value, True]],
    "json": lambda value: [["row"], ["a < b & c"], ["<é> &\n" + transcript(value)]],
}


@pytest.mark.parametrize("name", LAYOUTS)
def test_a_heading_is_a_key(name):
    data = make.workbook(LAYOUTS[name](BLOB))
    assert found(data) == [(3, fingerprint(BLOB))]
    for new, remove in ((placeholder(BLOB), False), ("", True)):
        *before, last = make.workbook_rows(scrub_bytes(data, remove=remove))
        assert (before, [cell or "" for cell in last]) == (make.workbook_rows(data)[:2], LAYOUTS[name](new)[2])


def test_shared_and_inline_strings_in_pieces():
    def cells(inline, shared):
        pieces = f"<r><t>{inline[:30]}</t></r><r><rPr><b/></rPr><t>{inline[30:]}</t></r>"
        rows = f'<row><c t="s"><v>0</v></c></row><row r="7"><c t="inlineStr"><is>{pieces}</is></c></row>'
        rows += '<row><c r="A8" t="s"><v>1</v></c></row>'
        return xlsx(rows, f"<si><t>thought_signature</t></si><si><t>{shared}</t><rPh><t>aid</t></rPh></si>")

    other = blob("RANDOM", 99, 1)
    assert found(cells(BLOB, other)) == [(7, fingerprint(BLOB)), (8, fingerprint(other))]
    for new, remove in (((placeholder(BLOB), placeholder(other)), False), (("", ""), True)):
        clean = scrub_bytes(cells(BLOB, other), remove=remove)
        assert all(member(clean, name) == member(cells(*new), name) for name in (SHEET, "xl/sharedStrings.xml"))


def test_a_string_that_no_cell_uses():
    data = xlsx("", f"<si><t>{transcript(BLOB)}</t></si>" * 2)
    assert [finding.fingerprint for finding in scan_bytes(data)] == [fingerprint(BLOB)]
    assert member(scrub_bytes(data), "xl/sharedStrings.xml").count(placeholder(BLOB)) == 2


@pytest.mark.parametrize("escape", ["_x000D_", "_x000d__x000a_"])
def test_an_escape_is_no_part_of_a_blob_in_a_cell_or_a_comment(escape):
    def book(value):
        text = f"<t>thought_signature: {value}{escape}next line</t>"
        members = {SHEET: f'<row><c t="inlineStr"><is>{text}</is></c></row>', "xl/comments1.xml": text}
        return make.zipped({"[Content_Types].xml": "<Types/>", **members})

    value = blob("GEMINI", 402)
    assert found(book(value)) == [(1, fingerprint(value))] * 2
    clean = scrub_bytes(book(value))
    assert all(member(clean, name) == member(book(placeholder(value)), name) for name in (SHEET, "xl/comments1.xml"))


@pytest.mark.parametrize("past_the_cut", [1, 4, 6])
@pytest.mark.parametrize("cut", [2**19, 2**20])
def test_an_escape_that_two_reads_divide(cut, past_the_cut):
    def book(value):
        text = f"<row><c t='str'><v>thought_signature: {value}_x000D_".rjust(cut + past_the_cut - len("<sheet>"))
        members = {"[Content_Types].xml": "<Types/>", SHEET: f"<sheet>{text}next</v></c></row></sheet>"}
        return make.zipped(members, zipfile.ZIP_STORED)

    value = blob("GEMINI", 402)
    assert found(book(value)) == [(1, fingerprint(value))]
    assert member(scrub_bytes(book(value)), SHEET) == member(book(placeholder(value)), SHEET)


def test_an_open_document_cell_with_only_an_attribute():
    def ods(value):
        cells = (f'<table-cell office:string-value="{text}"/>' for text in ("thought_signature", value))
        rows = "".join(f"<table-row>{cell}</table-row>" for cell in cells)
        return make.zipped({"content.xml": f"<table>{rows}</table>"})

    assert member(scrub_bytes(ods(BLOB), name="a.ods"), "content.xml") == member(ods(placeholder(BLOB)), "content.xml")


def test_open_document():
    def ods(value):
        cell = "<table:table-cell><text:p>%s</text:p></table:table-cell>"
        rows = f"<table:table-row>{cell % 'a'}{cell % 'b'}{cell % 'thought_signature'}</table:table-row>"
        rows += '<table:table-row table:number-rows-repeated="3"><table:table-cell/></table:table-row>'
        rows += (
            f'<table:table-row><table:table-cell table:number-columns-repeated="2"/>{cell % value}</table:table-row>'
        )
        members = {"mimetype": "application/vnd.oasis.opendocument.spreadsheet"}
        return make.zipped({**members, "content.xml": f"<table:table>{rows}</table:table>"}, zipfile.ZIP_STORED)

    assert found(ods(BLOB)) == [(5, fingerprint(BLOB))]
    assert member(scrub_bytes(ods(BLOB)), "content.xml") == member(ods(placeholder(BLOB)), "content.xml")


def test_a_damaged_sheet_is_named_and_searched(scan):
    write("a.xlsx", xlsx(f"<row><c t='str'><v>{transcript(BLOB)}</v></row>"))
    result = scan()
    assert result.column("fingerprint") == [fingerprint(BLOB)]
    assert SHEET in (result.report["errors"] + result.report["not_inspected"])[0]["reason"]


def test_ordinary_spreadsheets_are_clean():
    assert found(make.workbook([["name", "sha512", "signature"], ["a", "0123456789abcdef" * 8, "A. Person"]])) == []
