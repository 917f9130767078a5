"""A file that is scrubbed in place stays the same file, and loses nothing, whatever happens meanwhile."""

import errno
import os
import sys
from pathlib import Path

import pytest
from conftest import git, posix, run, write
from make import transcript
from scrubbing import BLOB, CLEAN, LEAK, contents, vaulted

from thoughtleaks.rewrite import call, in_place
from thoughtleaks.sources import in_use

pytestmark = posix
linux = pytest.mark.skipif(sys.platform != "linux", reason="needs leases or extended attributes")
LATER = "a later line\n"


def append(text=LATER):
    with open("a", "a") as file:
        file.write(text)


@pytest.fixture
def meanwhile(monkeypatch):
    """Runs an action once, just before a step of the scrub."""

    def before(module, name, action):
        step = getattr(module, name)

        def stepped(*arguments, **options):
            monkeypatch.setattr(module, name, step)
            action()
            return step(*arguments, **options)

        monkeypatch.setattr(module, name, stepped)

    return before


@pytest.mark.parametrize("mode", ["a", "w"])
def test_an_open_writer_keeps_its_later_lines(cli, mode):
    with open("a", mode, buffering=1) as writer:
        writer.write(LEAK)
        assert cli("scrub", "--force", "a").status == 1
        writer.write(LATER)
    assert contents() == {"a": CLEAN + LATER}


@pytest.mark.parametrize("teller", [pytest.param("lease", marks=linux), "lsof"])
@pytest.mark.parametrize("mode", ["a", "w"])
def test_the_length_does_not_change_under_a_writer(cli, monkeypatch, mode, teller):
    if teller == "lsof":
        if run("sh", "-c", "command -v lsof").status:
            pytest.skip("needs lsof")
        monkeypatch.setattr(in_use, "_asked_of_the_kernel", lambda *_, **__: None)
    with open("a", mode, buffering=1) as writer:
        writer.write(LEAK)
        assert "a program is writing to it" in cli("scrub", "--force", "--remove", "a").err
        writer.write(LATER)
    with open("a"):
        assert cli("scrub", "--force", "--remove", "a").status == 1
    assert contents() == {"a": transcript("") + LATER}


@linux
def test_a_blob_that_is_still_being_written_is_left(cli):
    cut = LEAK.index(BLOB) + 300
    with open("a", "ab", buffering=0) as writer:
        writer.write(LEAK[:cut].encode())
        assert cli("scrub", "--force", "a").status == 2
        writer.write(LEAK[cut:].encode())
    assert contents() == {"a": LEAK}


STEPS = [(call, "blobs_in"), (call, "scrubbed"), (in_place, "rewrite")]


@pytest.mark.parametrize(("module", "step"), [*STEPS, (in_place, "_overwrite")])
@pytest.mark.parametrize("filler", ["", "The apples are counted.\n" * 100_000], ids=["small", "large"])
def test_lines_that_are_appended_meanwhile_survive(cli, meanwhile, module, step, filler):
    write("a", LEAK + filler)
    meanwhile(module, step, append)
    result = cli("scrub", "--force", "a")
    assert (result.status, contents() == {"a": CLEAN + filler + LATER}) == (1, True)
    assert "lines were added meanwhile" in result.out


@pytest.mark.parametrize(("module", "step"), [*STEPS, (os, "fsync"), (os, "replace")])
def test_appended_lines_also_survive_when_the_length_would_change(cli, meanwhile, module, step):
    write("a", LEAK)
    meanwhile(module, step, append)
    status = cli("scrub", "--force", "--remove", "a").status
    assert (status, contents()) in [(2, {"a": LEAK + LATER}), (1, {"a": transcript("") + LATER})]


@linux
def test_a_writer_that_starts_meanwhile_keeps_its_lines(cli, meanwhile):
    write("a", LEAK)
    writers = []
    meanwhile(in_place, "_overwrite", lambda: writers.append(open("a", "a")))  # noqa: SIM115
    assert cli("scrub", "--force", "a").status == 1
    with writers[0] as writer:
        writer.write(LATER)
    assert contents() == {"a": CLEAN + LATER}


@pytest.mark.parametrize("arguments", [["--force"], ["--output", "out"]])
def test_a_file_that_is_edited_meanwhile_is_left(cli, meanwhile, arguments):
    write("a", LEAK)
    meanwhile(call, "scrubbed", lambda: write("a", LEAK.replace("apples", "pears!")))
    assert "changed while" in cli("scrub", *arguments, "a").err
    assert contents() == {"a": LEAK.replace("apples", "pears!")}


def test_other_hard_links_are_mentioned(cli):
    os.link(write("a", LEAK), "b")
    assert "a: 1 other hard link changed with it" in cli("scrub", "--force", "a", "b").out
    assert contents() == {"a": CLEAN, "b": CLEAN}


def test_a_read_only_file_is_replaced_and_its_links_are_not(cli):
    os.link(write("a", LEAK), "cache")
    os.chmod("a", 0o444)
    assert "a: 1 other hard link did not get the change" in cli("scrub", "--force", "a").out
    assert (contents(), os.stat("a").st_mode & 0o777) == ({"a": CLEAN, "cache": LEAK}, 0o444)


def fail(number):
    def failing(*_):
        raise OSError(number, os.strerror(number))

    return failing


@linux
@pytest.mark.parametrize(("removing", "result"), [([], CLEAN), (["--remove"], transcript(""))], ids=["same", "new"])
def test_extended_attributes_stay(cli, removing, result):
    try:
        os.setxattr(write("a", LEAK), "user.origin", b"run 7")
    except OSError:
        pytest.skip("this file system has no extended attributes")
    inode = os.stat("a").st_ino
    assert (cli("scrub", "--force", *removing, "a").status, contents()) == (1, {"a": result})
    assert (os.getxattr("a", "user.origin"), os.stat("a").st_ino == inode) == (b"run 7", not removing)


@pytest.mark.parametrize(("step", "number"), [("fsync", errno.ENOSPC), ("replace", errno.EROFS)])
def test_a_failed_write_leaves_only_the_original(cli, monkeypatch, step, number):
    write("a", LEAK)
    monkeypatch.setattr(os, step, fail(number))
    assert (cli("scrub", "--force", "--remove", "a").status, contents()) == (2, {"a": LEAK})


def test_the_vault_has_a_blob_before_it_is_overwritten(cli, repo, monkeypatch):
    git("add", write("a", LEAK))
    monkeypatch.setattr(in_place, "_overwrite", fail(errno.ENOSPC))
    assert (cli("scrub", "a").status, contents(), vaulted()) == (2, {"a": LEAK}, True)


KILLED = """
import os, sys
from thoughtleaks.cli import main
left = int(sys.argv.pop())
def count(event, _):
    global left
    if event in ("open", "os.link", "os.rename", "os.remove") and any(".tmp" in name for name in os.listdir()):
        left -= 1
        if not left:
            os.kill(os.getpid(), 9)
sys.addaudithook(count)
main()
"""


def test_a_kill_at_any_step_leaves_the_file_whole():
    seen, step, status = set(), 0, -9
    while status == -9:
        step += 1
        folder = write(f"{step}/a", LEAK).parent
        status = run(sys.executable, "-c", KILLED, "scrub", "--force", "--remove", "a", step, cwd=folder).status
        seen.add((status, Path(folder, "a").read_text()))
    assert seen - {(-9, transcript(""))} == {(-9, LEAK), (0, transcript(""))}
