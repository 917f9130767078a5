import os

import pytest
from conftest import commit, git, posix, run, write
from make import blob, fingerprint, leaks, transcript
from make import run as opaque
from scrubbing import BLOB, LEAK, UNKNOWN_BINARY, offered

from thoughtleaks import ThoughtleaksError
from thoughtleaks.commands import advice
from thoughtleaks.rewrite import on_disk


def test_the_text_report(cli, repo):
    commit({"a.jsonl": LEAK * 5, "b.txt": opaque(300)})
    column, described = LEAK.index(BLOB) + 1, f"(field signature, length 448, fingerprint {fingerprint(BLOB)})"
    bare = fingerprint(opaque(300))
    assert cli("scan").out.splitlines() == [
        *(
            f"a.jsonl:{line}:{column}: thinking-signature signature of a thinking block {described}"
            for line in (1, 2, 3)
        ),
        "a.jsonl: and 2 more",
        f"b.txt:1:1: bare-blob opaque run that nothing accounts for (length 300, fingerprint {bare})",
        "",
        "6 findings in 2 files; 2 files scanned.",
        "A finding is not proof of a secret: it cannot be reviewed, and may hold one.",
        "",
        "To replace the blobs by placeholders:",
        "  thoughtleaks scrub a.jsonl",
        "To accept made-up values, but never as a way past a real blob:",
        "  thoughtleaks allow " + " ".join(sorted(map(fingerprint, (BLOB, opaque(300))))),
    ]


@posix
@pytest.mark.parametrize("start", ["", "-", ":"])
def test_advice_withholds_a_blob_in_a_name(cli, start):
    short = blob("GEMINI", 160).replace("/", "_")
    write(f"{start}call_1__thought__{short}.json", LEAK)
    result = cli("scan", ".")
    assert "its name holds a blob" in result.out
    assert not leaks(result.text, short)


@posix
@pytest.mark.parametrize("how", ["scrub", "allow"])
@pytest.mark.parametrize("count", [1, 50])
@pytest.mark.parametrize("place", ["by hand", "plain hook", "pre-commit"])
def test_the_offered_commands_work_when_pasted(cli, repo, monkeypatch, how, count, place):
    names = ["-h", "it's $(touch pwned) *", "new\nline", ":x", "0123456789abcdef", *map(str, range(count))]
    for seed, name in enumerate(names):
        write(name, transcript(blob(seed=seed)))
    git("add", ".")
    write("0", transcript(blob(seed=-1)))
    write(".gitignore", "0")
    arguments = ["--staged"] if place == "plain hook" else ["."]
    for _ in range(2):  # The advice names only so many files, and then says to scan again.
        with monkeypatch.context() as patch:
            patch.setenv("PRE_COMMIT", "1" * (place == "pre-commit"))
            groups = offered(cli("scan", *arguments).out)
        for command in (command for group in groups.values() for command in group):
            if (" allow " in command) == (how == "allow"):
                result = run("bash", "-c", command)
                assert (result.status < 2, result.err) == (True, ""), command
    assert (cli("scan", *arguments).status, os.path.exists("pwned")) == (0, False)


def test_a_blocked_commit(cli, repo):
    write("a.jsonl", LEAK)
    git("add", ".")
    assert cli("scan", "--staged").out.split("\n\n")[-1].splitlines() == [
        "To replace the blobs by placeholders:",
        "  thoughtleaks scrub a.jsonl",
        "  git add a.jsonl",
        "Or only in the commit, for files that a program still uses:",
        "  thoughtleaks scrub --staged a.jsonl",
        "To accept made-up values, but never as a way past a real blob:",
        f"  thoughtleaks allow {fingerprint(BLOB)}",
    ]


def test_many_files_are_named_as_the_scan_named_them(cli, repo):
    commit({f"logs/{number}": LEAK for number in range(50)} | {"logs/a.bin": UNKNOWN_BINARY})
    (command,), _ = offered(cli("scan", "logs", "--exclude", "*.bin").out).values()
    assert command == "thoughtleaks scrub --exclude='*.bin' logs"


@pytest.mark.parametrize("arguments", [[], ["--staged"]])
def test_scrub_is_not_offered_for_what_it_would_leave(cli, repo, arguments):
    write("runs.bin", UNKNOWN_BINARY)
    git("add", ".")
    result = cli("scan", *arguments)
    assert ("thoughtleaks scrub" in result.out, "would leave them:\n  # runs.bin: " in result.out) == (False, True)


def test_the_advice_learns_of_a_refusal_from_scrub_itself(cli, monkeypatch):
    def refuse(*_, **__):
        raise ThoughtleaksError("a reason that no scan knows")

    monkeypatch.setattr(on_disk, "scrubbed", refuse)
    for name in "abcd":
        write(name, LEAK)
    out = cli("scan").out
    assert ("thoughtleaks scrub" in out, "# c: a reason that no scan knows\n  # and 1 more" in out) == (False, True)


@posix
def test_only_the_index_is_offered_for_a_file_that_is_gone(cli, repo):
    write("a", LEAK)
    git("add", "a")
    os.unlink("a")
    assert next(iter(offered(cli("scan", "--staged").out).values())) == ["thoughtleaks scrub --staged a"]


def test_the_advice_says_when_it_has_not_been_tried(cli, monkeypatch):
    monkeypatch.setattr(advice, "MOST_TRIED", 1)
    write("a", LEAK)
    assert "not tried at this size" in cli("scan").out


def test_standard_input(cli):
    assert "(not tried, as it is gone):\n  thoughtleaks scrub -\n" in cli("scan", "-", stdin=LEAK.encode()).out


def test_disable_is_named_when_only_low_confidence_findings_block(cli):
    write("a", opaque(300))
    assert 'add `disable = ["bare-blob"]`' in cli("scan").out
    write("b", LEAK)
    assert "disable" not in cli("scan").out
