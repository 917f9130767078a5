import json
import sqlite3
import sys
from contextlib import closing

import make
import pytest
from conftest import write
from make import b64, blob, fingerprint, leaks, placeholder, transcript

from thoughtleaks import ThoughtleaksError, scan_bytes, scrub_bytes
from thoughtleaks.containers.content import Content
from thoughtleaks.records import Policy
from thoughtleaks.scrubber import Original, restored

BLOB = blob()
LEAK = transcript(BLOB).encode()
TEXT, CLEAN = transcript(BLOB), transcript(placeholder(BLOB))
SCHEMA = "select type, name, tbl_name, sql from sqlite_master"


def in_tables(data):
    """Where rows have moved, the free space holds parts of copies too."""
    return {finding.fingerprint for finding in scan_bytes(data) if finding.member}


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
    clean = scrub_bytes(data)
    assert not leaks(clean.decode("latin-1"), value)
    assert make.selected(clean, "select rowid, * from runs") == make.selected(data, "select rowid, * from runs")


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


def connected(path):
    """As the database's own program opens it, with a collation and a function of its own."""
    connection = sqlite3.connect(path, isolation_level=None)
    connection.create_collation("Back_Wards", lambda left, right: (left < right) - (left > right))
    connection.create_function("twice", 1, lambda value: value * 2, deterministic=True)
    return closing(connection)


def made(here, script):
    with connected(here / "made.db") as connection:
        connection.executescript(
            "pragma synchronous = off; pragma secure_delete = off;" + script.replace("?", f"'{TEXT}'")
        )
    return (here / "made.db").read_bytes()


ROWS = "insert into t(n, body) values ('b', ?), ('a', '{}');"
ROWS += "with r(i) as (values (1) union select i + 1 from r where i < 900) "
ROWS += "insert into t(n, body) select 'n' || i, i from r;"
KEPT = {
    "row ids": "create table t(n, body); insert into t(rowid, n, body) values (7, 'b', ?), (900, 'a', '{}');",
    "without rowid": "create table t(n, body primary key) without rowid;" + ROWS,
    "unique index": "create table t(n, body unique);" + ROWS,
    "json index": "create table t(n, body check (json_valid(body)));"
    "create index i on t(json_extract(body, '$.content'));" + ROWS,
    "generated": "create table t(n, body, a as (json_extract(body, '$.content')) stored, b as (length(body)));" + ROWS,
    "own collation": 'create table t(n collate "Back_Wards" unique, body);' + ROWS,
    "own collation as the key": 'create table t(n collate "Back_Wards" primary key, body) without rowid;' + ROWS,
    "mixed collations": 'create table t(n, body); create index i on t(n collate "Back_Wards" desc, n collate nocase);'
    + ROWS,
    "own function": "create table t(n, body check (twice(body) != '')); create index i on t(twice(n));" + ROWS,
    "triggers": "create table t(n, body);" + ROWS + "create trigger g after update on t begin delete from t; end;"
    "create view v as select * from t; create table later(a);",
    "utf-16": "pragma encoding = 'UTF-16le'; create table t(n, body);" + ROWS,
    "settings": "pragma page_size = 1024; pragma auto_vacuum = 1; pragma user_version = 5; pragma journal_mode = wal;"
    "create table t(id integer primary key autoincrement, n, body);" + ROWS + "analyze;",
    "fts5": "create virtual table t using fts5(n, body);" + ROWS,
    "fts4": "create virtual table t using fts4(n, body);" + ROWS,
    "external fts": "create table t(n, body); create virtual table f using fts5(body, content='t');" + ROWS
    + "insert into f(f) values ('rebuild');",
}  # fmt: skip


def load(key):
    return Original(key, "base64", BLOB.rstrip("=").encode())


@pytest.mark.parametrize("name", KEPT)
def test_a_database_keeps_all_but_its_blobs(here, name):
    data = made(here, KEPT[name])
    assert in_tables(data) == {fingerprint(BLOB)}
    clean = scrub_bytes(data)
    assert not leaks(clean.replace(b"\0", b"").decode("latin-1").lower(), BLOB.lower())
    assert scrub_bytes(restored(Content(clean), "", Policy(), load).content.head) == clean
    columns = "*" if "without rowid" in KEPT[name] else "rowid, *"
    settings = ("page_size", "auto_vacuum", "user_version", "journal_mode", "encoding", "integrity_check")
    queries = (SCHEMA, f"select {columns} from t order by n", *(f"pragma {setting}" for setting in settings))
    with connected(here / "made.db") as old, connected(write("new.db", clean)) as new:
        for query in queries:
            assert repr(new.execute(query).fetchall()) == repr(old.execute(query).fetchall()).replace(
                BLOB, placeholder(BLOB)
            )
        if "fts" in name:
            index = "f" if "external" in name else "t"
            assert new.execute(f"select count(*) from {index} where {index} match 'apples'").fetchall() == [(1,)]


@pytest.mark.parametrize(
    "script",
    [
        'create table t(n, body collate "Back_Wards" unique);' + ROWS,
        "create table t(n, body); create index i on t(twice(body));" + ROWS,
    ],
)
def test_an_index_that_only_its_own_program_can_order_is_refused(here, script):
    data = made(here, script)
    assert in_tables(data) == {fingerprint(BLOB)}
    with pytest.raises(ThoughtleaksError, match="its own program"):
        scrub_bytes(data)


def test_a_collation_with_an_odd_name(here):
    data = made(here, KEPT["own collation"]).replace(b"Back_Wards", b"Back-Wards")
    assert in_tables(data) == {fingerprint(BLOB)}


def test_removing_never_merges_rows():
    rows = [("insert into t values (?)", blob(seed=seed)) for seed in range(2)]
    data = make.database(("create table t(thought_signature unique on conflict replace)",), *rows)
    with pytest.raises(ThoughtleaksError, match="unique"):
        scrub_bytes(data, remove=True)


def test_a_blob_in_the_schema(here):
    data = made(here, "create table t(n, body default ?); insert into t(n, body) values (1, 2);")
    assert [finding.member for finding in scan_bytes(data)] == ["sqlite_master"]
    assert CLEAN in make.selected(scrub_bytes(data), SCHEMA)[0][0][3]


def test_the_columns_of_a_full_text_index_are_keys(here):
    value = blob("RANDOM", 99)
    data = made(here, f"create virtual table t using fts5(n, thought_signature); insert into t values (1, '{value}');")
    assert fingerprints(data) == [fingerprint(value)]


@pytest.mark.parametrize("damage", ["page", "schema"])
def test_one_bad_table_hides_no_other(here, scan, cli, damage):
    data = bytearray(made(here, "create table bad(a); insert into bad values (1); create table t(n, body);" + ROWS))
    if damage == "page":
        data[4096] = 0xFF
    else:
        data = data.replace(b"bad(a)", b"bad(a(")
    write("a.db", bytes(data))
    result = scan("a.db")
    assert (result.status, set(result.column("member")) - {None}) == (2, {"t"})
    assert result.column("reason", "errors") == ["sqlite data in bad is damaged or cut short"]
    assert cli("scrub", "--force", "a.db").status == 2
    assert (here / "a.db").read_bytes() == data


def test_a_size_that_sqlite_cannot_make_room_for_is_an_error_of_that_file(monkeypatch):
    def fail(*_):
        raise MemoryError

    data = make.database(["create table t(a)"])
    monkeypatch.setattr("thoughtleaks.formats.sqlite.connection.prepare", fail)
    with pytest.raises(ThoughtleaksError, match="sqlite data is damaged, or too large for memory"):
        scan_bytes(data)
