"""Listing and reading files on disk."""

import os
from contextlib import closing

import pytest
from conftest import git, posix, write
from logged import TABLE, pair

from thoughtleaks.containers.content import CHUNK
from thoughtleaks.records import Outcome
from thoughtleaks.settings.exclusion import Exclusion
from thoughtleaks.sources import files, folders
from thoughtleaks.sources.databases import database_beside, log_beside
from thoughtleaks.sources.git_directories import in_git_directory, is_git_directory


def listed(*paths, exclude=(), ignore=True):
    outcome = Outcome()
    return dict(files.list_files(paths, Exclusion(given=exclude), outcome, ignore=ignore)), outcome


@pytest.mark.parametrize(
    ("path", "tidied"),
    [("./a//b/", "a/b"), ("", "."), ("./", "."), ("/", "/"), ("/a/./b", "/a/b"), ("a/../b", "a/../b")],
)
def test_a_tidy_path(path, tidied):
    assert files.tidy(path) == tidied


def test_each_file_is_listed_once_with_its_size():
    write("d/a", "123")
    write("d/e/b", "")
    sizes, outcome = listed("./d/a", "d", "d/", "missing")
    assert sizes == {"d/a": 3, "d/e/b": 0}
    assert [problem.path for problem in outcome.errors] == ["missing"]


def test_among_many_files_sizes_are_guessed(monkeypatch):
    monkeypatch.setattr(folders, "_MOST_MEASURED", 1)
    write("a", "1")
    write("b", "1")
    assert sorted(listed(".")[0].values()) == [1, folders.TYPICAL_SIZE]


@pytest.mark.parametrize("top", [".", "d", "d/", "../work/d"])
def test_what_is_passed_over_is_counted(repo, top):
    write(".gitignore", "*.log\nbuild/\n")
    for name in ("kept", "a.log", "build/a", "build/b", "vendor/a", "vendor/deep/b", "vendor/c.log", "a.min"):
        write(f"d/{name}", "")
    sizes, outcome = listed(top, exclude=["vendor/", "*.min", ".gitignore"])
    assert [os.path.basename(path) for path in sizes] == ["kept"]
    assert (outcome.ignored, outcome.excluded) == (2, 4 if top == "." else 3)


def test_an_ignored_folder_is_listed_if_it_is_named_or_nothing_is_ignored(repo):
    write(".gitignore", "build/\n")
    write("build/a", "")
    assert "build/a" in listed("build")[0]
    assert "build/a" in listed(".", ignore=False)[0]


def test_a_repository_inside_a_folder_ignores_by_its_own_rules():
    write("inner/.gitignore", "*.log\n")
    write("inner/a.log", "")
    write("b.log", "")
    git("init", "-q", "inner")
    assert set(listed(".")[0]) == {"b.log", "inner/.gitignore"}


@posix
def test_links_and_pipes_are_named_and_not_followed():
    write("d/a", "")
    os.symlink("d", "link")
    os.mkfifo("pipe")
    sizes, outcome = listed(".")
    assert (list(sizes), outcome.links) == (["d/a"], ["link"])
    assert [problem.path for problem in outcome.not_inspected] == ["pipe"]
    assert "not a regular file" in listed("pipe")[1].errors[0].reason


def test_a_git_directory_is_told_by_its_layout():
    git("init", "-q", "--bare", "bare")
    for name in ("HEAD", "objects/a", "refs/a"):
        write(f"lookalike/{name}", "text")
    assert (is_git_directory("bare"), is_git_directory("lookalike")) == (True, False)
    assert (in_git_directory("bare/objects"), in_git_directory("lookalike/objects")) == (True, False)
    assert [problem.path for problem in listed(".")[1].not_inspected] == ["bare"]


@pytest.mark.parametrize("size", [0, 100, 100_000, 5 * CHUNK])
@pytest.mark.parametrize("likely_size", [0, 100_000, 9 * CHUNK])
def test_a_file_is_read_whole_whatever_its_size_was_taken_for(size, likely_size):
    data = (b"0123456" * size)[:size]
    write("a", data)
    content, real_size = files.read("a", likely_size)
    with closing(content):
        assert (real_size, content.repeatable, b"".join(content.chunks()) == data) == (size, True, True)


def test_a_database_and_its_log_find_each_other():
    database, log = pair(TABLE)
    for name, content in {"a": database, "a-wal": log, "b": database, "c": "text", "c-wal": log, "d-wal": log}.items():
        write(name, content)
    assert [log_beside(name) for name in ("a", "b")] == ["a-wal", None]
    assert [database_beside(name) for name in ("a-wal", "c-wal", "d-wal", "a")] == ["a", None, None, None]
