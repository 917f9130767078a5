import pytest
from conftest import commit, git

from thoughtleaks.sources.git import history
from thoughtleaks.sources.git.history import Range
from thoughtleaks.sources.git.run import GitError


def test_revisions_become_tips_and_a_base(repo):
    first, second = commit(), commit()
    assert history.resolved(["main~1..main"]) == history.resolved(["main", f"^{first}"]) == Range([second], [first])
    assert (Range([second], [first]).listed(), Range().listed()) == ([second], [second, first])
    with pytest.raises(GitError, match="unknown revision"):
        history.resolved(["--all"])


def test_each_object_is_at_its_first_path_and_knows_its_later_commits(repo):
    first, copied = commit({"b": "same"}), commit({"a": "same"})
    reached = history.reach(Range())
    (file,) = (found for found in reached.objects if found.kind == "blob")
    assert (file.path, file.commit, reached.again, reached.gaps) == ("b", first, {file.id: [copied]}, [])


def test_an_excluded_path_does_not_hide_its_content_elsewhere(repo):
    commit({"vendor/a": "same", "vendor/b": "other"})
    commit({"mine": "same"})
    reached = history.reach(Range(), lambda path: path.startswith("vendor/"))
    assert [found.path for found in reached.objects if found.kind == "blob"] == ["mine"]
    assert reached.excluded == {"vendor/b"}


def test_what_a_range_edits_of_its_base(repo):
    base = commit({"edited": "1", "removed": "2", "kept": "3"})
    tip = commit({"edited": "4", "removed": None})
    assert sorted(history.reach(Range([tip], [base])).replaced.values()) == ["edited", "removed"]


def test_notes_come_with_their_earlier_versions(repo):
    other, noted = commit(), commit()
    git("notes", "add", "-m", "other", other)
    for text in ("first", "second"):
        git("notes", "add", "-f", "-m", text, noted)
    assert sorted(git("cat-file", "blob", note.id) for note in history.notes_on({noted})) == ["first", "second"]


def test_files_of_a_commit(repo):
    commit({"é/a": "text"})
    assert (list(history.files_of("HEAD")), history.files_of("nope")) == (["é/a"], {})
    assert (history.file_at("HEAD", "é/a"), history.file_at("HEAD", "b")) == (b"text", None)
