"""GitHub Actions annotations. GitHub shows ten of a level for each step, so a file gets one."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby

from ..records import Outcome
from ..scanner.names import without_blobs
from . import Context
from .text import summary
from .wording import CAVEAT, counted, location, message, printable, region


def render(outcome: Outcome, context: Context) -> Iterator[str]:
    lines = []
    for path, group in groupby(outcome.findings, location):
        found = sorted(group, key=lambda finding: finding.confidence != "high")
        line, column, _ = region(found[0])
        more = f", and {counted(len(found) - 1, 'more finding')} in this file" if len(found) > 1 else ""
        level = "error" if found[0].confidence == "high" else "warning"
        text = f"{message(found[0])}{more}. {CAVEAT}"
        lines.append(_command(level, path, text, line=line, col=column, title=found[0].rule))
    lines += (_command("error", path, printable(reason), title="not scanned") for path, reason in outcome.errors)
    lines += (_command("notice", path, printable(why), title="not inspected") for path, why in outcome.not_inspected)
    return (f"{line}\n" for line in (*lines, summary(outcome, history=context.history)))


def _command(level: str, path: str, text: str, **properties: object) -> str:
    # The runner undoes the escapes of line ends and of no other control character.
    file = "".join(char if char in "\r\n" else printable(char) for char in without_blobs(path))
    listed = ",".join(f"{name}={_property(str(value))}" for name, value in {"file": file, **properties}.items())
    return f"::{level} {listed}::{_data(text)}"


def _data(text: str) -> str:
    return text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")


def _property(text: str) -> str:
    return _data(text).replace(":", "%3A").replace(",", "%2C")
