"""Nothing that a person wrote is lost or turned off, in our present hooks or in those of a release."""

from pathlib import Path

import pytest
from conftest import BIN, commit, git, posix, run, try_commit, write
from hooked import LEAK, add_line, add_remote, hook, open_ways, snapshot

pytestmark = posix
RELEASED = Path(__file__).with_name("hooks-0.2")  # As that version wrote them, but for the program's path.
COMMIT_HOOK, PUSH_HOOK = Path(".git/hooks/pre-commit"), Path(".git/hooks/pre-push")
END = 100


def install_released(program=BIN / "thoughtleaks"):
    for path in RELEASED.iterdir():
        write(Path(".git/hooks", path.name), path.read_text().replace("PROGRAM", str(program))).chmod(0o755)


@pytest.fixture(params=["present", "released"])
def installed(request, cli, repo):
    cli("install") if request.param == "present" else install_released()


def what_runs(*command):
    log = write("../ran", "")
    result = run("git", *command)
    assert result.status == 0, result.text
    return log.read_text().split()


def in_a_commit():
    return what_runs("commit", "--allow-empty", "-m", "Change")


def test_released_hooks_work_and_are_upgraded(cli, repo):
    cli("install")
    present = snapshot(".git")
    install_released()
    add_remote()
    assert "a:1:" in try_commit({"a": LEAK}).text
    commit()
    assert "a:1:" in run("git", "push", "origin", "main").text
    assert cli("install", "--check").status == 0
    assert cli("install").status == 0
    assert snapshot(".git/hooks").items() <= present.items()


def test_released_hooks_are_removed(cli, repo):
    before = snapshot(".git")
    install_released()
    assert (cli("install", "--undo").status, snapshot(".git")) == (0, before)


def test_released_hooks_do_not_fall_back_on_the_path(cli, repo):
    install_released("/gone/thoughtleaks")
    assert "which is gone" in open_ways(cli("install", "--check"))["commit"]
    assert cli("install").status == 0


def test_added_lines_keep_their_places_and_outlast_ours(cli, installed):
    first = "if true; then\n  echo first >> ../ran\nfi"
    for path in (COMMIT_HOOK, PUSH_HOOK):
        add_line(path, first, 1)
        add_line(path, "echo last >> ../ran", END)
    add_remote()
    assert cli("install").status == 0
    assert in_a_commit() == what_runs("push", "origin", "main") == ["first", "last"]
    assert "a:1:" in try_commit({"a": LEAK}).text
    assert "still run" in cli("install", "--undo").out
    assert COMMIT_HOOK.read_text() == PUSH_HOOK.read_text() == f"#!/usr/bin/env sh\n{first}\necho last >> ../ran\n"
    assert in_a_commit() == ["first", "last"]


@pytest.mark.parametrize("path", [COMMIT_HOOK, PUSH_HOOK], ids=lambda path: path.name)
def test_a_line_at_any_place_survives_with_its_bytes(cli, installed, path):
    lines = path.read_bytes().splitlines(keepends=True)
    added = [b": caf\xe9 %d\n" % number for number in range(len(lines))]
    write(path, b"".join(ours + theirs for ours, theirs in zip(lines, added, strict=True)))
    assert cli("install").status == 0
    assert cli("install", "--undo").status == 0
    assert path.read_bytes() == lines[0] + b"".join(added)


def test_an_added_line_and_an_earlier_hook_both_run_after_undo_and_install(cli, repo):
    hook(PUSH_HOOK, "echo earlier >> ../ran")
    cli("install")
    add_line(PUSH_HOOK, "echo added >> ../ran", END)
    installed = PUSH_HOOK.read_text()
    add_remote()
    cli("install", "--undo")
    commit({"a": LEAK})
    assert what_runs("push", "origin", "main") == ["earlier", "added"]
    assert (cli("install").status, PUSH_HOOK.read_text()) == (0, installed)


def test_a_hook_whose_own_lines_were_changed_is_left_alone(cli, installed):
    write(COMMIT_HOOK, COMMIT_HOOK.read_text().replace("--staged", "--staged --strict"))
    changed = COMMIT_HOOK.read_text()
    result = cli("install")
    assert (result.status, "changed by hand" in result.out, COMMIT_HOOK.read_text()) == (0, True, changed)
    before = snapshot(".git")
    assert (cli("install", "--undo").status, snapshot(".git")) == (2, before)


@pytest.mark.parametrize("is_absolute", [False, True])
def test_links_to_a_hook_keep_leading_to_it(cli, repo, is_absolute):
    hook(COMMIT_HOOK, 'basename "$0" >> ../ran')
    for name in ("commit-msg", "pre-push"):
        COMMIT_HOOK.with_name(name).symlink_to(COMMIT_HOOK.resolve() if is_absolute else COMMIT_HOOK.name)
    add_remote()
    for command in (["install"], ["install"], ["install", "--undo"]):
        assert cli(*command).status == 0
        assert in_a_commit() == ["pre-commit", "commit-msg"]
        assert what_runs("push", "origin", "main") == ["pre-push"]
    assert not Path(".git/hooks.before-thoughtleaks").exists()


def test_a_link_that_a_release_broke_is_mended(cli, repo):
    hook(".git/hooks.before-thoughtleaks/pre-commit", 'basename "$0" >> ../ran')
    install_released()
    COMMIT_HOOK.with_name("commit-msg").symlink_to("pre-commit")
    cli("install")
    assert in_a_commit() == ["pre-commit", "commit-msg"]
    assert git("status", "--porcelain") == ""
