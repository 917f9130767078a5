"""A scrub never leaves a file that describes the old bytes of another."""

import os
from pathlib import Path

import pyarrow
import pyarrow.dataset
import pyarrow.parquet
import pytest
from conftest import git, write
from make import parquet
from scrubbing import CLEAN, LEAK, contents


def data_set(text, **options):
    table, parts = pyarrow.table({"run": ["a", "b"], "text": [text, "hello"]}), []
    pyarrow.parquet.write_to_dataset(table, "data", partition_cols=["run"], metadata_collector=parts, **options)
    pyarrow.parquet.write_metadata(table.drop_columns("run").schema, "data/_metadata", parts)


def texts(folder):
    summary = f"{folder}/_metadata"
    found = pyarrow.dataset.parquet_dataset(summary) if os.path.exists(summary) else pyarrow.dataset.dataset(folder)
    return sorted(found.to_table()["text"].to_pylist())


@pytest.mark.parametrize("has_statistics", [False, True])
@pytest.mark.parametrize("way", ["--force", "--staged"])
def test_a_data_set_with_a_summary_is_refused(cli, repo, way, has_statistics):
    data_set(LEAK, write_statistics=has_statistics)
    git("add", ".")
    before = contents(), git("write-tree")
    result = cli("scrub", way, "data")
    assert (result.status, "data/_metadata would no longer fit" in result.err) == (2, True)
    assert ((contents(), git("write-tree")), texts("data")) == (before, ["hello", LEAK])
    git("rm", "-qf", "data/_metadata")
    assert (cli("scrub", "data").status, texts("data")) == (1, ["hello", CLEAN])


@pytest.mark.parametrize("has_statistics", [False, True])
def test_a_copy_leaves_the_summary_out(cli, has_statistics):
    data_set(LEAK, write_statistics=has_statistics)
    write("out/data/_metadata", "from an earlier run")
    result = cli("scrub", "--output", "out", "data")
    assert (result.status, "data/_metadata: left out of the copy" in result.out) == (0, True)
    assert texts("out/data") == ["hello", CLEAN]


def test_a_summary_from_windows_is_left_out_too(cli):
    data_set(LEAK, write_statistics=False)
    summary = Path("data/_metadata")
    summary.write_bytes(summary.read_bytes().replace(b"run=a/", b"run=a\\"))
    assert "data/_metadata: left out of the copy" in cli("scrub", "--output", "out", "data").out


def test_a_summary_that_still_fits_is_copied(cli):
    data_set("plain words")
    assert (cli("scrub", "--output", "out", "data").status, os.path.exists("out/data/_metadata")) == (0, True)
    assert texts("out/data") == ["hello", "plain words"]


def test_hadoops_checksums(cli):
    for name, text in (("a.json", LEAK), ("b.json", "hello")):
        write(f"data/{name}", text)
        write(f"data/.{name}.crc", b"crc\0\0\0\2\0")
    assert "data/.a.json.crc would no longer fit" in cli("scrub", "--force", "data").err
    assert cli("scrub", "--output", "out", "data").status == 0
    assert sorted(os.listdir("out/data")) == [".b.json.crc", "a.json", "b.json"]


def test_a_delta_table_is_refused(cli):
    write("table/_delta_log/0.json", "{}")
    write("table/part.parquet", parquet({"text": [LEAK]}))
    assert "Delta Lake" in cli("scrub", "--output", "out", "table").err
