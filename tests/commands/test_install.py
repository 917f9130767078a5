"""`thoughtleaks install`. Which ways to a remote its hooks close is in tests/docs/test_ways_to_a_remote.py."""

import os
import re
import shutil
import sys
from pathlib import Path

import pytest
from conftest import BIN, commit, git, posix, run, try_commit, write
from hooked import (
    LEAK,
    add_remote,
    holds,
    hook,
    needs_lfs,
    open_ways,
    snapshot,
    take_off_the_path,
    track_in_lfs,
    use_own_home,
)
from manual import block

pytestmark = posix


@pytest.fixture(autouse=True)
def home(here, monkeypatch, tmp_path):
    return use_own_home(monkeypatch, tmp_path / "home")


def test_hooks_that_were_there_keep_running_and_come_back(cli, repo):
    hook("scripts/dispatch", 'exec "$0.d/run" "$@"')
    hook(".git/hooks/pre-push.d/run", 'echo "$1 $(cat)" >> ../pushes')
    Path(".git/hooks/pre-push").symlink_to("../../scripts/dispatch")
    hook(".git/hooks/pre-commit", 'basename "$0" >> ../commits; test ! -e refuse')
    add_remote()
    before = snapshot(".git")
    assert "still run: pre-commit, pre-push" in cli("install").out
    installed = snapshot(".git")
    assert (cli("install").status, snapshot(".git")) == (0, installed)
    assert (cli("install", "--undo").status, snapshot(".git")) == (0, before)
    assert (cli("install", "--undo").out, snapshot(".git")) == ("There were no hooks to remove.\n", before)
    cli("install")
    assert try_commit({"a": "hello"}).status == 0
    git("push", "origin", "main")
    assert try_commit({"refuse": ""}).status == 1
    commit({"a": LEAK})
    assert run("git", "push", "origin", "main").status == 1
    assert Path("../commits").read_text() == "pre-commit\n" * 2
    assert re.fullmatch(r"origin refs/heads/main \w+ refs/heads/main 0+\n", Path("../pushes").read_text())


def test_what_an_earlier_hook_stages_is_checked(cli, repo):
    write("../log", LEAK)
    hook(".git/hooks/pre-commit", "cp ../log . && git add log")
    cli("install")
    assert "log:1:" in try_commit({"a": "hello"}).text


def test_a_hook_that_has_replaced_ours_loses_nothing(cli, repo):
    hook(".git/hooks/pre-push", "echo first")
    cli("install")
    hook(".git/hooks/pre-push", "echo second")
    before = snapshot(".git")
    assert (cli("install").status, snapshot(".git")) == (2, before)
    assert "hooks.before-thoughtleaks/pre-push was not moved back" in cli("install", "--undo").out
    assert "first" in Path(".git/hooks.before-thoughtleaks/pre-push").read_text()


@pytest.mark.parametrize("runner", ["pre-commit", "prek"])
@pytest.mark.parametrize("order", ["runner ours runner", "ours runner ours"])
def test_beside_pre_commit_in_either_order(cli, repo, runner, order):
    entry = "sh -c 'echo runner >> ../ran'"
    config = f'repos: [{{repo: local, hooks: [{{id: a, name: a, language: system, entry: "{entry}"}}]}}]'
    commit({".pre-commit-config.yaml": config})
    hook(".git/hooks/pre-commit", "echo earlier >> ../ran")
    for name in order.split():
        assert (run(runner, "install") if name == "runner" else cli("install")).status == 0
    assert try_commit({"a": "hello"}).status == 0
    assert "a:1:" in try_commit({"a": LEAK}).text
    assert cli("install", "--undo").status == 0
    assert try_commit({"a": LEAK}).status == 0
    assert sorted(Path("../ran").read_text().split()) == ["earlier"] * 3 + ["runner"] * 3


@needs_lfs
@pytest.mark.parametrize("storage", ["", "../../store"])
def test_lfs_that_comes_later_still_uploads_and_also_after_undo(cli, repo, storage):
    cli("install")
    if storage:
        git("config", "lfs.storage", storage)
    track_in_lfs("--skip-repo")
    remote = add_remote()
    commit({"a.big": "This is clean."})
    git("push", "origin", "main")
    assert holds(remote, "This is clean.")
    commit({"b.big": "So is this."})
    cli("install", "--undo")
    git("push", "origin", "main")
    assert holds(remote, "So is this.")


def test_from_a_linked_work_tree_and_without_a_path(cli, repo, monkeypatch):
    commit()
    git("worktree", "add", "../linked")
    os.chdir("../linked")
    assert cli("install").status == 0
    write("a", LEAK)
    git("add", "a")
    take_off_the_path(monkeypatch)
    assert "a:1:" in run("git", "commit", "-m", "Add").text


@pytest.mark.parametrize("scope", [[], ["--global"]], ids=["here", "global"])
def test_a_hook_whose_program_has_gone_tries_the_path_and_then_fails(cli, monkeypatch, tmp_path, scope):
    program = tmp_path / "it's $here" / "thoughtleaks"
    program.parent.mkdir()
    shutil.copy(BIN / "thoughtleaks", program)
    monkeypatch.setattr(sys, "argv", [str(program)])
    git("init", "-q")
    assert cli("install", *scope).status == 0
    git("init", "-q")
    add_remote()
    assert try_commit({"a": "hello"}).status == 0
    program.unlink()
    assert "a:1:" in try_commit({"a": LEAK}).text
    assert cli("install", "--check").status == 0
    take_off_the_path(monkeypatch)
    assert "which is gone" in open_ways(cli("install", "--check"))["push"]
    for result in (try_commit({"a": "again"}), run("git", "push", "origin", "HEAD")):
        assert (result.status, f"{program} is gone" in result.err) == (1, True)


def by_hooks_path():
    git("config", "core.hooksPath", ".husky/_")
    write(".husky/_/h", "")
    return "Add these lines in .husky."


def by_a_link():
    shutil.move(".git/hooks", "common")
    Path(".git/hooks").symlink_to("../common")
    return "Add these lines in common,"


def by_lefthook():
    write("lefthook.yml", "pre-commit: {commands: {a: {run: 'true'}}}")
    assert run("lefthook", "install").status == 0
    return "lefthook manages"


@pytest.mark.parametrize("manage", [by_hooks_path, by_a_link, by_lefthook])
def test_another_tools_folder_gets_the_manuals_lines(cli, repo, manage):
    owner = manage()
    before = snapshot(".")
    result = cli("install")
    assert (result.status, owner in result.out, snapshot(".")) == (2, True, before)
    commit_lines, push_lines = block("docs/hooks.md", "husky"), block("docs/hooks.md", "husky", 1)
    if manage is by_lefthook:
        commit_lines = block("docs/hooks.md", "lefthook", language="yaml")
    assert [line for line in (commit_lines + push_lines).splitlines() if line not in result.out] == []
    assert "now checked" not in result.out


def test_outside_a_repository_and_in_a_folder_that_cannot_be_written(cli):
    assert "not a git repository" in cli("install").err
    git("init", "-q", "--template=")
    write(".git/hooks", "a file")
    assert cli("install") == (2, "", "thoughtleaks: error: .git/hooks: File exists\n")


def test_check_does_not_go_with_undo(cli, repo):
    cli("install")
    before = snapshot(".git")
    assert (cli("install", "--check", "--undo").status, snapshot(".git")) == (2, before)
