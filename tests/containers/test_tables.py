import json
import pickle
import sqlite3
import sys

import make
import pytest
from conftest import write
from make import b64, blob, fingerprint, placeholder, transcript

from thoughtleaks import ThoughtleaksError, scan_bytes, scrub_bytes

BLOB = blob()
LEAK = transcript(BLOB).encode()
CLEAN = transcript(placeholder(BLOB)).encode()
PROSE = "".join(f"line {number * 7919 % 10007} of an ordinary log\n" for number in range(4000)).encode()


def fingerprints(data, name=""):
    return [finding.fingerprint for finding in scan_bytes(data, name=name)]


def test_a_large_table_keeps_its_row_numbers(scan):
    fill = "with recursive n(i) as (values (1) union all select i + 1 from n where i < 5000) "
    fill += "insert into t select printf('%1000d', i) from n"
    write("a.db", make.database(("create table t(a)",), (fill,), ("insert into t values (?)", LEAK.decode().strip())))
    assert scan().column("line") == [5001]


def test_sqlite_columns_are_keys_and_the_file_is_not_touched(scan, here):
    raw, long = make.random.Random(1).randbytes(99), blob("RANDOM", 30_000)
    data = make.database(
        ("pragma journal_mode = wal",),
        ('create table "odd ""name"(thinking_signature text, thought_signature blob, cost real, log text)',),
        ('insert into "odd ""name" values (?, null, 1.5, ?)', long, "one\ntwo " * 9),
        ('insert into "odd ""name" values (null, ?, 1.5, ?)', raw, json.dumps(json.loads(LEAK), indent=1)),
    )
    path = write("runs #1?.db" if sys.platform != "win32" else "runs.db", data)
    result = scan()
    assert sorted(result.column("fingerprint")) == sorted(map(fingerprint, (long, b64(raw), BLOB)))
    assert set(result.column("member")) == {'odd "name'}
    assert (path.read_bytes(), list(here.iterdir())) == (data, [here / path])


@pytest.mark.parametrize(("others", "length"), [(0, 448), (3, 448), (300, 448), (0, 20_000), (3, 20_000)])
def test_sqlite_deleted_rows(others, length):
    value = blob("CLAUDE", length)
    rows = [("insert into runs values (?)", f"row {number} " * 9) for number in range(others)]
    data = make.database(
        ("create table runs(response)",),
        ("create table spare(a)",),
        *rows[: others // 2],
        ("insert into runs values (?)", transcript(value)),
        *rows[others // 2 :],
        ("drop table spare",),
        ("delete from runs where response like '%signature%'",),
    )
    assert fingerprint(value) in fingerprints(data)


def test_a_write_ahead_log_is_scanned_and_not_rewritten(here):
    connection = sqlite3.connect("a.db", isolation_level=None)
    connection.execute("pragma journal_mode = wal")
    connection.execute("create table runs(response)")
    connection.execute("insert into runs values (?)", (LEAK.decode(),))
    log = (here / "a.db-wal").read_bytes()
    connection.close()
    assert fingerprints(log) == [fingerprint(BLOB)]
    with pytest.raises(ThoughtleaksError, match="cannot be rewritten"):
        scrub_bytes(log)


def test_parquet_structs_lists_and_maps():
    import pyarrow

    values = [blob("RANDOM", 99, seed) for seed in range(3)]
    columns = {
        "content": [None, [make.thinking(values[0])]],
        "thought_signatures": [[values[1]], None],
        "extra": pyarrow.array(
            [[], [("thoughtSignature", values[2])]], pyarrow.map_(pyarrow.string(), pyarrow.string())
        ),
        "score": [1.5, 2.5],
    }
    found = {finding.fingerprint: finding.line for finding in scan_bytes(make.parquet(columns))}
    assert found == dict(zip(map(fingerprint, values), (2, 1, 2), strict=True))
    assert scan_bytes(make.parquet({"score": [1.5]})) == []


RAW = make.random.Random(0).randbytes(300)


@pytest.mark.parametrize("protocol", [3, 4])
def test_bytes_in_a_pickle_are_scrubbed_only_if_all_can_be_found(protocol):
    data = pickle.dumps({"thought_signature": RAW, "signature": RAW[::-1]}, protocol)
    assert [finding.length for finding in scan_bytes(data)] == [len(RAW)]
    assert pickle.loads(scrub_bytes(data))["thought_signature"].startswith(b"SCRUBBED")
    with pytest.raises(ThoughtleaksError, match="pickle"):
        scrub_bytes(pickle.dumps([{"thought_signature": RAW}, {"thought_signature": RAW[::-1]}], protocol))
