"""Tables as pandas, fastparquet, polars and pyarrow save them, read back by the library that wrote them."""

import io
from pathlib import Path

import fastparquet
import make
import pandas
import polars
import pyarrow
import pyarrow.parquet
import pytest
from make import blob, fingerprint, placeholder, transcript

from thoughtleaks import ThoughtleaksError, scan_bytes, scrub_bytes

BLOB = blob()


def fingerprints(data):
    return [finding.fingerprint for finding in scan_bytes(data)]


def frame(**columns):
    return pandas.DataFrame(columns, dtype=object)


def saved(save):
    file = io.BytesIO()
    save(file)
    return file.getvalue()


def categories(values, kept):
    return pyarrow.array(values).dictionary_encode().take(pyarrow.array(kept, "int8"))


@pytest.mark.parametrize("kept", [[1, 2], [None]], ids=["filtered", "only a null"])
@pytest.mark.parametrize("store_schema", [False, True])
def test_a_value_that_only_a_dictionary_holds(store_schema, kept):
    data = make.parquet({"text": categories([transcript(BLOB), "a", "b"], kept)}, store_schema=store_schema)
    assert [(one.fingerprint, one.member) for one in scan_bytes(data)] == [(fingerprint(BLOB), "dictionary")]
    clean = scrub_bytes(data)
    assert make.parquet_table(clean).to_pylist() == make.parquet_table(data).to_pylist()
    assert not make.leaks(clean.decode("latin-1"), BLOB)


def test_unused_values_in_a_nested_column_a_packed_cell_and_a_copy():
    packed = make.gzip.compress(transcript(blob(seed=1)).encode())
    columns = {
        "turns": pyarrow.ListArray.from_arrays([0, 1], categories([transcript(BLOB), " " + transcript(BLOB)], [0])),
        "body": categories([b"kept", packed], [0]),
    }
    data = make.parquet(columns, store_schema=False)
    assert sorted(fingerprints(data)) == sorted(map(fingerprint, (BLOB, BLOB, blob(seed=1))))
    expected = [{"turns": [transcript(placeholder(BLOB))], "body": b"kept"}]
    assert make.parquet_table(scrub_bytes(data)).to_pylist() == expected


def test_fastparquet_keeps_a_category_that_no_row_has():
    table = frame(text=[transcript(BLOB), "a"]).astype("category")[1:]
    fastparquet.write("a.parquet", table)
    clean = fastparquet.ParquetFile(io.BytesIO(scrub_bytes(Path("a.parquet").read_bytes()))).to_pandas()
    assert (list(clean.text), set(clean.text.cat.categories)) == (["a"], {"a", transcript(placeholder(BLOB))})


@pytest.mark.parametrize("save", [lambda table: make.parquet(table, store_schema=False), make.parquet, make.arrow])
@pytest.mark.parametrize("table", [{transcript(BLOB): [1]}, {"n": [{transcript(BLOB): 1}]}], ids=["column", "field"])
def test_a_blob_in_a_name_is_found_and_refused(save, table):
    assert fingerprints(save(table)) == [fingerprint(BLOB)]
    with pytest.raises(ThoughtleaksError, match="rename that column"):
        scrub_bytes(save(table))


@pytest.mark.parametrize("codec", ["lz4", "lz4_raw", "snappy", None])
@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize("kind", [object, "category"])
def test_fastparquet_reads_its_file_again(codec, version, kind, monkeypatch):
    monkeypatch.setattr(fastparquet.writer, "DATAPAGE_VERSION", version)
    rows = [transcript(BLOB), "a", transcript(blob(seed=1)), "a"]
    fastparquet.write("a.parquet", frame(text=rows).astype(kind), compression=codec)
    data = Path("a.parquet").read_bytes()
    for remove, shown in ((False, placeholder), (True, lambda _: "")):
        clean = fastparquet.ParquetFile(io.BytesIO(scrub_bytes(data, remove=remove))).to_pandas()
        assert list(clean.text) == [transcript(shown(BLOB)), "a", transcript(shown(blob(seed=1))), "a"]


@pytest.mark.parametrize("form", ["parquet", "ipc"])
@pytest.mark.parametrize("in_json", [False, True])
def test_a_polars_enum_keeps_its_lengths(form, in_json):
    def table(shown):
        values = [shown(blob(seed=seed)) for seed in range(4)]
        values = [*(map(transcript, values) if in_json else values), "none"]
        return polars.DataFrame({"thought_signature": polars.Series(values, dtype=polars.Enum(values))})

    data = saved(getattr(table(str), f"write_{form}"))
    clean = getattr(polars, f"read_{form}")(scrub_bytes(data))
    assert (clean.schema, clean.rows()) == (table(placeholder).schema, table(placeholder).rows())
    with pytest.raises(ThoughtleaksError, match=r"would change its length|two equal entries"):
        scrub_bytes(data, remove=True)


def summary_of_fastparquet(table):
    fastparquet.write("set", table, file_scheme="hive", stats=True)


def summary_of_pyarrow(table):
    parts, table = [], pyarrow.Table.from_pandas(table)
    pyarrow.parquet.write_to_dataset(table, "set", metadata_collector=parts)
    pyarrow.parquet.write_metadata(table.schema, "set/_metadata", metadata_collector=parts)


def summary_without_paths(table):
    parts, table = [], pyarrow.Table.from_pandas(table)
    Path("set").mkdir()
    pyarrow.parquet.write_table(table, "set/part.parquet", metadata_collector=parts)
    pyarrow.parquet.write_metadata(table.schema, "set/_metadata", metadata_collector=parts)


@pytest.mark.parametrize("save", [summary_of_fastparquet, summary_of_pyarrow, summary_without_paths])
def test_the_summary_of_a_data_set_quotes_its_blobs(save):
    save(frame(city=["Lima"], thought_signature=[BLOB]))
    data = Path("set/_metadata").read_bytes()
    assert [(one.fingerprint, one.member) for one in scan_bytes(data)] == [(fingerprint(BLOB), "statistics")]
    with pytest.raises(ThoughtleaksError, match="summary of other files; delete it"):
        scrub_bytes(data)


CELLS = {
    "alone": "{}",
    "in JSON": transcript("{}").strip(),
    "among white space": 'a  "b" <c>\tthought_signature: {}\nnext line',
    "before a carriage return": "é_x0041_ thought_signature: {}\r\nnext line",
}


@pytest.mark.parametrize("engine", ["odf", "xlsxwriter", "openpyxl"])
@pytest.mark.parametrize("name", CELLS)
def test_pandas_reads_its_spreadsheet_again(engine, name):
    def save(value):
        cell = CELLS[name].replace("{}", value)
        # odfpy cannot read a carriage return that it has written.
        table = frame(thought_signature=[cell.replace("\r", "") if engine == "odf" else cell], n=[1])
        return saved(lambda file: table.to_excel(file, engine=engine))

    def load(data):
        reader = "odf" if engine == "odf" else "openpyxl"
        return pandas.read_excel(io.BytesIO(data), engine=reader, keep_default_na=False).values.tolist()

    value = blob("GEMINI", 402)
    assert fingerprints(save(value)) == [fingerprint(value)]
    for new, remove in ((placeholder(value), False), ("", True)):
        clean = scrub_bytes(save(value), remove=remove)
        assert load(clean) == load(save(new))
        archive = make.zipfile.ZipFile(io.BytesIO(clean))
        assert not any(value[20:40].encode() in archive.read(member) for member in archive.namelist())
