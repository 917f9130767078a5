"""`scrub --commits`: what it rewrites, and what it leaves."""

import gzip
import os
import shlex
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from conftest import commit, git, run, write
from hooked import add_remote, needs_lfs, track_in_lfs
from make import blob, fingerprint, leaks, parquet, placeholder, transcript
from make import run as opaque

from thoughtleaks import parallel
from thoughtleaks.rewrite.vault import Vault

BLOB, OTHER = blob(), blob(seed=1)
LEAK, CLEAN = transcript(BLOB), transcript(placeholder(BLOB))
UNSCRUBBABLE = b"\0\1\2\3" + LEAK.encode() + b"\0\xff"


@pytest.fixture
def scrub(repo, cli):
    def call(*arguments):
        result = cli("scrub", "--commits", *arguments)
        assert not leaks(result.text, BLOB)
        git("fsck", "--strict", "--no-dangling")
        return result

    return call


def shown(name):
    return run("git", "cat-file", "-p", name).out


def reachable(*revisions):
    """All that the revisions lead to, names included."""
    listed = git("rev-list", "--objects", *revisions)
    ids = "".join(f"{row.split()[0]}\n" for row in listed.splitlines())
    return listed + git("cat-file", "--batch", stdin=ids.encode())


def with_object(kind, text):
    return git("hash-object", "-w", "-t", kind, "--stdin", stdin=text if isinstance(text, bytes) else text.encode())


def test_only_the_blobs_change(scrub, monkeypatch):
    add_remote()
    published = commit({"old": transcript(OTHER)})
    git("push", "-q", "origin", "main")
    clean_start = commit({"b": "clean"})
    monkeypatch.setenv("GIT_AUTHOR_DATE", "2025-03-04T05:06:07-03:30")
    commit({"deep/er/a.jsonl": LEAK, "deep.gz": gzip.compress(LEAK.encode())}, "Add\n\nWith a body.")
    git("update-index", "--chmod=+x", "deep/er/a.jsonl")
    git("commit", "-qm", "Make it executable")
    git("commit", "-qm", "Empty", "--allow-empty")
    git("branch", "backup")
    layout = ("log", "--format=%an %ae %ai %cn %ce %ci %B", "--summary", "main")
    before, old = git(*layout), git("rev-parse", "HEAD")

    result = scrub()
    assert (result.status, git(*layout), git("rev-parse", "HEAD~3")) == (0, before, clean_start)
    assert (shown("HEAD~2:deep/er/a.jsonl"), shown("HEAD:old")) == (CLEAN, transcript(OTHER))
    assert git("rev-parse", "main@{1}", "backup", "origin/main").split() == [old, old, published]
    assert Vault(".git").load(fingerprint(BLOB)[:15]).written == BLOB.rstrip("=").encode()
    for part in ("rewrote 3 commits", "old commits, blobs included: backup.", "track deep.gz deep/er/a.jsonl"):
        assert part in result.out
    assert scrub().out.startswith("Nothing to replace")


def test_the_work_tree_and_staged_work_stay(scrub):
    commit({"sub/a": LEAK, "staged": LEAK + "one\n", "edited": LEAK + "two\n"})
    write("staged", "staged work")
    write("new", "new work")
    git("add", "staged", "new")
    write("edited", LEAK + "unstaged work")
    os.chdir("sub")
    assert "track ../edited ../staged a\n" in scrub().out
    os.chdir("..")
    assert os.listdir("sub") == ["a"]
    assert [shown(f":{name}") for name in ("sub/a", "staged", "edited")] == [CLEAN, "staged work", CLEAN + "two\n"]
    assert (Path("sub/a").read_text(), Path("edited").read_text()) == (LEAK, LEAK + "unstaged work")
    assert git("diff", "--cached", "--name-only").split() == ["new", "staged"]


def test_merges_messages_tags_and_notes(scrub, cli):
    commit()
    git("checkout", "-qb", "side")
    commit({"a": LEAK})
    git("tag", "light")
    git("notes", "add", "-m", "A clean note")
    git("checkout", "-q", "main")
    commit(message=f"Log\n\n{transcript(blob(seed=2))}")
    git("merge", "-q", "--no-commit", "side")
    commit({"evil": transcript(OTHER)})
    git("tag", "-m", transcript(blob(seed=3)), "v1")
    git("tag", "-m", "A tag of a tag", "outer", "v1")
    git("notes", "add", "-m", transcript(blob(seed=4)))
    git("branch", "-D", "side")
    shape = git("log", "--graph", "--format=%s %D")
    assert scrub().status == 0
    assert (cli("history").status, git("log", "--graph", "--format=%s %D")) == (0, shape)
    assert git("notes", "show", "light") == "A clean note"
    assert git("notes", "show", "HEAD") == transcript(placeholder(blob(seed=4))).strip()
    assert len(git("notes", "list").splitlines()) == 2
    assert git("rev-parse", "outer^{}") == git("rev-parse", "HEAD")


def test_notes_that_were_published_are_only_added_to(scrub):
    commit({"a": LEAK})
    tip = git("rev-parse", "HEAD")
    stream = (
        f"commit refs/notes/commits\ncommitter A <a@example.com> 1 +0000\ndata 0\nM 644 inline {tip[:2]}/{tip[2:]}\n"
    )
    git("fast-import", "--quiet", stdin=f"{stream}data 4\nnote\n".encode())
    notes = git("rev-parse", "refs/notes/commits")
    assert scrub().status == 0
    assert (git("notes", "show"), git("rev-parse", "refs/notes/commits~1")) == ("note", notes)


def test_signatures_are_dropped_and_other_headers_kept(scrub):
    def signed(tree, parent, extra=""):
        people = "author A <a@example.com> 1 +0000\ncommitter A <a@example.com> 1 +0000\n"
        signature = "gpgsig -----BEGIN PGP SIGNATURE-----\n \n abc\n -----END PGP SIGNATURE-----\n"
        text = f"tree {tree}\nparent {parent}\n{people}encoding latin1\n{extra}{signature}change-id xyz\n\nCaf\xe9\n"
        return with_object("commit", text.encode("latin1"))

    first = signed(git("write-tree"), commit())
    write("a", LEAK)
    git("add", "a")
    merged_tag = f"mergetag object {first}\n type commit\n tag v0\n \n {transcript(OTHER)}"
    git("reset", "-q", "--soft", signed(git("write-tree"), first, merged_tag))
    tag = f"object {git('rev-parse', 'HEAD')}\ntype commit\ntag v1\ntagger A <a@example.com> 1 +0000\n\nRelease\n"
    git("tag", "v1", with_object("tag", tag + "-----BEGIN SSH SIGNATURE-----\nabc\n-----END SSH SIGNATURE-----\n"))
    assert "Dropped 2 signatures" in scrub().out
    assert git("rev-parse", "HEAD~1") == first
    assert shown("HEAD").endswith("+0000\nencoding latin1\nchange-id xyz\n\nCaf\ufffd\n")
    assert shown("v1").endswith("\n\nRelease\n")


@pytest.mark.parametrize("slash", ["_", "/"])
def test_a_blob_in_a_files_name(scrub, cli, slash):
    short = blob("GEMINI", 160).replace("/", "_")
    short = short[:90] + slash + short[91:]
    name = "logs/call_1__thought__{}.json"
    commit({name.format(short): LEAK, "logs/call": "", "logs.txt": "", "logs/z/a": ""})
    commit({"b": "later"})
    result = scrub()
    assert (result.status, cli("history").status, leaks(result.text + reachable("HEAD"), short)) == (0, 0, False)
    assert shown(f"HEAD~1:{name.format(placeholder(short))}") == CLEAN
    assert (git("diff", "--cached"), Path(name.format(short)).read_text()) == ("", LEAK)


def test_a_copy_without_its_key_in_another_file_goes_too(scrub):
    commit({"a": LEAK, "copy": f"{BLOB}\n\nand\n\n{opaque(300)}\n"})
    result = scrub()
    assert (result.status, "Left 1 low-confidence finding" in result.out) == (1, True)
    assert shown("HEAD:copy") == f"{placeholder(BLOB)}\n\nand\n\n{opaque(300)}\n"
    assert (scrub("--all").status, opaque(300) in reachable("HEAD")) == (0, False)


def test_a_dry_run_writes_nothing(scrub):
    commit({"a": LEAK})
    before = sorted(Path(".git").rglob("*")), git("for-each-ref"), git("ls-files", "--stage")
    result = scrub("--dry-run")
    assert (result.status, "Would replace 1 blob, and would rewrite 1 commit" in result.out) == (1, True)
    assert (sorted(Path(".git").rglob("*")), git("for-each-ref"), git("ls-files", "--stage")) == before


def test_remove_and_force(scrub):
    commit({"a": LEAK})
    result = scrub("--remove", "--force")
    assert (result.status, shown("HEAD:a"), "track" in result.out) == (0, transcript(""), False)
    assert not Path(".git/thoughtleaks").exists()


@pytest.mark.parametrize("is_mirror", [False, True])
def test_the_allowlist_and_exclude(scrub, is_mirror):
    settings = {".thoughtleaks-allow": fingerprint(OTHER), ".thoughtleaks.toml": 'exclude = ["/kept", "*.bin"]'}
    commit({"one/a": LEAK, "kept/a": LEAK, "b": transcript(OTHER) + LEAK, "c.bin": UNSCRUBBABLE, **settings})
    if is_mirror:
        git("clone", "-q", "--mirror", ".", "../mirror")
        os.chdir("../mirror")
    assert scrub().status == 0
    assert [shown(f"HEAD:{name}") for name in ("one/a", "kept/a", "b")] == [CLEAN, LEAK, transcript(OTHER) + CLEAN]


def test_a_file_that_cannot_be_made_clean_stops_everything(scrub):
    commit({"a": LEAK})
    culprit = commit({"runs.bin": UNSCRUBBABLE})
    tip = commit({"runs.bin": UNSCRUBBABLE + b"more"})
    result = scrub()
    assert (result.status, git("rev-parse", "HEAD"), git("status", "--short")) == (2, tip, "")
    (error,) = result.err.splitlines()
    assert (error.startswith("runs.bin: error: cannot be scrubbed"), culprit[:12] in error) == (True, True)


def test_a_database_is_rewritten_unless_its_log_is_committed_too(scrub, cli):
    with closing(sqlite3.connect("runs.db", isolation_level=None)) as connection:
        connection.execute("create table turns (body)")
        connection.execute("insert into turns values (?)", (LEAK,))
        commit()
        assert (scrub().status, cli("history").status) == (0, 0)
        connection.execute("pragma journal_mode = wal")
        connection.execute("insert into turns values ('clean')")
        tip = commit()
    result = scrub()
    assert (result.status, "write-ahead log" in result.err, git("rev-parse", "HEAD")) == (2, True, tip)


@pytest.mark.parametrize("companion", ["t/day/.a.parquet.crc", "t/_metadata", "t/_delta_log/0.json"])
def test_a_file_whose_companion_would_go_stale_stops_everything(scrub, companion):
    tip = commit({"t/day/a.parquet": parquet({"body": [LEAK]}), companion: "recorded"})
    result = scrub()
    assert (result.status, "would no longer fit it" in result.err, git("rev-parse", "HEAD")) == (2, True, tip)


def test_a_file_outside_a_sparse_checkout(scrub):
    commit({"in/a": "clean", "out/a": LEAK})
    git("sparse-checkout", "set", "--sparse-index", "in")
    assert (scrub().status, git("status", "--short"), shown(":out/a")) == (0, "", CLEAN)


def test_the_command_that_it_ends_with_leaves_nothing_modified(scrub):
    commit({"logs/a [1].jsonl": LEAK, "-b": LEAK + "more\n"})
    command = shlex.split(scrub().out.splitlines()[-1])
    assert (command[1], run(*command).status, git("status", "--short")) == ("track", 0, "")
    assert Path("logs/a [1].jsonl").read_text() == LEAK


def test_a_vault_that_cannot_be_written_stops_everything(scrub):
    tip = commit({"a": LEAK})
    write(".git/thoughtleaks", "a file in its way")
    result = scrub()
    assert (result.status, "vault" in result.err, git("rev-parse", "HEAD")) == (2, True, tip)
    assert result.out == "No ref has moved.\n"


def test_a_stop_before_the_refs_move_stages_no_blob_and_can_be_finished(scrub):
    tip = commit({"a": LEAK})
    lock = write(".git/refs/heads/main.lock", "")
    assert (scrub().status, git("rev-parse", "HEAD"), shown(":a")) == (2, tip, CLEAN)
    lock.unlink()
    assert (scrub().status, shown("HEAD:a"), git("diff", "--cached")) == (0, CLEAN, "")


def test_a_detached_head(scrub):
    start = commit()
    git("checkout", "-q", "--detach")
    old = commit({"a": LEAK})
    assert scrub().status == 0
    assert (shown("HEAD:a"), shown(":a")) == (CLEAN, CLEAN)
    assert git("rev-parse", "main", "HEAD@{1}").split() == [start, old]


def test_an_id_moves_the_branch_beside_a_detached_head(scrub):
    tip = commit({"a": LEAK})
    git("checkout", "-q", "--detach")
    assert (scrub(tip).status, shown("HEAD:a"), shown("main:a")) == (0, CLEAN, CLEAN)


def test_a_branch_in_another_work_tree(scrub):
    commit()
    git("worktree", "add", "-q", "-b", "side", "../other")
    os.chdir("../other")
    commit({"a": LEAK})
    os.chdir("../work")
    assert "The files on disk in " in scrub("side").out
    assert (git("-C", "../other", "status", "--short"), git("status", "--short")) == ("M a", "")
    assert git("-C", "../other", "show", ":a") == CLEAN.strip()


@pytest.mark.parametrize("revision", ["main", "main~1", "main~2..main", "HEAD", "{tip}"])
def test_ways_to_name_commits(scrub, revision):
    start = commit()
    commit({"a": LEAK})
    tip = commit({"b": LEAK + "more\n"})
    assert scrub(revision.format(tip=tip)).status == 0
    assert (BLOB in reachable("main"), git("rev-parse", "main~2")) == (False, start)


def test_a_mirror_is_purged_whole(scrub, cli, monkeypatch):
    monkeypatch.setattr(parallel, "_LARGE_JOB", 1000)
    for number in range(4):
        git("update-ref", f"refs/pull/{number}/head", commit({f"a{number}": transcript(blob(seed=number))}))
    git("reset", "-q", "--hard", "HEAD~2")
    git("tag", "loose", with_object("blob", transcript(blob(seed=5))))
    write("tree", transcript(blob(seed=6)))
    git("add", "tree")
    git("update-ref", "refs/checkpoints/1", git("write-tree"))
    git("clone", "-q", "--mirror", ".", "../mirror")
    os.chdir("../mirror")
    names = git("for-each-ref", "--format=%(refname)")
    assert (scrub("--jobs", "2").status, cli("history").status) == (0, 0)
    assert (git("for-each-ref", "--format=%(refname)"), shown("refs/pull/3/head:a0")) == (names, CLEAN)


@pytest.mark.parametrize("commits", [20, 120])  # git keeps a few new objects loose, and many in a pack.
def test_a_folder_that_changes_in_every_commit(scrub, commits):
    def imported(branch, text):
        stream = ""
        for number in range(commits):
            stream += f"commit refs/heads/{branch}\ncommitter A <a@example.com> 1 +0000\ndata 0\n"
            stream += f"M 644 inline logs/{number * 37 % 101}{'x' * number}\ndata {len(text)}\n{text}\n"
            stream += f"D logs/{(number - 7) * 37 % 101}{'x' * (number - 7)}\n" if number % 5 == 0 else ""
        git("fast-import", "--quiet", stdin=stream.encode())

    imported("topic", LEAK)
    assert scrub("topic").status == 0
    imported("expected", CLEAN)
    assert git("rev-parse", "topic") == git("rev-parse", "expected")


def test_a_repository_with_sha256_ids(scrub):
    git("init", "-q", "--object-format=sha256", "../long")
    os.chdir("../long")
    commit({"a/b": LEAK})
    assert (scrub().status, shown("HEAD:a/b")) == (0, CLEAN)


@needs_lfs
def test_a_file_in_lfs(scrub, cli):
    track_in_lfs()
    commit({"a.big": LEAK})
    result = scrub()
    assert (result.status, cli("history").status, "track" in result.out) == (0, 0, False)
    assert run("git", "lfs", "smudge", stdin=shown("HEAD:a.big").encode()).out == CLEAN


def test_what_it_will_not_do(scrub):
    assert "no commits" in scrub().out
    add_remote()
    commit({"a": LEAK})
    tip = commit({"b": transcript(OTHER)})
    git("push", "-q", "origin", "main")
    assert "no commits that a remote lacks" in scrub().out
    assert "name a branch of your own" in scrub("origin/main").err
    assert "unknown revision: nope" in scrub("nope").err
    assert "no branch or tag" in scrub(git("commit-tree", "-m", "Loose", "HEAD^{tree}")).err
    assert "do not go together" in scrub("--staged").err
    Path(".git/rebase-merge").mkdir()
    assert "a rebase is under way" in scrub("main").err
    Path(".git/rebase-merge").rmdir()
    assert git("rev-parse", "main") == tip
    assert "were published, on origin/main" in scrub("main").out
    git("clone", "-q", "--depth=1", Path("../remote").resolve().as_uri(), "../shallow")
    os.chdir("../shallow")
    assert "shallow clone" in scrub("main").err
