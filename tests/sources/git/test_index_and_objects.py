"""Reading git's index, its objects, and the store of Git LFS."""

import hashlib

import pytest
from conftest import commit, git, write

from thoughtleaks.sources.git import index, lfs, objects
from thoughtleaks.sources.git.run import GitError

pytestmark = pytest.mark.usefixtures("repo")


def read(found):
    return [b"".join(content.chunks()) for _, content in objects.contents(found)]


def test_staged_files_are_those_that_the_commit_changes(monkeypatch):
    commit({"same": "1", "gone": "2", "d/edited": "3"})
    git("rm", "-q", "gone")
    write("d/edited", "staged")
    write("new", "new")
    git("add", ".")
    git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},submodule")
    write("d/edited", "not staged")
    monkeypatch.chdir("d")
    staged = index.staged([])
    assert [(found.path, found.size) for found in staged] == [("edited", 6), ("../new", 3)]
    assert read(staged) == [b"staged", b"new"]
    assert read(index.staged(["../same"])) == [b"1"]


def test_a_path_or_an_object_that_the_index_lacks_is_an_error():
    with pytest.raises(GitError, match="did not match"):
        index.staged(["absent"])
    git("update-index", "--add", "--cacheinfo", f"100644,{'1' * 40},lost")
    with pytest.raises(GitError, match="missing"):
        index.staged(["lost"])


def test_which_files_a_filter_has_cleaned():
    write(".gitattributes", "own* filter=thoughtleaks\nother* filter=other\nlarge filter=lfs\n")
    names = ["large", "other", "other-edited", "own", "own-edited", "plain"]
    commit(dict.fromkeys(names, "text"))
    for name in ("other-edited", "own-edited", "own-untracked"):
        write(name, "longer text")
    assert index.cleaned_on_staging([*names, "own-untracked"]) == ["other", "own", "own-edited"]


def test_a_commit_gives_its_message_and_a_tree_nothing():
    name = commit({"a": "text"}, "The message")
    found = objects.present({name: "", git("rev-parse", "HEAD^{tree}"): "", "1" * 40: ""})
    assert read(found) == [b"The message\n"]


def test_a_large_object_that_is_left_unread_does_not_shift_the_next(monkeypatch):
    monkeypatch.setattr(objects, "_WHOLE", 10)
    commit({"a": "x" * 3_000_000, "b": "small"})
    heads = [content.head[:5] for _, content in objects.contents(index.staged(["a", "b"]))]
    assert heads == [b"xxxxx", b"small"]


@pytest.mark.parametrize("storage", ["lfs", "elsewhere"])
def test_a_pointer_leads_to_the_content_that_the_store_has(storage):
    name = hashlib.sha256(b"content").hexdigest()
    pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{name}\nsize 7\n"
    commit({"a": pointer, "b": pointer.replace(name, "0" * 64), "c": pointer + "more text\n"})
    if storage != "lfs":
        git("config", "lfs.storage", storage)
    stored = write(f".git/{storage}/objects/{name[:2]}/{name[2:4]}/{name}", "content")
    known, unknown, longer = lfs.with_content(index.staged(["a", "b", "c"]))
    assert (known.size, stored.samefile(known.stored), unknown.stored, longer.stored) == (7, True, "", "")
