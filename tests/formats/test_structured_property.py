"""Whatever the data and however it is stored, its own reader sees the same after scrubbing, but for the blobs."""

import base64
import pickle
import random

import make
import msgpack
import pytest
from make import blob, placeholder, thinking, transcript

from thoughtleaks import scrub_bytes

NOISE = ["", "plain", 'a "quoted" \\ text', "é 漢 😀", "two\nlines\t", "\u2028", "word " * 400, None]


def rows(seed, shown):
    """The same rows for each seed. `shown` gives what stands for a blob."""
    rng = random.Random(seed)

    def one():
        return shown(blob(rng.choice(["CLAUDE", "GEMINI", "RANDOM"]), rng.choice([72, 448, 3000]), rng.randrange(9)))

    def raw():
        return base64.b64decode(shown(make.b64(random.Random(rng.randrange(9)).randbytes(100))))

    def maybe(value):
        return value() if rng.random() < 0.6 else None

    return [
        {
            "n": number,
            "note": rng.choice(NOISE),
            "thought_signature": maybe(raw),
            "row": maybe(lambda: transcript(one())),
            "content": maybe(lambda: [thinking(one(), rng.choice(NOISE)) for _ in range(rng.randrange(3))]),
            "thought_signatures": maybe(lambda: [maybe(one) for _ in range(rng.randrange(4))]),
        }
        for number in range(rng.choice([3, 9, 40]))
    ]


def parquet(rng):
    options = {
        "compression": rng.choice(["none", "snappy", "gzip", "brotli", "zstd", "lz4"]),
        "data_page_version": rng.choice(["1.0", "2.0"]),
        "row_group_size": rng.choice([2, 100]),
        "data_page_size": rng.choice([100, 2**20]),
        "write_batch_size": 4,
        "dictionary_pagesize_limit": rng.choice([1000, 2**20]),
        **{name: rng.random() < 0.5 for name in ("write_page_index", "write_page_checksum", "store_schema")},
    }
    if encoding := rng.choice([None, None, "PLAIN", "DELTA_BYTE_ARRAY", "DELTA_LENGTH_BYTE_ARRAY"]):
        options |= {"use_dictionary": False, "column_encoding": {"row": encoding, "note": encoding}}
    return lambda data: make.parquet(columns(data), **options), lambda data: make.parquet_table(data).to_pylist()


def arrow(rng):
    layout = (rng.choice(["stream", "file"]), rng.choice([2, None]))
    options = {"compression": rng.choice([None, "lz4", "zstd"])}
    return lambda data: make.arrow(columns(data), *layout, **options), lambda data: make.arrow_table(data).to_pylist()


def columns(data):
    return {name: [row[name] for row in data] for name in data[0]}


def sqlite(rng):
    shape = rng.choice([")", ", primary key (n)) without rowid", ", unique (row, n))"])
    start = [
        (f"pragma page_size = {rng.choice([512, 4096])}",),
        (f"create table t({', '.join(rows(0, str)[0])}{shape}",),
    ]

    def save(data):
        cells = [
            [msgpack.packb({name: cell}) if isinstance(cell, list) else cell for name, cell in row.items()]
            for row in data
        ]
        return make.database(*start, *(("insert into t values (?, ?, ?, ?, ?, ?)", *row) for row in cells))

    return save, lambda data: make.selected(data, "select * from t order by n", "pragma integrity_check")


def pickled(rng):
    protocol = rng.randrange(pickle.HIGHEST_PROTOCOL + 1)
    return lambda data: pickle.dumps(data, protocol), pickle.loads


def packed(rng):
    return msgpack.packb, msgpack.unpackb


def spreadsheet(rng):
    def save(data):
        return make.workbook([["n", "note", "row"], *([row["n"], row["note"], row["row"]] for row in data)])

    return save, make.workbook_rows


@pytest.mark.parametrize("form", [parquet, arrow, sqlite, pickled, packed, spreadsheet])
@pytest.mark.parametrize("seed", range(12))
def test_only_the_blobs_change(form, seed):
    save, load = form(random.Random(seed))
    remove = bool(seed % 2)
    expected = save(rows(seed, (lambda _: "") if remove else placeholder))
    assert load(scrub_bytes(save(rows(seed, str)), remove=remove)) == load(expected)
