"""The table in docs/hooks.md: each way to a remote, under each setup, as the manual describes it."""

import os
import re
import shutil

import pytest
from conftest import git, posix, run, write
from hooked import add_remote, holds, needs_lfs, track_in_lfs, use_own_home
from make import blob, fingerprint
from manual import block, sections, shell

pytestmark = posix
INSTALL = block("docs/hooks.md").splitlines(keepends=True)[0]
COMMIT_LINES, PUSH_LINES = block("docs/hooks.md", "husky"), block("docs/hooks.md", "husky", 1)
INSTALL_GLOBALLY, SERVER_HOOK = block("docs/team.md"), block("docs/team.md", "A server")
# Each way has a blob of its own, and a name for its file and its branch.
STEPS = """
leak() { printf %s "$LEAK" > "$NAME$1"; git add -A; }
unhooked() { git -c core.hooksPath=/dev/null "$@"; }
save() { git add -A; unhooked commit --allow-empty --no-verify -m "$1"; }
edit() { echo "$2" > "$NAME$1"; save Edit; }
unchecked() { leak "$1"; save Add; }
on_a_branch() { unhooked checkout -b "$NAME"; "$@"; unhooked checkout main; }
in_a_conflict() { on_a_branch edit .txt one; edit .txt two; ! unhooked rebase "$NAME"; }
# The tracking refs then say that the remote has the blob.
publish() { unchecked .txt; git push --no-verify; }
moved() { git remote set-url origin ../private; publish; git remote set-url origin ../public; }
purged() { cp -R ../public ../clean; rm -rf ../public/hooks; publish; rm -rf ../public; mv ../clean ../public; }
"""
# Each trip starts on a clean, pushed main. Its ways go on for as long as git lets them, and then comes its push.
TRIPS = [
    (
        "git push",
        {
            "in a file": "leak .txt; git commit -m Add",
            "in a file's name": 'touch "call_1__thought__$BLOB.json"; git add -A; git commit -m Add',
            "in a commit message": 'save "$LEAK"',
            "after `git rebase --continue`": "in_a_conflict; leak .txt; GIT_EDITOR=true git rebase --continue",
            "by a merge": 'on_a_branch unchecked .txt; save Other; git merge --no-edit "$NAME"',
            "by a cherry-pick": 'on_a_branch unchecked .txt; git cherry-pick "$NAME"',
            "added and then removed": 'unchecked .txt; rm "$NAME.txt"; save Remove',
        },
    ),
    (
        "git push origin main side refs/notes/commits",
        {
            "in the second ref of a push": 'on_a_branch unchecked .txt; git branch side "$NAME"',
            "in a note, pushed with a branch": 'save Other; git notes add -m "$LEAK"',
        },
    ),
    ("git push origin v1", {"in a tag's message": 'git tag -m "$LEAK" v1'}),
    ("git push", {"in Git LFS": "leak .big; git commit -m Add"}),
    ("git push", {"in Git LFS, committed without hooks": "unchecked .big"}),
    ("git push", {"after `git remote set-url`": "moved"}),
    ("git push origin main:new", {"after `git remote set-url`, to a branch that is new there": "moved"}),
    ("git push origin main:new", {"from an old clone, after the remote was purged": "purged; save Other"}),
]
WAYS = [way for _, ways in TRIPS for way in ways]
BLOBS = {way: blob("GEMINI", 160, seed=seed).replace("/", "_") for seed, way in enumerate(WAYS)}


def table():
    """For each setup, whether it stops each way."""
    section = sections("docs/hooks.md")["What each setup stops"]
    (_, *setups), *rows = (row.split(" | ") for row in re.findall(r"^\| (.*) \|$", section, re.MULTILINE))
    assert [way for way, *_ in rows] == WAYS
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
        config = block("README.md", "Guard a repository", language="yaml").replace(
            "/path/to/thoughtleaks", published.as_uri()
        )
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
            write("lefthook.yml", block("docs/hooks.md", "lefthook", language="yaml"))
            write(".lefthook/pre-push/thoughtleaks.sh", push_lines).chmod(0o755)
            return "lefthook install"
        write(remote / "hooks" / "pre-receive", SERVER_HOOK).chmod(0o755)
        return ""

    return commands_for


def stopped_on_a_trip(push, ways, remote):
    """For each way, whether its blob stayed off the remote. If so, a refusal must have named that blob, once."""
    start = git("rev-parse", "HEAD")
    refusals = ""
    for number, (way, steps) in enumerate(ways.items()):
        leak = f'{{"thoughtSignature": "{BLOBS[way]}"}}\n'
        result = shell(STEPS + steps, BLOB=BLOBS[way], LEAK=leak, NAME=f"way{number}")
        if result.status:
            refusals += result.text
            git("reset", "-q", "--hard")
    if not refusals or git("rev-parse", "HEAD") != start:
        result = shell(push)
        refusals += result.text if result.status else ""
    stopped = {way: not holds(remote, BLOBS[way]) for way in ways}
    assert [way for way in ways if stopped[way] and refusals.count(fingerprint(BLOBS[way])) != 1] == [], refusals
    return stopped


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
    for push, ways in TRIPS:
        if not ways.keys() <= expected.keys():
            continue
        stopped |= stopped_on_a_trip(push, ways, remote)
        os.chdir(repo.parent)
        for folder in folders:
            shutil.rmtree(folder)
            shutil.copytree(f"{folder}-saved", folder, symlinks=True)
        os.chdir(repo)
    assert stopped == expected
