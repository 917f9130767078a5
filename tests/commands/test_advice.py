import os

import pytest
from conftest import commit, git, posix, run, write
from make import CONTAINERS, blob, fingerprint, leaks, transcript
from make import run as opaque

BLOB = blob()
LEAK = transcript(BLOB)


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
        "To accept what you know to be harmless:",
        "  thoughtleaks allow " + " ".join(sorted(map(fingerprint, (BLOB, opaque(300))))),
    ]


@posix
@pytest.mark.parametrize("start", ["", "-", ":"])
def test_advice_withholds_a_blob_in_a_name(cli, start):
    short = blob("GEMINI", 160).replace("/", "_")
    write(f"{start}call_1__thought__{short}.json", LEAK)
    result = cli("scan", ".")
    assert "scrub --force" in result.out
    assert not leaks(result.text, short)


@posix
@pytest.mark.parametrize("how", ["scrub", "allow"])
@pytest.mark.parametrize("count", [1, 50])
def test_the_offered_commands_work_when_pasted(cli, repo, monkeypatch, how, count):
    names = ["-h", "it's $(touch pwned) *", "new\nline", ":x", "0123456789abcdef", *map(str, range(count))]
    for seed, name in enumerate(names):
        write(name, transcript(blob(seed=seed)))
    git("add", ".")
    write("0", transcript(blob(seed=-1)))
    if count == 1:
        monkeypatch.setenv("PRE_COMMIT", "1")
    offered = [line for line in cli("scan", ".").out.splitlines() if line.startswith("  ")]
    script = "\n".join(line for line in offered if (" allow " in line) == (how == "allow"))
    run("bash", "-c", script + " --force" * (count > 1 and how == "scrub"))
    assert cli("scan").status == 0
    assert not os.path.exists("pwned")
    if count == 1 and how == "scrub":
        assert cli("scan", "--staged").status == 0


def test_scrub_is_not_offered_for_what_it_would_leave(cli):
    write("runs.db", CONTAINERS["sqlite"][1](LEAK.encode()))
    assert "thoughtleaks scrub" not in cli("scan").out
    assert "cannot be rewritten safely:\n  # runs.db" in cli("scan").out
