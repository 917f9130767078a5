import contextlib
import io
import json
import struct
import sys

import make
import pyarrow
import pyarrow.parquet
import pytest
from conftest import run, try_commit, write
from make import b64, blob, fingerprint, leaks, placeholder, thinking, transcript

from thoughtleaks import ThoughtleaksError, scan_bytes, scrub_bytes
from thoughtleaks.containers.content import Content, Limits
from thoughtleaks.containers.kinds import module_for

BLOB = blob("RANDOM", 120)  # Only its key can show what it is.
TEXT = pyarrow.string()
FORMATS = {
    "parquet": (make.parquet, make.parquet_table),
    "stream": (make.arrow, make.arrow_table),
    "feather": (lambda table: make.arrow(table, "file", compression="lz4"), make.arrow_table),
}
each_format = pytest.mark.parametrize("form", FORMATS)


def found(data):
    return [(finding.line, finding.fingerprint) for finding in scan_bytes(data)]


def variant(value):
    """A variant's two fields for {"thought_signature": value, "n": [true]}, with the second value stored first."""
    text, flags = b"\x40" + struct.pack("<I", len(value)) + value.encode(), b"\3\1\0\1\4"
    keys = b"\1\2\0\x11\x12thought_signaturen"
    return {"metadata": keys, "value": b"\2\2\0\1" + bytes([len(flags), 0, len(flags + text)]) + flags + text}


def struct_of(names, *columns):
    return pyarrow.StructArray.from_arrays(list(map(pyarrow.array, columns)), names)


def keyed(array):
    return {"thought_signature": array}


TIMES = pyarrow.array([1, 1_700_000_000_123_456_789], pyarrow.timestamp("ns", "Asia/Tokyo"))
# From a value to a table that has it in the second row.
COLUMNS = {
    "large": lambda value: keyed(pyarrow.array([None, value], pyarrow.large_string())),
    "binary": lambda value: keyed([b"", value.encode()]),
    "view": lambda value: keyed(pyarrow.array(["short", value], pyarrow.string_view())),
    "category": lambda value: keyed(pyarrow.array(["none", value]).dictionary_encode()),
    "list": lambda value: {"thought_signatures": [[], [None, value]]},
    "fixed list": lambda value: keyed(pyarrow.array([["a"], [value]], pyarrow.list_(TEXT, 1))),
    "structs": lambda value: {"content": [None, [thinking(value)]], "score": [1.5, 2.5]},
    "sibling": lambda value: {"signature": ["", value], "n": [1, 2], "type": ["text", "thinking"]},
    "boolean": lambda value: {"type": ["text", "reasoning"], "reasoning": ["", value], "redacted": [False, True]},
    "map": lambda value: {"extra": pyarrow.array([[], [("thoughtSignature", value)]], pyarrow.map_(TEXT, TEXT))},
    "map of numbers": lambda value: keyed(pyarrow.array([None, [(1, value)]], pyarrow.map_(pyarrow.int8(), TEXT))),
    "json": lambda value: {"row": pyarrow.array(["1", transcript(value)], pyarrow.json_())},
    "nanoseconds": lambda value: {"turn": struct_of(["at", "thought_signature"], TIMES, ["", value])},
    "repeated names": lambda value: pyarrow.table([["", value], ["a", "b"]], ["thought_signature"] * 2),
    "odd names": lambda value: {'a"\n\0': ["", ""], **keyed(["", value])},
    "gzip cell": lambda value: {"body": [None, make.gzip.compress(transcript(value).encode(), mtime=0)]},
}
ARROW_COLUMNS = {
    "list view": lambda value: keyed(pyarrow.array([None, [value]], pyarrow.list_view(TEXT))),
    "runs": lambda value: keyed(pyarrow.RunEndEncodedArray.from_arrays([1, 2], ["a", value])),
    "sparse": lambda value: keyed(
        pyarrow.UnionArray.from_sparse(pyarrow.array([0, 1], "int8"), [TIMES, pyarrow.array(["", value])])
    ),
    "dense": lambda value: keyed(
        pyarrow.UnionArray.from_dense(
            pyarrow.array([0, 1], "int8"), pyarrow.array([0, 0], "int32"), [TIMES, pyarrow.array([value])]
        )
    ),
}


@pytest.mark.parametrize(
    ("form", "name"),
    [*((form, name) for form in FORMATS for name in COLUMNS), *(("stream", one) for one in ARROW_COLUMNS)],
)
def test_every_type_of_column(form, name):
    (save, load), columns = FORMATS[form], {**COLUMNS, **ARROW_COLUMNS}[name]
    data = save(columns(BLOB))
    assert found(data) == [(1 if name == "gzip cell" else 2, fingerprint(BLOB))]
    for new, remove in ((placeholder(BLOB), False), ("", True)):
        clean = load(scrub_bytes(data, remove=remove))
        if name == "gzip cell":
            assert make.gzip.decompress(clean["body"][1].as_py()).decode() == transcript(new)
        else:
            assert clean.equals(load(save(columns(new))), check_metadata=True)


@each_format
def test_variants(form):
    save, load = FORMATS[form]
    shredded = {**variant(""), "value": None, "typed_value": {"thoughtSignature": {"value": b"", "typed_value": BLOB}}}
    assert found(save({"v": [shredded]})) == found(save({"v": [variant(BLOB)]})) == [(1, fingerprint(BLOB))]
    (clean,) = load(scrub_bytes(save({"v": [variant(BLOB)]}), remove=True))["v"].to_pylist()
    assert clean["value"] == b"\2\2\0\1\0\5\x0a" + b"\x40\0\0\0\0" + b"\3\1\0\1\4"


@each_format
@pytest.mark.parametrize("kind", [pyarrow.binary(), pyarrow.binary(90)])
def test_raw_bytes(form, kind):
    (save, load), raw = FORMATS[form], make.random.Random(0).randbytes(90)
    data = save({"thought_signature": pyarrow.array([raw], kind), "data": [raw[::-1]]})
    assert found(data) == [(1, fingerprint(b64(raw)))]
    (row,) = load(scrub_bytes(data)).to_pylist()
    assert (b64(row["thought_signature"]), row["data"]) == (placeholder(b64(raw)), raw[::-1])
    if kind != pyarrow.binary():
        with pytest.raises(ThoughtleaksError, match="fixed size"):
            scrub_bytes(data, remove=True)


@each_format
@pytest.mark.parametrize("remove", [False, True])
def test_metadata(form, remove):
    def table(first, second):
        field = pyarrow.field("n", "int64", metadata={"thought_signature": first})
        return pyarrow.table([[1]], schema=pyarrow.schema([field], {"example": transcript(second), "by": "me"}))

    (save, load), other = FORMATS[form], blob()
    data = save(table(BLOB, other))
    assert sorted(finding.fingerprint for finding in scan_bytes(data)) == sorted(map(fingerprint, (BLOB, other)))
    expected = table("", "") if remove else table(placeholder(BLOB), placeholder(other))
    assert load(scrub_bytes(data, remove=remove)).equals(load(save(expected)), check_metadata=True)


@each_format
def test_a_category_that_no_row_has(form):
    save, load = FORMATS[form]
    data = save(keyed(pyarrow.array(["kept", BLOB]).dictionary_encode().slice(0, 1)))
    assert [fingerprint for _, fingerprint in found(data)] == [fingerprint(BLOB)]
    assert load(scrub_bytes(data))[0].chunk(0).dictionary.to_pylist() == ["kept", placeholder(BLOB)]


@each_format
def test_short_rows_that_repeat_keep_their_lines_and_their_words(form, scan):
    save, _ = FORMATS[form]
    cut = blob("OPENAI")[:10] + "..."
    data = save({"type": ["reasoning"] * 4, "encrypted_content": ["", cut, "", cut]})
    assert [line for line, _ in found(data)] == [2, 4]
    write("a.bin", save({"include": ["a"] * 700 + ["reasoning.encrypted_content"], "empty": [None] * 701}))
    assert scan("--strict").column("line") == [701]


@each_format
def test_a_category_is_found_once_if_its_rows_are_passed_over(form):
    data = FORMATS[form][0](keyed(pyarrow.array([BLOB, *["a"] * 2000, "unused"]).dictionary_encode()[:-1]))
    kind = "parquet" if form == "parquet" else "arrow"
    parts = module_for(kind).parts(Content(data), kind, Limits())
    unused = b"".join(chunk for part in parts if part.member == "dictionary" for chunk in part.chunks)
    assert (b"unused" in unused, BLOB.encode() in unused) == (True, False)


def test_a_packed_cell_that_only_a_dictionary_holds():
    cells = pyarrow.array([b"kept", make.gzip.compress(transcript(BLOB).encode())]).dictionary_encode()
    clean = make.arrow_table(scrub_bytes(make.arrow({"body": cells.slice(0, 1)})))
    assert make.gzip.decompress(clean[0].chunk(0).dictionary[1].as_py()).decode() == transcript(placeholder(BLOB))


def test_what_a_view_no_longer_points_to():
    data = make.arrow(
        {"row": pyarrow.array(["a row that is kept", transcript(BLOB)], pyarrow.string_view()).slice(0, 1)}
    )
    assert [fingerprint for _, fingerprint in found(data)] == [fingerprint(BLOB)]
    clean = scrub_bytes(data)
    assert (make.arrow_table(clean), leaks(clean.decode("latin-1"), BLOB)) == (make.arrow_table(data), False)


def test_categories_that_become_equal():
    values = [blob(seed=at % 3) if at % 5 else "none" for at in range(50)] + ["last"] * 50
    column = keyed(pyarrow.array(values).dictionary_encode())
    clean = make.parquet_table(scrub_bytes(make.parquet(column), remove=True))
    assert clean[0].to_pylist() == [value if len(value) == 4 else "" for value in values]
    with pytest.raises(ThoughtleaksError, match="dictionary"):
        scrub_bytes(make.arrow(column), remove=True)


def test_parquet_keeps_its_layout_and_drops_the_statistics_that_quote_a_blob():
    columns = {"at": TIMES, "name": ["a", "b"], **keyed([BLOB, None])}
    codecs = {"at": "gzip", "name": "zstd", "thought_signature": "none"}
    options = {"compression": codecs, "use_deprecated_int96_timestamps": True, "write_page_index": True}
    data = make.parquet(columns, row_group_size=1, **options)
    clean = scrub_bytes(data)
    old, new = (pyarrow.parquet.ParquetFile(io.BytesIO(one)).metadata for one in (data, clean))
    assert (new.schema, new.metadata, new.created_by, new.num_row_groups) == (
        old.schema,
        old.metadata,
        old.created_by,
        2,
    )
    assert [new.row_group(0).column(at).compression for at in range(3)] == ["GZIP", "ZSTD", "UNCOMPRESSED"]
    assert (new.row_group(0).column(1).statistics.max, new.row_group(0).column(1).has_column_index) == ("a", True)
    assert not leaks(clean.decode("latin-1"), BLOB)


@each_format
def test_a_large_table_has_parts_that_can_be_read_in_any_order(form):
    values = [f"row {number}" for number in range(5000)]
    data = FORMATS[form][0]({"a": [[value] for value in values], **keyed([None] * 4999 + [BLOB])})
    assert found(data) == [(5000, fingerprint(BLOB))]
    kind = "parquet" if form == "parquet" else "arrow"
    parts = [part for part in module_for(kind).parts(Content(data), kind, Limits()) if not part.member]
    rows = {at: json.loads(line)["a"] for part in parts[::-1] for at, line in enumerate(part.chunks, part.line)}
    assert len(parts) > 4
    assert [rows[at] for at in range(5000)] == [[value] for value in values]


@pytest.mark.parametrize("form", ["parquet", "feather"])
def test_a_damaged_column_hides_no_other(form, here):
    columns = {"notes": ["a note that repeats " * 50], **keyed([BLOB])}
    save = make.parquet if form == "parquet" else lambda table, **options: make.arrow(table, "file", **options)
    data = save(columns, compression="zstd").replace(b"\x28\xb5\x2f\xfd", b"\0\0\0\0", 1)
    write("a.bin", data)
    result = run(sys.executable, "-m", "thoughtleaks", "scan", "--format", "json", "a.bin")
    assert (result.status, result.column("fingerprint")) == (2, [fingerprint(BLOB)])
    assert result.err.strip() == f"a.bin: error: {form.replace('feather', 'arrow')} data is damaged or cut short"
    assert run(sys.executable, "-m", "thoughtleaks", "scrub", "--force", "a.bin").status == 2
    assert (here / "a.bin").read_bytes() == data


@each_format
def test_damage_anywhere_is_quiet(form, capfd, monkeypatch):
    monkeypatch.setattr("thoughtleaks.scanner.limits._VALUES_DIVISOR", 2**17)  # A damaged length can declare millions.
    table = {"turn": [[{"at": 1, "text": "a"}], None], "kind": pyarrow.array(["a", "b"]).dictionary_encode()}
    data, rng = FORMATS[form][0](table), make.random.Random(form)
    for _ in range(60):  # fuzz/run.py goes on from here.
        at = rng.randrange(len(data))
        with contextlib.suppress(ThoughtleaksError):
            assert scan_bytes(data[:at] + rng.randbytes(1) + data[at + 1 :]) == []
    assert capfd.readouterr() == ("", "")


@each_format
def test_an_ordinary_table_that_is_cut_short_is_only_listed(form, scan):
    write("a.bin", FORMATS[form][0]({"city": ["Lima"] * 99})[:-20])
    result = scan("a.bin")
    assert (result.status, len(result.report["not_inspected"])) == (0, 1)


def test_a_codec_that_cannot_be_read_is_an_error(scan):
    snappy, lzo = b"\4city\x15\2", b"\4city\x15\6"  # In the footer, the codec follows the column's path.
    write("a.parquet", make.parquet({"city": ["Lima"]}).replace(snappy, lzo))
    assert "LZO" in scan("a.parquet").column("reason", "errors")[0]


def test_a_commit_of_a_parquet_file(install):
    install("thoughtleaks")
    ordinary = try_commit({"cities.parquet": make.parquet({"city": ["Lima"], "people": [9]}, compression="zstd")})
    assert ordinary.status == 0, ordinary.text
    refused = try_commit({"train.parquet": make.parquet({"row": ["", transcript(blob())]}, compression="zstd")})
    assert (refused.status, "train.parquet:2:" in refused.text) == (1, True)
