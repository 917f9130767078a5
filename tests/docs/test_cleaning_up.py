import os
import runpy
from pathlib import Path

from conftest import commit, git, posix, write
from make import blob, cassette, placeholder, transcript
from manual import blocks, shell

pytestmark = posix
LEAK = transcript(blob())


def test_the_purge_recipe(cli, repo):
    commit(
        {"a.jsonl": LEAK, "b.yaml": cassette(transcript(blob(seed=1)).encode())}, f"Add\n\n{transcript(blob(seed=2))}"
    )
    git("tag", "-m", transcript(blob(seed=3)), "v1")
    git("notes", "add", "-m", transcript(blob(seed=4)))
    commit({"b.yaml": None})
    assert len(cli("history", "--format", "json").column("path")) == 5
    os.chdir("..")
    result = shell(blocks("docs/cleaning-up.md", "sh")[1], REPOSITORY=str(repo))
    assert result.status == 0, result.text
    assert git("-C", "purged.git", "show", "main:a.jsonl") == transcript(placeholder(blob())).strip()


def test_the_clean_filter_recipe(repo):
    assert shell(blocks("docs/cleaning-up.md", "sh")[0]).status == 0
    commit({"a.jsonl": LEAK})
    assert (git("show", "HEAD:a.jsonl"), Path("a.jsonl").read_text()) == (transcript(placeholder(blob())).strip(), LEAK)


def test_the_manuals_library_example(caplog):
    runpy.run_path(str(write("example.py", blocks("docs/library.md", "python")[0])))["store"](Path("a"), LEAK)
    assert Path("a").read_text() == transcript(placeholder(blob()))
    assert "thinking-signature" in caplog.text
