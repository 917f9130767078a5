"""`history` for a range, a push, a server and an audit of several repositories."""

import os
from pathlib import Path

import pytest
from conftest import commit, git, posix, run, write
from make import blob, fingerprint, transcript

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
    assert cli("history", "--format", "json").column("refs")[1] == [f"refs/heads/b{number:02}" for number in range(10)]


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


def test_pre_push_knows_what_each_remote_has(cli, repo):
    old = commit({"a": LEAK})
    for remote in ("private", "public"):
        git("remote", "add", remote, "unused")
    git("update-ref", "refs/remotes/private/main", old)
    new = commit({"copy": "\n" + LEAK})
    lines = f"refs/heads/b {new} refs/heads/b {ZEROS}\n(delete) {ZEROS} refs/heads/c {'1' * 40}\n".encode()
    assert cli("history", "--pre-push", "private", "url", stdin=lines) == (0, "", "")
    assert cli("history", "--pre-push", "public", "url", stdin=lines).status == 1
    assert cli("history", "--pre-push", stdin=lines).status == 1
    git("remote", "remove", "public")
    assert cli("history", "--pre-push", stdin=lines).status == 0
    assert cli("history", "--pre-push").status == 0


@pytest.mark.parametrize(
    ("remote_has", "url", "status"),
    [
        ("tracked", "git@example.com:team/app.git", 0),
        ("later", "ssh://git@example.com:22/team/app", 0),
        ("earlier", "https://example.com/team/app", 1),
        ("nothing", "https://example.com/team/app", 1),
        ("unknown", "https://example.com/team/app", 1),
        ("tracked", "https://example.com/team/public", 1),
    ],
)
def test_tracking_refs_are_trusted_only_while_the_push_agrees(cli, repo, remote_has, url, status):
    commits = {"earlier": commit(), "tracked": commit(), "later": commit(), "nothing": ZEROS, "unknown": "1" * 40}
    git("remote", "add", "origin", "https://example.com/team/app")
    git("remote", "set-url", "--push", "origin", url)
    git("update-ref", "refs/remotes/origin/main", commits["tracked"])
    git("update-ref", "refs/remotes/origin/topic", commit({"a": LEAK}))
    line = f"HEAD {commit()} refs/heads/main {commits[remote_has]}\n"
    result = cli("history", "--pre-push", "origin", url, stdin=line.encode())
    assert result.status == status
    assert ("git fetch --prune origin" in result.err) == (status == 1 and "public" not in url)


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
    assert push(f"{excused}:main").status == 0
    assert push("main", ":side").status == 0


@posix
def test_broken_settings_on_a_server_can_be_mended(push):
    commit({".thoughtleaks.toml": "exclude = ["})
    assert push("main").status == 0
    commit({".thoughtleaks.toml": None})
    commit({"a": LEAK})
    assert push("main").status == 1
    mended = push("main~1:main")
    assert (mended.status, "not valid TOML" in mended.err) == (0, True)
