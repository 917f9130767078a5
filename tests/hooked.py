"""What the tests of git hooks share."""

import shutil
from pathlib import Path

import pytest
from conftest import git, run, write

needs_lfs = pytest.mark.skipif(not shutil.which("git-lfs"), reason="needs git-lfs")


def use_own_home(monkeypatch, folder):
    """A global git config that may be written. git before 2.32 finds it only through HOME."""
    folder.mkdir()
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(folder / ".config"))
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(folder / ".gitconfig"))


def track_in_lfs(*options):
    git("lfs", "install", "--local", *options)
    write(".gitattributes", "*.big filter=lfs -text\n")


def add_remote(name="remote"):
    path = Path("..", name).resolve()
    git("init", "-q", "--bare", "-b", "main", path)
    run("git", "remote", "add", "origin", path.as_uri())
    return path


def holds(remote, text):
    """Whether a bare repository has the text anywhere: in an object, or in its LFS store."""
    stored = "".join(path.read_text() for path in remote.glob("lfs/objects/*/*/*"))
    return text in stored + git("-C", remote, "cat-file", "--batch-all-objects", "--batch")
