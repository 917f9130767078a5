"""Sentences that several formats use, and the escaping that keeps users' text as text."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from ..detector import RULES_BY_ID
from ..records import Finding, Origin, Problem
from ..scanner.names import without_blobs

CAVEAT = "A finding is not proof of a secret: it cannot be reviewed, and may hold one."
_IN_TEXT = ("yaml-binary", "base64")


def printable(text: str) -> str:
    """On one line, with nothing that a terminal or a CI runner would act on."""
    text = without_blobs(text)
    if not text.isprintable():
        text = "".join(char if char.isprintable() else _escaped(char) for char in text)
    text = text.replace("##[", "#\\x23[")
    return text.replace("::", "\\x3a:", 1) if text.lstrip().startswith("::") else text


def _escaped(char: str) -> str:
    is_raw_byte = "\udc80" <= char <= "\udcff"
    return f"\\x{ord(char) - 0xDC00:02x}" if is_raw_byte else char.encode("unicode_escape").decode()


def location(finding: Finding) -> str:
    """The path, below its repository if that is not the current one."""
    if finding.origin is None or finding.origin.repository == ".":
        return finding.path
    return f"{finding.origin.repository.rstrip('/').removeprefix('./')}/{finding.path}"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def problem_line(problem: Problem, label: str) -> str:
    return f"{printable(problem.path)}: {label}: {printable(problem.reason)}"


def message(finding: Finding) -> str:
    """Everything about a finding but its place and its rule's id."""
    field = f"field {finding.field}, " if finding.field else ""
    text = f"{RULES_BY_ID[finding.rule].summary} ({field}length {finding.length}, fingerprint {finding.fingerprint})"
    if finding.within:
        text += f" inside {' > '.join(finding.within)}"
    if finding.member:
        text += f", member {printable(finding.member)}"
    if finding.origin:
        text = "; ".join((text, *_about(finding.origin)))
    return text


def _about(origin: Origin) -> Iterator[str]:
    added = []
    if origin.commit:
        added.append(f"added in {origin.commit[:12]}")
    if origin.author:
        added.append(f"by {printable(origin.author)}")
    if origin.date:
        added.append(f"on {origin.date[:10]}")
    if added:
        yield " ".join(added)
    if origin.refs:
        others = " and others" if len(origin.refs) > 1 else ""
        yield f"on {printable(origin.refs[0])}{others}"
    if not origin.is_in_a_push:
        yield "still at HEAD" if origin.at_head else "in no file at HEAD"


def region(finding: Finding) -> tuple[int, int, int]:
    """The line, and first and last-plus-one column, in the file itself. An archive has only a start."""
    layers = [kind for kind in finding.within if not kind.startswith("utf-")]
    if not layers:
        return finding.line, finding.column, finding.column + finding.length
    return (finding.line, finding.column, finding.column + 1) if layers[0] in _IN_TEXT else (1, 1, 2)


def identities(findings: list[Finding]) -> Iterator[str]:
    """For each finding an id that stays the same when lines move: its path, blob and occurrence."""
    from hashlib import sha256  # It loads OpenSSL, which a clean scan does not need.

    seen: Counter[tuple[str, str]] = Counter()
    for finding in findings:
        key = location(finding), finding.fingerprint
        seen[key] += 1
        yield sha256(ascii((*key, seen[key])).encode()).hexdigest()[:32]
