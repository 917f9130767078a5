"""Small files that expand to far more than their bytes show."""

import gzip
import pickle
import struct
import tracemalloc

import make
import msgpack
import pyarrow
import pytest
from conftest import write
from make import blob, fingerprint, transcript

from thoughtleaks import ThoughtleaksError, scan_bytes, scrub_bytes

TABLE = ("create table t(a)",)
TEXT = "a" * 50 + " word" * 20_000


@pytest.fixture(autouse=True)
def small_limits(monkeypatch):
    """2 MiB at once and 16,384 values, and nothing more for a file's size."""
    for name, value in {
        "_HELD_DIVISOR": 2**10,
        "_VALUES_DIVISOR": 2**17,
        "_HELD_PER_STORED_BYTE": 0,
        "_VALUES_PER_STORED_BYTE": 0,
    }.items():
        monkeypatch.setattr(f"thoughtleaks.scanner.limits.{name}", value)


def repeated(text, times):
    return pyarrow.DictionaryArray.from_arrays(pyarrow.repeat(pyarrow.scalar(0, "int8"), times), [text])


def one_row(items):
    return {"a": pyarrow.ListArray.from_arrays([0, len(items)], items)}


def xlsx(rows, shared=f"<si><t>{TEXT}</t></si>"):
    sheet = {"xl/worksheets/sheet1.xml": f"<sheetData>{rows}</sheetData>"}
    return make.zipped({"[Content_Types].xml": "", **sheet, "xl/sharedStrings.xml": f"<sst>{shared}</sst>"})


def packed_pickle(instructions):
    return gzip.compress(b"\x80\4](" + instructions + b"e.", 1)


def variant_of_nulls(count):
    """An array in a variant's binary form, with four bytes for its count and for each offset."""
    return b"\x1f" + struct.pack(f"<{count + 2}I", count, *range(count + 1)) + bytes(count)


def variants(value, rows):
    return {"v": pyarrow.StructArray.from_arrays([repeated(b"\1\0\0", rows), repeated(value, rows)], FIELDS)}


def footer_of_empty_structs(count):
    footer = b"\x49\xfc" + bytes([count & 127 | 128, count >> 7 & 127 | 128, count >> 14]) + bytes(count + 1)
    return b"PAR1\0" + footer + struct.pack("<I", len(footer)) + b"PAR1"


FIELDS = ["metadata", "value"]
AT_ONCE = {
    "parquet footer": lambda: gzip.compress(footer_of_empty_structs(10**6), 1),
    "pickled line": lambda: gzip.compress(b"\x80\2](NNNNV" + b"a" * 10_000_000 + b"\ne.", 1),
    "sqlite row": lambda: gzip.compress(make.database(TABLE, ("insert into t values (?)", TEXT * 30)), 1),
    "arrow list": lambda: make.arrow(one_row(repeated(TEXT, 1000))),
    "arrow items": lambda: make.arrow(one_row(repeated("a", 10**6)), compression="zstd"),
    "arrow keys": lambda: make.arrow(one_row(pyarrow.StructArray.from_arrays([repeated("a", 1000)], [TEXT]))),
    "arrow cell": lambda: make.arrow({"a": [TEXT * 300]}, compression="zstd"),
    "arrow emoji": lambda: make.arrow({"a": ["😀" + TEXT * 5]}, compression="zstd"),
    "parquet list": lambda: make.parquet(one_row(repeated(TEXT, 1000))),
    "parquet items": lambda: make.parquet(one_row(repeated("a", 10**6))),
    "parquet page": lambda: make.parquet({"a": [TEXT * 300]}, compression="zstd"),
    "parquet prefixes": lambda: make.parquet(
        {"a": [TEXT] * 300}, use_dictionary=False, column_encoding="DELTA_BYTE_ARRAY"
    ),
    "pickled dicts": lambda: packed_pickle(b"}" * 10**6),
    "pickled text": lambda: gzip.compress(pickle.dumps([TEXT * 30]), 1),
    "msgpack maps": lambda: gzip.compress(msgpack.packb({"a": [{}] * 200_000}), 1),
    "xlsx row": lambda: xlsx("<row>" + '<c t="s"><v>0</v></c>' * 1000 + "</row>"),
    "capture": lambda: gzip.compress(b"900012:1:a;900000:" + b"0:~" * 300_000 + b"]}", 1),
}
IN_ALL = {
    "variant": lambda: make.arrow(variants(variant_of_nulls(1000), 1000)),
    "variant items": lambda: make.parquet(variants(variant_of_nulls(100_000), 2)),
    "arrow runs": lambda: make.arrow({"a": pyarrow.RunEndEncodedArray.from_arrays([10**7], ["a"])}),
    "parquet nulls": lambda: make.parquet({"a": pyarrow.nulls(10**6, pyarrow.string())}),
    "pickled nones": lambda: packed_pickle(b"N" * 10**6),
    "many pickles": lambda: gzip.compress(pickle.dumps({"a": 1}) * 50_000, 1),
    "msgpack documents": lambda: gzip.compress(msgpack.packb({"a": 1}) * 200_000, 1),
    "xlsx strings": lambda: xlsx("", f"<si><t>{TEXT}</t></si>" + "<si/>" * 200_000),
}


@pytest.mark.parametrize("name", {**AT_ONCE, **IN_ALL})
def test_what_expands_too_far_is_refused_before_it_takes_the_memory(name):
    data = {**AT_ONCE, **IN_ALL}[name]()
    limit = "2,097,152 bytes at once" if name in AT_ONCE else "16,384 values"
    tracemalloc.start()
    try:
        with pytest.raises(ThoughtleaksError, match=f"more than {limit}; to go further, raise `max-unpacked-bytes`"):
            scan_bytes(data)
        assert tracemalloc.get_traced_memory()[1] < 25_000_000
    finally:
        tracemalloc.stop()


def test_raising_the_limit_lets_such_a_row_be_read(scan):
    write("a.arrow", make.arrow({**one_row(repeated(TEXT, 10)), "b": [transcript(blob())]}))
    assert scan().status == 2
    write(".thoughtleaks.toml", f"max-unpacked-bytes = {2**32}")
    assert scan("a.arrow").column("fingerprint") == [fingerprint(blob())]


@pytest.mark.parametrize("kind", [str, bytes])
def test_rows_that_repeat_one_value_are_read_one_at_a_time(kind):
    text = TEXT if kind is str else TEXT.encode()
    assert scan_bytes(make.arrow({"a": repeated(text, 100)})) == []


def sparse(rows):
    return {f"c{number}": pyarrow.array([None] * (rows - 1) + ["x"]) for number in range(7)}


# Each has far more values or bytes than the small limits allow, and a blob after them.
HONEST = {
    "parquet categories": lambda last: make.parquet({"a": ["red"] * 100_000 + [last]}),
    "arrow categories": lambda last: make.arrow({"a": pyarrow.array(["red"] * 100_000 + [last]).dictionary_encode()}),
    "parquet nulls": lambda last: make.parquet({**sparse(4000), "a": [""] * 3999 + [last]}),
    "arrow nulls": lambda last: make.arrow({**sparse(3100), "a": [""] * 3099 + [last]}),
    "pickled zeros": lambda last: pickle.dumps({"a": [0] * 50_000, "b": last}, 2),
    "pickled floats": lambda last: pickle.dumps({"a": [number / 7 for number in range(20_000)], "b": last}, 2),
    "pickled array": lambda last: pickle.dumps({"a": bytes(5_000_000), "b": last}),
    "msgpack zeros": lambda last: msgpack.packb({"a": [0] * 50_000, "b": last}),
    "sqlite": lambda last: make.database(TABLE, *[("insert into t values (?)", text) for text in [TEXT] * 30 + [last]]),
}


@pytest.mark.parametrize("name", HONEST)
def test_what_only_packs_well_is_read(name):
    (finding,) = scan_bytes(gzip.compress(HONEST[name](transcript(blob())), 1))
    assert finding.fingerprint == fingerprint(blob())


def test_a_huge_row_is_written_in_pieces(monkeypatch):
    data = pickle.dumps([{"n": 1}, {"a": ["😀", None, 2], "b": transcript(blob())}])
    whole = scan_bytes(data), scrub_bytes(data)
    monkeypatch.setattr("thoughtleaks.formats.rows._HUGE_ROW", 0)
    assert (scan_bytes(data), scrub_bytes(data)) == whole
    assert [finding.line for finding in whole[0]] == [2]


def test_a_likely_bomb_is_measured_and_then_read_on(monkeypatch, scan):
    monkeypatch.setattr("thoughtleaks.scanner.limits._SUSPECT_BYTES", 1)
    noise = make.random.Random(0).randbytes(600_000).hex(" ").encode()
    first, last = (transcript(blob(seed=seed)).encode() for seed in range(2))
    packed = gzip.compress(first + b" " * 40_000_000, 1)
    write("a.tar", make.tarred({"a.gz": packed, "b": noise[:1_200_000], "c": last}))
    assert scan().column("member") == ["a.gz", "c"]
