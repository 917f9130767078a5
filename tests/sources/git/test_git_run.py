import os
from pathlib import Path

import pytest
from conftest import commit, git, write

from thoughtleaks.sources.git import run


def test_a_failure_gives_gits_reason(repo):
    with pytest.raises(run.GitError, match=r"git: .*nope"):
        run.git("cat-file", "-p", "nope")
    assert run.answer("config", "no.such") == ""


def test_an_option_is_no_revision(repo):
    tip = commit()
    assert [run.exists(name) for name in ("main", "nope", "--all", "1" * 40)] == [tip, None, None, None]


def test_replacements_do_not_change_what_is_read(repo):
    first, second = commit(message="First"), commit(message="Second")
    git("replace", second, first)
    assert run.git("cat-file", "commit", second).endswith(b"Second\n")


def test_it_reaches_no_other_repository(repo):
    commit()
    with pytest.raises(run.GitError, match="not allowed"):
        run.git("ls-remote", repo.as_uri())


def test_a_pipe_tells_of_its_first_commands_failure(repo):
    tip = commit()
    commands = ("rev-list", "--stdin"), ("cat-file", "--batch-check=%(objecttype)")
    with run.piped(*commands, [tip]) as result:
        assert result() == b"commit\n"
    with run.piped(*commands, ["nope"]) as result, pytest.raises(run.GitError, match="nope"):
        result()


def test_the_top_and_the_common_folder_from_another_work_tree(repo):
    commit({"sub/a": ""})
    git("worktree", "add", "-q", "../other")
    os.chdir("../other/sub")
    assert (Path(run.top_level()), Path(run.common_folder())) == (repo.parent / "other", repo / ".git")


def test_a_plain_folder_is_not_taken_for_the_repository_above_it(repo):
    write("plain/a", "")
    with run.entered("plain"), pytest.raises(run.GitError, match="not a git repository"):
        run.top_level()
    assert (Path.cwd(), "GIT_CEILING_DIRECTORIES" in os.environ) == (repo, False)
