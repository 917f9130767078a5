"""The report for programs. Its fields are listed here, so that no record's shape leaks into it."""

from __future__ import annotations

from collections.abc import Iterable
from json import JSONEncoder

from ..findings import Finding, Outcome, Problem
from ..names import without_blobs
from . import Context

_encode = JSONEncoder(check_circular=False).encode


def listed(items: Iterable[object]) -> str:
    """A JSON list with one item a line. `indent` would turn off the encoder written in C."""
    text = _encode(list(items))
    # Only between items can a brace be followed by a bare quote.
    return text if text == "[]" else "[\n  " + text[1:-1].replace('}, {"', '},\n  {"') + "\n ]"


def render(outcome: Outcome, context: Context) -> str:
    summary = {
        "files": outcome.files,
        "bytes": outcome.bytes,
        "findings": len(outcome.findings),
        "allowed": outcome.allowed,
    }
    return (
        f'{{"version": 1,\n "findings": {listed(map(_finding, outcome.findings))},\n'
        f' "not_inspected": {listed(map(_problem, outcome.not_inspected))},\n'
        f' "errors": {listed(map(_problem, outcome.errors))},\n "summary": {_encode(summary)}}}\n'
    )


def _finding(finding: Finding) -> dict[str, object]:
    fields: dict[str, object] = {
        "path": without_blobs(finding.path),
        "line": finding.line,
        "column": finding.column,
        "rule": finding.rule,
        "confidence": finding.confidence,
        "provider": finding.provider,
        "field": finding.field,
        "length": finding.length,
        "fingerprint": finding.fingerprint,
        "within": finding.within,
        "member": finding.member,
    }
    if origin := finding.origin:
        author = origin.author and without_blobs(origin.author)
        fields.update(commit=origin.commit, author=author, date=origin.date, at_head=origin.at_head)
    return fields


def _problem(problem: Problem) -> dict[str, str]:
    return {"path": without_blobs(problem.path), "reason": without_blobs(problem.reason)}
