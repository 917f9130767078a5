"""Has git ask the remote of a push what it holds. Nothing else in thoughtleaks reaches another machine."""

from __future__ import annotations

import os
import signal
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from tempfile import TemporaryFile

from .run import GitError, answer, listing, records, top_level

_SECONDS_TO_LIST = 20
_SECONDS_TO_FETCH = 60

# The user has answered git's prompts for the push already, and a hook runner would hide any more of them.
_NO_PROMPTS = {
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",
    "SSH_ASKPASS": "",
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
}
_COMMAND = ("git", "-c", "credential.interactive=false", "-c", "fetch.writeCommitGraph=false")
_FETCH_ONLY_OBJECTS = (
    "fetch",
    "--quiet",
    "--stdin",
    "--no-tags",
    "--no-prune",
    "--no-write-fetch-head",
    "--no-recurse-submodules",
    "--no-auto-gc",
)


def refs_at(name: str, url: str) -> dict[str, str]:
    """The id of each of the remote's refs. Raises GitError, with the reason, if it does not answer."""
    output = _online(("ls-remote", "--", _address(name, url)), (), _SECONDS_TO_LIST)
    rows = (row.partition("\t") for row in records(output, b"\n"))
    return {ref: object_id for object_id, _, ref in rows}


def fetch(name: str, url: str, ids: Sequence[str]) -> None:
    """Gets the objects that the ids reach. Since it names no ref, none moves."""
    _online((*_FETCH_ONLY_OBJECTS, "--", _address(name, url)), ids, _SECONDS_TO_FETCH)


def _address(name: str, url: str) -> str:
    """What makes git read from the place that the push writes to. The name brings settings such as a proxy."""
    for address in filter(None, (name, url)):
        if answer("ls-remote", "--get-url", "--", address) == url:
            return address
    raise GitError("git would read from another address than it pushes to" if url else "the hook was not told its URL")


def _online(arguments: Sequence[str], lines: Sequence[str], seconds: float) -> bytes:
    """What git complains of is dropped, because it may quote a URL with a password."""
    # Output goes to a file: ssh can leave a process behind that would hold a pipe open.
    with listing(lines) as given, TemporaryFile() as output:
        process = subprocess.Popen(
            [*_COMMAND, *arguments],
            stdin=given,
            stdout=output,
            stderr=subprocess.DEVNULL,
            cwd=top_level(),
            env={**os.environ, **_NO_PROMPTS},
            # ssh prompts on the terminal itself, so it must have none.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        try:
            status = process.wait(seconds)
        except subprocess.TimeoutExpired:
            raise GitError(f"it did not answer within {seconds} seconds") from None
        finally:
            _end(process)
        if status:
            raise GitError("it cannot be read, or not without a prompt")
        output.seek(0)
        return output.read()


def _end(process: subprocess.Popen[bytes]) -> None:
    """Ends git, and whatever it has started, unless it is done."""
    if process.poll() is not None:
        return
    if sys.platform == "win32":
        process.kill()
    else:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
    process.wait()
