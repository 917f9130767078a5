"""The hooks, installed from a git URL by the real runners, at real commits and pushes."""

import json
import os
from pathlib import Path

import pytest
from conftest import commit, git, posix, run, write
from make import blob, placeholder, transcript
from test_rules import reference_cases

BLOB = blob()
LEAK = transcript(BLOB)


@pytest.fixture
def install(repo, published, monkeypatch):
    monkeypatch.setenv("PRE_COMMIT_HOME", str(published.parent / "pre-commit"))
    monkeypatch.setenv("PREK_HOME", str(published.parent / "prek"))

    def with_hooks(*ids, runner="pre-commit"):
        hooks = [{"id": name} for name in ids]
        commit(
            {
                ".pre-commit-config.yaml": json.dumps(
                    {"repos": [{"repo": published.as_uri(), "rev": "v0", "hooks": hooks}]}
                )
            }
        )
        assert run(runner, "install", "-t", "pre-commit", "-t", "pre-push").status == 0

    return with_hooks


def try_commit(files):
    for name, content in files.items():
        write(name, content)
    git("add", "-A")
    return run("git", "commit", "-m", "Change")


@pytest.mark.parametrize("runner", ["pre-commit", "prek"])
def test_a_commit_with_a_blob_is_refused(install, runner):
    install("thoughtleaks", runner=runner)
    clean = try_commit({"a.py": "print('hello')\n"})
    assert clean.status == 0, clean.text
    refused = try_commit(
        {"run.log": LEAK.encode("utf-16"), "--help": "", "-h": "", "--warn-only": "", "-": "", "--": ""}
    )
    assert refused.status == 1
    assert "run.log:1:" in refused.text
    assert "thoughtleaks scrub run.log" in refused.text


def test_reference_cases(install):
    install("thoughtleaks")
    cases = list(reference_cases())
    assert try_commit({f"clean{n}": text for n, (text, found, _) in enumerate(cases) if not found}).status == 0
    found = {f"found{n}": text for n, (text, found, _) in enumerate(cases) if found}
    refused = try_commit(found)
    assert [name for name in found if f"{name}:1:" in refused.text] == list(found)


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


@posix
@pytest.mark.parametrize("runner", ["pre-commit", "prek", "git"])
def test_pushes(install, runner):
    if runner == "git":
        commit({"start": ""})
        write(".git/hooks/pre-push", '#!/bin/sh\nexec thoughtleaks history --pre-push "$@"\n').chmod(0o755)
    else:
        install("thoughtleaks-push", runner=runner)
    git("init", "-q", "--bare", "../remote")
    git("remote", "add", "origin", "../remote")

    def is_refused(branch):
        start = git("rev-parse", "HEAD")
        commit({"a": transcript(blob(seed=1))})
        commit({"a": None})
        result = run("git", "push", "origin", f"HEAD:refs/heads/{branch}")
        git("reset", "-q", "--hard", start)
        return result.status == 1 and "a:1:" in result.text

    assert is_refused("main")
    git("push", "origin", "main")
    assert is_refused("main")
    assert is_refused("new")
    commit({"old": LEAK})
    git("push", "--no-verify", "origin", "main")
    commit({"old": LEAK + "edited\n"})
    git("push", "origin", "main:other")
    git("push", "origin", "main")
