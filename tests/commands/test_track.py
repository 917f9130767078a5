"""`track`, with real git: the disk keeps the blobs, and git sees only placeholders."""

import os
import shlex
import shutil
import sys
from pathlib import Path

import pytest
from conftest import commit, git, posix, run, write
from hooked import add_remote, needs_lfs, track_in_lfs
from make import blob, fingerprint, leaks, placeholder, transcript
from scrubbing import BLOB, CLEAN, LEAK, UNKNOWN_BINARY, offered, vaulted

from thoughtleaks.rewrite.vault import Vault

pytestmark = posix
OTHER = transcript(blob(seed=1))


def shown(name):
    return run("git", "show", name).out


def all_objects(repository="."):
    return git("-C", repository, "cat-file", "--batch-all-objects", "--batch")


def status():
    return run("git", "status", "--porcelain").out


def attributes():
    return Path(".git/info/attributes").read_text()


@pytest.fixture
def tracking(cli, repo):
    assert cli("track", "*.jsonl").status == 0


def test_git_gets_placeholders_and_gives_the_blobs_back(tracking):
    commit({"logs/a.jsonl": LEAK, "empty.jsonl": ""})
    assert (shown("HEAD:logs/a.jsonl"), Path("logs/a.jsonl").read_text(), status()) == (CLEAN, LEAK, "")
    write("logs/a.jsonl", "lost")
    git("restore", ".")
    git("worktree", "add", "-q", "../linked")
    assert (Path("logs/a.jsonl").read_text(), Path("../linked/logs/a.jsonl").read_text(), status()) == (LEAK, LEAK, "")
    assert not leaks(all_objects() + git("archive", "HEAD"), BLOB)


def test_a_file_larger_than_a_packet_and_a_chunk(tracking):
    filler = "The apples are counted.\n" * 100_000
    commit({"a.jsonl": LEAK + filler + LEAK})
    os.unlink("a.jsonl")
    git("restore", ".")
    assert (shown(":a.jsonl"), Path("a.jsonl").read_text()) == (CLEAN + filler + CLEAN, LEAK + filler + LEAK)


def test_one_process_serves_a_checkout_and_none_a_quiet_status(tracking):
    commit({f"{number}.jsonl": LEAK for number in range(5)})
    for file in Path().glob("*.jsonl"):
        file.unlink()
    tracing = {**os.environ, "GIT_TRACE": "1"}
    assert run("git", "restore", ".", env=tracing).err.count("run_command: 'recorded=") == 1
    for file in Path().glob("*.jsonl"):
        os.utime(file, (1, 1))  # Git distrusts the time of a file that is as new as the index.
    status()
    assert "filter-process" not in run("git", "status", env=tracing).err


@pytest.mark.parametrize("state", ["staged", "committed", "scrubbed in the index"])
def test_what_git_holds_already(cli, repo, state):
    git("add", write("a.jsonl", LEAK))
    if state == "scrubbed in the index":
        cli("scrub", "--staged")
    if state != "staged":
        git("commit", "-qm", "Add")
    write("a.jsonl", LEAK + OTHER)
    assert cli("track", "a.jsonl").status == 0
    assert (shown(":a.jsonl"), Path("a.jsonl").read_text()) == (CLEAN, LEAK + OTHER)
    git("commit", "-qam", "More")
    assert (shown("HEAD:a.jsonl").count("SCRUBBED"), status()) == (2, "")


def test_a_flag_that_hides_new_turns_is_named(cli, repo):
    commit({"a.jsonl": CLEAN, "other": ""})
    git("update-index", "--skip-worktree", "a.jsonl", "other")
    write("a.jsonl", LEAK + OTHER)
    ((command,),) = offered(cli("track", "a.jsonl").out).values()
    run(*shlex.split(command))
    assert (status(), git("ls-files", "-t", "other")) == (" M a.jsonl\n", "S other")


@pytest.mark.skipif(sys.platform != "linux", reason="needs to see which files are open")
def test_a_writer_that_a_stash_would_cut_off_is_named(cli, repo):
    with open("a.jsonl", "a"):
        assert "before every commit" not in cli("track", "a.jsonl").out
        write(".pre-commit-config.yaml", "repos: []")
        assert "before every commit" in cli("track", "a.jsonl").out


def test_an_old_commit_with_real_blobs_shows_no_change(cli, repo):
    old = commit({"a.jsonl": LEAK})
    cli("track", "a.jsonl")
    git("commit", "-qm", "Scrub")
    git("checkout", "-q", old)
    os.utime("a.jsonl", (1, 1))
    assert (status(), Path("a.jsonl").read_text()) == ("", LEAK)
    git("checkout", "-q", "main")
    git("checkout", old, "a.jsonl")
    os.utime("a.jsonl", (2, 2))
    git("add", "a.jsonl")
    assert (status(), shown(":a.jsonl"), Path("a.jsonl").read_text()) == ("", CLEAN, LEAK)


def test_a_checkout_never_stages_a_blob(tracking):
    """Once a blob is allowed, cleaning would leave it, so it must not come back."""
    commit({"a.jsonl": LEAK})
    commit({".thoughtleaks-allow": fingerprint(BLOB), "a.jsonl": CLEAN})
    os.unlink("a.jsonl")
    assert "keeps its placeholders" in run("git", "restore", ".").err
    assert (Path("a.jsonl").read_text(), status()) == (CLEAN, "")


def test_what_cannot_be_made_clean_passes_and_the_hooks_refuse_it(tracking):
    write("a.jsonl", UNKNOWN_BINARY)
    added = run("git", "add", ".")
    assert (added.status, "cannot be scrubbed" in added.err, shown(":a.jsonl")) == (0, True, UNKNOWN_BINARY.decode())
    refused = run("git", "commit", "-m", "Add")
    assert (refused.status, leaks(added.text + refused.text, BLOB)) == (1, False)


def test_a_vault_that_cannot_be_written_stops_git_add(tracking):
    write(".git/thoughtleaks", "in the way")
    result = run("git", "add", write("a.jsonl", LEAK))
    assert (result.status, "could not be written" in result.err, git("ls-files")) == (128, True, "")


def test_a_damaged_entry_is_named_and_never_checked_out(tracking):
    commit({"a.jsonl": LEAK})
    vault = Path(Vault(".git").path)
    vault.write_bytes(vault.read_bytes().replace(BLOB[100:110].encode(), b"A" * 10))
    os.unlink("a.jsonl")
    result = run("git", "restore", ".")
    assert (result.status, "damaged" in result.err, Path("a.jsonl").read_text()) == (0, True, CLEAN)


def test_broken_settings_do_not_stop_git(tracking):
    write(".thoughtleaks.toml", "<<<<<<< HEAD\n")
    result = run("git", "add", write("a.jsonl", LEAK))
    assert (result.status, "default settings" in result.err, shown(":a.jsonl")) == (0, True, CLEAN)


def test_an_excluded_file_passes(tracking):
    commit({".thoughtleaks.toml": 'exclude = ["vendor/"]', "vendor/a.jsonl": LEAK})
    assert shown(":vendor/a.jsonl") == LEAK


def test_without_a_path_and_without_the_program(repo, monkeypatch):
    copy = shutil.copy(shutil.which("thoughtleaks"), write("../bin/thoughtleaks", ""))
    assert run(copy, "track", "*.jsonl").status == 0
    folders = os.environ["PATH"].split(os.pathsep)
    monkeypatch.setenv("PATH", os.pathsep.join(one for one in folders if not Path(one, "thoughtleaks").exists()))
    git("add", write("a.jsonl", LEAK))
    assert shown(":a.jsonl") == CLEAN
    os.unlink(copy)
    result = run("git", "add", write("b.jsonl", LEAK))
    assert (result.status, "then run `thoughtleaks track`" in result.err, git("ls-files")) == (128, True, "a.jsonl")
    assert run(sys.executable, "-m", "thoughtleaks", "track") == (0, "*.jsonl\n", "")
    git("add", "b.jsonl")


@pytest.mark.parametrize(
    ("folder", "argument", "tracked", "others"),
    [
        (".", "logs", ["logs/a", "logs/deep/b"], ["a"]),
        (".", "new/", ["new/a"], ["a"]),
        (".", "/a", ["a"], ["logs/a"]),
        ("logs", "*.json", ["logs/b.json", "logs/deep/b.json"], ["b.json"]),
        ("logs", "deep/*", ["logs/deep/b"], ["deep/b"]),
        ("logs", "../other/*", ["other/b"], ["logs/other/b"]),
        ("logs", "a", ["logs/a"], ["a"]),
        ("logs", 'my "run" [1]*', ['logs/my "run" [1]*'], ['logs/my "run" 1']),
    ],
)
def test_patterns_start_from_the_current_folder(cli, repo, folder, argument, tracked, others):
    write("logs/a", "")
    write('logs/my "run" [1]*', "")
    os.chdir(folder)
    assert cli("track", argument).status == 0
    os.chdir(repo)
    rows = git("check-attr", "-z", "filter", *tracked, *others).split("\0")
    assert rows[2::3] == ["thoughtleaks"] * len(tracked) + ["unspecified"] * len(others)
    assert (cli("track", "--undo", cli("track").out.strip()).status, attributes()) == (0, "")


@pytest.mark.parametrize("argument", ["!a", "", "../outside", "inner", "inner/*.jsonl"])
def test_a_pattern_that_git_would_not_take(cli, repo, argument):
    git("init", "-q", "inner")
    assert (cli("track", argument).status, os.path.exists(".git/info/attributes")) == (2, False)


def test_a_path_through_a_link_is_tracked_where_git_sees_it(cli, repo):
    write("real/a", "")
    os.symlink("real", "link")
    os.symlink(repo, outside := repo.parent / "outside")
    assert cli("track", "link/a", outside / "real/*.jsonl").status == 0
    assert cli("track").out == "real/a\nreal/*.jsonl\n"


def test_undo_leaves_the_blobs_the_vault_and_other_lines(cli, repo):
    write(".git/info/attributes", "*.ipynb filter=nbstripout")
    for _ in range(2):
        cli("track", "*.jsonl", "logs/")
    commit({"a.jsonl": LEAK})
    assert (cli("track", "--undo", "logs/").status, cli("track").out) == (0, "*.jsonl\n")
    assert (cli("track", "--undo", "logs/").status, cli("track", "--undo").status, cli("track").out) == (2, 0, "")
    assert (attributes(), "filter" in git("config", "--local", "--list")) == ("*.ipynb filter=nbstripout", False)
    assert (Path("a.jsonl").read_text(), vaulted()) == (LEAK, True)


@needs_lfs
@pytest.mark.parametrize("pattern", ["*.big", "data/"])
def test_no_path_is_taken_from_another_filter(cli, repo, pattern):
    track_in_lfs()
    if pattern == "data/":
        write("data/a.big", LEAK)
    result = cli("track", pattern)
    assert (result.status, "filter `lfs`" in result.err, cli("track").out) == (2, True, "")


def test_nor_is_one_that_gets_another_filter_later(tracking):
    write("secret/.gitattributes", "* filter=crypt\n")
    result = run("git", "add", write("secret/a.jsonl", "plain words"))
    assert (result.status, "filter `crypt`" in result.err, git("ls-files")) == (128, True, "")


@pytest.mark.parametrize("hooks", ["plain", "pre-commit", "prek"])
def test_living_with_a_growing_transcript(cli, install, hooks):
    if hooks != "plain":
        install("thoughtleaks", "thoughtleaks-push", runner=hooks)
    commit({"notes": ""})
    remote = add_remote()
    assert cli("track", "*.jsonl").status == 0
    git("push", "-qu", "origin", "main")
    git("clone", "-q", remote, "../teammate")
    blobs = [blob(length=1200, seed=turn) for turn in range(22)]
    turns = iter(map(transcript, blobs))

    def take_a_turn():
        with open("session.jsonl", "a") as session:
            session.write(next(turns))
        os.utime("session.jsonl", (1, 1))  # Git filters a file that is as new as the index again for every command.

    for number in range(20):
        take_a_turn()
        git("add", "session.jsonl")
        if number == 3:  # The agent is quicker than the commit, so that pre-commit has something to stash.
            take_a_turn()
        git("commit", "-qm", f"Turn {number}")
        if number == 5:
            take_a_turn()
            git("stash", "-q")
            git("switch", "-qc", "side", "HEAD~3")
            git("switch", "-q", "main")
            git("stash", "pop", "-q")
        if number in (9, 19):
            git("-C", "../teammate", "pull", "-q")
            write("../teammate/notes", str(number))
            git("-C", "../teammate", "commit", "-qam", "Notes")
            git("-C", "../teammate", "push", "-q")
            git("pull", "-q", "--rebase")
            git("push", "-q")
    assert (Path("session.jsonl").read_text(), status()) == ("".join(map(transcript, blobs)), "")
    git("-C", "../teammate", "pull", "-q")
    theirs = Path("../teammate/session.jsonl").read_text()
    assert theirs == "".join(transcript(placeholder(value)) for value in blobs)
    stored = all_objects() + all_objects(remote)
    assert not any(value[20:60] in stored for value in blobs)
    assert sum(file.stat().st_size for file in Path(".git/thoughtleaks").rglob("*") if file.is_file()) < 2 * 22 * 1200
