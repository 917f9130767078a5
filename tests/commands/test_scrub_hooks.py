"""Scrubbing, and the advice to scrub, under the real pre-commit."""

import json
import os
from pathlib import Path

import pytest
from conftest import commit, git, posix, run, try_commit, write
from scrubbing import CLEAN, LEAK, offered, originals

LATER = "a later line\n"


def committed(name="a.jsonl"):
    return run("git", "show", f"HEAD:{name}").out


@pytest.fixture
def only_pre_commit_has_the_program(install, monkeypatch):
    install("thoughtleaks")
    path = os.environ["PATH"].split(os.pathsep)
    monkeypatch.setenv("PATH", os.pathsep.join(folder for folder in path if not Path(folder, "thoughtleaks").exists()))


@posix
@pytest.mark.parametrize("state", ["staged", "grown", "commit -a"])
@pytest.mark.parametrize("choice", ["files", "index"])
def test_each_advice_works_as_printed(only_pre_commit_has_the_program, state, choice):
    commit({"a.jsonl": ""})
    write("a.jsonl", LEAK)
    if state != "commit -a":
        git("add", "a.jsonl")
    later = LATER * (state == "grown")
    write("a.jsonl", LEAK + later)
    refused = run("git", "commit", "-m", "Change", *["-a"] * (state == "commit -a"))
    in_files, in_index, _ = offered(refused.text).values()
    for command in in_files if choice == "files" else in_index:
        result = run("sh", "-c", command)
        assert (result.status, result.err) == (choice == "files" and " scrub " in command, ""), command
    git("commit", "-m", "Change")
    if choice == "files":
        assert (committed(), originals()) == (CLEAN + later, [("a.jsonl", LEAK + later)])
    else:
        write("b", "other work")
        git("add", "b")
        git("commit", "-m", "Other work")
        assert (committed(), Path("a.jsonl").read_text()) == (CLEAN, LEAK + later)


def test_the_scrub_hook_fixes_and_fails_once(install):
    install("thoughtleaks-scrub")
    assert try_commit({"a.jsonl": LEAK, "--dry-run": ""}).status == 1
    assert (Path("a.jsonl").read_text(), originals()) == (CLEAN, [("a.jsonl", LEAK)])
    assert try_commit({}).status == 0


@pytest.mark.parametrize("later", ["", LATER], ids=["as staged", "grown"])
def test_the_scrub_hook_with_staged_keeps_the_file_through_pre_commits_stash(install, later):
    install("thoughtleaks-scrub")
    config = json.loads(Path(".pre-commit-config.yaml").read_text())
    config["repos"][0]["hooks"][0]["args"] = ["--staged"]
    commit({".pre-commit-config.yaml": json.dumps(config), "b": ""})
    write("b", "unstaged work")
    for turn in (1, 2):
        write("a.jsonl", LEAK * turn)
        git("add", "a.jsonl")
        write("a.jsonl", LEAK * turn + later)
        # pre-commit fails any hook after which `git diff` differs.
        assert [run("git", "commit", "-m", "Change").status for _ in range(2)] == [1, 0]
        assert (committed(), Path("a.jsonl").read_text()) == (CLEAN * turn, LEAK * turn + later)
    git("commit", "-m", "Other work", "b")
    assert (Path("a.jsonl").read_text(), committed("b")) == (LEAK * 2 + later, "unstaged work")
    assert originals() == [("a.jsonl", LEAK), ("a.jsonl", LEAK * 2)]
