"""`install --global`: a template with an older git, and configured hooks with a newer one."""

import os
import signal
from pathlib import Path

import pytest
from conftest import BIN, commit, git, posix, run, try_commit, write
from hooked import (
    BLOB,
    LEAK,
    add_remote,
    holds,
    hook,
    needs_configured_hooks,
    needs_lfs,
    open_ways,
    snapshot,
    track_in_lfs,
    use_own_home,
)

from thoughtleaks.guard import git_setup
from thoughtleaks.guard.hook_files import released

pytestmark = posix
PUSH_COMMAND = "hook.thoughtleaks-pre-push.command"


@pytest.fixture(autouse=True)
def home(here, monkeypatch, tmp_path):
    return use_own_home(monkeypatch, tmp_path / "home")


@pytest.fixture
def as_old_git(monkeypatch):
    monkeypatch.setattr(git_setup, "FIRST_WITH_CONFIGURED_HOOKS", (99, 0))


@pytest.fixture
def as_new_git(monkeypatch):
    monkeypatch.setattr(git_setup, "FIRST_WITH_CONFIGURED_HOOKS", (0, 0))


def run_configured(event, *arguments, stdin=""):
    """As git does, so that the commands are tested with a git that has no configured hooks too."""
    assert git("config", f"hook.thoughtleaks-{event}.event") == event
    command = git("config", f"hook.thoughtleaks-{event}.command") + ' "$@"'
    return run("sh", "-c", command, "hook", *arguments, stdin=stdin.encode()).status


def line_for(tip):
    return f"HEAD {tip} refs/heads/a {'0' * 40}\n"


@pytest.mark.parametrize("has_template", [False, True])
def test_with_this_git(cli, home, has_template):
    git("config", "--global", "user.name", "Test")
    if has_template:
        git("config", "--global", "init.templateDir", "~/template")
        hook(home / "template/hooks/pre-commit", "echo ran >> ../ran")
    before = snapshot(home)
    assert list(open_ways(cli("install", "--global", "--check"))) == ["commit", "merge", "push"]
    assert cli("install", "--global").status == 0
    installed = snapshot(home)
    assert (cli("install", "--global").status, snapshot(home)) == (0, installed)
    git("init", "-q")
    assert cli("install", "--check").status == 0
    assert "a:1:" in try_commit({"a": LEAK}).text
    assert (Path("../ran").exists(), Path(".git/info/exclude").exists()) == (has_template, not has_template)
    assert cli("install", "--global", "--undo").status == 0
    assert snapshot(home) == before


def test_a_template_does_not_reach_an_older_repository(cli, repo, as_old_git):
    assert "now checked" not in cli("install", "--global").out
    result = cli("install", "--global", "--check")
    assert (result.status, list(open_ways(result))) == (1, ["older repositories"])
    assert cli("install", "--check").status == 1


def test_a_hook_that_was_added_to_our_template_stays(cli, home, as_old_git):
    cli("install", "--global")
    hook(Path(git("config", "init.templateDir"), "hooks/commit-msg"), "echo ran >> ../ran")
    assert "stays git's template" in cli("install", "--global", "--undo").out
    git("init", "-q")
    assert (try_commit({"a": LEAK}).status, Path("../ran").exists()) == (0, True)


def test_a_global_hooks_path_is_left_to_its_owner(cli, home, as_old_git):
    git("config", "--global", "core.hooksPath", "~/hooks")
    hook(home / "hooks/pre-commit", "thoughtleaks scan --staged")
    before = snapshot(home)
    result = cli("install", "--global")
    assert (result.status, list(open_ways(result)), snapshot(home)) == (2, ["merge", "push"], before)


def test_the_configured_hooks_as_git_runs_them(cli, repo, home, as_new_git):
    assert "now checked" in cli("install", "--global").out
    for content, expected in (("hello", 0), (LEAK, 1)):
        write("a", content)
        git("add", "a")
        assert run_configured("pre-commit") == run_configured("pre-merge-commit") == expected
        assert run_configured("pre-push", "origin", "url", stdin=line_for(commit())) == expected
    assert cli("install", "--global", "--undo").status == 0
    assert "thoughtleaks" not in (home / ".gitconfig").read_text()


@pytest.mark.parametrize("name", ["thoughtleaks-pre-push", "pre-push"])
def test_a_repository_can_turn_a_configured_hook_off(cli, repo, as_new_git, name):
    cli("install", "--global")
    git("config", f"hook.{name}.enabled", "false")
    assert list(open_ways(cli("install", "--check"))) == ["push"]


def test_a_command_that_was_changed_by_hand_stays(cli, as_new_git):
    cli("install", "--global")
    changed = "nice -n 1 true; " + git("config", PUSH_COMMAND)
    git("config", "--global", PUSH_COMMAND, changed)
    assert "changed by hand" in cli("install", "--global").out
    assert cli("install", "--global", "--undo").status == 2
    assert git("config", PUSH_COMMAND) == changed


@needs_lfs
def test_released_commands_are_recognised_and_upgraded(cli, repo, as_new_git):
    cli("install", "--global")
    current = git("config", PUSH_COMMAND)
    git("config", "--global", PUSH_COMMAND, released.configured_command("pre-push", str(BIN / "thoughtleaks")))
    track_in_lfs()
    commit({"a.big": "This is clean."})
    assert list(open_ways(cli("install", "--check"))) == ["Git LFS"]
    cli("install", "--global")
    assert (git("config", PUSH_COMMAND), cli("install", "--check").status) == (current, 0)


@needs_lfs
def test_the_push_hook_ends_git_but_no_other_parent(cli, repo, as_new_git):
    git("config", "lfs.storage", "../../store")
    track_in_lfs("--skip-repo")
    tip = commit({"a.big": LEAK})
    cli("install", "--global")
    command = git("config", PUSH_COMMAND)
    parent = 'sh -c "$0" hook; echo "survived $?"'
    assert "survived 1" in run("sh", "-c", parent, command + " origin url", stdin=line_for(tip).encode()).out
    cli("install", "--global", "--undo")
    hook(".git/hooks/pre-push", command + ' "$@"')
    add_remote()
    assert run("git", "push", "origin", "main").status == -signal.SIGTERM


@needs_lfs
@needs_configured_hooks
def test_a_refused_push_uploads_nothing_from_a_moved_lfs_store(cli, repo):
    git("config", "lfs.storage", os.path.abspath("../store"))
    track_in_lfs()
    remote = add_remote()
    cli("install", "--global")
    commit({"a.big": "This is clean."})
    git("push", "origin", "main")
    commit({"a.big": LEAK})
    assert run("git", "push", "origin", "main").status != 0
    assert (holds(remote, "This is clean."), holds(remote, BLOB)) == (True, False)
