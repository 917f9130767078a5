import os

import pytest
from conftest import commit, git

from thoughtleaks.sources.git import refs
from thoughtleaks.sources.git.origins import Reaching, authors, parse_author


def test_the_default_branch(repo):
    commit()
    git("checkout", "-qb", "trunk")
    assert refs.default_branch() == ["refs/heads/main"]
    git("clone", "-q", "--bare", ".", "../bare")
    git("clone", "-q", ".", "../clone")
    git("branch", "-D", "main")
    assert refs.default_branch() == ["refs/heads/trunk"]
    os.chdir("../bare")
    assert refs.default_branch() == ["refs/heads/trunk"]
    os.chdir("../clone")
    git("checkout", "-q", "main")
    assert refs.default_branch() == ["refs/heads/trunk", "refs/remotes/origin/trunk"]
    assert "refs/remotes/origin/HEAD" not in {*refs.listed(), *dict(refs.targets())}


def test_a_short_name_is_never_ambiguous_or_an_option(repo):
    commit()
    names = ["refs/heads/main", "refs/heads/v1", "refs/tags/v1", "refs/heads/-x"]
    for name in names:
        git("update-ref", name, "HEAD")
    assert refs.shortened(["HEAD~1", *names]) == ["HEAD~1", "main", "heads/v1", "tags/v1", "refs/heads/-x"]


def test_tracking_refs_belong_to_the_remote_with_the_longest_name(repo):
    one, other = commit(), commit()
    for name, tip in (("team", one), ("team/two", other)):
        git("config", f"remote.{name}.url", "../unused")
        git("update-ref", f"refs/remotes/{name}/main", tip)
    assert refs.tracked_by_remote() == {"team": [one], "team/two": [other]}


@pytest.mark.parametrize(
    ("url", "is_same"),
    [("git@host.invalid:team/app.git", True), ("ssh://git@host.invalid:22/team/app", True), ("host.invalid:b", False)],
)
def test_one_repository_has_several_urls(repo, url, is_same):
    """Only their text is compared."""
    git("remote", "add", "origin", "https://host.invalid/team/app")
    assert refs.fetches_from("origin", url) == is_same


def test_the_refs_that_reach_any_of_some_commits(repo):
    start, on_main = commit(), commit({"a": ""})
    git("checkout", "-qb", "a-side", start)
    on_side = commit({"b": ""})
    reaching = Reaching((), [("refs/heads/proposed", on_side)])
    of_side, of_both = reaching.ranks([on_side]), reaching.ranks([on_side, on_main])
    assert reaching.names(of_both) == ("refs/heads/main", "refs/heads/a-side", "refs/heads/proposed")
    assert (reaching.ranks([start]), reaching.include_default(of_both)) == (of_both, True)
    assert (reaching.names(of_side), reaching.include_default(of_side)) == (reaching.names(of_both)[1:], False)


def test_the_authors_of_commits_and_tags(repo, monkeypatch):
    monkeypatch.setenv("GIT_AUTHOR_DATE", "2025-03-04T05:06:07-03:30")
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2026-01-01T00:00:00+01:00")
    tip = commit()
    git("tag", "-m", "Release", "v1")
    assert list(authors([tip, git("rev-parse", "v1")]).values()) == [
        ("Test <test@example.com>", "2025-03-04T05:06:07-03:30"),
        ("Test <test@example.com>", "2026-01-01T00:00:00+01:00"),
    ]


@pytest.mark.parametrize(
    ("header", "expected"),
    [(b"tree a", (None, None)), (b"author A \xff", ("A \ufffd", None)), (b"author A 1 +9900", ("A", None))],
)
def test_odd_authors(header, expected):
    assert parse_author(header + b"\n\nauthor B 1 +0000") == expected
