"""`history` for a range, a push, a server and an audit of several repositories."""

import os
from pathlib import Path

import pytest
from conftest import commit, git, posix, run, write
from hooked import import_commits
from make import blob, fingerprint, transcript
from make import run as opaque

BLOB, OTHER = blob(), blob(seed=1)
LEAK = transcript(BLOB)
ZEROS = "0" * 40


@pytest.mark.parametrize(
    "change",
    [{"a": LEAK + "more\n"}, {"a": None, "b": LEAK + "more\n"}, {"copy": "\n" + LEAK}, {"gone": transcript(OTHER)}],
    ids=["appended to", "moved", "copied", "restored"],
)
def test_a_blob_that_the_base_has_is_not_a_finding(cli, repo, change):
    commit({"a": LEAK, "gone": transcript(OTHER)})
    base = commit({"gone": None})
    commit(change)
    assert cli("history", f"{base}..HEAD").status == 0
    new = commit({"a": LEAK + transcript(blob(seed=2))})
    assert cli("history", f"{base}..HEAD", "--format", "json").column("commit") == [new]


@pytest.mark.parametrize("content", [LEAK, opaque(300)], ids=["high", "low"])
def test_the_whole_base_is_read_whatever_its_dates(cli, repo, content):
    *_, base = import_commits([{"a": content}, {"a": None}, *[{}] * 1001], when="1000000000")
    commit({"b": "\n" + content})
    assert cli("history", f"{base}..HEAD").status == 0


def test_the_refs_that_reach_a_finding(cli, repo):
    git("branch", "before", commit())
    commit({"a": LEAK})
    git("tag", "-m", transcript(OTHER), "v1")
    git("update-ref", "refs/pull/1/head", "HEAD")
    commit()
    assert cli("history", "--format", "json").column("refs") == [
        ["refs/tags/v1"],
        ["refs/heads/main", "refs/tags/v1", "refs/pull/1/head"],
    ]
    for number in range(12):
        git("branch", f"b{number:02}", commit())
    assert cli("history", "--format", "json").column("refs")[1] == [
        "refs/heads/main",
        *(f"refs/heads/b{number:02}" for number in range(9)),
    ]


@pytest.mark.parametrize(
    ("name", "content"),
    [("a", LEAK), ("a", LEAK + "more\n"), ("a", "edited\n" + LEAK), ("b", LEAK.encode("utf-16"))],
    ids=["the same file", "a longer one", "an edited one", "another"],
)
def test_a_ref_holds_a_blob_through_any_commit(cli, repo, monkeypatch, name, content):
    start = commit()
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2020-01-01T00:00:00Z")
    first = commit({"a": LEAK, "never merged": transcript(OTHER)})
    monkeypatch.delenv("GIT_COMMITTER_DATE")
    git("update-ref", "refs/pull/1/head", first)
    git("reset", "-q", "--hard", start)
    commit({name: content}, "Squashed")
    commit({name: None})
    git("branch", "another")
    result = cli("history", "--format", "json")
    assert result.column("commit") == [first, first]
    assert result.column("refs") == [
        ["refs/heads/main", "refs/heads/another", "refs/pull/1/head"],
        ["refs/pull/1/head"],
    ]
    heading, row = cli("history", "--repo", ".").out.split("\n\n")[2].splitlines()
    assert (heading.split("  ")[2:5], row.split()[2:5]) == (["Findings", "Default branch", "At HEAD"], ["2", "1", "0"])


def test_a_ref_to_a_tree_and_a_name_that_was_added_twice(cli, repo):
    short = blob("GEMINI", 160).replace("/", "_")
    start = commit()
    for branch in ("one", "two"):
        git("checkout", "-qb", branch, start)
        commit({f"call_1__thought__{short}.json": branch})
    git("checkout", "-q", "main")
    write("a", LEAK)
    git("add", "a")
    git("update-ref", "refs/checkpoints/1", git("write-tree"))
    refs = cli("history", "--format", "json").column("refs")
    assert refs == [["refs/checkpoints/1"], ["refs/heads/one", "refs/heads/two"]]


def test_an_audit_uses_the_auditors_settings(cli, repo, monkeypatch):
    excuses = {".thoughtleaks.toml": 'exclude = ["*"]', ".thoughtleaks-allow": fingerprint(BLOB)}
    for name in ("one", "two"):
        git("init", "-q", name)
        os.chdir(name)
        commit({"a": LEAK, "vendor/b": transcript(OTHER), "cut.gz": b"\x1f\x8b\x08", **excuses})
        os.chdir(repo)
    git("clone", "-q", "--mirror", "two", "two.git")
    write(".thoughtleaks.toml", 'exclude = ["/vendor"]')
    write("plain/folder", "")
    monkeypatch.setenv("GIT_DIR", str(repo / ".git"))
    named = [word for name in ("two.git", "gone", "one", "plain", "one") for word in ("--repo", name)]
    result = cli("history", *named, "--format", "json")
    assert (result.status, result.column("repository"), result.column("path")) == (2, ["one", "two.git"], ["a", "a"])
    assert result.column("path", "errors") == ["gone", "plain"]
    assert result.column("path", "not_inspected") == ["one/cut.gz", "two.git/cut.gz"]
    assert (result.report["summary"]["excluded"], Path.cwd(), os.environ["GIT_DIR"]) == (2, repo, str(repo / ".git"))
    entries = cli("history", *named, "--format", "gitlab").report
    assert [entry["location"]["path"] for entry in entries] == ["one/a", "two.git/a"]


def test_a_push_with_an_allowlist_that_is_not_committed(cli, repo):
    line = f"HEAD {commit({'a': LEAK})} refs/heads/main {ZEROS}\n".encode()
    write(".thoughtleaks-allow", fingerprint(BLOB))
    result = cli("history", "--pre-push", stdin=line)
    assert (result.status, "not committed" in result.err) == (0, True)
    commit()
    assert cli("history", "--pre-push", stdin=line) == (0, "", "")


@pytest.fixture
def push(repo):
    git("init", "-q", "--bare", "-b", "main", "../server")
    write("../server/hooks/pre-receive", "#!/bin/sh\nexec thoughtleaks history --pre-receive\n").chmod(0o755)
    return lambda *refs: run("git", "push", "../server", *refs)


@posix
@pytest.mark.parametrize(
    "excuse",
    [
        {".thoughtleaks-allow": fingerprint(BLOB)},
        {".thoughtleaks.toml": 'exclude = ["/a"]'},
        {"pyproject.toml": '[tool.thoughtleaks]\nexclude = ["/a"]'},
    ],
    ids=lambda files: next(iter(files)),
)
def test_a_push_cannot_excuse_itself_to_a_server(push, excuse):
    start, excused = commit(), commit(excuse)
    commit({"a": LEAK})
    assert push("main").status == 1
    assert push(f"{start}:refs/heads/main", f"{excused}:refs/heads/side").status == 0
    refused = push("main:side")
    assert (refused.status, "a:1:" in refused.err, "on refs/heads/side" in refused.err) == (1, True, True)
    assert "HEAD" not in refused.err
    assert push(f"{excused}:main").status == 0
    assert push("main", ":side").status == 0


@posix
def test_a_server_names_the_tag_that_brings_a_commit(push):
    git("tag", "-m", "Release", "v1", commit({"a": LEAK}))
    assert "on refs/tags/v1" in push("v1").err


@posix
def test_broken_settings_on_a_server_can_be_mended(push):
    commit({".thoughtleaks.toml": "exclude = ["})
    assert push("main").status == 0
    commit({".thoughtleaks.toml": None})
    commit({"a": LEAK})
    assert push("main").status == 1
    mended = push("main~1:main")
    assert (mended.status, "not valid TOML" in mended.err) == (0, True)
