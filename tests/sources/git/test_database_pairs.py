"""A database in git is read with the write-ahead log that stands beside it there."""

import shutil

import pytest
from conftest import commit, git, write
from logged import CHECKPOINT, TABLE, insert, pair, rows
from make import blob, fingerprint

from thoughtleaks.sources.git import databases, history, lfs

pytestmark = pytest.mark.usefixtures("repo")
# Only the name of its column, which the log lacks, tells that such a value is a blob.
VALUE = blob("RANDOM", 99)
KEYED = ("create table runs(thought_signature)",)
DATABASE, LOG = pair(KEYED, CHECKPOINT, insert(VALUE))
QUIET_DATABASE, QUIET_LOG = pair(TABLE, CHECKPOINT, insert("hello"))
needs_lfs = pytest.mark.skipif(not shutil.which("git-lfs"), reason="needs Git LFS")


def places(result):
    assert result.report["errors"] == result.report["not_inspected"] == []
    return list(zip(result.column("path"), result.column("fingerprint"), strict=True))


def use_lfs(pattern):
    git("lfs", "install", "--local", "--skip-repo")
    git("lfs", "track", pattern)


def test_neither_half_shows_the_value_alone(scan):
    assert rows(DATABASE, LOG, "select * from runs") == [VALUE]
    assert scan(write("one.db", DATABASE), write("other.db-wal", LOG)).status == 0


@pytest.mark.parametrize(
    "before", [{}, {"d/a.db": DATABASE, "d/a.db-wal": b""}, {"d/a.db": QUIET_DATABASE, "d/a.db-wal": LOG}],
    ids=["both", "log", "database"],
)  # fmt: skip
def test_the_staged_pair_is_read_whichever_half_changed(scan, monkeypatch, before):
    commit(before)
    write("d/a.db", DATABASE)
    write("d/a.db-wal", LOG)
    git("add", ".")
    write("d/a.db", QUIET_DATABASE)
    write("d/a.db-wal", QUIET_LOG)
    assert places(scan("--staged")) == places(scan("--staged", "d/a.db")) == [("d/a.db-wal", fingerprint(VALUE))]
    monkeypatch.chdir(write("other/notes", "").parent)
    assert places(scan("--staged")) == [("../d/a.db-wal", fingerprint(VALUE))]


def test_a_log_that_is_not_staged_or_is_excluded_is_not_read(scan):
    write("a.db", DATABASE)
    write("a.db-wal", LOG)
    git("add", "a.db")
    assert places(scan("--staged")) == []
    git("add", "a.db-wal")
    assert places(scan("--staged", "--exclude", "*-wal")) == []


@needs_lfs
@pytest.mark.parametrize("pattern", ["*.db", "*-wal", "a.db*"])
def test_either_half_may_be_in_lfs(scan, pattern):
    use_lfs(pattern)
    commit({"a.db": DATABASE})
    write("a.db-wal", LOG)
    git("add", ".")
    assert places(scan("--staged")) == [("a.db-wal", fingerprint(VALUE))]


def test_each_version_is_paired_as_its_commit_had_it():
    commits = [
        commit({"a.db": QUIET_DATABASE, "a.db-wal": QUIET_LOG, "notes": "." * 512}),
        commit({"a.db-wal": LOG}),
        commit({"a.db": DATABASE}),
    ]
    objects = databases.paired(lfs.with_content(history.reach(history.Range()).objects), "HEAD")
    pairs = {(found.commit, found.log.commit) for found in objects if found.log}
    assert pairs == {(commits[0], commits[0]), (commits[0], commits[1]), (commits[2], commits[1])}
    assert [found.path for found in objects if found.kind == "blob" and not found.log] == ["notes"]


@pytest.mark.parametrize("pattern", [None, pytest.param("a.db*", marks=needs_lfs)])
def test_history_reads_a_log_that_has_since_gone(cli, pattern):
    if pattern:
        use_lfs(pattern)
    base = commit({"a.db": DATABASE})
    leaking = commit({"a.db-wal": LOG})
    for revisions, is_at_head in (([], True), ([f"{base}.."], True), ([], False)):
        if not is_at_head:
            commit({"a.db-wal": None, "a.db": QUIET_DATABASE})
        result = cli("history", "--format=json", *revisions)
        assert places(result) == [("a.db-wal", fingerprint(VALUE))]
        assert (result.column("commit"), result.column("at_head")) == ([leaking], [is_at_head])


def test_history_calls_no_database_damaged_that_is_sound_with_its_log(cli):
    statements = (KEYED, CHECKPOINT, insert("x" * 9000))
    (_, log), (whole, _) = pair(*statements), pair(*statements, CHECKPOINT)
    assert rows(whole[:8192], log, "select * from runs") == ["x" * 9000]
    commit({"a.db": whole[:8192]})
    assert "damaged" in cli("history").text
    commit({"a.db-wal": log})
    assert places(cli("history", "--format=json")) == []
