"""Which fix fits a file that holds a blob. None of them loses a blob, or lets one out."""

from __future__ import annotations

import os
from collections.abc import Sequence
from enum import Enum, auto

from ..records import Outcome, Policy
from ..scanner import scan
from ..scanner.names import without_blobs
from ..settings.discovery import work_tree_of
from ..sources.databases import log_beside
from ..sources.files import STDIN
from ..sources.git import filters, stage
from ..sources.git.matching import Index, Staged, root_of
from ..sources.git.run import GitError, git, records
from ..sources.git_directories import in_git_directory
from ..sources.in_use import is_open
from ..sources.snapshot import opened

# Most agents open their transcript only for the instant of a line, so the name must tell that it is still growing.
_GROWING = (".jsonl", ".ndjson", ".log")


class Fix(Enum):
    """In the order in which they are offered."""

    TRACK = auto()
    IN_PLACE = auto()
    IN_PLACE_AND_STAGED = auto()
    IN_PLACE_AND_ADD = auto()
    ADD_AND_IN_PLACE = auto()
    STAGED = auto()
    ADD_AND_STAGED = auto()
    COPY = auto()
    PIPE = auto()
    RENAME = auto()
    BY_HAND = auto()
    NONE = auto()


class Fixes:
    def __init__(self, paths: Sequence[str], outcome: Outcome, *, is_a_commit: bool) -> None:
        self._unscrubbable, self._is_a_commit = outcome.unscrubbable, is_a_commit
        self._index = Index()
        root = work_tree_of(os.getcwd())
        here = [path for path in paths if root and path != STDIN and root_of(path) == root]
        self._trackable = set(here) - _ignored(here) if here else set()
        self._filters = filters.of(here)

    def for_file(self, path: str) -> Fix:
        if without_blobs(path) != path:
            return Fix.RENAME
        if path == STDIN:
            return Fix.BY_HAND if path in self._unscrubbable else Fix.PIPE
        if log_beside(path):
            return self._for_a_database_with_a_log(path)
        if path in self._unscrubbable or in_git_directory(path):
            return Fix.BY_HAND
        if self._filters.get(path) == filters.OURS:
            return _in_the_index() if self._is_a_commit else Fix.NONE
        return self._in_place(path) or self._leaving_the_file(path)

    def _for_a_database_with_a_log(self, path: str) -> Fix:
        """`scrub` folds the log into the database, which the filter cannot do."""
        if self._staged_as_it_is(path):
            return Fix.IN_PLACE_AND_ADD
        return Fix.BY_HAND if self._is_a_commit else Fix.COPY

    def _in_place(self, path: str) -> Fix | None:
        """For a file that no program is using, such as a cassette."""
        if not os.path.isfile(path) or is_open(path, for_writing=True):
            return None
        staged = self._staged_as_it_is(path)
        if staged and self._index.is_committed(staged):
            return Fix.IN_PLACE
        if path.lower().endswith(_GROWING) and self._can_track(path):
            return None
        if staged:
            return Fix.IN_PLACE_AND_STAGED
        if not (self._is_a_commit and self._can_track(path)):
            return None
        if stage.is_temporary():  # The real index does not have the file yet.
            return Fix.ADD_AND_IN_PLACE
        return Fix.STAGED if _is_clean_on_disk(path) else None

    def _leaving_the_file(self, path: str) -> Fix:
        if self._can_track(path) and os.path.isfile(path):
            return Fix.TRACK
        return _in_the_index() if self._is_a_commit else Fix.COPY

    def _can_track(self, path: str) -> bool:
        return path in self._trackable and path not in self._filters

    def _staged_as_it_is(self, path: str) -> Staged | None:
        if stage.is_temporary() or not os.path.isfile(path):
            return None
        with opened(path) as content:
            return self._index.matching(path, content)


def _in_the_index() -> Fix:
    return Fix.ADD_AND_STAGED if stage.is_temporary() else Fix.STAGED


def _is_clean_on_disk(path: str) -> bool:
    """As after a `scrub` that no `git add` has followed."""
    outcome = Outcome()
    with opened(path) as content:
        scan(content, path, Policy(), outcome)
    return not outcome.findings


def _ignored(paths: Sequence[str]) -> set[str]:
    """This command takes no literal paths, and the dot keeps it from reading a first colon as a mark."""
    by_line = {os.path.join(os.curdir, path): path for path in paths}
    try:
        listed = git("--no-literal-pathspecs", "check-ignore", "-z", "--stdin", lines=list(by_line), end="\0")
    except GitError:  # That is also how it says "none".
        return set()
    return {by_line[line] for line in records(listed)}
