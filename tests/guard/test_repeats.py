"""With two setups installed, each refuses, and one prints. The table of ways tries that under pre-commit too."""

from conftest import commit, git, posix, run, try_commit
from hooked import BLOB, LEAK, add_remote, holds, use_runner
from make import blob, transcript

pytestmark = posix


def test_each_refusal_prints_once(cli, repo):
    use_runner("prek")
    remote = add_remote()
    commit()
    git("push", "--no-verify", "origin", "main")
    cli("install")
    refusals = [try_commit({"a": LEAK}), try_commit({})]
    commit()
    refusals.append(run("git", "push", "origin", "main"))
    for result in refusals:
        assert (result.status, result.text.count("a:1:"), result.text.count("reasons above")) == (1, 1, 1), result.text
    assert not holds(remote, BLOB)


def test_what_only_the_second_hook_finds_is_printed(cli, repo):
    use_runner("prek", commit_entry="args: [../other], ")
    cli("install")
    commit({"../other": transcript(blob(seed=1))})
    result = try_commit({"a": LEAK})
    assert ("a:1:" in result.text, "other:1:" in result.text) == (True, True)
