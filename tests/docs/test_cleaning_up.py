import inspect
import os
import runpy
from pathlib import Path

import vcr
from conftest import commit, git, posix, try_commit, write
from make import blob, cassette, placeholder, transcript
from manual import blocks, shell

pytestmark = posix
LEAK = transcript(blob())
STAGED, PLAIN_HOOK, COMMITS, PURGE = blocks("docs/cleaning-up.md", "sh")
CLEAN = transcript(placeholder(blob()))


def test_the_purge_recipe(cli, repo):
    commit(
        {"a.jsonl": LEAK, "b.yaml": cassette(transcript(blob(seed=1)).encode())}, f"Add\n\n{transcript(blob(seed=2))}"
    )
    git("tag", "-m", transcript(blob(seed=3)), "v1")
    git("notes", "add", "-m", transcript(blob(seed=4)))
    commit({"b.yaml": None})
    assert len(cli("history", "--format", "json").column("path")) == 5
    os.chdir("..")
    git("clone", "-q", "--mirror", repo, "origin.git")
    result = shell(PURGE, REPOSITORY=os.path.abspath("origin.git"))
    assert result.status == 0, result.text
    assert git("-C", "origin.git", "show", "main:a.jsonl") == CLEAN.strip()
    assert cli("history", "--repo", "origin.git").status == 0


def test_scrubbing_the_commits_of_a_refused_push(repo):
    commit({"a.jsonl": LEAK})
    assert (shell(COMMITS).status, git("show", "HEAD:a.jsonl")) == (0, CLEAN.strip())


def test_committing_placeholders_by_hand(repo):
    write("session.jsonl", LEAK)
    assert shell(STAGED).status == 0
    assert (git("show", "HEAD:session.jsonl"), Path("session.jsonl").read_text()) == (CLEAN.strip(), LEAK)


def test_the_plain_hook(repo):
    assert shell(PLAIN_HOOK).status == 0
    assert try_commit({"a.jsonl": LEAK}).status == 0
    assert (git("show", "HEAD:a.jsonl"), Path("a.jsonl").read_text()) == (CLEAN.strip(), LEAK)


def test_the_manuals_library_example(caplog):
    runpy.run_path(str(write("example.py", blocks("docs/library.md", "python")[0])))["store"](Path("a"), LEAK)
    assert Path("a").read_text() == CLEAN
    assert "thinking-signature" in caplog.text


def test_the_manuals_vcrpy_filters_work_beside_the_users_own():
    options = runpy.run_path(str(write("example.py", blocks("docs/library.md", "python")[1])))["vcr_config"]
    with vcr.use_cassette("c.yaml", **inspect.unwrap(options)()) as recording:
        request = vcr.request.Request("POST", "https://example.com/", LEAK, {"x-api-key": "my key"})
        headers = {"Set-Cookie": ["my cookie"], "Server": ["kept"]}
        recording.append(request, {"status": {"code": 200}, "headers": headers, "body": {"string": LEAK.encode()}})
    text = Path("c.yaml").read_text()
    assert (text.count(placeholder(blob())), "kept" in text) == (2, True)
    assert not any(secret in text for secret in (blob(), "my key", "my cookie"))
