"""Runs every command that a refusal prints, as a coding agent would, and then looks for a real blob on the remote."""

import os
import re
import shlex
from pathlib import Path

import pytest
from conftest import commit, git, posix, run, write
from hooked import add_remote, holds
from make import blob, fingerprint, placeholder, transcript
from make import run as opaque
from manual import shell

pytestmark = posix
BLOB, OTHER = blob(), blob(seed=1)
LEAK = transcript(BLOB)
PUSH_HOOK = '#!/bin/sh\nexec thoughtleaks history --pre-push "$@"\n'
SERVER_HOOK = "#!/bin/sh\nexec thoughtleaks history --pre-receive\n"


def commands_in(text):
    """A runner may indent the report further, and git puts `remote:` before a server's."""
    return re.findall(r"^(?:remote:|[ │]*)  +(\S*thoughtleaks (?:scrub|allow|track) .*?) *$", text, re.MULTILINE)


@pytest.fixture
def remote(repo):
    remote = add_remote()
    commit({"start": "clean"})
    git("push", "-q", "origin", "main")
    return remote


@pytest.mark.parametrize("runner", ["git", "pre-commit", "prek"])
def test_one_command_mends_a_refused_push_of_three_commits(remote, install, runner):
    if runner == "git":
        write(".git/hooks/pre-push", PUSH_HOOK).chmod(0o755)
    else:
        install("thoughtleaks-push", runner=runner)
    text = ""
    for seed in range(3):
        text += transcript(blob(seed=seed))
        commit({"session.jsonl": text})
    work = {"session.jsonl": text + "a later turn\n", "start": "edited", "staged": "staged", "untracked": "untracked"}
    for name, content in work.items():
        write(name, content)
    git("add", "staged")
    status = git("status", "--short")

    (command,) = commands_in(run("git", "push", "origin", "main").text)
    assert command == "thoughtleaks scrub --commits"
    assert shell(command).status == 0
    git("push", "origin", "main")
    assert [seed for seed in range(3) if holds(remote, blob(seed=seed))] == []
    assert holds(remote, placeholder(BLOB))
    assert ({name: Path(name).read_text() for name in work}, git("status", "--short")) == (work, status)


def on_another_branch(remote):
    git("checkout", "-qb", "it's")
    commit({"a": LEAK})
    git("checkout", "-q", "main")
    return ["it's"]


def on_two_branches_from_different_commits(remote):
    on_another_branch(remote)
    commit({"b": "clean"})
    git("push", "-q", "origin", "main")
    git("branch", "clean")
    commit({"a": transcript(OTHER)})
    return ["--all"]


def below_the_tip(remote):
    commit({"a": LEAK})
    commit({"b": "not ready"})
    return ["main~1:main"]


def at_a_detached_head(remote):
    git("checkout", "-q", "--detach")
    commit({"a": LEAK})
    return ["HEAD:main"]


def in_a_tag_on_a_published_commit(remote):
    git("tag", "-m", LEAK, "v1")
    return ["v1"]


def under_a_tag_that_follows(remote):
    commit({"a": LEAK})
    git("tag", "-m", transcript(OTHER), "v1")
    return ["--follow-tags", "main"]


def in_a_note(remote):
    commit({"a": transcript(OTHER)})
    git("notes", "add", "-m", LEAK)
    return ["main", "refs/notes/commits"]


def with_a_low_confidence_value_and_a_copy(remote):
    commit({"a": LEAK, "copy": BLOB, "b": opaque(300)})
    return ["main"]


def after_a_purge(remote):
    start = git("rev-parse", "HEAD")
    git("push", "-q", "origin", f"{commit({'a': LEAK})}:refs/heads/main")
    git("-C", remote, "update-ref", "refs/heads/main", start)
    git("-C", remote, "gc", "-q", "--prune=now")
    git("checkout", "-qb", "topic")
    commit({"b": "clean"})
    return ["topic"]


def beside_a_published_blob(remote):
    commit({"old": transcript(blob(seed=2))})
    git("push", "-q", remote, "main")  # The tracking ref stays behind.
    commit({"a": LEAK})
    return ["main"]


STORIES = [
    on_another_branch,
    on_two_branches_from_different_commits,
    below_the_tip,
    at_a_detached_head,
    in_a_tag_on_a_published_commit,
    under_a_tag_that_follows,
    in_a_note,
    with_a_low_confidence_value_and_a_copy,
    after_a_purge,
    beside_a_published_blob,
]


@pytest.mark.parametrize("story", STORIES)
@pytest.mark.parametrize("refuser", ["hook", "server"])
def test_the_advice_makes_the_same_push_pass(remote, cli, story, refuser):
    push = ("git", "push", "origin", *story(remote))
    if refuser == "hook":
        write(".git/hooks/pre-push", PUSH_HOOK).chmod(0o755)
    else:
        write(remote / "hooks" / "pre-receive", SERVER_HOOK).chmod(0o755)
    refused = run(*push)
    scrub, *others = commands_in(refused.text)
    assert (refused.status, " scrub --commits" in scrub) == (1, True)
    for command in others:
        assert (cli(*shlex.split(command)[1:]).status, run(*push).status) == (0, 1)
        Path(".thoughtleaks-allow").unlink()
    done = cli(*shlex.split(scrub)[1:])
    assert done.status == 0, done.text
    passed = run(*push)
    assert passed.status == 0, passed.text
    assert (holds(remote, BLOB), holds(remote, OTHER)) == (False, False)


def test_only_the_senders_own_commits_are_rewritten(remote):
    git("init", "-q", "--bare", "../private")
    git("remote", "add", "private", "../private")
    theirs = commit({"a": LEAK})
    git("push", "-q", "private", "main")
    commit({"b": transcript(OTHER)})
    write(".git/hooks/pre-push", PUSH_HOOK).chmod(0o755)
    (command,) = commands_in(run("git", "push", "origin", "main").text)
    assert (shell(command).status, git("rev-parse", "HEAD~1")) == (0, theirs)
    refused = run("git", "push", "origin", "main")
    assert (refused.status, commands_in(refused.text), holds(remote, BLOB)) == (1, [], False)


def test_the_hooks_settings_reach_the_command(remote, cli):
    line = f"refs/heads/main {commit({'a': LEAK, 'b.7z': bytes.fromhex('377abcaf271c')})} refs/heads/main {'0' * 40}\n"
    write("../own.toml", "")
    settings = ("--exclude=*.7z", "--config=../own.toml")
    (command,) = commands_in(
        cli("history", "--pre-push", "origin", remote.as_uri(), *settings, stdin=line.encode()).out
    )
    assert (command, shell(command).status) == ("thoughtleaks scrub --commits '--exclude=*.7z' --config=../own.toml", 0)


def test_a_push_by_id_at_a_detached_head_as_jujutsu_makes_it(remote, cli):
    line = "{0} {0} refs/heads/main {1}\n".format(commit({"a": LEAK}), git("rev-parse", "origin/main"))
    git("checkout", "-q", "--detach")
    (command,) = commands_in(cli("history", "--pre-push", "origin", stdin=line.encode()).out)
    assert (cli(*shlex.split(command)[1:]).status, cli("history", "main").status) == (0, 0)


def test_commands_with_paths_work_in_the_folder_that_the_user_pushed_from(remote):
    commit({"below/a": LEAK, "below/b": transcript(OTHER), "own.toml": ""})
    write(".thoughtleaks-allow", fingerprint(OTHER))
    write(".git/hooks/pre-push", PUSH_HOOK.replace('"$@"', '--config=own.toml "$@"')).chmod(0o755)
    os.chdir("below")
    refused = run("git", "push", "origin", "main")
    add, scrub = sorted(re.findall(r"^  (\(cd .*)$", refused.text, re.MULTILINE))
    assert shell(f"{scrub}\n{add} -m Allow").status == 0
    git("push", "origin", "main")
    assert (holds(remote, BLOB), holds(remote, fingerprint(OTHER))) == (False, True)


def test_what_an_audit_advises_lets_no_blob_through(remote, cli):
    commit({"a": LEAK, "b": opaque(300)})
    git("init", "-q", "../copies")
    os.chdir("../copies")
    commit({"copy": BLOB})
    os.chdir("../work")
    write(".git/hooks/pre-push", PUSH_HOOK).chmod(0o755)
    for arguments in ([], ["origin/main..main"], ["--repo", ".", "--repo", "../copies"]):
        Path(".thoughtleaks-allow").unlink(missing_ok=True)
        (command,) = commands_in(cli("history", *arguments).out)
        assert shell(command).status == 0
        assert (run("git", "push", "origin", "main").status, holds(remote, BLOB)) == (1, False)
