"""The settings, as they apply to commits and not to files on disk."""

from __future__ import annotations

import os
from collections.abc import Callable
from functools import cache

from ..records import ThoughtleaksError
from ..report.wording import printable
from ..settings import allowlist, config
from ..settings.exclusion import Exclusion
from ..settings.options import Options
from ..sources.git.history import IsExcluded, file_at


def exclusion_test(exclusion: Exclusion, top: str) -> IsExcluded | None:
    """For the paths in commits, which start at `top`."""
    if not exclusion:
        return None
    return cache(lambda path: exclusion.covers(os.path.join(top, path)))


def settings_at_head(
    top: str, options: Options, warn: Callable[[str], None]
) -> tuple[config.Config, allowlist.Allowlist]:
    """For a bare repository, where HEAD is the default branch. During a push, that has not moved yet."""
    loaded = config.load(options.config) if options.config else config.Config()
    allowed = allowlist.of(b"", allowlist.NAME)
    try:
        if not options.config:
            loaded = config.in_folder(top, lambda path: file_at("HEAD", os.path.basename(path))) or loaded
        allowed = allowlist.of(file_at("HEAD", allowlist.NAME) or b"", allowlist.NAME)
    except ThoughtleaksError as error:
        # Refusing every push would also refuse the one that mends the file.
        warn(f"thoughtleaks: warning: the default branch's settings are not used in full: {printable(str(error))}")
    return loaded, allowed
