"""entire's push hook sends its branch of transcripts by itself, so ours must come first, and stay first."""

from pathlib import Path

import pytest
from conftest import commit, git, posix, run, try_commit
from hooked import (
    BLOB,
    LEAK,
    add_remote,
    enable_entire,
    holds,
    hook,
    needs_configured_hooks,
    open_ways,
    satisfies_entire,
    save_entires_checkpoint,
    use_own_home,
    use_runner,
)

pytestmark = posix


def assert_only_a_clean_checkpoint_is_sent(cli):
    remote = add_remote()
    commit()
    assert "entire  guarded" in cli("install", "--check").out
    save_entires_checkpoint(LEAK)
    assert run("git", "push", "origin", "main").status != 0
    save_entires_checkpoint("This is clean.")
    git("push", "origin", "main")
    assert (holds(remote, BLOB), holds(remote, "This is clean.")) == (False, True)


def test_installed_after_entire(cli, repo, monkeypatch):
    enable_entire(monkeypatch)
    entires = Path(".git/hooks/pre-push").read_text()
    assert (cli("install").status, satisfies_entire()) == (0, True)
    assert_only_a_clean_checkpoint_is_sent(cli)
    cli("install", "--undo")
    assert Path(".git/hooks/pre-push").read_text() == entires


@pytest.mark.parametrize("history", ["once", "twice", "beside pre-commit"])
def test_the_next_commit_puts_ours_in_front_again(cli, repo, monkeypatch, history):
    hook(".git/hooks/pre-push", "echo earlier >> ../ran")
    if history == "beside pre-commit":
        use_runner("pre-commit")
    if history == "twice":
        enable_entire(monkeypatch)
    cli("install")
    enable_entire(monkeypatch)
    assert "entire" in open_ways(cli("install", "--check"))
    assert (try_commit({"a": "hello"}).status, satisfies_entire()) == (0, True)
    assert_only_a_clean_checkpoint_is_sent(cli)
    assert Path("../ran").read_text() == "earlier\n"


@needs_configured_hooks
def test_under_the_global_hook(cli, repo, monkeypatch, tmp_path):
    use_own_home(monkeypatch, tmp_path / "home")
    cli("install", "--global")
    enable_entire(monkeypatch)
    assert_only_a_clean_checkpoint_is_sent(cli)
