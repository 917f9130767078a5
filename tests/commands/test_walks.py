"""What a walk through folders passes over, and how it says so."""

import os

import pytest
from conftest import commit, git, posix, write
from make import blob, transcript

from thoughtleaks.records import Outcome
from thoughtleaks.settings.options import Options, settings_for
from thoughtleaks.sources import files, folders

LEAK = transcript(blob())


@pytest.fixture
def bare(repo):
    commit({"a.jsonl": LEAK})
    git("-c", "pack.compression=0", "clone", "-q", "--bare", "--no-local", ".", "../mirrors/bare")
    os.chdir("../mirrors")


@pytest.mark.parametrize("command", [["scan"], ["scrub", "--force"], ["allow"]])
@pytest.mark.parametrize("path", ["bare", "bare/objects", "../work/.git"])
def test_a_named_git_directory_is_an_error_that_points_to_history(cli, bare, command, path):
    result = cli(*command, path)
    assert (result.status, "thoughtleaks history" in result.err) == (2, True)
    git("-C", "bare", "fsck")


def test_a_bare_repository_in_a_walk_is_not_inspected(scan, bare):
    write("notes/HEAD", LEAK)
    result = scan()
    assert (result.column("path"), result.column("path", "not_inspected")) == (["notes/HEAD"], ["bare"])


def test_a_work_tree_inside_a_bare_repository_is_scanned(scan, bare):
    git("-C", "bare", "worktree", "add", "-q", "main")
    os.chdir("bare/main")
    assert scan().column("path") == ["a.jsonl"]


def test_excluded_files_are_counted(repo, monkeypatch):
    def excluded(*paths):
        outcome = Outcome()
        files.list_files(paths, settings_for(Options())[1], outcome, ignore=True)
        return outcome.excluded

    write(".thoughtleaks.toml", 'exclude = ["*.log", "vendor/"]')
    write(".gitignore", "*.pyc")
    for name in ("a.log", "b.txt", "vendor/c", "vendor/deep/d", "vendor/deep/e", "vendor/ignored.pyc"):
        write(name, "")
    assert (excluded("."), excluded("a.log", "b.txt", "vendor/c"), excluded("vendor/deep")) == (4, 2, 2)
    monkeypatch.setattr(folders, "_MOST_COUNTED", 2)
    assert excluded(".") == 3


@posix
def test_a_walk_counts_what_it_passes_over(repo, cli, scan):
    for name in ("data/a.jsonl", "data/b.jsonl", "data/cache/c.txt", "data/README"):
        write(name, "words\n")
    write(".gitignore", "*.jsonl\ncache/\n")
    os.symlink("README", "data/link")
    assert cli("scan", "data").out == "No findings in 1 file, 3 ignored by git, 1 link not followed.\n"
    summary = scan("data", "--no-ignore").report["summary"]
    assert (summary["files"], summary["ignored"], summary["links"]) == (4, 0, 1)
