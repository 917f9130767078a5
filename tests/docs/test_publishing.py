"""The commands of "Publishing a data set", run as they are written."""

import gzip
import sqlite3
from contextlib import closing
from pathlib import Path

import pyarrow.parquet
import pytest
from conftest import posix, write
from make import blob, database, parquet, transcript
from manual import blocks, shell

pytestmark = posix
LEAK, EMPTY = transcript(blob()), transcript("")
COPY, PIPELINE = blocks("docs/publishing.md", "sh")


@pytest.fixture(autouse=True)
def trajectories(repo):
    write(".gitignore", "*.gz\n")
    write("trajectories/README.md", "Hello")
    write("trajectories/train.jsonl.gz", gzip.compress(LEAK.encode() * 3))
    write("trajectories/test.parquet", parquet({"id": [1, 2], "messages": [LEAK, "hello"]}))
    write("trajectories/runs.db", database(["create table runs (body)"], ["insert into runs values (?)", LEAK]))


def test_the_clean_copy():
    result = shell(COPY)
    assert result.status == 0, result.text
    copy = Path("clean/trajectories")
    assert (copy / "README.md").read_text() == "Hello"
    assert gzip.decompress((copy / "train.jsonl.gz").read_bytes()).decode() == EMPTY * 3
    assert pyarrow.parquet.read_table(copy / "test.parquet").to_pydict() == {"id": [1, 2], "messages": [EMPTY, "hello"]}
    with closing(sqlite3.connect(copy / "runs.db")) as runs:
        assert runs.execute("select * from runs").fetchall() == [(EMPTY,)]


def test_the_pipeline():
    assert (shell(PIPELINE).status, Path("train.jsonl").read_text()) == (0, EMPTY * 3)
