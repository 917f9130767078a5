"""The end of `scan` and `history`: the report, the errors and the exit status."""

from __future__ import annotations

from ..records import Outcome, ThoughtleaksError, reason_of
from ..report import Context, render
from ..report.text import summary
from ..report.wording import problem_line
from ..settings.options import CLEAN, ERROR, FINDINGS, Options, under_pre_commit
from . import console


def finish(outcome: Outcome, options: Options, context: Context, saved: Outcome | None = None) -> int:
    """`saved` is what `--output` gets, if that is more than this call's outcome."""
    if _was_printed_by_another_hook(outcome, options):
        console.err("thoughtleaks: refused, for the reasons above.")
        return _status(outcome, options)
    outcome.sort()
    if saved:
        saved.sort()
    print_errors(outcome)
    if options.output is None or options.output == "-":
        _print(outcome, options, context)
    else:
        _save(options.output, saved or outcome, options.format, context)
        if not outcome.is_clean():
            console.err(summary(outcome, history=context.history))
    if options.format == "gitlab":  # Which has no place for them.
        for problem in outcome.not_inspected:
            console.err(problem_line(problem, "not inspected"))
    return _status(outcome, options)


def _status(outcome: Outcome, options: Options) -> int:
    if outcome.errors:
        return ERROR
    return FINDINGS if outcome.findings and not options.warn_only else CLEAN


def _was_printed_by_another_hook(outcome: Outcome, options: Options) -> bool:
    is_hook = options.staged or options.pre_push or under_pre_commit()
    is_printed = options.format == "text" and options.output is None
    if not (is_hook and is_printed) or _status(outcome, options) == CLEAN:
        return False
    from ..guard.repeats import is_repeat  # It takes a sixth of a small scan's time to load.

    return is_repeat(outcome)


def print_errors(outcome: Outcome) -> None:
    for problem in outcome.errors:
        console.err(problem_line(problem, "error"))


def _print(outcome: Outcome, options: Options, context: Context) -> None:
    colour = options.output is None and console.wants_colour()
    encoding = None if options.format == "text" else "utf-8"
    for part in render(options.format, outcome, context._replace(colour=colour)):
        console.out(part, encoding)


def _save(path: str, outcome: Outcome, format_name: str, context: Context) -> None:
    try:
        with open(path, "w", encoding="utf-8", errors="backslashreplace", newline="") as file:
            if format_name == "text":  # The other formats have a place for errors.
                file.writelines(f"{problem_line(problem, 'error')}\n" for problem in outcome.errors)
            file.writelines(render(format_name, outcome, context))
    except OSError as error:
        raise ThoughtleaksError(f"could not write {path}: {reason_of(error)}") from None
