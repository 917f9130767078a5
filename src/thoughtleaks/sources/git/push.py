"""What a push is about to send, as revisions: from pre-commit's variables or from git's own lines."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Sequence

from .run import GitError, exists, git


def pushed_revisions(arguments: Sequence[str]) -> list[str]:
    """`arguments` are those that git gives a pre-push hook: the remote's name and its URL."""
    variables = {name: os.environ.get(f"PRE_COMMIT_{name}") for name in ("TO_REF", "LOCAL_BRANCH", "FROM_REF")}
    # On a first push pre-commit sets neither end of the range.
    if tip := variables["TO_REF"] or variables["LOCAL_BRANCH"]:
        tips, known, remote = [tip], [variables["FROM_REF"] or ""], os.environ.get("PRE_COMMIT_REMOTE_NAME")
    elif sys.stdin is None or sys.stdin.isatty() or os.environ.get("PRE_COMMIT"):
        raise GitError("--pre-push runs as a pre-push hook; to scan a branch, use `thoughtleaks history BRANCH`")
    else:
        tips, known = parse_updates(sys.stdin.buffer.read())
        remote = arguments[0] if arguments else None
    names = [exists(tip) or _unknown(tip) for tip in tips]
    if not names:
        return []
    there = {*filter(None, map(exists, filter(None, known))), *_tracking_refs(remote)}
    return [*names, *(f"^{name}" for name in sorted(there))]


def parse_updates(lines: bytes) -> tuple[list[str], list[str]]:
    """The new and the old ids in lines of `local-ref local-id remote-ref remote-id`. Zeros mean none."""
    tips, known = [], []
    for line in filter(bytes.strip, lines.splitlines()):
        update = re.fullmatch(rb".+ ([0-9a-f]{40,64}) \S+ ([0-9a-f]{40,64})\s*", line)
        if not update:
            raise GitError("standard input is not what git gives a pre-push hook")
        tips.append(update[1].decode())
        known.append(update[2].decode())
    return [name for name in tips if name.strip("0")], [name for name in known if name.strip("0")]


def _unknown(revision: str) -> str:
    raise GitError(f"unknown revision: {revision}")


def _tracking_refs(remote: str | None) -> list[str]:
    """What this remote is known to have. What another one has is still unpublished here."""
    remotes = os.fsdecode(git("remote")).split()
    if remote is None and len(remotes) == 1:
        remote = remotes[0]
    if remote not in remotes:
        return []
    return git("for-each-ref", "--format=%(objectname)", f"refs/remotes/{remote}/").decode().split()
