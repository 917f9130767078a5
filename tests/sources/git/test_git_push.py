import io
import sys

import pytest
from conftest import commit, git
from hooked import add_remote

from thoughtleaks.sources.git import push, remote
from thoughtleaks.sources.git.push import Push, Update
from thoughtleaks.sources.git.run import GitError, exists

ZEROS, UNKNOWN = "0" * 40, "1" * 40


@pytest.fixture
def given(repo, monkeypatch):
    return lambda text: monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text.encode())))


def test_gits_lines_for_a_push(given):
    tip = commit()
    given(f"main@{{1 day ago}} {tip} refs/heads/b {ZEROS}\r\n\n(delete) {ZEROS} refs/heads/c {UNKNOWN}\n")
    sent = push.pushed(["origin", "url"])
    updates = [Update("main@{1 day ago}", "refs/heads/b", "", tip), Update("(delete)", "refs/heads/c", UNKNOWN, "")]
    assert (sent, sent.tips) == (Push(updates, "origin", "url"), [tip])


@pytest.mark.parametrize("lines", ["", f"(delete) {ZEROS} refs/heads/c {UNKNOWN}\n"], ids=["nothing", "a deletion"])
def test_a_push_that_sends_nothing_passes(cli, repo, lines):
    assert cli("history", "--pre-push", stdin=lines.encode()) == (0, "", "")


def test_gits_lines_for_a_server(given):
    given(f"{ZEROS} {UNKNOWN} refs/heads/b\n")
    assert push.received().updates == [Update(UNKNOWN, "refs/heads/b", "", UNKNOWN)]


@pytest.mark.parametrize("is_first_push", [True, False])
def test_where_pre_commit_says_the_remote_is_counts_for_nothing(repo, monkeypatch, is_first_push):
    guess, tip = commit(), commit()
    told = {"LOCAL_BRANCH": "HEAD", "REMOTE_BRANCH": "refs/heads/b", "REMOTE_NAME": "origin", "REMOTE_URL": "url"}
    told |= {} if is_first_push else {"FROM_REF": guess, "TO_REF": tip}
    for name, value in told.items():
        monkeypatch.setenv(f"PRE_COMMIT_{name}", value)
    assert push.pushed([]) == Push([Update("HEAD", "refs/heads/b", "", tip)], "origin", "url")


def test_asking_a_remote_and_fetching_from_it_moves_no_ref(repo):
    place = add_remote()
    commit()
    git("push", "-q", "origin", "main")
    later = git("-C", place, "commit-tree", "-p", "main", "-m", "Later", "main^{tree}")
    git("-C", place, "update-ref", "refs/heads/main", later)
    git("-C", place, "tag", "v1", later)
    before = git("for-each-ref")
    assert remote.refs_at("origin", place.as_uri()) == dict.fromkeys(["HEAD", "refs/heads/main", "refs/tags/v1"], later)
    remote.fetch("origin", place.as_uri(), [later])
    assert (exists(later), git("for-each-ref")) == (later, before)


@pytest.mark.parametrize(("url", "reason"), [("", "not told its URL"), ("../gone", "cannot be read"), ("-h", "cannot")])
def test_a_remote_that_cannot_be_asked(repo, url, reason):
    with pytest.raises(GitError, match=reason):
        remote.refs_at(url, url)
