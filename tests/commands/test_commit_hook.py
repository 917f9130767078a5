"""What `scan` does for a commit: the index, Git LFS, file names, the allowlist and pre-commit's calls."""

import json
import os
import shutil
from pathlib import Path

import pytest
from conftest import commit, git, posix, run, write
from hooked import needs_lfs, track_in_lfs
from make import blob, fingerprint, leaks, transcript

BLOB = blob()
LEAK = transcript(BLOB)


def test_staged_reads_the_index(scan, cli, repo):
    write("sub/new.json", LEAK)
    write("same.json", LEAK)
    git("add", ".")
    write("sub/new.json", "cleaned, but not staged")
    write("untracked.json", LEAK)
    assert scan("--staged").column("path") == ["same.json", "sub/new.json"]
    assert scan("--staged", "--exclude", "sub").column("path") == ["same.json"]
    git("commit", "-qm", "First")
    git("rm", "-q", "same.json")
    git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},module")
    assert cli("scan", "--staged") == (0, "", "")
    os.chdir("sub")
    assert scan("--staged", "new.json").column("path") == ["new.json"]
    assert cli("scan", "--staged", "unknown").status == 2


def test_under_pre_commit_the_clean_filter_decides(cli, repo, monkeypatch):
    git("config", "filter.scrub.clean", "thoughtleaks scrub -")
    write(".gitattributes", "*.jsonl filter=scrub")
    write("a.jsonl", LEAK)
    write("b.json", LEAK)
    git("add", ".")
    assert cli("scan", "a.jsonl").status == 1
    monkeypatch.setenv("PRE_COMMIT", "1")
    assert (cli("scan", "a.jsonl").status, cli("scan", "b.json").status) == (0, 1)


def test_what_a_clean_filter_makes_unreadable_is_an_error(scan, repo, monkeypatch):
    write("pack.py", r"import sys; sys.stdout.buffer.write(b'Rar!\x1a\x07\0' + bytes(len(sys.stdin.read())))")
    git("config", "filter.pack.clean", "python pack.py")
    write(".gitattributes", "a filter=pack")
    write("a", LEAK)
    git("add", ".")
    monkeypatch.setenv("PRE_COMMIT", "1")
    assert scan("a").column("path", "errors") == ["a"]


def test_staged_counts_what_is_excluded(cli, repo):
    for name in ("a", "data/b", "data/c"):
        write(name, LEAK)
    git("add", ".")
    assert "1 file scanned, 2 excluded." in cli("scan", "--staged", "--exclude", "data").out


@needs_lfs
@pytest.mark.parametrize("storage", ["lfs", "elsewhere"])
def test_lfs_content_is_read_from_the_store(scan, cli, repo, storage):
    git("config", "lfs.storage", storage)
    track_in_lfs()
    write("sub/a.big", "\n" + LEAK)
    git("add", ".")
    write("sub/a.big", "no longer in the work tree")
    assert git("show", ":sub/a.big").startswith("version")
    os.chdir("sub")
    result = scan("--staged")
    assert (result.column("path"), result.column("line"), result.report["not_inspected"]) == (["a.big"], [2], [])
    git("commit", "-qm", "Add")
    assert cli("history", "--format", "json").column("at_head") == [True]
    shutil.rmtree(repo / ".git" / storage)
    assert cli("history", "--format", "json").column("path", "not_inspected") == ["sub/a.big"]


@pytest.mark.parametrize("command", ["scan", "scan --staged", "history"])
def test_a_blob_in_a_name(cli, repo, command):
    signature = blob("GEMINI", 160).replace("/", "_")
    long_and_plain = "/".join(f"Module{number}/SomeLongFolderName" for number in range(12))
    commit({"empty": "", long_and_plain: ""})
    write(f"calls/call_1__thought__{signature}.json", "")
    write(long_and_plain, "edited")
    git("add", ".") if "--staged" in command else commit()
    result = cli(*command.split(), "--format", "json")
    assert (result.column("fingerprint"), result.column("within")) == ([fingerprint(signature)], [["file-name"]])
    assert not leaks(result.text + cli(*command.split()).text, signature)
    assert cli(*command.split(), "--exclude", "calls").status == 0
    write(".thoughtleaks-allow", fingerprint(signature))
    assert cli(*command.split()).status == 0


def test_a_merge_in_a_sparse_blobless_clone(scan, repo):
    commit({"near/a": "1", "far/a": "1"})
    git("checkout", "-qb", "side")
    commit({"far/a": "2", "near/leak": LEAK})
    git("checkout", "-q", "main")
    git("config", "uploadpack.allowFilter", "true")
    git("clone", "-q", "--filter=blob:none", "--sparse", repo.as_uri(), "../clone")
    os.chdir("../clone")
    git("sparse-checkout", "set", "near")
    commit({"near/a": "2"})
    git("merge", "--no-commit", "origin/side")
    before = git("count-objects", "-v")
    result = scan("--staged")
    assert (result.status, result.column("path"), result.report["errors"]) == (1, ["near/leak"], [])
    assert git("count-objects", "-v") == before


def test_a_staged_object_that_is_lost_is_an_error(cli, repo):
    git("update-index", "--add", "--cacheinfo", f"100644,{'1' * 40},a")
    assert cli("scan", "--staged").status == 2


def test_an_allowlist_that_is_not_staged(cli, repo, monkeypatch):
    write("a", LEAK)
    git("add", "a")
    assert cli("allow", "--force", "a").status == 0
    result = cli("scan", "--staged")
    assert (result.status, "git add .thoughtleaks-allow" in result.err) == (0, True)
    monkeypatch.setenv("PRE_COMMIT", "1")
    assert cli("scan", "a") == (1, "", result.err)
    write(".gitignore", ".thoughtleaks-allow")
    assert cli("scan", "a") == (0, "", "")
    git("add", "-f", ".thoughtleaks-allow")
    assert cli("scan", "a") == (0, "", "")


@posix
@pytest.mark.parametrize("serial", [True, False])
def test_one_report_for_all_of_pre_commits_calls(repo, monkeypatch, tmp_path, serial):
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path / "pre-commit"))
    hook = {"id": "a", "name": "a", "language": "system", "require_serial": serial}
    hook["entry"] = "thoughtleaks scan --format json --output ../report.json"
    folder = f"{'0' * 200}/" * 3
    files = {f"{folder}{number:0200}": "" for number in range(180)}  # Too long for one command line.
    files |= dict.fromkeys(list(files)[::30], LEAK)
    commit({**files, ".pre-commit-config.yaml": json.dumps({"repos": [{"repo": "local", "hooks": [hook]}]})})

    def summary(*arguments):
        run("pre-commit", "run", *arguments)
        report = json.loads(Path("../report.json").read_text())
        return len(report["findings"]), report["summary"]["files"]

    assert summary("--all-files") == summary("--all-files") == (6, 181)
    assert summary("--files", ".pre-commit-config.yaml") == (0, 1)
    assert summary("--files", next(iter(files))) == (1, 1)
