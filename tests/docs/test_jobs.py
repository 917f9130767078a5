"""The commands on the manual's pages, run as they are written."""

import gzip
import inspect
import json
import os
import runpy
import sqlite3
from contextlib import closing
from pathlib import Path

import pyarrow.parquet
import pytest
import vcr
from conftest import commit, git, posix, run, try_commit, write
from hooked import add_remote, holds
from make import blob, cassette, cassette_body, database, leaks, parquet, placeholder, transcript
from make import run as opaque
from manual import block, shell, statuses

pytestmark = posix
BLOB = blob()
LEAK, CLEAN, EMPTY = transcript(BLOB), transcript(placeholder(BLOB)), transcript("")


def committed(name):
    return run("git", "show", f"HEAD:{name}").out


@pytest.fixture
def remote(repo):
    git("config", "push.default", "current")
    return add_remote()


def test_the_readmes_steps_end_with_a_clean_push(remote):
    old = transcript(blob(seed=1)).encode()
    commit({"tests/a.yaml": cassette(old)})
    git("push", "-q")
    write("session.jsonl", LEAK)
    # `scrub` names the untracked transcript, and leaves it to `track`.
    assert statuses(block("README.md", "Guard a repository")) == [0, 2, 0, 0]
    assert (git("-C", remote, "rev-parse", "main"), holds(remote, BLOB[20:60])) == (git("rev-parse", "HEAD"), False)
    assert (committed("session.jsonl"), Path("session.jsonl").read_text()) == (CLEAN, LEAK)
    assert cassette_body(committed("tests/a.yaml")).decode() == transcript(placeholder(blob(seed=1)))
    refused = try_commit({"session.json": LEAK})
    assert (refused.status, refused.text) == (1, block("README.md", "Guard a repository", language="text"))


def test_guarding_and_a_refused_push(remote):
    assert shell(block("docs/hooks.md")).status == 0
    commit({"a.jsonl": LEAK})
    assert run("git", "push").status == 1
    assert shell(block("docs/hooks.md", "When a push is refused")).status == 0
    assert (holds(remote, placeholder(BLOB)), holds(remote, BLOB)) == (True, False)


def test_tracking_and_stopping(repo):
    write("session.jsonl", LEAK)
    assert shell(block("docs/transcripts.md")).status == 0
    assert (committed("session.jsonl"), Path("session.jsonl").read_text()) == (CLEAN, LEAK)
    result = shell(block("docs/transcripts.md", "List and stop"))
    assert (result.status, result.out.splitlines()[0]) == (0, "*.jsonl")
    assert git("check-attr", "filter", "session.jsonl").endswith("unspecified")


def test_putting_blobs_back(repo):
    commit({"session.jsonl": LEAK})
    assert statuses(block("docs/transcripts.md", "Put blobs back")) == [1, 0]
    assert Path("session.jsonl").read_text() == LEAK


def test_scrubbing_only_the_index_by_hand_and_as_a_hook(repo):
    commands = block("docs/transcripts.md", "Scrub only the index")
    write("session.jsonl", LEAK)
    assert shell(commands).status == 0
    write(".git/hooks/pre-commit", f"#!/bin/sh\n{commands.splitlines()[1]}\n").chmod(0o755)
    assert git("show", ":session.jsonl") == CLEAN.strip()
    assert try_commit({"a.jsonl": LEAK}).status == 0
    assert (committed("session.jsonl"), committed("a.jsonl"), Path("a.jsonl").read_text()) == (CLEAN, CLEAN, LEAK)


def test_sharing_the_end_of_a_transcript():
    cut = blob(length=900, seed=1)
    write("session.jsonl", (transcript(cut) + LEAK)[-1250:])
    assert block("README.md", "Share a transcript") == block("docs/sharing.md")
    assert shell(block("docs/sharing.md")).status == 0
    clean = Path("clean.jsonl").read_text()
    assert (clean.endswith(CLEAN), leaks(clean, cut)) == (True, False)


def test_cleaning_cassettes(repo):
    commit({"tests/cassettes/a.yaml": cassette(LEAK.encode())})
    assert shell(block("docs/cassettes.md")).status == 1
    assert cassette_body(Path("tests/cassettes/a.yaml").read_bytes()).decode() == CLEAN


def test_the_vcrpy_filters_work_beside_the_users_own():
    def hide_cookies(response):
        return {**response, "headers": {"Server": response["headers"]["Server"]}}

    example = block("docs/cassettes.md", "Never record a blob", language="python")
    options = inspect.unwrap(runpy.run_path(str(write("example.py", example)))["vcr_config"])()
    options["before_record_response"].insert(0, hide_cookies)
    with vcr.use_cassette("c.yaml", **options) as recording:
        request = vcr.request.Request("POST", "https://example.com/", LEAK, {"x-api-key": "my key"})
        headers = {"Set-Cookie": ["my cookie"], "Server": ["kept"]}
        recording.append(request, {"status": {"code": 200}, "headers": headers, "body": {"string": LEAK.encode()}})
    text = Path("c.yaml").read_text()
    assert (text.count(placeholder(BLOB)), "kept" in text) == (2, True)
    assert not any(secret in text for secret in (BLOB, "my key", "my cookie"))


@pytest.fixture
def publish(repo, monkeypatch):
    """Here `hf upload` copies its folder to ../uploaded."""
    stand_in = write("../bin/hf", '#!/bin/sh\ncp -R "$3" ../uploaded\n')
    stand_in.chmod(0o755)
    monkeypatch.setenv("PATH", f"{stand_in.parent.resolve()}{os.pathsep}{os.environ['PATH']}")
    write(".gitignore", "*.gz\n")
    write("trajectories/README.md", "Hello")
    return lambda: shell(block("docs/publishing.md"), DATASET="runs")


def test_publishing(publish):
    write("trajectories/train.jsonl.gz", gzip.compress(LEAK.encode() * 3))
    write("trajectories/test.parquet", parquet({"id": [1, 2], "messages": [LEAK, "hello"]}))
    write("trajectories/runs.db", database(["create table runs (body)"], ["insert into runs values (?)", LEAK]))
    assert publish().status == 0
    copy = Path("../uploaded")
    assert (copy / "README.md").read_text() == "Hello"
    assert gzip.decompress((copy / "train.jsonl.gz").read_bytes()).decode() == EMPTY * 3
    assert pyarrow.parquet.read_table(copy / "test.parquet").to_pydict() == {"id": [1, 2], "messages": [EMPTY, "hello"]}
    with closing(sqlite3.connect(copy / "runs.db")) as runs:
        assert runs.execute("select * from runs").fetchall() == [(EMPTY,)]


@pytest.mark.parametrize("path", ["trajectories/cut.txt", "clean/trajectories/from an earlier run"])
def test_nothing_is_uploaded_unless_the_copy_is_clean(publish, path):
    write(path, opaque(300))
    assert (publish().status, os.path.exists("../uploaded")) == (1, False)


def test_the_audits(here):
    for name, changes in (("tools", [{"a": "hello"}]), ("app", [{"a": LEAK}, {"a": None}])):
        git("init", "-q", here.parent / name)
        os.chdir(here.parent / name)
        list(map(commit, changes))
    assert shell(block("docs/cleaning-up.md")).out.startswith("a:1:")
    os.chdir(here)
    result = shell(block("docs/cleaning-up.md", "Many repositories"), URL=str(here.parent / "app"))
    assert (result.status, result.out[:12]) == (1, "app.git/a:1:")
    assert block("docs/cleaning-up.md", "Many repositories", language="text") in result.out


def test_the_purge(cli, repo):
    others = [transcript(blob(seed=seed)) for seed in range(1, 5)]
    commit({"a.jsonl": LEAK, "b.yaml": cassette(others[0].encode())}, f"Add\n\n{others[1]}")
    git("tag", "-m", others[2], "v1")
    git("notes", "add", "-m", others[3])
    commit({"b.yaml": None})
    assert len(cli("history", "--format", "json").column("path")) == 5
    os.chdir("..")
    git("clone", "-q", "--mirror", repo, "origin.git")
    result = shell(block("docs/cleaning-up.md", "Purge the history"), REPOSITORY=os.path.abspath("origin.git"))
    assert result.status == 0, result.text
    assert git("-C", "origin.git", "show", "main:a.jsonl") == CLEAN.strip()
    assert cli("history", "--repo", "origin.git").status == 0


def test_the_settings(cli):
    write(".thoughtleaks.toml", block("docs/reference.md", "Settings", language="toml"))
    write(".thoughtleaks-allow", block("docs/reference.md", "Settings", language="text"))
    write("a.jsonl", LEAK)
    write("vendor/b.jsonl", transcript(blob(seed=1)))
    assert cli("scan").out == "No findings in 3 files, 1 allowed, 1 excluded.\n"


def test_the_report_has_the_fields_that_are_shown(scan):
    shown = json.loads(block("docs/reference.md", "Reports", language="json"))
    report = scan(write("a", LEAK)).report
    assert (list(report), list(report["summary"])) == (list(shown), list(shown["summary"]))
    assert list(report["findings"][0]) == list(shown["findings"][0])


def test_the_library():
    example = write("example.py", block("docs/reference.md", "Library", language="python"))
    names = runpy.run_path(str(example), {"data": LEAK.encode()})
    assert (names["reason"][:18], len(names["findings"]), names["clean"]) == ("thinking-signature", 1, CLEAN.encode())
