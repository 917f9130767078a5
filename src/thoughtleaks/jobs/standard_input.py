"""Scans what is piped or redirected to the command."""

from __future__ import annotations

import os
import stat
import sys
from collections.abc import Iterator
from contextlib import closing
from typing import IO

from ..containers.content import CHUNK, Content
from ..parallel import problem_for
from ..records import Outcome, Policy
from ..scanner import scan
from ..sources import files


def scan_standard_input(policy: Policy, jobs: int | None, large: int) -> Outcome:
    """A redirected file of `large` bytes or more is scanned on all cores."""
    outcome = Outcome()
    try:
        file = _redirected_file()
        if file and (found := _on_all_cores(file, policy, jobs, large)):
            return found
        if file:
            content = Content(file.read(CHUNK), iter(()), file)
            outcome.bytes += content.size()
        else:
            content = Content.of(_counted(files.stdin_chunks(), outcome))
        with closing(content):
            scan(content, files.STDIN, policy, outcome)
    except Exception as error:  # noqa: BLE001 - The named files are still scanned.
        outcome.errors.append(problem_for(files.STDIN, error))
    return outcome


def _counted(chunks: Iterator[bytes], outcome: Outcome) -> Iterator[bytes]:
    for chunk in chunks:
        outcome.bytes += len(chunk)
        yield chunk


def _redirected_file() -> IO[bytes] | None:
    """A large file that the shell has redirected can be read twice, so nothing need be kept or copied."""
    try:
        descriptor = sys.stdin.fileno()
    except (AttributeError, OSError):  # It is closed, or a program that calls `main` has replaced it.
        return None
    status = os.fstat(descriptor)
    if stat.S_ISREG(status.st_mode) and status.st_size > CHUNK and os.lseek(descriptor, 0, os.SEEK_CUR) == 0:
        return open(descriptor, "rb", closefd=False)
    return None


def _on_all_cores(file: IO[bytes], policy: Policy, jobs: int | None, large: int) -> Outcome | None:
    """Each worker opens a redirected file for itself, which takes its path. Only Linux tells that."""
    link = f"/proc/self/fd/{file.fileno()}"
    path, size = os.path.realpath(link), os.fstat(file.fileno()).st_size
    if size < large or not files.is_same_file(path, link):
        return None
    from .large_files import in_sections

    return in_sections((path, size), files.STDIN, policy, jobs)
