"""The report for programs. Its fields are listed here, so that no record's shape leaks into it."""

from __future__ import annotations

import json
from collections.abc import Iterable
from functools import lru_cache

from ..records import Finding, Outcome, Problem
from ..scanner.names import without_blobs
from . import Context


def listed(items: Iterable[str]) -> str:
    """A JSON list with one item a line."""
    lines = ",\n  ".join(items)
    return f"[\n  {lines}\n ]" if lines else "[]"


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
        f' "errors": {listed(map(_problem, outcome.errors))},\n "summary": {json.dumps(summary)}}}\n'
    )


@lru_cache(maxsize=256)
def _value(value: str | tuple[str, ...] | bool | None) -> str:
    """Findings repeat their values, so this is three times as fast as encoding each finding whole."""
    return json.dumps(without_blobs(value) if isinstance(value, str) else value)


def _finding(finding: Finding) -> str:
    path, line, column, rule, confidence, provider, field, length, fingerprint, within, member, origin = finding
    text = (
        f'{{"path": {_value(path)}, "line": {line}, "column": {column}, "rule": "{rule}", '
        f'"confidence": "{confidence}", "provider": {_value(provider)}, "field": {_value(field)}, "length": {length}, '
        f'"fingerprint": "{fingerprint}", "within": {_value(within)}, "member": {_value(member)}'
    )
    if origin:
        text += (
            f', "commit": {_value(origin.commit)}, "author": {_value(origin.author)}, '
            f'"date": {_value(origin.date)}, "at_head": {_value(origin.at_head)}'
        )
    return text + "}"


def _problem(problem: Problem) -> str:
    return f'{{"path": {_value(problem.path)}, "reason": {_value(problem.reason)}}}'
