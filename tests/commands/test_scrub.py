import gzip
import json
import os
import sys
from pathlib import Path

import pytest
from conftest import commit, git, posix, run, write
from make import blob, fingerprint, leaks, placeholder, thinking, transcript
from make import run as opaque
from scrubbing import BLOB, CLEAN, LEAK, UNKNOWN_BINARY, contents, vaulted

from thoughtleaks import parallel, progress
from thoughtleaks.rewrite.vault import Vault


def test_in_place(cli, repo):
    other = transcript(blob(seed=1))
    commit(
        {"a": LEAK.replace("\n", "\r\n") + other, "low": opaque(300), ".thoughtleaks-allow": fingerprint(blob(seed=1))}
    )
    os.chmod("a", 0o751)
    before, mode = contents(), os.stat("a").st_mode
    assert (cli("scrub", "--dry-run", ".").status, contents()) == (1, before)
    result = cli("scrub", ".", "a")
    assert (result.status, result.out.splitlines()[0]) == (1, "a: replaced 1 blob")
    assert "low:1:1: bare-blob" in result.out
    assert (contents(), os.stat("a").st_mode) == ({**before, "a": CLEAN.replace("\n", "\r\n") + other}, mode)
    assert (cli("scrub", ".").status, vaulted()) == (0, True)


def test_in_parallel(cli, repo, monkeypatch):
    monkeypatch.setattr(parallel, "_LARGE_JOB", 1000)
    commit({str(number): LEAK for number in range(20)})
    assert (cli("scrub", "--jobs", 2, ".").status, set(contents().values())) == (1, {CLEAN})


@pytest.mark.parametrize("state", ["no repository", "untracked", "edited", "hidden edit", "filtered"])
def test_what_git_cannot_restore_needs_force(cli, state):
    if state != "no repository":
        git("init", "-q")
    if state == "filtered":
        git("config", "filter.scrub.clean", "thoughtleaks scrub -")
        commit({".gitattributes": "a filter=scrub", "a": LEAK})
    elif "edit" in state:
        commit({"a": LEAK.replace("apples", "pears!")})
        git("update-index", "--assume-unchanged" if state == "hidden edit" else "--refresh", "a")
    write("a", LEAK)
    result = cli("scrub", "a")
    assert (result.status, contents()["a"]) == (2, LEAK)
    assert "--force" in result.err
    assert (cli("scrub", "--force", "a").status, contents()["a"], vaulted()) == (1, CLEAN, False)


@pytest.mark.parametrize("setting", ["true", "input"])
def test_converted_line_ends_match_the_index(cli, repo, setting):
    git("config", "core.autocrlf", setting)
    commit({"a": LEAK.replace("\n", "\r\n")})
    assert (cli("scrub", "a").status, contents()["a"]) == (1, CLEAN.replace("\n", "\r\n"))


def test_output_makes_a_whole_copy(cli):
    write("logs/a", LEAK)
    write("logs/b", "hello")
    write("../elsewhere/c", LEAK)
    for _ in range(2):
        assert cli("scrub", "--output", "out", ".", "../elsewhere").status == 0
    copies = {"out/logs/a": CLEAN, "out/logs/b": "hello", "out/elsewhere/c": CLEAN}
    assert contents() == {"logs/a": LEAK, "logs/b": "hello", **copies}


def test_output_never_overwrites_an_input(cli):
    write("a", LEAK)
    write("../one/b", LEAK)
    write("../two/b", "other")
    assert (cli("scrub", "--output", ".", "a").status, cli("scrub", "--output", ".", ".").status) == (2, 2)
    assert cli("scrub", "--output", "out", "../one/b", "../two/b").status == 2
    assert contents() == {"a": LEAK, "out/b": CLEAN}


def test_as_a_filter(cli, repo):
    assert (cli("scrub", "-", stdin=LEAK.encode()), vaulted()) == ((0, CLEAN, ""), False)
    assert cli("scrub", "-", stdin=UNKNOWN_BINARY)[:2] == (2, "")
    assert cli("scrub", "-", "a").status == 2


@pytest.mark.parametrize("removing", [[], ["--remove"]])
def test_output_succeeds_only_if_its_scan_would(cli, removing):
    """The end of a transcript, as `tail -c` gives it, starts in the middle of a blob."""
    other = blob(length=900, seed=1)
    tail = (transcript(other) + LEAK)[-1250:].encode()
    write("a", tail)
    result = cli("scrub", *removing, "-", stdin=tail)
    assert (result.status, result.out, "bare-blob" in result.err, leaks(result.err, other)) == (1, "", True, False)
    assert cli("scrub", *removing, "--output", "out", "a").status == cli("scan", "out").status == 1
    result = cli("scrub", *removing, "--all", "-", stdin=tail)
    assert (result.status, leaks(result.out, other), leaks(result.out, BLOB)) == (0, False, False)
    assert cli("scrub", *removing, "--all", "--output", "out", "a").status == cli("scan", "out").status == 0


def test_a_dash_as_output_is_standard_output(cli):
    write("logs/a", LEAK)
    assert cli("scrub", "logs/a", "--output", "-") == (0, CLEAN, "")
    assert (cli("scrub", "logs", "--output", "-")[:2], contents()) == ((2, ""), {"logs/a": LEAK})


@posix
def test_a_copy_that_lacks_the_data_behind_links_is_an_error(cli):
    write("store/1234", LEAK)
    os.mkdir("snapshot")
    os.symlink("../store/1234", "snapshot/train.jsonl")
    result = cli("scrub", "--output", "out", "snapshot")
    assert (result.status, "snapshot/train.jsonl: error: not copied" in result.err) == (2, True)
    assert cli("scrub", "--output", "out", "snapshot/train.jsonl").status == 0
    assert Path("out/snapshot/train.jsonl").read_text() == CLEAN


def test_what_git_ignores_is_counted(cli, repo):
    write(".gitignore", "*.jsonl\n")
    write("data/a.jsonl", LEAK)
    assert "Passed over 1 path that git ignores" in cli("scrub", "--output", "out", "data").out


def test_a_name_that_holds_a_blob_is_not_copied(cli):
    signature = blob("GEMINI", 160).replace("/", "_")
    write(f"data/call_1__thought__{signature}.json", "")
    result = cli("scrub", "--output", "out", "data")
    assert (result.status, os.path.exists("out"), leaks(result.text, signature)) == (2, False, False)


def test_what_cannot_be_made_clean_stays_and_the_rest_is_done(cli):
    write("a.bin", UNKNOWN_BINARY)
    write("b", LEAK)
    before = contents()
    result = cli("scrub", "--force", ".")
    assert (result.status, contents()) == (2, {**before, "b": CLEAN})
    assert result.err.startswith("a.bin: error: ")


@posix
def test_no_link_is_written_through(cli):
    write("../real/a", LEAK)
    write("sub/b", LEAK)
    os.symlink("../real/a", "file")
    os.symlink("../real", "folder")
    os.mkdir("out")
    os.symlink("../../real", "out/sub")
    for arguments in (["file"], ["folder/a"], ["--output", "out", "sub/b"], ["--dry-run", "file"], ["/dev/null"]):
        assert cli("scrub", "--force", *arguments).status == 2
    assert (os.listdir("../real"), Path("file").read_text(), Path("file").is_symlink()) == (["a"], LEAK, True)


def test_a_growing_transcript_comes_back_whole_after_many_scrubs(cli, repo):
    turns = [transcript(blob(seed=seed)) for seed in range(3)]
    for turn in turns:
        with open("a", "a", newline="") as file:
            file.write(turn)
        git("add", "a")
        assert cli("scrub", "a").status == 1
    git("add", "a")
    git("gc", "-q", "--prune=now")
    assert (cli("restore", "--dry-run", "a").status, contents()["a"].count("SCRUBBED")) == (0, 3)
    result = cli("restore", ".")
    assert (result.status, result.out.splitlines()[0], contents()["a"]) == (0, "a: restored 3 blobs", "".join(turns))
    assert cli("restore", "a") == (0, "Nothing to restore in 1 file.\n", "")


def test_restore_leaves_and_counts_what_the_vault_lacks(cli, repo):
    foreign = transcript(placeholder(blob(seed=1)))
    commit({"a": LEAK + foreign})
    cli("scrub", "a")
    result = cli("restore", "a")
    assert (result.status, contents()["a"], "a: left 1 placeholder" in result.out) == (0, LEAK + foreign, True)


def test_restore_names_a_damaged_entry_and_leaves_the_file(cli, repo):
    commit({"a": LEAK})
    cli("scrub", "a")
    vault = Path(Vault(".git").path)
    vault.write_bytes(vault.read_bytes().replace(BLOB[100:110].encode(), b"A" * 10))
    result = cli("restore", "a")
    assert (result.status, "damaged" in result.err, contents()["a"]) == (2, True, CLEAN)
    assert not leaks(result.text, BLOB)


def test_a_file_outside_the_repository_is_restored_from_its_vault(cli, repo):
    commit({"a": LEAK})
    cli("scrub", "a")
    copy = write("../agent/a", CLEAN)
    assert (cli("restore", copy).status, copy.read_text()) == (0, LEAK)
    os.chdir("../agent")
    assert "no vault" in cli("restore", "a").err


def test_the_vault_outlives_a_work_tree(cli, repo):
    commit()
    git("worktree", "add", "-q", "../linked")
    write("../linked/a", LEAK)
    git("-C", "../linked", "add", "a")
    assert (cli("scrub", "--dry-run", "../linked/a").status, vaulted()) == (1, False)
    assert cli("scrub", "../linked/a").status == 1
    git("worktree", "remove", "--force", "../linked")
    assert vaulted()


def test_a_file_is_left_if_its_blobs_cannot_be_kept(cli, repo):
    write("a", LEAK)
    git("add", "a")
    write(".git/thoughtleaks", "in the way")
    result = cli("scrub", "a")
    assert (result.status, "could not be written" in result.err, contents()) == (2, True, {"a": LEAK})


def test_remove_needs_the_content_committed(cli, repo):
    write("a", LEAK)
    git("add", "a")
    result = cli("scrub", "--remove", "a")
    assert (result.status, "cannot be undone" in result.err, contents()) == (2, True, {"a": LEAK})


def test_nothing_in_a_git_directory_is_rewritten_or_advised(cli, repo):
    git("init", "-q", "--bare", "bare")
    write("a", LEAK)
    for path in (".git/COMMIT_EDITMSG", "bare/description"):
        write(path, LEAK)
        assert (cli("scrub", "--force", path).status, Path(path).read_text()) == (2, LEAK)
        assert (cli("scan", path).status, "thoughtleaks scrub" in cli("scan", path).out) == (1, False)
    assert (cli("scrub", "--output", "bare", "a").status, os.path.exists("bare/a")) == (2, False)


def test_output_copies_nothing_that_was_not_inspected(cli):
    write("data/a", LEAK)
    write("data/cut.gz", gzip.compress(b"hello" * 1000)[:-12])
    git("init", "-q", "--bare", "data/bare")
    result = cli("scrub", "--output", "out", "data")
    assert (result.status, os.listdir("out/data"), result.err.count("not copied")) == (2, ["a"], 2)


@pytest.mark.parametrize("arguments", [["--staged", "--output", "out"], ["--staged", "-"], ["--output", "", "a"]])
def test_options_that_do_not_go_together(cli, repo, arguments):
    write("a", LEAK)
    git("add", "a")
    assert (cli("scrub", *arguments).status, contents()) == (2, {"a": LEAK})


def test_remove_leaves_empty_values(cli, repo):
    commit({"a": LEAK, "b": LEAK})
    empty = transcript("")
    assert cli("scrub", "--remove", "-", stdin=LEAK.encode()).out == empty
    assert cli("scrub", "--remove", "--output", "out", "a").status == 0
    assert cli("scrub", "--remove", "--staged", "b").status == 0
    assert cli("scrub", "--remove", "a").out.startswith("a: removed 1 blob\n")
    assert (contents(), git("show", ":b")) == ({"a": empty, "b": LEAK, "out/a": empty}, empty.strip())


def test_source_files_are_named_apart(cli, repo):
    commit({"a.jsonl": LEAK, "src/client.py": f"HISTORY = [{json.dumps(thinking(BLOB))}]\n"})
    assert "Source code is among them: src/client.py.\nIf that code sends" in cli("scrub", ".").out


PEAK = (
    "from thoughtleaks.cli import main; main(); print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
)


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak memory from /proc")
def test_memory_does_not_grow_with_the_file():
    megabyte, peaks = json.dumps({"text": "The apples are counted. " * 42_000}) + "\n", []
    for size, arguments, result in ((80, ["--output", "out"], "out/a"), (180, ["--force"], "a")):
        with open("a", "w") as file:
            file.writelines([LEAK, megabyte] * size)
        peaks.append(int(run(sys.executable, "-c", PEAK, "scrub", *arguments, "a").out.split()[-1]) / 1024)
        with open(result) as file:
            assert [line for line in file if line != megabyte] == [CLEAN] * size
        os.unlink(result)
    assert abs(peaks[1] - peaks[0]) < 60


def test_one_large_file_has_a_progress_bar(cli, monkeypatch):
    monkeypatch.setattr(progress, "_PATIENCE", -1)
    monkeypatch.setattr(progress, "_has_a_terminal", lambda: True)
    monkeypatch.setattr("thoughtleaks.parallel.LARGE_FILE", 1)
    write("a", LEAK + "The apples are counted.\n" * 100_000)
    assert "%|" in cli("scrub", "--force", "a").err
