"""A database is read with its write-ahead log, and a log is read without its database too."""

import gzip
import os
import random
import sqlite3
from contextlib import closing
from pathlib import Path

import make
import pytest
from conftest import write
from logged import CHECKPOINT, TABLE, insert, pair, rows
from make import b64, blob, fingerprint, transcript

from thoughtleaks import ThoughtleaksError, scan_bytes, scrub_bytes
from thoughtleaks.formats.sqlite.connection import read_only_uri

SHORT, LONG = blob(), blob("CLAUDE", 30_000)
FRAME = 24 + 4096
LATER = [insert(f"row {number} " * 9) for number in range(60)]
SETTINGS = [(), ("page_size = 512",), ("page_size = 65536",), ("encoding = 'UTF-16le'",), ("auto_vacuum = full",)]
values = pytest.mark.parametrize("value", [SHORT, LONG], ids=["short", "long"])


@pytest.fixture
def found(scan):
    """The path and fingerprint of each finding in a pair that can be read whole."""

    def in_pair(database, log, *arguments):
        write("a.db", database)
        write("a.db-wal", log)
        result = scan(*arguments)
        assert result.report["errors"] == result.report["not_inspected"] == []
        assert {path.name: path.read_bytes() for path in Path().iterdir()} == {"a.db": database, "a.db-wal": log}
        return list(zip(result.column("path"), result.column("fingerprint"), strict=True))

    return in_pair


@values
@pytest.mark.parametrize("settings", SETTINGS, ids=str)
def test_a_row_that_only_the_log_has_is_found_once(found, value, settings):
    database, log = pair(TABLE, CHECKPOINT, insert(transcript(value)), *LATER, settings=settings)
    assert (rows(database, b""), rows(database, log)[0]) == ([], transcript(value))
    assert found(database, log) == [("a.db-wal", fingerprint(value))]
    assert [finding.fingerprint for finding in scan_bytes(log)] == [fingerprint(value)]


@pytest.mark.parametrize("named", [["a.db"], ["a.db-wal"], ["a.db", "a.db-wal"], ["./a.db-wal", "."]], ids=str)
def test_either_name_stands_for_both(found, named):
    database, log = pair(TABLE, insert(transcript(SHORT)), CHECKPOINT, insert(transcript(LONG)))
    assert found(database, log, *named) == [("a.db", fingerprint(SHORT)), ("a.db-wal", fingerprint(LONG))]


def test_the_columns_of_logged_rows_are_keys(found):
    kept, deleted = (random.Random(seed).randbytes(99) for seed in range(2))
    database, log = pair(
        ("create table runs(n integer primary key, thought_signature)",),
        ("insert into runs values (1, ?), (2, ?)", kept, deleted),
        ("delete from runs where n = 2",),
    )
    assert rows(database, log, "select thought_signature from runs") == [kept]
    wanted = {fingerprint(b64(kept)), fingerprint(b64(deleted))}
    assert {name for _, name in found(database, log)} == wanted
    assert {finding.fingerprint for finding in scan_bytes(log)} == wanted


@values
@pytest.mark.parametrize("path", ["a.db", "a.db-wal"])
@pytest.mark.parametrize(
    "removal",
    [
        [("delete from runs",), *LATER, insert("x" * 40_000)],
        [("update runs set response = printf('%.*c', length(response), '.')",)],
        [("drop table runs",), ("vacuum",), TABLE],
    ],
    ids=["deleted", "overwritten", "vacuumed"],
)
def test_a_row_that_the_log_removes_is_found(found, value, path, removal):
    stored = [CHECKPOINT] if path == "a.db" else []
    database, log = pair(TABLE, CHECKPOINT, insert(transcript(value)), *stored, *removal)
    assert transcript(value) not in rows(database, log)
    assert found(database, log) == [(path, fingerprint(value))]


def test_a_compressed_value_of_a_deleted_row_is_opened(found):
    database, log = pair(TABLE, CHECKPOINT, insert(gzip.compress(transcript(LONG).encode())), ("delete from runs",))
    assert rows(database, log) == []
    assert found(database, log) == [("a.db-wal", fingerprint(LONG))]


@pytest.mark.parametrize("seed", range(8))
def test_rows_that_move_and_go_leave_each_blob_found_once(found, seed):
    """Without secure_delete, each split of a page leaves copies of its rows, whole and cut short."""
    rng = random.Random(seed)
    blobs = [blob("CLAUDE", rng.choice([200, 1500, 5000, 20_000]), rng) for _ in range(15)]
    statements = [insert(transcript(value)) for value in blobs]
    statements += [insert("word " * rng.randrange(400)) for _ in range(20)]
    statements += [("delete from runs where rowid = ?", rng.randrange(20)) for _ in range(8)]
    rng.shuffle(statements)
    database, log = pair(TABLE, CHECKPOINT, *statements, settings=["secure_delete = off"])
    assert rows(database, log)
    assert sorted(name for _, name in found(database, log)) == sorted(map(fingerprint, blobs))


def test_a_growing_row_gives_its_blobs_once(found):
    more = [("update runs set response = response || ?", transcript(blob(seed=seed))) for seed in range(20)]
    database, log = pair(TABLE, CHECKPOINT, insert(""), *more)
    assert rows(database, log)[0].count("signature") == len(found(database, log)) == len(scan_bytes(log)) == 20


def test_overflow_pages_that_were_overwritten_without_their_row(found):
    padding = "." * 5000
    database, log = pair(
        TABLE,
        insert(padding + transcript(LONG)),
        CHECKPOINT,
        ("update runs set response = printf('%.*c', length(response), '.')",),
    )
    assert set(rows(database, log)[0]) == {"."}
    assert found(database, log) == [("a.db", fingerprint(LONG))]


@values
@pytest.mark.parametrize("end", [(), (("rollback",),)], ids=["open", "rolled back"])
def test_an_uncommitted_row_is_found(found, value, end):
    spilling = [insert("unfinished" * 300)] * 100
    begin = ("pragma cache_size = 1",), ("begin",)
    database, log = pair(TABLE, CHECKPOINT, *begin, insert(transcript(value)), *spilling, *end)
    assert rows(database, log) == []
    assert found(database, log) == [("a.db-wal", fingerprint(value))]


@values
def test_a_row_in_stale_frames_is_found(found, value):
    starting_over = ("pragma wal_checkpoint(restart)",), insert("new")
    database, log = pair(TABLE, *LATER, insert(transcript(value)), ("delete from runs",), *starting_over)
    assert rows(database, log) == ["new"]
    assert found(database, log) == [("a.db-wal", fingerprint(value))]


@pytest.mark.parametrize("at", [24, 32 + 16], ids=["header", "frame"])
def test_a_wrong_checksum_hides_nothing(found, at):
    database, log = pair(TABLE, CHECKPOINT, insert(transcript(LONG)))
    log = log[:at] + bytes([log[at] ^ 1]) + log[at + 1 :]
    assert rows(database, log) == []
    assert found(database, log) == [("a.db-wal", fingerprint(LONG))]


def test_a_log_that_ends_within_a_frame(found):
    database, log = pair(TABLE, CHECKPOINT, insert(transcript(SHORT)))
    assert found(database, log[:-2]) == [("a.db-wal", fingerprint(SHORT))]


def test_a_database_that_is_sound_only_with_its_log(found, scan):
    """A checkpoint that is cut short has written page 1, and not yet the pages that it counts."""
    statements = (TABLE, CHECKPOINT, insert(transcript(LONG)), *LATER)
    (_, log), (whole, _) = pair(*statements), pair(*statements, CHECKPOINT)
    database = whole[: 2 * 4096]
    assert rows(database, log)[0] == transcript(LONG)
    assert "damaged" in scan(write("a.db", database)).text
    assert fingerprint(LONG) in {name for _, name in found(database, log)}


ARCHIVES = {"zip": make.zipped, "tar.gz": lambda members: gzip.compress(make.tarred(members), 1)}


@pytest.mark.parametrize("archive", ARCHIVES)
@pytest.mark.parametrize("order", [1, -1])
def test_a_pair_in_an_archive_is_read_as_one(scan, archive, order):
    statements = (TABLE, CHECKPOINT, insert(transcript(LONG)), *LATER)
    (_, log), (whole, _) = pair(*statements), pair(*statements, CHECKPOINT)
    members = [("state/a.db", whole[: 2 * 4096]), ("notes", b"text"), ("state/a.db-wal", log)]
    result = scan(write("a.bin", ARCHIVES[archive](dict(members[::order]))))
    assert result.report["errors"] == result.report["not_inspected"] == []
    assert (result.column("fingerprint")[0], result.column("member")[0]) == (fingerprint(LONG), "runs")


def test_halves_without_a_partner_in_an_archive_are_read_alone():
    database, log = pair(TABLE, insert(transcript(SHORT)), CHECKPOINT, ("delete from runs",), insert(transcript(LONG)))
    findings = scan_bytes(make.zipped({"a.db": database, "b.db-wal": log}))
    assert {finding.fingerprint for finding in findings} == {fingerprint(SHORT), fingerprint(LONG)}
    assert scan_bytes(scrub_bytes(make.zipped({"a.db": database}))) == []


def test_the_log_of_a_damaged_database_in_an_archive_is_still_read(scan):
    database, log = pair(TABLE, CHECKPOINT, insert(transcript(SHORT)))
    write("a.zip", make.zipped({"a.db": database[:20] + bytes(100), "a.db-wal": log}))
    assert scan().column("fingerprint") == [fingerprint(SHORT)]


def test_a_database_is_not_rewritten_under_its_log_in_an_archive():
    database, log = pair(
        TABLE, ("create table other(n)",), insert(transcript(SHORT)), CHECKPOINT, ("drop table other",)
    )
    with pytest.raises(ThoughtleaksError, match="unpack both"):
        scrub_bytes(make.zipped({"a.db": database, "a.db-wal": log}))


def test_a_log_from_another_time_neither_spoils_nor_hides_the_database(found):
    early = (TABLE, *LATER, CHECKPOINT, insert(transcript(SHORT)), ("delete from runs",))
    (_, log), (database, _) = pair(*early), pair(*early, *LATER, insert(transcript(LONG)), *LATER, CHECKPOINT)
    assert sorted(found(database, log)) == [("a.db", fingerprint(LONG)), ("a.db-wal", fingerprint(SHORT))]


@pytest.mark.parametrize("database", [b"", b"notes\n"])
def test_a_log_beside_what_is_no_database(found, database):
    _, log = pair(TABLE, CHECKPOINT, insert(gzip.compress(transcript(LONG).encode())))
    assert found(database, log) == [("a.db-wal", fingerprint(LONG))]


@pytest.mark.parametrize("log", [b"", transcript(SHORT).encode()], ids=["empty", "text"])
def test_a_database_beside_what_is_no_log(found, log):
    database, _ = pair(TABLE, insert(transcript(LONG)), CHECKPOINT)
    assert found(database, log) == [("a.db", fingerprint(LONG)), *[("a.db-wal", fingerprint(SHORT))] * bool(log)]


def test_the_log_of_a_damaged_or_unopened_database_is_still_read(scan):
    database, log = pair(TABLE, CHECKPOINT, insert(transcript(SHORT)))
    write("a.db-wal", log)
    for content, flags in ((database[:16] + bytes(100), []), (database, ["--no-unpack"])):
        result = scan(write("a.db", content), *flags)
        assert (result.column("path"), result.column("fingerprint")) == (["a.db-wal"], [fingerprint(SHORT)])


def test_an_excluded_half_gives_no_findings(found):
    database, log = pair(TABLE, insert(transcript(LONG)), *LATER, CHECKPOINT, insert(transcript(SHORT)))
    assert found(database, log, "--exclude", "*-wal") == [("a.db", fingerprint(LONG))]
    assert {path for path, _ in found(database, log, "--exclude", "*.db")} == {"a.db-wal"}


def test_a_database_in_use_is_not_disturbed(scan):
    with closing(sqlite3.connect("a.db", isolation_level=None)) as connection:
        connection.executescript("pragma synchronous = off; pragma journal_mode = wal; create table runs(response)")
        connection.execute("insert into runs values (?)", [transcript(LONG)])
        before = {name: Path(name).read_bytes() for name in ("a.db", "a.db-wal")}
        assert scan("a.db").column("member") == ["runs"]
        assert before == {name: Path(name).read_bytes() for name in before}


def test_damage_to_a_log_is_never_an_internal_error(scan):
    database, log = pair(TABLE, insert("x" * 9000), CHECKPOINT, insert("y" * 9000), ("delete from runs",))
    write("a.db", database)
    rng = random.Random(0)
    for _ in range(40):
        damaged = bytearray(log)
        for _ in range(20):
            damaged[min(32 + rng.randrange(len(log) // FRAME) * FRAME + rng.randrange(40), len(log) - 1)] ^= 0xFF
        write("a.db-wal", bytes(damaged))
        assert scan().status == 0


@pytest.mark.skipif(os.name != "posix", reason="elsewhere these are no plain names")
@pytest.mark.parametrize("name", [r"\\server\folder\a.db", r"\\?\UNC\server\a.db", "a #1?%41.db", "\udcff.db"])
def test_sqlite_opens_the_uri_of_any_path(name):
    """SQLite hands the decoded path to the system, so on Windows these backslashes make a UNC path."""
    write(name, pair(TABLE, insert("row"), CHECKPOINT)[0])
    with closing(sqlite3.connect(read_only_uri(name), uri=True)) as database:
        assert database.execute("select * from runs").fetchall() == [("row",)]
