"""The report for people."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from itertools import groupby

from ..records import Finding, Origin, Outcome
from . import Audited, Context
from .wording import CAVEAT, counted, location, message, printable, problem_line

_LINES_A_FILE = 3
_MOST_AUTHORS = 5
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
    if outcome.findings and context.history:
        yield from _exposure(outcome.findings)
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
    counts = (
        (outcome.allowed, f"{outcome.allowed:,} allowed"),
        (outcome.excluded, f"{outcome.excluded:,} excluded"),
        (outcome.ignored, f"{outcome.ignored:,} ignored by git"),
        (outcome.links, f"{counted(len(outcome.links), 'link')} not followed"),
        (outcome.not_inspected, f"{len(outcome.not_inspected):,} not inspected"),
        (outcome.errors, counted(len(outcome.errors), "error")),
    )
    verdict = _verdict(outcome, counted(outcome.files, "object" if history else "file"))
    return ", ".join((verdict, *(text for any_at_all, text in counts if any_at_all))) + "."


def _verdict(outcome: Outcome, scanned: str) -> str:
    if outcome.findings:
        files = len(set(map(location, outcome.findings)))
        return f"{counted(len(outcome.findings), 'finding')} in {counted(files, 'file')}; {scanned} scanned"
    if outcome.errors:
        return f"Incomplete: {scanned} scanned"
    return f"No findings in {scanned}"


def _exposure(findings: list[Finding]) -> Iterator[str]:
    origins = _origins(findings)
    rules = Counter(finding.rule for finding in findings)
    yield "What: " + ", ".join(f"{count:,} {rule}" for rule, count in rules.most_common())
    if authors := Counter(origin.author for origin in origins if origin.author):
        yield f"By: {_most_common(authors)}"
    if dates := [origin.date[:10] for origin in origins if origin.date]:
        yield f"Since: {min(dates)}"
    if not any(origin.is_in_a_push for origin in origins):
        yield f"In the default branch's history: {sum(origin.on_default_branch for origin in origins):,}"
        yield f"Still at HEAD: {sum(origin.at_head for origin in origins):,}"


def _origins(findings: list[Finding]) -> list[Origin]:
    return [finding.origin for finding in findings if finding.origin]


def _most_common(authors: Counter[str]) -> str:
    named = ", ".join(f"{printable(author)} ({count:,})" for author, count in authors.most_common(_MOST_AUTHORS))
    if len(authors) > _MOST_AUTHORS:
        return f"{named} and {len(authors) - _MOST_AUTHORS:,} more"
    return named


def _table(audited: tuple[Audited, ...]) -> Iterator[str]:
    rows = [("Repository", "Objects", "Findings", "Default branch", "At HEAD", "Errors"), *map(_row, audited)]
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    for name, *numbers in rows:
        yield "  ".join((name.ljust(first), *map(str.rjust, numbers, widths)))


def _row(audited: Audited) -> tuple[str, ...]:
    outcome = audited.outcome
    origins = _origins(outcome.findings)
    on_default_branch = sum(origin.on_default_branch for origin in origins)
    at_head = sum(origin.at_head for origin in origins)
    numbers = (outcome.files, len(outcome.findings), on_default_branch, at_head, len(outcome.errors))
    return printable(audited.name), *(f"{number:,}" for number in numbers)


def _paint(text: str, code: str, colour: bool) -> str:
    return f"\x1b[{code}m{text}\x1b[0m" if colour else text
