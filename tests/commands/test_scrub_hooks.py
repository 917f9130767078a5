"""Scrubbing, and the advice to scrub, under the real pre-commit."""

import json
import os
from pathlib import Path

import pytest
from conftest import commit, git, posix, run, try_commit, write
from scrubbing import CLEAN, LEAK, offered, vaulted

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
@pytest.mark.parametrize("name", ["a.jsonl", "a.json"])
def test_the_advice_works_as_printed(only_pre_commit_has_the_program, state, name):
    commit({name: ""})
    write(name, LEAK)
    if state != "commit -a":
        git("add", name)
    later = LATER if state == "grown" else ""
    write(name, LEAK + later)
    committing = ("git", "commit", "-m", "Change", *(["-a"] if state == "commit -a" else []))
    (commands,) = offered(run(*committing).text).values()
    assert [command.count(name) for command in commands if "thoughtleaks" in command] in ([1], [1, 0])
    for command in commands:
        run("sh", "-c", command)
    assert (run(*committing).status, committed(name), vaulted()) == (0, CLEAN, True)
    is_scrubbed_on_disk = name == "a.json" and state != "grown"
    assert Path(name).read_text() == (CLEAN if is_scrubbed_on_disk else LEAK + later)


def test_the_scrub_hook_fixes_and_fails_once(install):
    install("thoughtleaks-scrub")
    assert try_commit({"a.jsonl": LEAK, "--dry-run": ""}).status == 1
    assert (Path("a.jsonl").read_text(), vaulted()) == (CLEAN, True)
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


def test_the_scrub_hook_leaves_a_tracked_file_its_blobs(install, cli):
    install("thoughtleaks-scrub")
    cli("track", "a.jsonl")
    assert (try_commit({"a.jsonl": LEAK}).status, committed(), Path("a.jsonl").read_text()) == (0, CLEAN, LEAK)
