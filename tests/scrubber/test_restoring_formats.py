"""What a scrub takes out of each format can be put back."""

import io
import pickle
import random

import make
import msgpack
import polars
import pyarrow
import pytest
from make import blob, transcript
from round_trip import Trip

TEXT, KEYED, UNUSED = transcript(blob()), blob("RANDOM", 60), blob("GEMINI")
RAW = random.Random(0).randbytes(200)
RECORD = {"row": TEXT, "thought_signature": KEYED, "part": {"thoughtSignature": RAW}}
COLUMNS = {key: [value] for key, value in RECORD.items()}
CATEGORIES = {"thought_signature": pyarrow.array([KEYED, UNUSED]).dictionary_encode()[:1]}


def enum():
    column = polars.Series([blob("GEMINI", 402)], dtype=polars.Enum([UNUSED + " ", blob("GEMINI", 402)]))
    return polars.DataFrame({"thought_signature": column}).write_ipc(None).getvalue()


def categories(table):
    return table[0].chunk(0).dictionary.to_pylist()


# How to write each, and how its own library reads it.
FILES = {
    **{f"pickle {n}": (lambda n=n: pickle.dumps(RECORD, n), pickle.loads) for n in range(6)},
    "msgpack": (lambda: msgpack.packb(RECORD), msgpack.unpackb),
    "parquet": (lambda: make.parquet(COLUMNS), make.parquet_table),
    "arrow": (lambda: make.arrow(COLUMNS, "file", compression="lz4"), make.arrow_table),
    "parquet categories": (lambda: make.parquet(CATEGORIES), lambda data: categories(make.parquet_table(data))),
    "arrow categories": (lambda: make.arrow(CATEGORIES), lambda data: categories(make.arrow_table(data))),
    "polars enum": (enum, lambda data: polars.read_ipc(io.BytesIO(data)).dtypes[0].categories.to_list()),
    "xlsx formula": (lambda: make.workbook([[f'=LEN("thought_signature: {UNUSED}")']]), make.workbook_rows),
    "xlsx": (lambda: make.workbook([["thought_signature", "row"], [KEYED, TEXT]]), make.workbook_rows),
    "sqlite": (
        lambda: make.database(("create table t(row, thought_signature)",), ("insert into t values (?, ?)", TEXT, RAW)),
        lambda data: make.selected(data, "select * from t"),
    ),
    "capture": (lambda: make.flow(TEXT.encode()), bytes),
}


@pytest.mark.parametrize("name", FILES)
def test_a_file_comes_back_with_the_same_content(name):
    save, load = FILES[name]
    data, trip = save(), Trip()
    clean = trip.scrub(data)
    assert load(clean) != load(data)
    assert load(trip.restore(clean)) == load(data)
