"""The settings of a bare repository, which has no work tree to keep them in."""

from __future__ import annotations

import os
from collections.abc import Callable

from ..records import Policy, ThoughtleaksError
from ..settings import allowlist, config
from ..settings.exclusion import Exclusion
from ..settings.options import Options, policy_for
from ..sources.git import history

Warn = Callable[[ThoughtleaksError], None]


def settings_at_head(top: str, options: Options, warn: Warn) -> tuple[config.Config, allowlist.Allowlist]:
    """HEAD is the default branch. During a push, that has not moved yet."""
    loaded = config.load(options.config) if options.config else config.Config()
    allowed = allowlist.of(b"", allowlist.NAME)
    try:
        if not options.config:
            loaded = config.in_folder(top, lambda path: history.file_at("HEAD", os.path.basename(path))) or loaded
        allowed = allowlist.of(history.file_at("HEAD", allowlist.NAME) or b"", allowlist.NAME)
    except ThoughtleaksError as error:
        warn(error)  # Refusing every push would also refuse the one that mends the file.
    return loaded, allowed


def settings_in_a_mirror(top: str, options: Options, warn: Warn) -> tuple[Policy, Exclusion]:
    """A config on disk takes the place of the default branch's, and both allowlists count."""
    committed, allowed = settings_at_head(top, options, warn)
    loaded = config.load(options.config)
    if loaded == config.Config():
        loaded = committed
    policy = policy_for(options, loaded, allowed)
    policy = policy._replace(allowed=policy.allowed.union(allowlist.load().entries))
    return policy, Exclusion(loaded.exclude, top, options.exclude or ())
