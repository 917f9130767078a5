"""`scrub --staged`, by hand and as a plain git hook."""

import os
import shutil
import sys
from pathlib import Path

import pytest
from conftest import commit, git, posix, run, write
from make import blob, transcript
from scrubbing import CLEAN, LEAK, UNKNOWN_BINARY, contents, vaulted

from thoughtleaks import parallel
from thoughtleaks.rewrite import staging

LATER = "a later line\n"


def stage_files(files):
    for name, content in files.items():
        write(name, content)
    git("add", ".")


def shown(name):
    return run("git", "show", name).out


def test_only_the_index_changes_even_if_the_file_has_grown(cli, repo):
    commit({"old": LEAK})
    stage_files({"a": LEAK, "b": "hello"})
    before = os.stat(write("a", LEAK + LATER))
    assert (cli("scrub", "--staged", "--dry-run").status, shown(":a")) == (0, LEAK)
    result = cli("scrub", "--staged")
    assert (result.status, result.out.splitlines()[0]) == (0, "a: replaced 1 blob")
    assert (shown(":a"), shown(":old"), contents()["a"], vaulted()) == (CLEAN, LEAK, LEAK + LATER, True)
    assert (os.stat("a").st_ino, os.stat("a").st_mtime_ns) == (before.st_ino, before.st_mtime_ns)
    assert (cli("scan", "--staged").status, cli("scrub", "--staged").out) == (0, "Nothing to replace in 2 files.\n")


@pytest.mark.parametrize("method", ["spawn", parallel.START_METHOD])
def test_in_parallel(cli, repo, monkeypatch, method):
    monkeypatch.setattr(parallel, "_LARGE_JOB", 1000)
    monkeypatch.setattr(parallel, "START_METHOD", method)
    names = [f"{number:02}" for number in range(20)]
    stage_files({**dict.fromkeys(names, LEAK), "binary": UNKNOWN_BINARY})
    os.unlink(names[7])
    result = cli("scrub", "--staged", "--jobs", 2)
    assert (result.status, result.out.count("replaced 1 blob"), "binary" in result.err) == (2, 20, True)
    assert ({shown(f":{name}") for name in names}, vaulted()) == ({CLEAN}, True)


@pytest.mark.parametrize("on_disk", [None, "something else"])
def test_content_that_only_the_index_has_is_kept(cli, repo, on_disk):
    stage_files({"a": LEAK})
    write("a", on_disk) if on_disk else os.unlink("a")
    assert cli("scrub", "--staged").status == 0
    assert (shown(":a"), vaulted()) == (CLEAN, True)


@posix
def test_from_a_subfolder_with_modes_and_odd_names(cli, repo):
    names = ["top", "sub/it's *\n", "sub/run.sh", "sub/skipped"]
    stage_files(dict.fromkeys([*names, "sub/other", "sub/excluded"], LEAK))
    git("update-index", "--chmod=+x", "sub/run.sh")
    git("update-index", "--skip-worktree", "sub/skipped")
    os.chdir("sub")
    assert cli("scrub", "--staged", *(f"../{name}" for name in names)).status == 0
    assert ([shown(f":{name}") for name in names], shown(":sub/other")) == ([CLEAN] * 4, LEAK)
    assert (git("ls-files", "-s", "run.sh")[:6], git("ls-files", "-t", "skipped")) == ("100755", "S skipped")
    assert cli("scrub", "--staged", "--exclude", "excluded").status == 0
    assert (shown(":sub/other"), shown(":sub/excluded")) == (CLEAN, LEAK)
    assert cli("scrub", "--staged", "untracked").status == 2


def test_a_file_outside_the_cone_of_a_sparse_index(cli, repo):
    commit({"near/a": "", "far/a": ""})
    git("checkout", "-qb", "other")
    commit({"far/a": LEAK, "far/deep/b": LEAK})
    git("checkout", "-q", "main")
    git("sparse-checkout", "set", "--cone", "--sparse-index", "near")
    git("merge", "--no-commit", "--no-ff", "other")
    assert "Replaced 2 blobs" in cli("scrub", "--staged").out
    git("commit", "-qm", "Merge")
    assert (shown("HEAD:far/a"), shown("HEAD:far/deep/b"), git("status", "--porcelain")) == (CLEAN, CLEAN, "")
    checked = run("git", "-c", "advice.sparseIndexExpanded=false", "fsck", "--no-dangling", "--no-progress")
    assert (checked, os.path.exists("far")) == ((0, "", ""), False)


@pytest.mark.skipif(sys.platform != "linux", reason="needs to see which files are open")
@pytest.mark.parametrize("config", [".pre-commit-config.yaml", "prek.toml"])
def test_a_writer_that_a_stash_would_cut_off_is_sent_to_track(cli, repo, config):
    commit({config: ""})
    stage_files({"a": LEAK})
    with open("a", "a"):
        result = cli("scrub", "--staged")
    assert (result.status, "thoughtleaks track" in result.err, git("ls-files", "-t", "a")) == (2, True, "H a")
    assert (cli("scrub", "--staged").status, shown(":a"), git("ls-files", "-t", "a")) == (0, CLEAN, "H a")


def test_an_intent_to_add_stays_one(cli, repo):
    commit()
    write("a", LEAK)
    git("add", "-N", "a")
    assert (cli("scrub", "--staged").status, cli("scrub", "--staged", "a").status) == (0, 0)
    assert run("git", "status", "--porcelain").out == " A a\n"


@pytest.mark.parametrize("paths", [[], ["."]])
def test_a_conflict_is_an_error_and_stays_one(cli, repo, paths):
    commit({"a": "base\n"})
    git("checkout", "-qb", "other")
    commit({"a": LEAK, "b": LEAK})
    git("checkout", "-q", "main")
    commit({"a": transcript(blob(seed=1))})
    run("git", "merge", "other")
    before = git("ls-files", "-u")
    result = cli("scrub", "--staged", *paths)
    assert (result.status, "a: error: has a merge conflict" in result.err) == (2, True)
    assert (git("ls-files", "-u"), shown(":b")) == (before, CLEAN)


def test_what_cannot_be_made_clean_stays_and_the_rest_is_done(cli, repo):
    stage_files({"a.bin": UNKNOWN_BINARY, "b": LEAK})
    assert (cli("scrub", "--staged").status, shown(":a.bin"), shown(":b")) == (2, UNKNOWN_BINARY.decode(), CLEAN)


def test_a_file_that_is_staged_anew_meanwhile_is_left(cli, repo, monkeypatch):
    stage_files({"a": LEAK})
    exchange = staging.exchange
    monkeypatch.setattr(staging, "exchange", lambda *given: stage_files({"a": LEAK + LATER}) or exchange(*given))
    assert (cli("scrub", "--staged").status, shown(":a")) == (2, LEAK + LATER)


@pytest.mark.skipif(not shutil.which("git-lfs"), reason="needs Git LFS")
def test_a_file_in_lfs_gets_a_new_pointer(cli, repo):
    git("lfs", "install", "--local", "--skip-repo")
    stage_files({".gitattributes": "a filter=lfs -text\n", "a": LEAK * 9})
    assert cli("scrub", "--staged").status == 0
    assert (shown(":a")[:8], contents()["a"]) == ("version ", LEAK * 9)
    assert run("git", "cat-file", "--filters", ":a").out == CLEAN * 9
    git("add", "a")
    assert (cli("scrub", "a").status, contents()["a"], vaulted()) == (1, CLEAN * 9, True)


@posix
@pytest.mark.parametrize("how", [[], ["-a"], ["a"], ["-i", "a"]], ids=" ".join)
@pytest.mark.parametrize("linked", [False, True])
def test_as_a_plain_hook_it_lets_each_commit_through(repo, how, linked):
    commit({"a": "", "b": ""})
    write(".git/hooks/pre-commit", "#!/bin/sh\nexec thoughtleaks scrub --staged\n").chmod(0o755)
    if linked:
        git("worktree", "add", "-q", "../linked")
        os.chdir("../linked")
    with open("a", "w", buffering=1) as writer:
        for turn in (1, 2):
            writer.write(LEAK)
            if not how:
                git("add", "a")
            git("commit", "-m", "Change", *how)
            assert (shown("HEAD:a"), shown(":a")) == (CLEAN * turn, CLEAN * turn)
        write("b", "other work")
        assert run("git", "commit", "-qm", "Other", "b") == (0, "", "")
        writer.write(LATER)
    assert (Path("a").read_text(), shown("HEAD:a")) == (LEAK * 2 + LATER, CLEAN * 2)


@pytest.mark.skipif(not os.path.exists("/proc/self/stat"), reason="needs to see a process's ancestors")
def test_only_the_stash_of_the_calling_pre_commit_counts(cli, repo, monkeypatch):
    monkeypatch.setenv("PRE_COMMIT", "1")
    monkeypatch.setenv("PRE_COMMIT_HOME", "../cache")
    stage_files({"a": LEAK})
    patch = write(f"../cache/patch1-{os.getppid()}", "")
    assert (cli("scrub", "--staged").status, shown(":a")) == (2, LEAK)
    patch.rename(f"../cache/patch1-{os.getpid()}")  # A process that runs, and is no ancestor.
    assert (cli("scrub", "--staged").status, shown(":a")) == (0, CLEAN)
