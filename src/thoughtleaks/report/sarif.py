"""SARIF 2.1.0, with the fields that GitHub's code scanning requires. It has no snippets."""

from __future__ import annotations

import json
import os
from functools import lru_cache
from pathlib import Path
from urllib.parse import quote

from .. import __version__
from ..detector import RULES, Rule
from ..records import Finding, Outcome, Problem
from ..scanner.names import without_blobs
from . import Context
from .wording import CAVEAT, identities, message, printable, region

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_LEVELS = {"high": "error", "low": "warning"}
_MOST_RESULTS = 25_000  # GitHub rejects a run with more.
_RULE_INDEX = {rule.id: index for index, rule in enumerate(RULES)}


def render(outcome: Outcome, context: Context) -> str:
    results = list(map(_result, outcome.findings, identities(outcome.findings)))
    notes = [_notification(problem, "error") for problem in outcome.errors]
    notes += (_notification(problem, "note") for problem in outcome.not_inspected)
    if len(results) > _MOST_RESULTS:
        text = f"Only {_MOST_RESULTS:,} of {len(results):,} findings are listed. The JSON report has them all."
        notes.append({"level": "warning", "message": {"text": text}})
        results = sorted(results, key=lambda result: result["level"] != "error")[:_MOST_RESULTS]
    run = {
        "tool": {"driver": {"name": "thoughtleaks", "version": __version__, "rules": list(map(_rule, RULES))}},
        "columnKind": "unicodeCodePoints",
        "invocations": [{"executionSuccessful": not outcome.errors, "toolExecutionNotifications": notes}],
        "results": results,
    }
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, check_circular=False) + "\n"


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
        "artifactLocation": {"uri": _uri(finding.path)},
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
