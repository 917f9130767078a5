"""What a push is about to send or a server to accept: from pre-commit's variables, or from git's own lines."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from .history import Range, ref_ids
from .objects import present
from .run import GitError, answer, exists, git

_VARIABLES = ("TO_REF", "FROM_REF", "LOCAL_BRANCH", "REMOTE_NAME", "REMOTE_URL")
_ID = "[0-9a-f]{40,64}"
_LINES = {
    "pre-push": rf".+ (?P<new>{_ID}) (?P<ref>\S+) (?P<old>{_ID})\s*",
    "pre-receive": rf"(?P<old>{_ID}) (?P<new>{_ID}) (?P<ref>\S+)\s*",
}


class Update(NamedTuple):
    """A ref of the receiving repository. An id is empty where the ref is new, or is being deleted."""

    ref: str
    old: str
    new: str


class Push(NamedTuple):
    range: Range
    stale_remote: str | None = None  # The remote, if its tracking refs were not believed.


def updates(hook: str) -> list[Update]:
    """The lines that git gives the hook on standard input."""
    if sys.stdin is None or sys.stdin.isatty():
        raise _not_a_hook(hook)
    found = []
    for line in filter(bytes.strip, sys.stdin.buffer.read().splitlines()):
        update = re.fullmatch(_LINES[hook], os.fsdecode(line), re.ASCII)
        if not update:
            raise GitError(f"standard input is not what git gives a {hook} hook")
        old, new = (name if name.strip("0") else "" for name in update.group("old", "new"))
        found.append(Update(update["ref"], old, new))
    return found


def _not_a_hook(hook: str) -> GitError:
    return GitError(f"--{hook} runs as a {hook} hook; to scan a branch, use `thoughtleaks history BRANCH`")


def received(proposed: Sequence[Update]) -> Range:
    """No ref has moved yet, so the refs are what the server had before the push."""
    return Range(_tips(update.new for update in proposed), ref_ids())


def pushed(arguments: Sequence[str]) -> Push:
    """`arguments` are those that git gives a pre-push hook: the remote's name and its URL."""
    told = {name: os.environ.get(f"PRE_COMMIT_{name}", "") for name in _VARIABLES}
    # On a first push pre-commit sets neither end of the range.
    if not arguments and (tip := told["TO_REF"] or told["LOCAL_BRANCH"]):
        # pre-commit's FROM_REF may be its own guess, so it says nothing about the tracking refs.
        sent = [Update("", exists(told["FROM_REF"]) or "", exists(tip) or _unknown(tip))]
        remote, url = told["REMOTE_NAME"], told["REMOTE_URL"]
    elif not arguments and os.environ.get("PRE_COMMIT"):
        raise _not_a_hook("pre-push")
    else:
        sent = updates("pre-push")
        remote, url, *_ = *arguments, "", ""
    tips = _tips(update.new for update in sent)
    if not tips:
        return Push(Range(()))
    base = _here(update.old for update in sent)
    remotes = os.fsdecode(git("remote")).split()
    if not remote and len(remotes) == 1:
        remote = remotes[0]
    # What another remote has is still unpublished on this one.
    if remote not in remotes or _is_another_place(remote, url):
        return Push(Range(tips, base))
    tracked = _tracking_refs(remote)
    if any(_contradicts(update, tracked[update.ref]) for update in sent if update.ref in tracked):
        return Push(Range(tips, base), remote)
    return Push(Range(tips, sorted({*base, *tracked.values()})))


def _tips(names: Iterable[str]) -> list[str]:
    tips = sorted(set(names) - {""})
    for name in set(tips) - set(_here(tips)):
        if not exists(name):  # A ref may also name a tree, which `present` does not describe.
            _unknown(name)
    return tips


def _here(names: Iterable[str]) -> list[str]:
    return [found.id for found in present(dict.fromkeys(filter(None, names), ""))]


def _unknown(revision: str) -> str:
    raise GitError(f"unknown revision: {revision}")


def _tracking_refs(remote: str) -> dict[str, str]:
    """What the remote's branches were when they were last seen, by their names there."""
    prefix = f"refs/remotes/{remote}/"
    rows = os.fsdecode(git("for-each-ref", "--format=%(refname) %(objectname)", prefix)).split("\n")[:-1]
    return {"refs/heads/" + ref.removeprefix(prefix): name for ref, _, name in (row.partition(" ") for row in rows)}


def _contradicts(update: Update, tracked: str) -> bool:
    """Whether the remote's branch is not known to hold its tracking ref, as after `git remote set-url`."""
    return update.old != tracked and (not update.old or answer("merge-base", tracked, update.old) != tracked)


def _is_another_place(remote: str, url: str) -> bool:
    """A remote may push to other URLs than the one from which its tracking refs were fetched."""
    is_for_pushing = url in answer("remote", "get-url", "--push", "--all", remote).splitlines()
    return is_for_pushing and _place(url) != _place(answer("remote", "get-url", remote))


def _place(url: str) -> str:
    """The host and path, which are the same whether a repository is reached by SSH or by HTTPS."""
    host_and_path = re.sub(r"^(\w+://)?([^/]*@)?([^/:]*)(:\d+(?=/))?[:/]*", r"\3/", url)
    return host_and_path.rstrip("/").removesuffix(".git")
