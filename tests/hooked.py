"""Helpers for the tests of git hooks."""

import os
import re
import shutil
from pathlib import Path

import pytest
from conftest import git, run, write
from make import blob, transcript

BLOB = blob()
LEAK = transcript(BLOB)
ENTIRES_BRANCH = "entire/checkpoints/v1"
HAS_CONFIGURED_HOOKS = tuple(map(int, re.findall(r"\d+", git("version"))[:2])) >= (2, 54)

needs_lfs = pytest.mark.skipif(not shutil.which("git-lfs"), reason="needs git-lfs")
needs_configured_hooks = pytest.mark.skipif(not HAS_CONFIGURED_HOOKS, reason="needs git 2.54")


def use_own_home(monkeypatch, folder):
    """A global git config that may be written. git before 2.32 finds it only through HOME."""
    folder.mkdir()
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(folder / ".config"))
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(folder / ".gitconfig"))
    return folder


def take_off_the_path(monkeypatch):
    folders = os.environ["PATH"].split(os.pathsep)
    monkeypatch.setenv("PATH", os.pathsep.join(one for one in folders if not Path(one, "thoughtleaks").exists()))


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


def import_commits(changes, when="1800000000"):
    """Makes a new main from many commits at once, and gives their ids. Each change is as for `commit`."""
    stream = []
    for files in changes:
        stream.append(f"commit refs/heads/main\ncommitter Test <test@example.com> {when} +0000\ndata 0")
        for name, text in files.items():
            stream.append(f"D {name}" if text is None else f"M 644 inline {name}\ndata {len(text.encode())}\n{text}")
    git("fast-import", stdin="".join(f"{part}\n" for part in stream).encode())
    return git("rev-list", "--reverse", "main").split()


def hook(path, lines):
    write(path, f"#!/bin/sh\n{lines}\n").chmod(0o755)


def add_line(path, line, position):
    lines = Path(path).read_text().splitlines()
    lines.insert(position, line)
    write(path, "\n".join(lines) + "\n")


def snapshot(folder):
    files = (path for path in Path(folder).rglob("*") if path.is_symlink() or path.is_file())
    return {
        path: os.readlink(path) if path.is_symlink() else (path.read_bytes(), path.stat().st_mode) for path in files
    }


def open_ways(result):
    """The ways that `install` or `install --check` has called open, with the reasons."""
    return dict(re.findall(r"^(\S.*?) +OPEN +(.*)$", result.out, re.MULTILINE))


def use_runner(runner, commit_entry="", push_entry="", rest=""):
    """pre-commit or prek, with hooks that need no environment of their own."""
    hooks = (
        f"{{id: a, name: a, entry: thoughtleaks scan, stages: [pre-commit, pre-merge-commit], {commit_entry}",
        f"{{id: b, name: b, entry: thoughtleaks history --pre-push, stages: [pre-push], {push_entry}"
        "pass_filenames: false, always_run: true, ",
    )
    listed = ", ".join(entry + "language: system}" for entry in hooks)
    write(".pre-commit-config.yaml", f"repos: [{{repo: local, hooks: [{listed}]}}]\n{rest}")
    git("add", ".pre-commit-config.yaml")
    result = run(runner, "install", "-t", "pre-commit", "-t", "pre-merge-commit", "-t", "pre-push")
    assert result.status == 0, result.text


def enable_entire(monkeypatch):
    """Does to the push hook what `entire enable` does. A script stands in for the program that pushes."""
    program = Path("../tools/entire").resolve()
    hook(program, f'git push -q --no-verify "$4" {ENTIRES_BRANCH}')
    monkeypatch.setenv("PATH", f"{program.parent}{os.pathsep}{os.environ['PATH']}")
    path, backup = Path(".git/hooks/pre-push"), Path(".git/hooks/pre-push.pre-entire")
    if path.exists() and not satisfies_entire() and not backup.exists():
        path.rename(backup)
    chain = '\n"$(dirname "$0")/pre-push.pre-entire" "$@"' if backup.exists() else ""
    hook(path, f'# Entire CLI hooks\nentire hooks git pre-push "$1" || true{chain}')


def satisfies_entire():
    """If not, entire installs its hook again at the next prompt."""
    return "Entire CLI hooks" in Path(".git/hooks/pre-push").read_text()


def save_entires_checkpoint(text):
    content = git("hash-object", "-w", "--stdin", stdin=text.encode())
    tree = git("mktree", stdin=f"100644 blob {content}\tfull.jsonl\n".encode())
    git("branch", "-f", ENTIRES_BRANCH, git("commit-tree", "-m", "Checkpoint", tree))
