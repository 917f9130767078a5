"""The hooks, installed from a git URL by the real runners, at real commits and pushes."""

import pytest
from conftest import commit, git, posix, run, try_commit, write
from make import blob, reference_cases, transcript

BLOB = blob()
LEAK = transcript(BLOB)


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
    assert "thoughtleaks track" in refused.text


def test_reference_cases(install):
    install("thoughtleaks")
    cases = list(reference_cases())
    assert try_commit({f"clean{n}": text for n, (text, found, _) in enumerate(cases) if not found}).status == 0
    found = {f"found{n}": text for n, (text, found, _) in enumerate(cases) if found}
    refused = try_commit(found)
    assert [name for name in found if f"{name}:1:" in refused.text] == list(found)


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
