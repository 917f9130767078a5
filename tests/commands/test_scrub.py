import base64
import errno
import json
import os
import stat
import sys
from pathlib import Path

import pytest
from conftest import commit, git, posix, run, write
from make import CONTAINERS, blob, fingerprint, php, placeholder, transcript
from make import run as opaque

from thoughtleaks import ThoughtleaksError, scrub_bytes
from thoughtleaks.commands import work
from thoughtleaks.scrubber import edits

BLOB = blob()
LEAK, CLEAN = transcript(BLOB), transcript(placeholder(BLOB))


def contents():
    return {
        path.as_posix(): path.read_bytes().decode("latin-1")
        for path in Path().rglob("*")
        if path.is_file() and ".git" not in path.parts
    }


@pytest.mark.parametrize("length", [52, 139, 448, 5000])
def test_the_placeholder_is_base64_for_ascii(length):
    value = blob("OPENAI", length)
    stand_in = json.loads(scrub_bytes(json.dumps({"thoughtSignature": value}).encode()))["thoughtSignature"]
    assert (stand_in, len(stand_in)) == (placeholder(value), length)
    assert base64.b64decode(stand_in + "=" * (-length % 4), validate=True).isascii()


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
    assert cli("scrub", ".").status == 0


def test_in_parallel(cli, repo, monkeypatch):
    monkeypatch.setattr(work, "_LARGE_JOB", 1000)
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
    assert (cli("scrub", "--force", "a").status, contents()["a"]) == (1, CLEAN)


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


def test_as_a_filter(cli):
    result = cli("scrub", "-", stdin=(LEAK + opaque(300)).encode())
    assert (result.status, result.out) == (0, CLEAN + opaque(300))
    assert "bare-blob" in result.err
    assert cli("scrub", "-", stdin=CONTAINERS["sqlite"][1](LEAK.encode()))[:2] == (2, "")
    assert cli("scrub", "-", "a").status == 2


def test_what_cannot_be_made_clean_stays_and_the_rest_is_done(cli):
    write("a.db", CONTAINERS["sqlite"][1](LEAK.encode()))
    write("b", LEAK)
    before = contents()
    result = cli("scrub", "--force", ".")
    assert (result.status, contents()) == (2, {**before, "b": CLEAN})
    assert result.err.startswith("a.db: error: cannot be scrubbed")


def test_the_result_is_scanned_before_it_is_kept(monkeypatch):
    monkeypatch.setattr(edits, "rewritten", lambda data, blobs: data)
    with pytest.raises(ThoughtleaksError, match="still there"):
        scrub_bytes(LEAK.encode())


def test_binary_data_keeps_its_lengths_or_is_left():
    with pytest.raises(ThoughtleaksError, match="length of a value would change"):
        scrub_bytes(b"\0" + php(LEAK).encode())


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


@pytest.mark.parametrize(
    ("call", "error"),
    [
        ("fsync", OSError(errno.ENOSPC, "No space")),
        ("replace", OSError(errno.EROFS, "Read-only")),
        ("fsync", KeyboardInterrupt),
    ],
)
def test_a_failed_write_leaves_only_the_original(cli, monkeypatch, call, error):
    def fail(*_):
        raise error

    write("a", LEAK)
    monkeypatch.setattr(os, call, fail)
    assert (cli("scrub", "--force", "a").status in (2, 130), contents()) == (True, {"a": LEAK})


def test_a_file_that_changes_meanwhile_is_left(cli, monkeypatch):
    write("a", LEAK)
    monkeypatch.setattr(os, "fsync", lambda _: write("a", LEAK + "more\n"))
    assert "changed while" in cli("scrub", "--force", "a").err
    assert contents() == {"a": LEAK + "more\n"}


@posix
def test_a_kill_in_mid_write_leaves_no_copy_of_the_blob():
    write("a", LEAK)
    script = "import os; os.fsync = lambda _: os.kill(os.getpid(), 9); from thoughtleaks.cli import main; main()"
    assert run(sys.executable, "-c", script, "scrub", "--force", "a").status == -9
    (stray,) = set(contents()) - {"a"}
    assert (contents(), stat.S_IMODE(os.stat(stray).st_mode)) == ({"a": LEAK, stray: CLEAN}, 0o600)
