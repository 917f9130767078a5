"""Scrubbing, and the advice to scrub, under the real pre-commit."""

import json
import os
import sys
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


def with_staged(install, runner, *other_repositories):
    install("thoughtleaks-scrub", runner=runner)
    config = json.loads(Path(".pre-commit-config.yaml").read_text())
    config["repos"][0]["hooks"][0]["args"] = ["--staged"]
    config["repos"] += other_repositories
    commit({".pre-commit-config.yaml": json.dumps(config), "b": ""})


def test_the_scrub_hook_with_staged_fails_once_and_keeps_the_file(install):
    with_staged(install, "pre-commit")
    for turn in (1, 2):
        # pre-commit fails any hook after which `git diff` differs.
        assert try_commit({"a.jsonl": LEAK * turn}).status == 1
        git("commit", "-m", "Change")
        assert (committed(), Path("a.jsonl").read_text()) == (CLEAN * turn, LEAK * turn)
    write("b", "other work")
    git("commit", "-m", "Other work", "b")
    assert Path("a.jsonl").read_text() == LEAK * 2


@posix
@pytest.mark.parametrize("runner", ["pre-commit", "prek"])
def test_a_stash_that_is_rolled_back_writes_no_placeholder_and_loses_no_line(install, cli, runner):
    fixer = {"id": "fix", "name": "fix", "entry": "sh -c 'echo fixed > b'", "language": "system", "files": "^b$"}
    with_staged(install, runner, {"repo": "local", "hooks": [fixer]})
    files = {"a.jsonl": LEAK, "b": "to be fixed\n"}
    for name, content in files.items():
        git("add", write(name, content))
        write(name, content + LATER)
    assert "scrub --staged` yourself" in run("git", "commit", "-m", "Change").text
    assert all(Path(name).read_text() == content + LATER for name, content in files.items())
    assert cli("scrub", "--staged").status == 0
    git("commit", "-m", "Change", env={**os.environ, "SKIP": "fix"})
    assert (committed(), Path("a.jsonl").read_text()) == (CLEAN, LEAK + LATER)


@pytest.mark.skipif(not sys.platform.startswith("linux"), reason="needs to see which files are open")
@pytest.mark.parametrize("runner", ["pre-commit", "prek"])
def test_an_open_writer_loses_no_line_to_the_stash(install, cli, runner):
    install("thoughtleaks", runner=runner)
    commit({"b": "", "c": ""})
    write("c", "unstaged work, so that there is a stash")
    with open("a.jsonl", "a", buffering=1) as writer:
        writer.write(LEAK)
        git("add", "a.jsonl")
        assert run("git", "commit", "-m", "Change").status == 1
        undo = cli("scrub", "--staged", "a.jsonl").out.split("`")[1]
        git("commit", "-m", "Change")
        writer.write(LATER)
        write("b", "other work")
        git("commit", "-m", "Other work", "b")
        writer.write(LATER)
    assert (committed(), Path("a.jsonl").read_text()) == (CLEAN, LEAK + LATER * 2)
    assert (run(*undo.split()).status, git("diff", "--name-only").split()) == (0, ["a.jsonl", "c"])
