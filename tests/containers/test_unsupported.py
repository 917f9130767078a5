import struct
from pathlib import Path

import make
import pytest
from conftest import commit, git, write
from make import blob, fingerprint, transcript


@pytest.mark.parametrize("version", ["2", "3"])
def test_a_git_bundle_is_listed_and_its_advice_finds_the_blob(repo, scan, cli, version):
    commit({"run.jsonl": transcript(blob())})
    git("branch", "claude/thinking")
    git("bundle", "create", f"--version={version}", "backup.bundle", "--all")
    result = scan("backup.bundle")
    assert result.status == 0
    assert "clone it, and run `thoughtleaks history`" in result.column("reason", "not_inspected")[0]
    git("clone", "-q", "backup.bundle", "clone")
    assert cli("history", "--format", "json", "--repo", "clone").column("fingerprint") == [fingerprint(blob())]


def test_a_git_pack_in_an_archive_is_listed(repo, scan):
    commit({"run.jsonl": transcript(blob())})
    git("repack", "-q")
    (pack,) = Path(".git/objects/pack").glob("*.pack")
    write("a.tar", make.tarred({"repository/a.pack": pack.read_bytes()}))
    assert "`thoughtleaks history`" in scan("a.tar").column("reason", "not_inspected")[0]


def test_a_text_about_bundles_is_a_text(scan):
    write("a.md", "# v2 git bundle\n\nA heading.\nPACK is a word.\n")
    assert scan().report["not_inspected"] == []


@pytest.mark.parametrize(("method", "table"), [(51234, "not_inspected"), (7, "not_inspected"), (98, "errors")])
def test_a_zip_method_that_does_not_exist_is_damage(scan, method, table):
    data = bytearray(make.zipped({"a.txt": "plain words"}))
    for offset in (8, data.index(b"PK\1\2") + 10):
        struct.pack_into("<H", data, offset, method)
    write("a.zip", bytes(data))
    result = scan()
    assert (result.status, len(result.report[table])) == (2 if table == "errors" else 0, 1)
