"""Runs git's plumbing, in a way that cannot fetch or be misled by replacements."""

from __future__ import annotations

import os
import subprocess
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import IO

from ...records import ThoughtleaksError, reason_of
from ...settings.discovery import work_tree_of

_COMMAND = ("git", "--no-replace-objects", "--literal-pathspecs", "-c", "core.fsmonitor=false")
# A partial clone fetches what it lacks. The first setting is new in git 2.45; the second is older.
_OFFLINE = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "", "GIT_TERMINAL_PROMPT": "0", "LC_ALL": "C"}
# A hook's environment describes the repository that it runs in, and no other.
_LOCAL = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_COMMON_DIR")
_BUFFER = 256 * 1024

SUBMODULE_MODE = "160000"


class GitError(ThoughtleaksError):
    pass


@contextmanager
def started(
    arguments: Sequence[str],
    stdin: IO[bytes] | int,
    root: str | None = None,
    stderr: IO[bytes] | int = subprocess.PIPE,
    stdout: IO[bytes] | int = subprocess.PIPE,
) -> Iterator[subprocess.Popen[bytes]]:
    """git, running in the work tree `root` or else here."""
    environment = {**os.environ, **_OFFLINE, "GIT_GRAFT_FILE": os.path.join(os.devnull, "none")}
    if root and root != work_tree_of(os.getcwd()):
        environment = {name: value for name, value in environment.items() if name not in _LOCAL}
    try:
        process = subprocess.Popen(
            [*_COMMAND, *arguments],
            stdin=stdin,
            stdout=stdout,
            stderr=stderr,
            cwd=root,
            env=environment,
            bufsize=_BUFFER,
        )
    except OSError as error:
        raise GitError(f"git is needed, and could not be run: {reason_of(error)}") from None
    with process:
        try:
            yield process
        except BaseException:
            process.kill()
            raise


def git(*arguments: str, lines: Sequence[str] = (), root: str | None = None, end: str = "\n") -> bytes:
    """git's output, given `lines` as input."""
    with started(arguments, subprocess.PIPE, root) as process:
        output, complaint = process.communicate(os.fsencode("".join(line + end for line in lines)))
    _check(process, complaint, arguments[0])
    return output


@contextmanager
def piped(first: Sequence[str], second: Sequence[str], lines: Sequence[str]) -> Iterator[Callable[[], bytes]]:
    """Starts `git first | git second` in the background. Gives a function that waits for their output."""
    with (
        listing(lines) as given,
        _temporary() as output,
        _temporary("a+b") as complaints,
        started(first, given, stderr=complaints) as source,
    ):
        assert source.stdout is not None
        with started(second, source.stdout, stderr=complaints, stdout=output) as sink:
            source.stdout.close()

            def result() -> bytes:
                for process, command in ((sink, second), (source, first)):
                    process.wait()
                    complaints.seek(0)
                    _check(process, complaints.read(), command[0])
                output.seek(0)
                return output.read()

            yield result


@contextmanager
def listing(lines: Iterable[str]) -> Iterator[IO[bytes]]:
    """Input in a file, so that neither git nor its reader waits for the other."""
    with _temporary() as file:
        file.write("".join(f"{line}\n" for line in lines).encode())
        file.seek(0)
        yield file


def _temporary(mode: str = "w+b") -> IO[bytes]:
    from tempfile import TemporaryFile  # The scan of a folder runs git too, and starts faster without it.

    return TemporaryFile(mode)


def _check(process: subprocess.Popen[bytes], complaint: bytes, command: str) -> None:
    if not process.returncode:
        return
    for line in reversed(complaint.decode(errors="replace").splitlines()):
        label, _, reason = line.partition(": ")
        if label in ("fatal", "error"):
            raise GitError(f"git: {reason}")
    raise GitError(f"git: {command} failed")


def records(output: bytes, end: bytes = b"\0") -> list[str]:
    return os.fsdecode(output).split(end.decode())[:-1]


def entries(output: bytes) -> Iterator[tuple[list[str], str]]:
    """The words and the path in each record of `ls-tree -z` or `ls-files -z --stage`."""
    for record in records(output):
        words, path = record.split("\t", 1)
        yield words.split(" "), path


def answer(*arguments: str) -> str:
    """The output of a command that answers "none" by failing, such as `git config NAME`."""
    try:
        return os.fsdecode(git(*arguments)).rstrip("\r\n")
    except GitError:
        return ""


def exists(revision: str) -> str | None:
    """The object that `revision` names, if it is here."""
    if revision.startswith("-"):
        return None
    return answer("rev-parse", "--verify", "--quiet", revision + "^{object}") or None


def common_folder(root: str | None = None) -> str:
    """The git directory that all work trees share: of the one at `root`, or else of this repository."""
    found = os.fsdecode(git("rev-parse", "--git-common-dir", root=root)).rstrip("\r\n")
    return os.path.abspath(os.path.join(root or "", found))


def hash_algorithm() -> str:
    """What names this repository's objects. A git that is too old to say has only SHA-1."""
    return "sha256" if answer("rev-parse", "--show-object-format") == "sha256" else "sha1"


def is_partial_clone() -> bool:
    return bool(answer("config", "--get-regexp", r"^(extensions\.partialclone|remote\..*\.promisor)$"))


@contextmanager
def entered(repository: str) -> Iterator[None]:
    """Makes another repository the current one. A plain folder is not taken for a repository that lies above it."""
    here, environment = os.getcwd(), dict(os.environ)
    try:
        os.chdir(repository)
    except OSError as error:
        raise GitError(reason_of(error)) from None
    try:
        for name in _LOCAL:
            os.environ.pop(name, None)
        os.environ["GIT_CEILING_DIRECTORIES"] = os.path.dirname(os.getcwd())
        yield
    finally:
        os.chdir(here)
        os.environ.pop("GIT_CEILING_DIRECTORIES")
        os.environ.update(environment)


def top_level() -> str:
    """The work tree's top, or the current folder in a bare repository. Raises outside a repository."""
    inside, _, up = os.fsdecode(git("rev-parse", "--is-inside-work-tree", "--show-cdup")).partition("\n")
    return os.path.abspath(up.strip() if inside == "true" else "")
