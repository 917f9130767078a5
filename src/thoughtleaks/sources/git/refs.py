"""The refs of this repository, and what it remembers of its remotes."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence

from .run import answer, git, records

_USUAL_DEFAULTS = ("refs/heads/main", "refs/heads/master")
_HOST_IN_A_URL = r"""(?x)
    ^ (?: \w+:// )?     # the scheme
    (?: [^/]*@ )?       # the user
    ( [^/:]* )          # the host
    (?: :\d+ (?=/) )?   # the port
    [:/]*
"""


def listed(*patterns: str) -> dict[str, str]:
    """The id of each ref that for-each-ref's arguments select. Symbolic refs are left out."""
    output = git("for-each-ref", "--format=%(refname) %(objectname) %(symref)", *patterns)
    rows = (row.split(" ") for row in records(output, b"\n"))
    return {ref: object_id for ref, object_id, target in rows if not target}


def targets(*options: str) -> list[tuple[str, str]]:
    """Each ref with its id, and an annotated tag once more with the id of what it tags."""
    rows = (row.partition(" ") for row in answer("show-ref", "--dereference", *options).split("\n") if row)
    return [(ref.removesuffix("^{}"), object_id) for object_id, _, ref in rows if not _is_a_remotes_head(ref)]


def peeled(ids: Sequence[str]) -> dict[str, str]:
    """The commit that each id is or tags, if there is one."""
    lines = [f"{object_id}^{{}}" for object_id in ids]
    rows = records(git("cat-file", "--batch-check=%(objecttype) %(objectname)", lines=lines), b"\n")
    pairs = zip(ids, rows, strict=True)
    return {object_id: row.removeprefix("commit ") for object_id, row in pairs if row.startswith("commit ")}


def _is_a_remotes_head(ref: str) -> bool:
    return ref.startswith("refs/remotes/") and ref.endswith("/HEAD")


def current() -> str:
    """The full name of the branch that is checked out, or `HEAD` if none is."""
    return answer("symbolic-ref", "--quiet", "HEAD") or "HEAD"


def is_bare() -> bool:
    return answer("rev-parse", "--is-bare-repository") == "true"


def default_branch() -> list[str]:
    """Its refs. A clone has two: its own branch, and the tracking ref."""
    if is_bare():
        return [current()]
    if tracking := answer("symbolic-ref", "--quiet", "refs/remotes/origin/HEAD"):
        return [tracking.replace("refs/remotes/origin/", "refs/heads/", 1), tracking]
    usual = listed(*_USUAL_DEFAULTS)
    return [next((ref for ref in _USUAL_DEFAULTS if ref in usual), current())]


def shortened(revisions: Sequence[str]) -> list[str]:
    """Each revision as a user would write it."""
    full = [revision for revision in revisions if revision.startswith("refs/")]
    short = dict(zip(full, answer("rev-parse", "--abbrev-ref=strict", *full).split("\n"), strict=False))
    return [short[revision] if re.match(r"\w", short.get(revision, "")) else revision for revision in revisions]


def tracked_by_remote() -> dict[str, list[str]]:
    """The ids of each remote's tracking refs."""
    # A remote's name may hold a slash, so the longest name that fits is the one.
    names = sorted(answer("remote").split(), key=len, reverse=True)
    tracked: dict[str, list[str]] = {}
    for ref, object_id in listed("refs/remotes/").items():
        rest = ref.removeprefix("refs/remotes/")
        remote = next((name for name in names if rest.startswith(f"{name}/")), rest.partition("/")[0])
        tracked.setdefault(remote, []).append(object_id)
    return tracked


def fetches_from(remote: str, url: str) -> bool:
    """Whether the remote's tracking refs are meant to describe the repository at `url`."""
    return _place(answer("ls-remote", "--get-url", "--", remote)) == _place(url)


def _place(url: str) -> str:
    """What stays the same however an address is written: a folder's real path, or else the host and the path."""
    folder = url.removeprefix("file://")
    if os.path.isdir(folder):
        return os.path.realpath(folder).removesuffix(f"{os.sep}.git")
    return re.sub(_HOST_IN_A_URL, r"\1/", url).rstrip("/").removesuffix(".git")
