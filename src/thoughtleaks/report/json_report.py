"""The report for programs. Its fields are listed here, so that no record's shape leaks into it."""

from __future__ import annotations

import json
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from typing import Any

from ..records import Finding, Outcome
from ..scanner.names import without_blobs
from . import Context

_ITEMS_A_PIECE = 16


def listed(items: Iterator[str]) -> Iterator[str]:
    """A JSON list with one item a line."""
    before, end = "[\n  ", "[]"
    while lines := ",\n  ".join(islice(items, _ITEMS_A_PIECE)):
        yield before + lines
        before, end = ",\n  ", "\n ]"
    yield end


def render(outcome: Outcome, context: Context) -> Iterator[str]:
    summary = {
        "files": outcome.files,
        "bytes": outcome.bytes,
        "findings": len(outcome.findings),
        "allowed": outcome.allowed,
        "excluded": outcome.excluded,
        "ignored": outcome.ignored,
        "links": len(outcome.links),
    }
    yield '{"version": 1,\n "findings": '
    yield from listed(map(_finding, outcome.findings))
    for name, problems in (("not_inspected", outcome.not_inspected), ("errors", outcome.errors)):
        yield f',\n "{name}": '
        yield from listed("{" + _members(path=path, reason=reason) + "}" for path, reason in problems)
    yield f',\n "summary": {json.dumps(summary)}}}\n'


def _members(**values: object) -> str:
    """The inside of a JSON object."""
    return json.dumps({name: _withheld(value) for name, value in values.items()})[1:-1]


def _withheld(value: object) -> object:
    if isinstance(value, tuple):
        return list(map(_withheld, value))
    return without_blobs(value) if isinstance(value, str) else value


def _finding(finding: Finding) -> str:
    """Findings repeat all but their numbers, so encoding the rest once is several times as fast."""
    path, line, column, rule, confidence, provider, field, length, fingerprint, within, member, origin = finding
    place, kind, rest = _place(path), *_repeated(rule, confidence, provider, field, within, member, origin)
    numbers = f'"line": {line}, "column": {column}'
    return f'{{{place}, {numbers}, {kind}, "length": {length}, "fingerprint": "{fingerprint}", {rest}}}'


@lru_cache(maxsize=256)
def _place(path: str) -> str:
    return _members(path=path)


@lru_cache(maxsize=256)
def _repeated(*values: Any) -> tuple[str, str]:
    rule, confidence, provider, field, within, member, origin = values
    rest = _members(within=within, member=member)
    if origin:
        rest += ", " + _members(commit=origin.commit, author=origin.author, date=origin.date, at_head=origin.at_head)
        rest += ", " + _members(repository=origin.repository, refs=origin.refs)
    return _members(rule=rule, confidence=confidence, provider=provider, field=field), rest
