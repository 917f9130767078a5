import os
import shlex
import sys
from pathlib import Path

import pytest
from conftest import commit, git, posix, run, write
from hooked import add_remote
from make import blob, fingerprint, leaks, transcript, zipped
from make import run as opaque
from scrubbing import BLOB, CLEAN, LEAK, UNKNOWN_BINARY, offered


def as_bash_reads(command):
    return run("bash", "-c", f"printf '%s\\0' {command}").out.split("\0")[:-1]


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
        "To accept the low-confidence findings, if you know them to be harmless:",
        f"  thoughtleaks allow {bare}",
    ]


@posix
@pytest.mark.parametrize("start", ["", "-", ":"])
def test_advice_withholds_a_blob_in_a_name(cli, start):
    short = blob("GEMINI", 160).replace("/", "_")
    write(f"{start}call_1__thought__{short}.json", LEAK)
    result = cli("scan", ".")
    assert "the name holds a blob" in result.out
    assert not leaks(result.text, short)


@posix
@pytest.mark.parametrize(("count", "suffix"), [(1, ""), (1, ".jsonl"), (50, "")])
@pytest.mark.parametrize("place", ["by hand", "plain hook", "pre-commit"])
def test_pasting_every_offered_command_lets_no_blob_out_and_loses_none(cli, repo, monkeypatch, count, suffix, place):
    remote = add_remote()
    stems = [
        "-h",
        "it's $(touch pwned) *",
        "new\nline",
        ":x",
        "!y",
        "#z[1]",
        "0123456789abcdef",
        *map(str, range(count)),
    ]
    blobs = {stem + suffix: blob(seed=seed) for seed, stem in enumerate(stems)}
    for name, value in blobs.items():
        write(name, transcript(value))
    write("harmless", opaque(300))
    git("add", ".")
    blobs["0" + suffix] = blob(seed=-1)
    write("0" + suffix, transcript(blob(seed=-1)))
    arguments = ["--staged"] if place == "plain hook" else ["."]
    for _ in range(2):  # The advice names only so many files, and then says to scan again.
        with monkeypatch.context() as patch:
            patch.setenv("PRE_COMMIT", "1" if place == "pre-commit" else "")
            groups = offered(cli("scan", *arguments).out)
        for command in (command for group in groups.values() for command in group):
            program, *words = as_bash_reads(command)
            result = cli(*words) if program == "thoughtleaks" else run(program, *words)
            assert (result.status < 2, result.err) == (True, ""), command
    assert (cli("scan", "--staged").status, os.path.exists("pwned")) == (0, False)
    git("commit", "-qm", "Add", "--no-verify")
    git("push", "-q", "--no-verify", "origin", "main")
    published = git("-C", remote, "cat-file", "--batch-all-objects", "--batch")
    assert not any(leaks(published, value[12:]) for value in [blob(seed=len(stems) - count), *blobs.values()])
    cli("restore", ".")
    assert all(Path(name).read_text() == transcript(value) for name, value in blobs.items())


@pytest.mark.parametrize(
    ("name", "commands"),
    [
        ("a.jsonl", ["thoughtleaks track a.jsonl"]),
        ("a.yaml", ["thoughtleaks scrub a.yaml", "thoughtleaks scrub --staged"]),
    ],
)
def test_a_blocked_commit(cli, repo, name, commands):
    git("add", write(name, LEAK))
    assert list(offered(cli("scan", "--staged").out).values()) == [commands]


@posix
@pytest.mark.parametrize("name", ["a.jsonl", "a.yaml"])
def test_a_commit_from_a_subfolder(cli, repo, name):
    cli("install")
    git("add", write(f"logs/{name}", LEAK))
    os.chdir("logs")
    (commands,) = offered(run("git", "commit", "-m", "Add").text).values()
    run("sh", "-c", "; ".join(commands))
    git("commit", "-m", "Add")
    assert git("show", f"HEAD:logs/{name}") == CLEAN.strip()


@posix
def test_pre_commit_run_from_a_subfolder(cli, repo, monkeypatch):
    commit({"logs/a.yaml": LEAK})
    monkeypatch.setenv("PRE_COMMIT", "1")
    monkeypatch.setenv("PWD", str(repo / "logs"))
    ((command,),) = offered(cli("scan", "logs/a.yaml").out).values()
    run("sh", "-c", command, cwd="logs")
    assert Path("logs/a.yaml").read_text() == CLEAN


def test_a_file_that_was_scrubbed_but_not_added_needs_no_filter(cli, repo):
    git("add", write("a.yaml", LEAK))
    cli("scrub", "a.yaml")
    assert list(offered(cli("scan", "--staged").out).values()) == [["thoughtleaks scrub --staged a.yaml"]]


def test_the_advice_leaves_the_files_that_the_hook_leaves(cli, repo):
    git("add", write("a.yaml", LEAK), write("kept.yaml", LEAK))
    ((_, command),) = offered(cli("scan", "--staged", "--exclude", "kept*").out).values()
    assert (cli(*shlex.split(command)[1:]).status, git("show", ":a.yaml", ":kept.yaml")) == (0, (CLEAN + LEAK).strip())


@posix
@pytest.mark.parametrize("is_tracked", [False, True])
def test_advice_that_fails_says_that_no_other_will_help(cli, repo, is_tracked):
    """Only a scrub notices that the name of the member quotes the blob."""
    commit({"a.zip": ""})
    cli(*(["track", "a.zip"] if is_tracked else ["install"]))
    write("a.zip", zipped({BLOB[100:140].replace("/", "_"): LEAK}))
    (commands,) = offered(run("git", "commit", "-am", "Change").text).values()
    assert "Clean it by hand, or keep it out of git." in run("sh", "-c", "; ".join(commands)).out


@pytest.mark.skipif(sys.platform != "linux", reason="needs to see which files are open")
def test_a_file_that_a_program_has_open_is_to_be_tracked(cli, repo):
    git("add", write("a.yaml", LEAK))
    with open("a.yaml", "a"):
        assert list(offered(cli("scan", "--staged").out).values()) == [["thoughtleaks track a.yaml"]]


def test_a_transcript_with_a_cut_blob_is_to_be_tracked(cli, repo):
    git("add", write("a.jsonl", transcript(f"{BLOB[:200]}... [100 characters truncated] ...{BLOB[300:]}")))
    assert list(offered(cli("scan", "--staged").out).values()) == [["thoughtleaks track a.jsonl"]]
    assert (cli("track", "a.jsonl").status, leaks(git("show", ":a.jsonl"), BLOB)) == (0, False)


def test_a_tracked_file_needs_nothing(cli, repo):
    cli("track", write("a.jsonl", LEAK))
    assert cli("scan").out.endswith("\nGit stores only placeholders for the 1 tracked file among these.\n")


@pytest.mark.parametrize("is_ignored", [False, True])
def test_a_copy_is_offered_for_what_git_never_holds(cli, is_ignored):
    if is_ignored:
        git("init", "-q")
        write(".gitignore", "a\n")
    write("a", LEAK)
    write("clean", "in the way")
    assert list(offered(cli("scan", "a").out).values()) == [["thoughtleaks scrub --output clean1 a"]]


def test_a_run_beside_a_blob_is_not_offered_for_the_allowlist(cli):
    write("a", LEAK + opaque(300))
    write("b", opaque(300))
    assert "allow" not in cli("scan").out


def test_many_files_are_named_as_the_scan_named_them(cli, repo):
    commit({f"logs/{number}": LEAK for number in range(50)} | {"logs/a.bin": UNKNOWN_BINARY})
    ((command,),) = offered(cli("scan", "logs", "--exclude", "*.bin").out).values()
    assert command == "thoughtleaks scrub --exclude='*.bin' logs"


@pytest.mark.parametrize("arguments", [[], ["--staged"]])
def test_scrub_is_not_offered_for_what_it_would_leave(cli, repo, arguments):
    write("runs.bin", UNKNOWN_BINARY)
    git("add", ".")
    result = cli("scan", *arguments)
    assert ("thoughtleaks scrub" in result.out, "by hand:\n  # runs.bin" in result.out) == (False, True)


@posix
def test_only_the_index_is_offered_for_a_file_that_is_gone(cli, repo):
    write("a", LEAK)
    git("add", "a")
    os.unlink("a")
    assert next(iter(offered(cli("scan", "--staged").out).values())) == ["thoughtleaks scrub --staged a"]


def test_standard_input(cli):
    assert "pipe the same input through this:\n  thoughtleaks scrub -\n" in cli("scan", "-", stdin=LEAK.encode()).out


def test_disable_is_named_when_only_low_confidence_findings_block(cli):
    write("a", opaque(300))
    assert 'add `disable = ["bare-blob"]`' in cli("scan").out
    write("b", LEAK)
    assert "disable" not in cli("scan").out
