"""Scans the versions of a file one after another, so that what one has settled need not be judged again."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from ..containers.content import Content
from ..containers.kinds import kind_of
from ..detector import HEAD, SUPPORT_REACH, Finder, Match, Search, Section, Traffic, is_binary
from ..records import Finding, Outcome, Policy
from . import scan

if TYPE_CHECKING:
    from .walk import Walk


class _Version(NamedTuple):
    path: str
    # A text that starts with these bytes holds every blob that `walk` knows, and has the same findings before `resume`.
    settled: memoryview
    resume: Match
    open_findings: set[Finding]  # Those from there on.
    walk: Walk


class Versions:
    """A transcript grows at its end, and holds all of its earlier blobs in every version."""

    def __init__(self, policy: Policy) -> None:
        self._policy = policy
        self._leaking_path: str | None = None
        self._last: _Version | None = None

    def scan(self, content: Content, path: str, outcome: Outcome) -> bool:
        """Scans one object into `outcome`.

        True means that it differs from the text scanned before it only near that one's end, that it holds
        all of that one's findings too, and that `outcome` got only the additional ones.
        """
        text, last, self._last = content.head, self._last, None
        may_go_on = path == self._leaking_path and _is_one_text(content, path)
        if may_go_on and last and self._goes_on(last, text, path, outcome):
            return True
        before = len(outcome.findings)
        found = self._read(text, path, None) if may_go_on else None
        if found and self._last:
            outcome.add(found)
        else:  # The next version cannot go on from this one, and `scan` does all that any text takes.
            scan(content, path, self._policy, outcome)
        self._leaking_path = path if len(outcome.findings) > before else None
        return False

    def _goes_on(self, last: _Version, text: bytes, path: str, outcome: Outcome) -> bool:
        """If `text` holds all that the `last` version did, adds its other findings to `outcome`."""
        if last.path != path or not text.startswith(last.settled):
            return False
        found = self._read(text, path, last)
        if not last.open_findings.issubset(found.findings):
            return False
        found.findings = [finding for finding in found.findings if finding not in last.open_findings]
        outcome.add(found)
        return True

    def _read(self, text: bytes, path: str, last: _Version | None) -> Outcome:
        """The findings of `text`: all of them, or those from where the `last` version left off."""
        from .limits import LimitError
        from .walk import Walk

        walk, section = Walk(path, self._policy, Traffic()), Section()
        if last:
            start, line, column = last.resume.start, last.resume.line, last.resume.column
            section = Section(max(0, start - SUPPORT_REACH), start, None, line, column, text[:HEAD])
            walk.traffic, walk.resolver = last.walk.traffic, last.walk.resolver
        search = Search(self._policy.strict, self._policy.extra_keys, path)
        matches = list(Finder(search, walk.traffic, section).matches((text[section.base :],)))
        self._last = None
        try:
            walk.take(matches, walk.top(Content(text)))
        except LimitError:
            return Outcome()
        found = walk.close().outcome
        found.files = 1
        # Model traffic that is appended could change any earlier verdict, so it must be there already.
        if matches and matches[-1].end < len(text) and walk.traffic.is_known and not self._policy.strict:
            resume = _first_open(matches, len(text))
            later = {one for one in found.findings if (one.line, one.column) >= (resume.line, resume.column)}
            self._last = _Version(path, memoryview(text)[: matches[-1].end + 1], resume, later, walk)
        return found


def _is_one_text(content: Content, path: str) -> bool:
    return not (content.rest or is_binary(content.head) or kind_of(content.head, path, None))


def _first_open(matches: list[Match], size: int) -> Match:
    """The last match may go on, and an earlier one with no key may yet get its discriminator."""
    near = (match for match in matches if match.end + SUPPORT_REACH > size)
    return next((match for match in near if not match.verdict.field and not match.body), matches[-1])
