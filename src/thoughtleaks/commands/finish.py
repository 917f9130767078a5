"""The end of `scan` and `history`: the report, the errors and the exit status."""

from __future__ import annotations

from ..records import Outcome, ThoughtleaksError, reason_of
from . import console
from .options import CLEAN, ERROR, FINDINGS, Options


def finish(outcome: Outcome, options: Options, advice: tuple[str, ...], *, history: bool, quiet: bool) -> int:
    """With `quiet`, a clean text report is left out, as a hook's should be."""
    is_text = options.format == "text"
    is_clean = not (outcome.findings or outcome.errors or outcome.not_inspected)
    if is_clean and quiet and is_text and options.output is None:
        return CLEAN
    from ..report import Context, render
    from ..report.text import summary
    from ..report.wording import problem_line

    outcome.sort()
    errors = print_errors(outcome)
    colour = options.output is None and console.wants_colour()
    report = render(options.format, outcome, Context(history, colour, advice))
    if options.output is None or options.output == "-":
        console.out(report, None if is_text else "utf-8")
    else:
        _save(options.output, "".join(f"{line}\n" for line in errors if is_text) + report)
        if not is_clean:
            console.err(summary(outcome, history=history))
    if options.format == "gitlab":  # Which has no place for them.
        for problem in outcome.not_inspected:
            console.err(problem_line(problem, "not inspected"))
    if outcome.errors:
        return ERROR
    return FINDINGS if outcome.findings and not options.warn_only else CLEAN


def print_errors(outcome: Outcome) -> list[str]:
    from ..report.wording import problem_line

    lines = [problem_line(problem, "error") for problem in outcome.errors]
    for line in lines:
        console.err(line)
    return lines


def _save(path: str, report: str) -> None:
    try:
        with open(path, "w", encoding="utf-8", errors="backslashreplace", newline="") as file:
            file.write(report)
    except OSError as error:
        raise ThoughtleaksError(f"could not write {path}: {reason_of(error)}") from None
