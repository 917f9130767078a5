"""`install --check`. The table in docs/hooks.md also compares it with what real pushes let through."""

import os
import shutil
import sys
from pathlib import Path

import pytest
import yaml
from conftest import BIN, ROOT, commit, git, posix, run, try_commit, write
from hooked import (
    BLOB,
    LEAK,
    add_line,
    add_remote,
    holds,
    hook,
    needs_lfs,
    open_ways,
    snapshot,
    take_off_the_path,
    track_in_lfs,
    use_own_home,
    use_runner,
)
from manual import block, shell

from thoughtleaks.guard.check import jujutsu, pre_commit
from thoughtleaks.guard.repository import guard_commits

pytestmark = posix
ALL = ["commit", "merge", "push"]
PUSH_LINES = block("docs/hooks.md", "husky", 1)
PUSH_CALL = "thoughtleaks history --pre-push"
LEFTHOOK_CONFIG = block("docs/hooks.md", "lefthook", language="yaml")


@pytest.fixture
def check(cli, repo, monkeypatch, tmp_path):
    use_own_home(monkeypatch, tmp_path / "home")

    def ways_left_open():
        before = snapshot(".")
        result = cli("install", "--check")
        assert (result.status, snapshot(".")) == (1 if open_ways(result) else 0, before), result.text
        return open_ways(result)

    return ways_left_open


def test_the_report_before_and_after(cli, repo):
    assert cli("install", "--check").out == (
        "commit  OPEN     no pre-commit hook calls thoughtleaks\n"
        "merge   OPEN     no pre-merge-commit hook calls thoughtleaks\n"
        "push    OPEN     no pre-push hook calls thoughtleaks\n"
        "\nTo close commit, merge, push: Run `thoughtleaks install`.\n"
    )
    said = cli("install").out
    Path("below").mkdir()
    assert cli("install", "--check").out in said
    assert said.endswith("push    guarded  .git/hooks/pre-push\n\nCommits and pushes are now checked.\n")
    os.chdir("below")
    assert cli("install", "--check").status == 0


def test_a_persons_hook_is_never_run(cli, check):
    for name in ("pre-commit", "pre-push"):
        hook(f".git/hooks/{name}", "touch ran")
    assert list(check()) == ALL
    cli("install")
    assert (check(), Path("ran").exists()) == ({}, False)


def test_a_hook_that_is_not_executable(cli, check):
    cli("install")
    Path(".git/hooks/pre-push").chmod(0o644)
    assert check() == {"push": ".git/hooks/pre-push is not executable, so git ignores it"}
    assert "`chmod +x .git/hooks/pre-push`" in cli("install", "--check").out
    assert cli("install").status == 0


def test_a_program_whose_python_is_gone(cli, check, monkeypatch, tmp_path):
    program = Path(shutil.copy(BIN / "thoughtleaks", tmp_path))
    monkeypatch.setattr(sys, "argv", [str(program)])
    cli("install")
    write(program, "#!/gone/python\n")
    assert (check(), "a:1:" in try_commit({"a": LEAK}).text) == ({}, True)
    take_off_the_path(monkeypatch)
    assert "does not start" in check()["commit"]
    assert f"{program} is gone" in try_commit({"a": "hello"}).err


def test_install_does_not_say_checked_when_a_line_turns_the_hook_off(cli, check):
    cli("install")
    add_line(".git/hooks/pre-commit", "exit 0", 1)
    result = cli("install")
    assert (result.status, list(open_ways(result)), "now checked" in result.out) == (1, ["commit"], False)


@pytest.mark.parametrize(
    ("lines", "is_open"),
    [
        ("thoughtleaks scan --staged", False),
        ("thoughtleaks scan --staged 2>&1 || exit 1\ntrue", False),
        ("set -e\nthoughtleaks scan --staged\ntrue", False),
        ("exec thoughtleaks scan \\\n  --staged\ntrue", False),
        ("if true; then\n  true\nfi\nthoughtleaks scan --staged", False),
        ("env thoughtleaks scan --staged", False),
        ("# thoughtleaks scan --staged", True),
        ("echo run thoughtleaks scan --staged", True),
        ("thoughtleaks scan --staged\ntrue", True),
        ("thoughtleaks scan --staged || true", True),
        ("thoughtleaks scan --staged || exit 0", True),
        ("thoughtleaks scan --staged | cat", True),
        ("thoughtleaks scan --staged &", True),
        ("thoughtleaks scan --staged --warn-only", True),
        ("exec true\nthoughtleaks scan --staged", True),
        ("if false; then\nthoughtleaks scan --staged || exit\nfi", True),
        ("if false; then thoughtleaks scan --staged; fi", True),
        ("unused() {\n  thoughtleaks scan --staged || exit\n}", True),
        ("true || thoughtleaks scan --staged", True),
        ("false || exit 0\nthoughtleaks scan --staged", True),
    ],
)
def test_a_commit_hook_by_hand_is_judged_as_git_runs_it(check, lines, is_open):
    hook(".git/hooks/pre-commit", lines)
    assert ("commit" in check()) == (try_commit({"a": LEAK}).status == 0) == is_open


def test_a_call_that_the_check_cannot_follow_is_open_until_install(cli, check):
    hook(".git/hooks/pre-commit", "if ! thoughtleaks scan --staged; then\n  exit 1\nfi")
    assert "cannot follow" in check()["commit"]
    assert cli("install").status == 0


def test_hooks_that_an_editor_gave_crlf_line_ends(cli, check):
    cli("install")
    add_line(".git/hooks/pre-commit", "if true; then true; fi", 1)
    installed = snapshot(".git")
    for command in (["install"], ["install", "--undo"]):
        for path in map(Path, (".git/hooks/pre-commit", ".git/hooks/pre-push")):
            write(path, path.read_text().replace("\n", "\r\n"))
        assert {way: "CRLF" in reason for way, reason in check().items()} == {"commit": True, "push": True}
        assert cli(*command).status == 0
        assert (snapshot(".git") == installed) == (command == ["install"])
    assert Path(".git/hooks/pre-commit").read_bytes() == b"#!/usr/bin/env sh\nif true; then true; fi\n"


@pytest.mark.parametrize("call", ['thoughtleaks history --pre-push "$@"', PUSH_LINES.splitlines()[1]])
def test_a_push_hook_that_uses_up_the_refs(check, call):
    hook(".git/hooks/pre-push", f"while read line; do true; done\nrefs=$(cat)\n{call}")
    add_remote()
    commit({"a": LEAK})
    assert ("uses up" in check()["push"], run("git", "push", "origin", "main").status) == (True, 0)


@needs_lfs
def test_a_takeover_by_lfs(cli, check):
    cli("install")
    track_in_lfs("--force")
    commit({"a.big": "This is clean."})
    ways = check()
    assert (list(ways), ways["push"]) == (["push", "Git LFS"], "Git LFS has replaced .git/hooks/pre-push")
    assert cli("install").status == 0


def test_a_takeover_by_husky(cli, check, monkeypatch):
    """These are the files that husky makes. The table's test runs husky itself."""
    cli("install")
    git("config", "core.hooksPath", ".husky/_")
    assert "does not exist" in check()["commit"]
    write(".husky/_/h", "")
    for name in ("pre-commit", "pre-merge-commit", "pre-push"):
        hook(f".husky/_/{name}", '. "$(dirname "$0")/h"')
    assert [reason.startswith("husky manages") for reason in check().values()] == [True] * 3
    write(".husky/pre-commit", "thoughtleaks scan --staged\nnpm test\n")
    assert list(check()) == ["merge", "push"]
    monkeypatch.setenv("HUSKY", "0")
    assert list(check()) == ALL


def test_a_takeover_by_lefthook(cli, check, monkeypatch):
    cli("install")
    write("lefthook.yml", "pre-commit: {commands: {a: {run: 'true'}}}")
    assert run("lefthook", "install").status == 0
    assert list(check()) == ["commit"]
    write("lefthook.yml", "pre-commit: [")
    assert "cannot read its config" in check()["commit"]
    monkeypatch.setenv("LEFTHOOK", "0")
    assert "turns lefthook off" in check()["commit"]
    cli("install", "--undo")
    assert not Path(".git/hooks/pre-commit.old").exists()


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("skip_lfs: true", "", ["Git LFS"]),
        ("use_stdin: true", "", ["push", "Git LFS"]),
        (
            "scripts:\n    thoughtleaks.sh:\n      runner: sh",
            f"commands:\n    a:\n      run: {PUSH_CALL}",
            ["push", "Git LFS"],
        ),
        ("pre-commit:\n", "pre-commit:\n  skip: true\n", ["commit"]),
        ("commands:\n    thoughtleaks:\n      run:", "jobs:\n    - group:\n        jobs:\n          - run:", []),
    ],
)
def test_lefthooks_config(check, old, new, expected):
    Path(".git/lfs/objects").mkdir(parents=True)
    assert old in LEFTHOOK_CONFIG
    write("lefthook.yml", LEFTHOOK_CONFIG.replace(old, new))
    write(".lefthook/pre-push/thoughtleaks.sh", PUSH_LINES)
    assert run("lefthook", "install").status == 0
    assert list(check()) == expected


@pytest.mark.parametrize("runner", ["pre-commit", "prek"])
def test_a_runner_alone_leaves_the_push_open(cli, check, monkeypatch, runner):
    use_runner(runner)
    assert check() == {"push": f"{runner} shows thoughtleaks only the first ref of a push"}
    assert guard_commits() == ([], True)
    monkeypatch.setenv("SKIP", "other, a")
    assert list(check()) == ALL
    assert cli("install").status == 0


@pytest.mark.parametrize(
    ("entry", "rest", "expected"),
    [
        ("id: thoughtleaks", "default_stages: [pre-push]", []),
        ("id: thoughtleaks, stages: [commit]", "", ["merge"]),
        ("id: thoughtleaks, stages: [manual]", "", ["commit", "merge"]),
        ("id: thoughtleaks, args: [--warn-only]", "", ["commit", "merge"]),
        ("id: thoughtleaks", "exclude: ^tests/", ["commit", "merge"]),
        ("id: thoughtleaks-scrub", "", ["commit", "merge"]),
        ("id: thoughtleaks", "[", ["commit", "merge"]),
    ],
)
def test_a_runners_config(check, entry, rest, expected):
    use_runner("prek")
    write(".pre-commit-config.yaml", f"repos: [{{repo: url, rev: v1, hooks: [{{{entry}}}]}}]\n{rest}")
    assert list(check()) == [*expected, "push"]


def test_a_runner_that_is_gone(check, monkeypatch):
    hook(".git/hooks/pre-commit", 'PREK="/gone/prek"\nexec "$PREK" hook-impl --hook-dir .')
    monkeypatch.setattr(shutil, "which", lambda _: None)
    assert "calls prek, which is gone" in check()["commit"]


def test_preks_configured_hooks_and_its_own_config(check, monkeypatch):
    monkeypatch.setattr("thoughtleaks.guard.git_setup.FIRST_WITH_CONFIGURED_HOOKS", (0, 0))
    git("config", "hook.prek-managed-pre-commit.event", "pre-commit")
    git("config", "hook.prek-managed-pre-commit.command", "PREK=prek; exec $PREK hook-impl --hook-type=pre-commit --")
    write("prek.toml", '[[repos]]\nrepo = "url"\nrev = "v1"\nhooks = [{ id = "thoughtleaks" }]\n')
    assert list(check()) == ["merge", "push"]
    monkeypatch.setattr("thoughtleaks.guard.git_setup.FIRST_WITH_CONFIGURED_HOOKS", (99, 0))
    assert list(check()) == ALL


def test_the_stages_are_those_of_the_manifest():
    manifest = {entry["id"]: entry for entry in yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())}
    for name, stages in pre_commit._STAGES.items():
        assert set(manifest[name]["stages"]) - {"manual"} == set(stages)


def test_guard_commits_installs_only_where_it_can(check):
    git("config", "core.hooksPath", "elsewhere")
    said, is_guarded = guard_commits()
    assert (is_guarded, "Nothing was installed" in said[0]) == (False, True)
    git("config", "--unset", "core.hooksPath")
    assert (guard_commits(), check()) == ((["Installed the hooks in .git/hooks."], True), {})


def test_jujutsu_is_open_and_gets_the_manuals_recipe(cli, check):
    Path(".jj").mkdir()
    result = cli("install")
    assert (result.status, list(open_ways(result)), "now checked" in result.out) == (1, ["jj git push"], False)
    assert jujutsu.RECIPE in result.out
    assert block("docs/hooks.md", "Jujutsu") == jujutsu.RECIPE


@pytest.mark.parametrize("is_real", [False, True], ids=["its call of git", "jj"])
def test_the_recipe_guards_jujutsu(cli, check, monkeypatch, is_real):
    remote = add_remote()
    cli("install")
    if not is_real:
        Path(".jj").mkdir()
        hook("../tools/jj", 'if [ "$2" = set ]; then echo "$5" > ~/git; else cat ~/git; fi')
        monkeypatch.setenv("PATH", f"{Path('../tools').resolve()}{os.pathsep}{os.environ['PATH']}")
        push = '"$(cat ~/git)" push --porcelain --no-verify -- origin main'
    elif shutil.which("jj"):
        assert run("jj", "git", "init", "--colocate").status == 0
        push = "jj git push --bookmark main"
    else:
        pytest.skip("needs Jujutsu")
    assert (shell(jujutsu.RECIPE).status, check()) == (0, {})
    for text in ("This is clean.", LEAK):
        commit({"a": text})
        result = shell(push)
    assert (holds(remote, "This is clean."), holds(remote, BLOB), "a:1:" in result.text) == (True, False, True)


def test_a_jujutsu_repository_that_hides_git(cli):
    Path(".jj").mkdir()
    result = cli("install", "--check")
    assert (result.status, "`jj git colocation enable`" in result.err) == (2, True)
