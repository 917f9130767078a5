"""The command line's values, with their defaults, and the settings that follow from them."""

from __future__ import annotations

import os
from collections.abc import Sequence

from ..records import Policy
from . import allowlist, config
from .exclusion import Exclusion

CLEAN, FINDINGS, ERROR = 0, 1, 2


class Options:
    """argparse fills one in. A call with only file names needs no parser."""

    paths: Sequence[str] = ()
    format = "text"
    output: str | None = None
    config: str | None = None
    exclude: list[str] | None = None
    repo: list[str] | None = None
    reason: str | None = None
    jobs: int | None = None
    strict = warn_only = no_unpack = no_ignore = staged = dry_run = force = remove = False
    pre_push = pre_receive = globally = undo = check = commits = all = False


def under_pre_commit() -> bool:
    return bool(os.environ.get("PRE_COMMIT"))


def settings_for(options: Options) -> tuple[Policy, Exclusion]:
    loaded = config.load(options.config)
    exclusion = Exclusion(loaded.exclude, loaded.folder, options.exclude or ())
    return policy_for(options, loaded, allowlist.load()), exclusion


def policy_for(options: Options, loaded: config.Config, allowed: allowlist.Allowlist) -> Policy:
    return loaded.policy._replace(
        strict=options.strict or loaded.policy.strict,
        unpack=not options.no_unpack,
        allowed=frozenset(allowed.entries),
    )
