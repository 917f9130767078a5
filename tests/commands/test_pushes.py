"""The push hook knows what the remote has. Every remote here is a folder."""

import json
import os
import re
import shutil
from pathlib import Path

import pytest
from conftest import commit, git, posix, run, write
from hooked import BLOB, ENTIRES_BRANCH, LEAK, add_remote, holds, save_entires_checkpoint
from make import run as opaque

from thoughtleaks.sources.git import remote as asking

pytestmark = posix
ZEROS = "0" * 40


@pytest.fixture(params=["git", "pre-commit", "prek"])
def guard(request, install):
    """Called once the first commit may be made."""
    if request.param != "git":
        return lambda: install("thoughtleaks-push", runner=request.param)
    hook = '#!/bin/sh\nexec thoughtleaks history --pre-push "$@"\n'
    return lambda: (commit(), write(".git/hooks/pre-push", hook).chmod(0o755))


@pytest.fixture
def hook(cli, repo):
    """The hook alone, for a push of HEAD to origin."""

    def call(*options, ref="refs/heads/topic", old=ZEROS, url=None):
        line = f"HEAD {git('rev-parse', 'HEAD')} {ref} {old}\n"
        url = url or git("remote", "get-url", "--push", "origin")
        return cli("history", "--pre-push", "origin", url, *options, stdin=line.encode())

    return call


def publish(files):
    tip = commit(files)
    git("push", "-q", "--no-verify", "origin", "HEAD")
    return tip


def move_on(remote, branch="main"):
    """A teammate's commit, of which this clone knows nothing."""
    tip = git("-C", remote, "commit-tree", "-p", branch, "-m", "Later", f"{branch}^{{tree}}")
    git("-C", remote, "update-ref", f"refs/heads/{branch}", tip)


def purge(remote, start):
    git("-C", remote, "update-ref", "refs/heads/main", start)
    git("-C", remote, "gc", "-q", "--prune=now")
    assert not holds(remote, BLOB)
    return remote


def set_url(remote, start):
    public = add_remote("public")
    git("remote", "set-url", "origin", public)
    return public


@pytest.mark.parametrize(
    ("guard", "change"),
    [("git", purge), ("git", set_url), ("pre-commit", set_url), ("prek", set_url)],
    indirect=["guard"],
)
def test_stale_tracking_refs_let_nothing_out(guard, change):
    """The table of ways has the purge under each runner."""
    guard()
    remote, start = add_remote(), git("rev-parse", "HEAD")
    publish({"a": LEAK})
    remote = change(remote, start)
    git("checkout", "-qb", "topic")
    commit({"b": "clean"})
    refused = run("git", "push", "origin", "topic")
    assert (refused.status, "a:1:" in refused.text, holds(remote, BLOB)) == (1, True, False)


def test_a_blob_that_the_remote_has_does_not_block_when_its_branch_has_moved_on(guard):
    guard()
    remote = add_remote()
    publish({"a": LEAK})
    move_on(remote)
    git("checkout", "-qb", "topic")
    commit({"copy": "\n" + LEAK})
    before = git("for-each-ref").splitlines()
    git("push", "origin", "topic")
    assert [row for row in git("for-each-ref").splitlines() if "origin/topic" not in row] == before
    assert not Path(".git/FETCH_HEAD").exists()


def test_another_remotes_commit_is_not_to_be_rewritten(guard):
    guard()
    add_remote("private")
    publish({"a": LEAK})
    git("remote", "rename", "origin", "private")
    public = add_remote("public")
    commit({"b": "clean"})
    refused = run("git", "push", "origin", "main")
    assert (refused.status, "from another remote, private" in refused.text, holds(public, BLOB)) == (1, True, False)
    assert not re.search("scrub|rebase|allow", refused.text)


def test_entires_branch_is_checked_with_the_push(guard):
    guard()
    add_remote()
    save_entires_checkpoint(LEAK)
    refused = run("git", "push", "origin", "main")
    assert (refused.status, "full.jsonl:1:" in refused.text, "entire's hook" in refused.text) == (1, True, True)


def test_entires_branch_counts_only_when_entire_would_send_it(cli, hook):
    def push_sessions(name, value):
        write(f".entire/{name}", json.dumps({"strategy_options": {"push_sessions": value}}))

    commit()
    remote = add_remote()
    save_entires_checkpoint(LEAK)
    assert cli("history", "--pre-push", "origin", remote).status == 1  # git has nothing to send, and entire has.
    push_sessions("settings.json", False)
    assert hook().status == 0
    push_sessions("settings.local.json", True)
    assert hook().status == 1
    write(".entire/settings.local.json", "{")
    assert hook().status == 1
    command = hook().out.splitlines()[-1].split()
    assert (command[-1], cli(*command[1:]).status, hook().status) == (ENTIRES_BRANCH, 0, 0)
    git("branch", "-f", ENTIRES_BRANCH, f"{ENTIRES_BRANCH}@{{1}}")
    git("push", "-q", "origin", ENTIRES_BRANCH)
    assert hook().status == 0


@pytest.fixture
def questions(monkeypatch):
    asked, online = [], asking._online
    monkeypatch.setattr(asking, "_online", lambda words, *rest: asked.append(words[0]) or online(words, *rest))
    return asked


def test_the_remote_is_asked_only_when_its_answer_can_matter(hook, questions):
    add_remote()
    commit({"b": "clean"})
    assert (hook(), questions) == ((0, "", ""), [])
    old = publish({})
    commit({"b": "edited"})
    assert (hook(ref="refs/heads/main", old=old), questions) == ((0, "", ""), [])
    old = publish({"a": LEAK})
    commit({"a": LEAK + "more\n"})
    assert (hook(ref="refs/heads/main", old=old), questions) == ((0, "", ""), [])
    assert (hook(), questions) == ((0, "", ""), ["ls-remote"])


def test_the_published_history_is_not_scanned_for_a_new_branch(hook, questions):
    add_remote()
    publish({"b": "clean"})
    commit()
    assert (hook("--format", "json").report["summary"]["files"], questions) == (1, ["ls-remote"])


def test_a_remote_that_cannot_be_asked_is_trusted_only_for_what_the_push_says(hook):
    remote = add_remote()
    old = publish({"a": LEAK})
    commit({"copy": "\n" + LEAK})
    shutil.rmtree(remote)
    assert hook(ref="refs/heads/main", old=old) == (0, "", "")
    refused = hook()
    assert (refused.status, "could not be asked" in refused.err, "Do not rewrite" in refused.out) == (1, True, True)
    assert "scrub" not in refused.out


def test_a_remote_that_lists_its_refs_but_sends_nothing(hook):
    remote = add_remote()
    publish({"a": LEAK})
    move_on(remote)
    git("config", "remote.origin.uploadpack", "mkdir ../listed && git upload-pack")
    refused = hook()
    assert (refused.status, "could not be asked" in refused.err, "scrub" in refused.out) == (1, True, False)


def test_the_address_that_is_pushed_to_is_the_one_asked(hook):
    private = add_remote("private")
    publish({"a": LEAK})
    public = add_remote("public")
    git("remote", "set-url", "--push", "origin", public)
    assert (hook().status, hook(url=private.as_uri()).status) == (1, 0)
    assert "from another remote" in hook().out
    git("config", f"url.{private}.insteadOf", public)
    assert "another address" in hook(url=str(public)).err


@pytest.mark.parametrize("url", ["../remote", "../remote/", "../work/../remote"])
def test_a_remote_is_known_however_its_folder_is_written(hook, url):
    remote, start = add_remote(), commit()
    publish({"a": LEAK})
    purge(remote, start)
    refused = hook(url=url)
    assert ("scrub --commits" in refused.out, "another remote" in refused.out) == (True, False)


def test_a_hook_that_is_given_only_the_remotes_name(cli, repo):
    add_remote()
    line = f"HEAD {publish({'a': LEAK})} refs/heads/topic {ZEROS}\n".encode()
    assert cli("history", "--pre-push", "origin", stdin=line) == (0, "", "")
    assert "not told its URL" in cli("history", "--pre-push", stdin=line).err


def test_a_shallow_clone_pushes_a_new_branch_after_the_remote_has_moved_on(hook):
    remote = add_remote()
    publish({"a": LEAK})
    publish({"b": "clean"})
    git("clone", "-q", "--depth=1", remote.as_uri(), "../shallow")
    os.chdir("../shallow")
    move_on(remote)
    commit({"b": "edited"})
    assert hook() == (0, "", "")


@pytest.mark.parametrize(
    ("server", "reason"),
    [
        ("read answer < /dev/tty", "not without a prompt"),
        ("printf 'url=https://localhost\\n' | git credential fill", "not without a prompt"),
        ("sleep 600", "did not answer"),
    ],
    ids=["terminal", "password", "silence"],
)
def test_asking_never_waits_for_a_person(hook, monkeypatch, server, reason):
    """git starts `server` in place of the remote's side, which is a folder all the same."""
    if reason == "did not answer":
        monkeypatch.setattr(asking, "_SECONDS_TO_LIST", 0.2)
    monkeypatch.setenv("GIT_ASKPASS", str(write("../ask", "#!/bin/sh\ntouch asked\n").resolve()))
    Path("../ask").chmod(0o755)
    add_remote()
    commit({"a": LEAK})
    git("config", "remote.origin.uploadpack", f"{server}; false")
    refused = hook()
    assert (refused.status, reason in refused.err, Path("asked").exists()) == (1, True, False)


def test_only_low_confidence_findings_get_a_ready_allow(cli, hook):
    add_remote()
    commit({"a": LEAK, "b": opaque(300)})
    high, low = hook("--format", "json").column("fingerprint")
    for name in ("text", "json", "sarif", "github", "gitlab"):
        for result in (hook("--format", name), cli("history", "--format", name)):
            assert re.findall(r"allow ([0-9a-f ]+)", result.text) == ([low] if name == "text" else [])
    assert f"fingerprint {high}" in hook().out
