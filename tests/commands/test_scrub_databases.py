"""SQLite on disk: other connections, and the journals beside a database."""

import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from conftest import git, posix, run, write
from make import blob, leaks, placeholder, transcript
from scrubbing import BLOB, CLEAN, LEAK, contents, offered, vaulted

from thoughtleaks.rewrite import databases

pytestmark = posix
OTHER = blob(seed=1)
WAYS = [["--force"], ["--output", "out"]]


def connect(path, mode):
    database = sqlite3.connect(path, isolation_level=None)
    database.execute(f"pragma journal_mode = {mode}")
    database.execute("pragma secure_delete = off")
    database.execute("create table messages (body)")
    database.execute("insert into messages values (?)", [LEAK])
    return database


def rows(path):
    with closing(sqlite3.connect(path)) as database:
        assert database.execute("pragma integrity_check").fetchall() == [("ok",)]
        return [body for (body,) in database.execute("select body from messages")]


def crashed(mode, *statements):
    """Leaves data/a.db and its journals as a program would that died after these statements."""
    os.mkdir("../live")
    with closing(connect("../live/a.db", mode)) as database:
        for statement, *values in statements:
            database.execute(statement, values)
        shutil.copytree("../live", "data")


def scrubbed_by(cli, way, *paths):
    """The path of the clean database, after checking that nothing beside it holds a blob."""
    before = contents()
    assert (cli("scan", ".").status, cli("scrub", "--dry-run", *way, "data").status < 2) == (1, True)
    assert contents() == before
    result = cli("scrub", *way, *paths or ["data"])
    folder = "out/data" if "out" in way else "data"
    assert (result.status, os.listdir(folder)) == (0 if "out" in way else 1, ["a.db"]), result.text
    assert not any(leaks(contents()[f"{folder}/a.db"], value) for value in (BLOB, OTHER))
    assert "out" not in way or before.items() <= contents().items()
    return f"{folder}/a.db"


@pytest.mark.parametrize("way", WAYS, ids=str)
@pytest.mark.parametrize("mode", ["delete", "wal"])
def test_a_database_with_an_idle_connection_is_refused(cli, way, mode):
    with closing(connect("a.db", mode)) as database:
        result = cli("scrub", *way, ".")
        assert (result.status, "in use" in result.err, os.path.exists("out/a.db")) == (2, True, False)
        database.execute("insert into messages values ('later')")
    assert rows("a.db") == [LEAK, "later"]


def test_a_lock_tells_of_a_connection_that_cannot_be_seen(cli, monkeypatch):
    connect("a.db", "wal").close()
    monkeypatch.setattr(databases, "is_open", lambda _: False)
    script = "import sqlite3; c = sqlite3.connect('a.db'); c.execute('select * from messages'); print(); input()"
    with subprocess.Popen([sys.executable, "-uc", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as reader:
        reader.stdout.readline()
        result = cli("scrub", "--force", "a.db")
        reader.communicate(b"\n")
    assert "in use" in result.err


@pytest.mark.parametrize("way", WAYS, ids=str)
@pytest.mark.parametrize("paths", [["data"], ["data/a.db"], ["data/a.db-wal"]], ids=str)
def test_the_rows_of_a_leftover_log_are_kept(cli, way, paths):
    crashed("wal", ["pragma wal_checkpoint(truncate)"], ["insert into messages values (?)", transcript(OTHER)])
    assert rows(scrubbed_by(cli, way, *paths)) == [CLEAN, transcript(placeholder(OTHER))]


@pytest.mark.parametrize("way", WAYS, ids=str)
@pytest.mark.parametrize("mode", ["wal", "persist"])
def test_a_blob_that_only_a_journal_still_holds_goes(cli, way, mode):
    crashed(mode, ["pragma secure_delete = on"], ["update messages set body = 'hello'"])
    assert rows(scrubbed_by(cli, way)) == ["hello"]


@pytest.mark.parametrize("way", WAYS, ids=str)
def test_an_unfinished_write_is_undone(cli, way):
    spilling = [["insert into messages values (?)", "unfinished" * 300]] * 100
    crashed("delete", ["pragma cache_size = 1"], ["begin"], ["delete from messages"], *spilling)
    assert b"unfinished" in Path("data/a.db").read_bytes()
    assert rows(scrubbed_by(cli, way)) == [CLEAN]


def test_a_log_from_another_time_is_not_applied(cli):
    crashed("wal", ["pragma wal_checkpoint(truncate)"], ["insert into messages values ('later')"])
    with closing(sqlite3.connect("../live/a.db", isolation_level=None)) as database:
        database.executemany("insert into messages values (?)", [["words " * 500]] * 20)
    shutil.copyfile("../live/a.db", "data/a.db")
    before = contents()
    result = cli("scrub", "--force", "data")
    assert (result.status, contents() == before) == (2, True)
    assert "from another time" in result.err


def test_a_journal_that_names_another_file_is_not_applied(cli):
    crashed("persist")
    write("data/a.db-journal", Path("data/a.db-journal").read_bytes() + bytes.fromhex("d9d505f920a163d7"))
    before = contents()
    assert (cli("scrub", "--force", "data").status, contents()) == (2, before)


def test_the_log_of_an_earlier_copy_is_not_applied_to_the_new_one(cli):
    crashed("wal")
    shutil.copytree("data", "out/data")
    assert cli("scrub", "--output", "out", "data").status == 0
    assert rows("out/data/a.db") == [CLEAN]


def test_a_staged_database_and_its_log(cli, repo):
    crashed("wal", ["pragma wal_checkpoint(truncate)"], ["insert into messages values ('later')"])
    git("add", ".")
    assert "staged with its journal" in cli("scrub", "--staged").err
    (scrubbing,) = offered(cli("scan", "--staged").out).values()
    assert scrubbing == [
        "thoughtleaks scrub data/a.db",
        "git --literal-pathspecs add -u data/a.db data/a.db-shm data/a.db-wal",
    ]
    assert cli("scrub", "data/a.db").status == 1
    assert (run("sh", "-c", scrubbing[1]).status, git("ls-files"), vaulted()) == (0, "data/a.db", True)
    assert rows("data/a.db") == [CLEAN, "later"]
