"""The records that every layer uses. None of them holds a blob or the text around one."""

from typing import Any, NamedTuple

_COLUMN_BITS = 48


class ThoughtleaksError(Exception):
    """Something could not be scanned or scrubbed, or the call was wrong."""


class Policy(NamedTuple):
    """What a scan looks for and how far it goes, whether the config, a flag or a default decided."""

    strict: bool = False
    unpack: bool = True
    disable: frozenset[str] = frozenset()
    extra_keys: tuple[str, ...] = ()
    allowed: frozenset[str] = frozenset()
    max_unpacked_bytes: int = 2 * 1024**3
    max_layers: int = 8
    max_members: int = 100_000


class Origin(NamedTuple):
    """Where in a repository's history a blob first appeared."""

    commit: str | None
    author: str | None
    date: str | None
    at_head: bool
    repository: str = "."  # As it was named.
    refs: tuple[str, ...] = ()  # The first few whose history holds the blob, through any commit.
    on_default_branch: bool = False
    is_in_a_push: bool = False  # Then HEAD has nothing to do with it.


class Finding(NamedTuple):
    path: str
    line: int
    column: int
    rule: str
    confidence: str
    provider: str | None
    field: str | None
    length: int
    fingerprint: str
    within: tuple[str, ...] = ()
    member: str | None = None
    origin: Origin | None = None


class Problem(NamedTuple):
    path: str
    reason: str


class Outcome:
    """The result of scanning one file or many."""

    def __init__(self) -> None:
        self.findings: list[Finding] = []
        self.not_inspected: list[Problem] = []
        self.errors: list[Problem] = []
        self.unscrubbable: set[str] = set()  # Paths that `scrub` would have to leave.
        self.files = 0
        self.bytes = 0
        self.allowed = 0
        self.excluded = 0
        self.ignored = 0  # Files and folders that a walk passed over because git ignores them.
        self.links: list[str] = []  # The symbolic links that a walk passed over.

    def __getstate__(self) -> dict[str, Any]:
        """Findings go from a worker to its parent in columns, which pickle three times as fast in half the memory."""
        return {**vars(self), "findings": list(zip(*self.findings, strict=True))}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, findings=list(map(Finding._make, zip(*state["findings"], strict=True))))

    def add(self, other: "Outcome") -> None:
        self.findings += other.findings
        self.not_inspected += other.not_inspected
        self.errors += other.errors
        self.unscrubbable |= other.unscrubbable
        self.files += other.files
        self.bytes += other.bytes
        self.allowed += other.allowed
        self.excluded += other.excluded
        self.ignored += other.ignored
        self.links += other.links

    def is_clean(self) -> bool:
        return not (self.findings or self.errors or self.not_inspected)

    def sort(self) -> None:
        # One key at a time, since a tuple for each of a million findings would take another 100 MB.
        self.findings.sort(key=lambda found: (found.line << _COLUMN_BITS) + found.column)
        self.findings.sort(key=lambda found: found.member or "")
        self.findings.sort(key=lambda found: found.path)
        if self.findings and self.findings[0].origin:
            self.findings.sort(key=lambda found: found.origin.repository if found.origin else "")
        self.not_inspected = sorted(set(self.not_inspected))
        self.errors = sorted(set(self.errors))


def reason_of(error: OSError) -> str:
    """An error's text without the file name, which the report prints itself."""
    return error.strerror or type(error).__name__
