"""The table in docs/hooks.md: each way to a remote, under each setup, as the manual describes it."""

import os
import re
import shutil

import pytest
from conftest import ROOT, git, posix, run, write
from hooked import add_remote, holds, needs_lfs, track_in_lfs, use_own_home
from make import blob, fingerprint
from manual import blocks, shell

pytestmark = posix
BLOB = blob("GEMINI", 160).replace("/", "_")
LEAK = f'{{"thoughtSignature": "{BLOB}"}}\n'
INSTALL, INSTALL_GLOBALLY, COMMIT_LINES, PUSH_LINES, _, SERVER_HOOK = blocks("docs/hooks.md", "sh")
# Each way starts on a clean, pushed main, and goes on for as long as git lets it.
STEPS = """
leak() { printf %s "$LEAK" > "$1"; git add -A; }
edit() { echo "$2" > "$1"; git add -A; git commit --no-verify -m Edit; }
unchecked() { leak "$1"; git commit --no-verify -m Add; }
on_a_side_branch() { git checkout -b side; "$@"; git checkout main; }
# The tracking refs then say that the remote has the blob.
point_at() { git remote set-url origin "$1"; }
moved() { point_at ../private; unchecked a; git push --no-verify; point_at ../public; }
purged() { cp -R ../public ../clean; unchecked a; git push --no-verify; rm -rf ../public; mv ../clean ../public; }
"""
WAYS = {
    "in a file": "leak a; git commit -m Add; git push",
    "in a file's name": 'touch "call_1__thought__$BLOB.json"; git add -A; git commit -m Add; git push',
    "in a commit message": 'git commit --allow-empty -m "$LEAK"; git push',
    "after `git rebase --continue`": "on_a_side_branch edit a one; edit a two; git rebase side || leak a; "
    "GIT_EDITOR=true git rebase --continue; git push",
    "by a merge": "on_a_side_branch unchecked a; edit b one; git merge --no-edit side; git push",
    "by a cherry-pick": "on_a_side_branch unchecked a; git cherry-pick side; git push",
    "added and then removed": "unchecked a; git revert --no-edit HEAD; git push",
    "in the second ref of a push": "on_a_side_branch unchecked a; edit b one; git push origin main side",
    "in a note, pushed with a branch": 'edit b one; git notes add -m "$LEAK"; git push origin main refs/notes/commits',
    "in a tag's message": 'git tag -m "$LEAK" v1; git push origin v1',
    "in Git LFS": "leak a.big; git commit -m Add; git push",
    "in Git LFS, committed without hooks": "unchecked a.big; git push",
    "after `git remote set-url`": "moved; git push",
    "after `git remote set-url`, to a branch that is new there": "moved; git push origin main:new",
    "from an old clone, after the remote was purged": "purged; git checkout -b new; edit b one; git push",
}


def table():
    """For each setup, whether it stops each way."""
    section = (ROOT / "docs" / "hooks.md").read_text("utf-8").split("## What each setup stops")[1].split("\n## ")[0]
    (_, *setups), *rows = (row.split(" | ") for row in re.findall(r"^\| (.*) \|$", section, re.MULTILINE))
    assert [way for way, *_ in rows] == list(WAYS)
    return {setup: {way: cells[column] == "yes" for way, *cells in rows} for column, setup in enumerate(setups)}


@pytest.fixture(scope="session")
def husky(tmp_path_factory):
    if not shutil.which("npm"):
        pytest.skip("needs npm, to install husky")
    folder = tmp_path_factory.mktemp("husky")
    result = run("npm", "install", "--prefix", folder, "--no-audit", "--no-fund", "husky@9")
    assert result.status == 0, result.text
    return folder / "node_modules" / ".bin" / "husky"


@pytest.fixture
def set_up(request, monkeypatch, tmp_path):
    def with_runner(runner):
        published = request.getfixturevalue("published")
        monkeypatch.setenv("PRE_COMMIT_HOME", str(published.parent / "pre-commit"))
        monkeypatch.setenv("PREK_HOME", str(published.parent / "prek"))
        config = blocks("README.md", "yaml")[0].replace("/path/to/thoughtleaks", published.as_uri())
        write(".pre-commit-config.yaml", config.replace("rev: main", "rev: v0"))
        return f"{runner} install"

    def commands_for(name, remote, push_lines):
        if name in ("pre-commit", "prek"):
            return with_runner(name)
        if name == "install":
            return INSTALL
        if name == "install --global":
            use_own_home(monkeypatch, tmp_path / "home")
            # With the template, the repository gets its hooks as a new one would.
            return f"{INSTALL_GLOBALLY} git hook list pre-push | grep thoughtleaks || {{ rm -r .git/hooks; git init; }}"
        if name == "husky":
            for hook, lines in (("commit", COMMIT_LINES), ("merge-commit", COMMIT_LINES), ("push", push_lines)):
                write(f".husky/pre-{hook}", lines)
            return str(request.getfixturevalue("husky"))
        if name == "lefthook":
            write("lefthook.yml", blocks("docs/hooks.md", "yaml")[0])
            write(".lefthook/pre-push/thoughtleaks.sh", push_lines).chmod(0o755)
            return "lefthook install"
        write(remote / "hooks" / "pre-receive", SERVER_HOOK).chmod(0o755)
        return ""

    return commands_for


def is_stopped(way, remote):
    result = shell(STEPS + WAYS[way], LEAK=LEAK, BLOB=BLOB)
    if holds(remote, BLOB):
        return False
    assert (result.status != 0, fingerprint(BLOB) in result.text) == (True, True), f"{way}: {result.text}"
    return True


@pytest.mark.parametrize("with_lfs", [False, pytest.param(True, marks=needs_lfs)], ids=["plain", "LFS"])
@pytest.mark.parametrize("setup", table())
def test_each_way_under_each_setup(cli, repo, set_up, setup, with_lfs):
    remote = add_remote("public")
    git("init", "-q", "--bare", "--template=", "../private")
    git("config", "push.default", "current")
    if with_lfs:
        track_in_lfs()
    push_lines = PUSH_LINES if with_lfs else "".join(PUSH_LINES.splitlines(keepends=True)[:-1])
    commands = [set_up(name, remote, push_lines) for name in setup.split(" and ")]
    write("clean.big", "This is clean.")
    clean = shell("\n".join((*commands, "git add -A; git commit -m Start; git push")))
    assert (clean.status, holds(remote, "This is clean.")) == (0, True), clean.text
    expected = {way: stops for way, stops in table()[setup].items() if ("LFS" in way) == with_lfs}
    if setup != "server":
        check = cli("install", "--check")
        assert (check.status == 0) == all(expected.values()), check.text

    folders = (repo, remote, remote.with_name("private"))
    for folder in folders:
        shutil.copytree(folder, f"{folder}-saved", symlinks=True, ignore=shutil.ignore_patterns("*.sample"))
    stopped = {}
    for way in expected:
        stopped[way] = is_stopped(way, remote)
        os.chdir(repo.parent)
        for folder in folders:
            shutil.rmtree(folder)
            shutil.copytree(f"{folder}-saved", folder, symlinks=True)
        os.chdir(repo)
    assert stopped == expected
