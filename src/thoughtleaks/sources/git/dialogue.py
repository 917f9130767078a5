"""A git command that stays running, and answers one question after another."""

from __future__ import annotations

import subprocess
from collections.abc import Sequence
from contextlib import ExitStack
from io import BufferedReader

from .run import GitError, started


class Dialogue:
    """It starts with the first question, and ends when `stack` is closed."""

    def __init__(self, stack: ExitStack, arguments: Sequence[str], *, end: bytes, parts: int = 1) -> None:
        """A question finishes with the byte `end`, and so does each of the `parts` of an answer."""
        self._stack, self._arguments, self._end, self._parts = stack, arguments, end, parts
        self._process: subprocess.Popen[bytes] | None = None

    def ask(self, question: bytes) -> list[bytes]:
        if self._process is None:
            self._process = self._stack.enter_context(
                started(self._arguments, subprocess.PIPE, stderr=subprocess.DEVNULL)
            )
        to_git, from_git = self._process.stdin, self._process.stdout
        assert to_git is not None and isinstance(from_git, BufferedReader)
        to_git.write(question + self._end)
        to_git.flush()
        answer = b""
        while answer.count(self._end) < self._parts:
            if not (more := from_git.read1()):
                raise GitError("git ended without an answer")
            answer += more
        return answer.split(self._end)[: self._parts]
