"""What a push is about to send or a server to accept: from pre-commit's variables, or from git's own lines."""

from __future__ import annotations

import json
import os
import re
import sys
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from .objects import present
from .run import GitError, answer, exists, top_level

# entire's push hook sends this branch in a push of its own, which skips all hooks.
ENTIRE_BRANCH = "entire/checkpoints/v1"
_ENTIRE_SETTINGS = (".entire/settings.local.json", ".entire/settings.json")  # The first overrides the second.

_ID = "[0-9a-f]{40,64}"
_LINES = {
    "pre-push": rf"(?P<source>.+) (?P<new>{_ID}) (?P<ref>\S+) (?P<old>{_ID})\s*",
    # A server is not told what the sender calls a commit.
    "pre-receive": rf"(?P<old>{_ID}) (?P<source>(?P<new>{_ID})) (?P<ref>\S+)\s*",
}


class Update(NamedTuple):
    """A change to one ref of the receiving repository."""

    source: str  # The revision that is sent, as the sender named it.
    ref: str
    old: str  # Empty if the ref is new, or if its id is not known for sure.
    new: str  # Empty if the ref is being deleted.


class Push(NamedTuple):
    updates: Sequence[Update]
    remote: str = ""  # Its name, or else its URL.
    url: str = ""
    with_entire: bool = False  # entire's branch was added to the updates.

    @property
    def tips(self) -> list[str]:
        return sorted({update.new for update in self.updates if update.new})


def received() -> Push:
    return Push(_updates("pre-receive"))


def pushed(arguments: Sequence[str]) -> Push:
    """`arguments` are those that git gives a pre-push hook: the remote's name and its URL."""
    if not arguments and _told("TO_REF") + _told("LOCAL_BRANCH"):
        push = _from_pre_commit()
    elif not arguments and os.environ.get("PRE_COMMIT"):
        raise _not_a_hook("pre-push")
    else:
        remote, url, *_ = *arguments, "", ""
        push = Push(_updates("pre-push"), remote, url)
    # A ref may also name a tree, which `present` does not describe.
    for tip in set(push.tips) - set(those_here(push.tips)):
        _id_of(tip)
    if push.remote and not push.url:  # A runner may pass on only the first argument.
        push = push._replace(url=answer("remote", "get-url", "--push", "--", push.remote))
    return _with_entire(push)


def those_here(ids: Iterable[str]) -> list[str]:
    """The ids that this repository has."""
    return [found.id for found in present(dict.fromkeys(filter(None, ids), ""))]


def _told(name: str) -> str:
    return os.environ.get(f"PRE_COMMIT_{name}", "")


def _from_pre_commit() -> Push:
    """Its FROM_REF is left out, because that may be a guess from the tracking refs. A first push has no TO_REF."""
    tip = _id_of(_told("TO_REF") or _told("LOCAL_BRANCH"))
    update = Update(_told("LOCAL_BRANCH") or tip, _told("REMOTE_BRANCH"), "", tip)
    return Push([update], _told("REMOTE_NAME"), _told("REMOTE_URL"))


def _updates(hook: str) -> list[Update]:
    """The lines that git gives the hook on standard input."""
    if sys.stdin is None or sys.stdin.isatty():
        raise _not_a_hook(hook)
    updates = []
    for line in filter(bytes.strip, sys.stdin.buffer.read().splitlines()):
        words = re.fullmatch(_LINES[hook], os.fsdecode(line), re.ASCII)
        if not words:
            raise GitError(f"standard input is not what git gives a {hook} hook")
        updates.append(Update(words["source"], words["ref"], _unless_null(words["old"]), _unless_null(words["new"])))
    return updates


def _unless_null(object_id: str) -> str:
    return object_id if object_id.strip("0") else ""


def _not_a_hook(hook: str) -> GitError:
    return GitError(f"--{hook} runs as a {hook} hook; to scan a branch, use `thoughtleaks history BRANCH`")


def _id_of(revision: str) -> str:
    object_id = exists(revision)
    if not object_id:
        raise GitError(f"unknown revision: {revision}")
    return object_id


def _with_entire(push: Push) -> Push:
    """entire sends its branch whenever that differs from its tracking ref, also with a push that sends nothing."""
    ref = f"refs/heads/{ENTIRE_BRANCH}"
    tip = exists(ref)
    if not tip or tip in push.tips or not _entire_pushes():
        return push
    if tip == answer("rev-parse", "--verify", "--quiet", f"refs/remotes/{push.remote}/{ENTIRE_BRANCH}"):
        return push
    return push._replace(updates=[*push.updates, Update(ref, ref, "", tip)], with_entire=True)


def _entire_pushes() -> bool:
    """It does, unless its settings can be read and say no."""
    for name in _ENTIRE_SETTINGS:
        try:
            with open(os.path.join(top_level(), name), "rb") as file:
                return json.load(file)["strategy_options"]["push_sessions"] is not False
        except (FileNotFoundError, KeyError):
            continue
        except (OSError, ValueError, TypeError):
            break
    return True
