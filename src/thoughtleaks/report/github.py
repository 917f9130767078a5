"""GitHub Actions annotations. GitHub shows ten of a level for each step, so a file gets one."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby

from ..records import Finding, Outcome
from ..scanner.names import without_blobs
from . import Context
from .text import summary
from .wording import CAVEAT, counted, location, message, printable, region


def render(outcome: Outcome, context: Context) -> Iterator[str]:
    lines = [_annotation(path, list(findings)) for path, findings in groupby(outcome.findings, location)]
    lines += (_command("error", path, printable(reason), title="not scanned") for path, reason in outcome.errors)
    lines += (_command("notice", path, printable(why), title="not inspected") for path, why in outcome.not_inspected)
    return (f"{line}\n" for line in (*lines, summary(outcome, history=context.history)))


def _annotation(path: str, findings: list[Finding]) -> str:
    """At the file's first finding of high confidence, if it has one."""
    first = min(findings, key=lambda finding: finding.confidence != "high")
    line, column, _ = region(first)
    text = message(first)
    if len(findings) > 1:
        text += f", and {counted(len(findings) - 1, 'more finding')} in this file"
    level = "error" if first.confidence == "high" else "warning"
    return _command(level, path, f"{text}. {CAVEAT}", line=line, col=column, title=first.rule)


def _command(level: str, path: str, text: str, **properties: object) -> str:
    # The runner undoes the escapes of line ends and of no other control character.
    file = "".join(char if char in "\r\n" else printable(char) for char in without_blobs(path))
    listed = ",".join(f"{name}={_property(str(value))}" for name, value in {"file": file, **properties}.items())
    return f"::{level} {listed}::{_data(text)}"


def _data(text: str) -> str:
    return text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")


def _property(text: str) -> str:
    return _data(text).replace(":", "%3A").replace(",", "%2C")
