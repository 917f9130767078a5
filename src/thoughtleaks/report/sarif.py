"""SARIF 2.1.0, with the fields that GitHub's code scanning requires. It has no snippets."""

from __future__ import annotations

import json
import os
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from urllib.parse import quote

from .. import __version__
from ..detector import RULES, Rule
from ..records import Finding, Outcome, Problem
from ..scanner.names import without_blobs
from . import Context
from .line_hash import line_hashes
from .wording import CAVEAT, identities, location, message, printable, region

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_LEVELS = {"high": "error", "low": "warning"}
_MOST_RESULTS = 25_000  # GitHub rejects a run with more.
_RULE_INDEX = {rule.id: index for index, rule in enumerate(RULES)}


def render(outcome: Outcome, context: Context) -> Iterator[str]:
    findings = outcome.findings
    notes = [_notification(problem, "error") for problem in outcome.errors]
    notes += (_notification(problem, "note") for problem in outcome.not_inspected)
    if len(findings) > _MOST_RESULTS:
        text = f"Only {_MOST_RESULTS:,} of {len(findings):,} findings are listed. The JSON report has them all."
        notes.append({"level": "warning", "message": {"text": text}})
        findings = sorted(findings, key=lambda finding: finding.confidence != "high")[:_MOST_RESULTS]
    results = list(map(_result, findings, _line_hashes(findings)))
    run = {
        "tool": {"driver": {"name": "thoughtleaks", "version": __version__, "rules": list(map(_rule, RULES))}},
        "columnKind": "unicodeCodePoints",
        "invocations": [{"executionSuccessful": not outcome.errors, "toolExecutionNotifications": notes}],
        "results": results,
    }
    yield json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, check_circular=False) + "\n"


def _line_hashes(findings: list[Finding]) -> Iterator[str]:
    """GitHub's own hash where the checkout has the line, and otherwise an id that survives moved lines."""
    lines = defaultdict(set)
    for finding in findings:
        lines[location(finding)].add(region(finding)[0])
    hashes = {path: line_hashes(path, numbers) for path, numbers in lines.items()}
    for finding, identity in zip(findings, identities(findings), strict=True):
        yield hashes[location(finding)].get(region(finding)[0], identity)


def _rule(rule: Rule) -> dict[str, object]:
    summary = rule.summary[0].upper() + rule.summary[1:]
    return {
        "id": rule.id,
        "shortDescription": {"text": summary},
        "fullDescription": {"text": f"{summary}. {CAVEAT}"},
        "help": {"text": rule.remedy},
        "defaultConfiguration": {"level": _LEVELS[rule.confidence]},
        "properties": {"tags": ["security"], "security-severity": "7.5" if rule.confidence == "high" else "3.0"},
    }


def _result(finding: Finding, identity: str) -> dict[str, object]:
    line, first, last = region(finding)
    place = {
        "artifactLocation": {"uri": _uri(location(finding))},
        "region": {"startLine": line, "startColumn": first, "endLine": line, "endColumn": last},
    }
    return {
        "ruleId": finding.rule,
        "ruleIndex": _RULE_INDEX[finding.rule],
        "level": _LEVELS[finding.confidence],
        "message": _text(f"{message(finding)}. {CAVEAT}"),
        "locations": [{"physicalLocation": place}],
        "partialFingerprints": {"primaryLocationLineHash": identity, "thoughtleaks/v1": finding.fingerprint},
    }


def _notification(problem: Problem, level: str) -> dict[str, object]:
    place = {"physicalLocation": {"artifactLocation": {"uri": _uri(problem.path)}}}
    return {"level": level, "message": _text(printable(problem.reason)), "locations": [place]}


def _text(text: str) -> dict[str, str]:
    """Square brackets would make a link (section 3.11.6), and braces a placeholder (3.11.5)."""
    return {"text": text.replace("[", "\\[").replace("]", "\\]").replace("{", "{{").replace("}", "}}")}


@lru_cache(maxsize=8)
def _uri(path: str) -> str:
    path = without_blobs(path)
    return Path(path).as_uri() if Path(path).is_absolute() else quote(os.fsencode(path))
