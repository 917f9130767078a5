"""The report for people."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from itertools import groupby

from ..records import Finding, Outcome
from . import Audited, Context
from .wording import CAVEAT, counted, location, message, printable, problem_line

_LINES_A_FILE = 3
_BOLD, _RED, _YELLOW = "1", "1;31", "33"


def render(outcome: Outcome, context: Context) -> Iterator[str]:
    yield from (f"{line}\n" for line in _lines(outcome, context))


def _lines(outcome: Outcome, context: Context) -> Iterator[str]:
    yield from finding_lines(outcome.findings, colour=context.colour)
    yield from (problem_line(problem, "not inspected") for problem in outcome.not_inspected)
    if outcome.findings or outcome.not_inspected:
        yield ""
    yield _paint(summary(outcome, history=context.history), _BOLD, context.colour)
    if outcome.findings:
        yield CAVEAT
        yield from _exposure(outcome.findings) if context.history else ()
    if context.audited:
        yield from ("", *_table(context.audited))
    if outcome.findings and context.advice:
        yield from ("", *context.advice)


def finding_lines(findings: list[Finding], *, colour: bool) -> Iterator[str]:
    for name, group in groupby(findings, location):
        path, found = printable(name), list(group)
        for finding in found[:_LINES_A_FILE]:
            rule = _paint(finding.rule, _RED if finding.confidence == "high" else _YELLOW, colour)
            yield f"{_paint(path, _BOLD, colour)}:{finding.line}:{finding.column}: {rule} {message(finding)}"
        if len(found) > _LINES_A_FILE:
            yield f"{path}: and {len(found) - _LINES_A_FILE:,} more"


def summary(outcome: Outcome, *, history: bool) -> str:
    scanned = counted(outcome.files, "object" if history else "file")
    if outcome.findings:
        files = len(set(map(location, outcome.findings)))
        text = f"{counted(len(outcome.findings), 'finding')} in {counted(files, 'file')}; {scanned} scanned"
    else:
        text = f"Incomplete: {scanned} scanned" if outcome.errors else f"No findings in {scanned}"
    if outcome.allowed:
        text += f", {outcome.allowed:,} allowed"
    if outcome.excluded:
        text += f", {outcome.excluded:,} excluded"
    if outcome.ignored:
        text += f", {outcome.ignored:,} ignored by git"
    if outcome.links:
        text += f", {counted(len(outcome.links), 'link')} not followed"
    if outcome.not_inspected:
        text += f", {len(outcome.not_inspected):,} not inspected"
    if outcome.errors:
        text += f", {counted(len(outcome.errors), 'error')}"
    return text + "."


def _exposure(findings: list[Finding]) -> Iterator[str]:
    origins = [finding.origin for finding in findings if finding.origin]
    rules = Counter(finding.rule for finding in findings)
    yield "What: " + ", ".join(f"{count:,} {rule}" for rule, count in rules.most_common())
    authors = Counter(origin.author for origin in origins if origin.author)
    if authors:
        named = [f"{printable(author)} ({count:,})" for author, count in authors.most_common(5)]
        yield "By: " + ", ".join(named) + (f" and {len(authors) - 5:,} more" if len(authors) > 5 else "")
    if dates := [origin.date[:10] for origin in origins if origin.date]:
        yield f"Since: {min(dates)}"
    yield f"Still at HEAD: {sum(origin.at_head for origin in origins):,}"


def _table(audited: tuple[Audited, ...]) -> Iterator[str]:
    rows = [("Repository", "Objects", "Findings", "At HEAD", "Errors")]
    for name, outcome in audited:
        at_head = sum(finding.origin.at_head for finding in outcome.findings if finding.origin)
        objects, findings, errors = f"{outcome.files:,}", f"{len(outcome.findings):,}", f"{len(outcome.errors):,}"
        rows.append((printable(name), objects, findings, f"{at_head:,}", errors))
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    for name, *numbers in rows:
        yield "  ".join((name.ljust(first), *map(str.rjust, numbers, widths)))


def _paint(text: str, code: str, colour: bool) -> str:
    return f"\x1b[{code}m{text}\x1b[0m" if colour else text
