import os
from pathlib import Path

from conftest import git, posix, run, try_commit
from make import blob, placeholder, transcript

BLOB = blob()
LEAK = transcript(BLOB)


@posix
def test_the_advice_works_where_only_pre_commit_has_the_program(install, monkeypatch):
    install("thoughtleaks")
    path = os.environ["PATH"].split(os.pathsep)
    monkeypatch.setenv("PATH", os.pathsep.join(folder for folder in path if not Path(folder, "thoughtleaks").exists()))
    refused = try_commit({"a.jsonl": LEAK})
    run(
        "sh",
        "-c",
        "\n".join(line for line in refused.text.splitlines() if line.startswith("  ") and " allow " not in line),
    )
    assert run("git", "commit", "-m", "Change").status == 0
    assert git("show", "HEAD:a.jsonl") == transcript(placeholder(BLOB)).strip()


def test_the_scrub_hook_fixes_and_fails_once(install):
    install("thoughtleaks-scrub")
    assert try_commit({"a.jsonl": LEAK, "--dry-run": ""}).status == 1
    assert Path("a.jsonl").read_text() == transcript(placeholder(BLOB))
    assert try_commit({}).status == 0
